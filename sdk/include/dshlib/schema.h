/* A subset of JSON Schema: type, enum, const, properties, required, additionalProperties, items,
 * minimum, maximum, minLength, maxLength, pattern, minItems, maxItems, uniqueItems, anyOf, and the
 * annotations title, description, default, examples and $schema. */
#ifndef DSHLIB_SCHEMA_H
#define DSHLIB_SCHEMA_H

#include <dshlib/json.h>

enum {
    /* An object with `properties` takes no others unless `additionalProperties` says so. This is
     * how config, command arguments and tool arguments are read. */
    DSH_SCHEMA_CLOSED = 1,
};

/* Parses a schema, and refuses a keyword outside the subset or of the wrong type. */
cJSON *dsh_schema_parse(const char *text, dsh_error *err);

/* Keywords outside the subset are skipped. On failure the JSON pointer of the bad value is
 * appended to `where`, which may be NULL. The message never quotes a value, which could be a
 * secret. Code: invalid_value. */
int dsh_schema_check(const cJSON *schema, const cJSON *value, unsigned flags, dsh_buf *where,
                     dsh_error *err);

#endif
