/* A subset of JSON Schema: type, enum, const, properties, required, additionalProperties, items,
 * minimum, maximum, minLength, maxLength, pattern, minItems, maxItems, uniqueItems, anyOf, and the
 * annotations title, description, default, examples, format, deprecated, readOnly, writeOnly,
 * $comment and $schema. As in JSON Schema itself, a format informs the reader and
 * checks nothing. */
#ifndef DSHLIB_SCHEMA_H
#define DSHLIB_SCHEMA_H

#include <dshlib/json.h>

enum {
    /* An object with `properties` takes no others unless `additionalProperties` says so. This is
     * how config, command arguments and tool arguments are read. */
    DSH_SCHEMA_CLOSED = 1,
    /* Its author checks the value again, so pass what we could judge wrongly: a pattern, whose
     * dialect is not ours, whatever stands beside $ref, and null for something optional. */
    DSH_SCHEMA_FOREIGN = 2,
    /* Also checks what generators such as Pydantic and Zod write: $ref within the schema, allOf,
     * oneOf, not, prefixItems, propertyNames, minProperties, maxProperties, exclusiveMinimum,
     * exclusiveMaximum and multipleOf. */
    DSH_SCHEMA_COMPOSED = 4,
};

/* Parses a schema, and refuses a keyword outside the subset or of the wrong type. */
cJSON *dsh_schema_parse(const char *text, dsh_error *err);
/* The same for a schema that is checked with DSH_SCHEMA_COMPOSED. */
cJSON *dsh_schema_parse_composed(const char *text, dsh_error *err);
/* The part of a schema that a $ref such as "#/$defs/Item" names, or NULL. */
const cJSON *dsh_schema_find(const cJSON *root, const char *reference);

/* Keywords outside the subset are skipped. On failure the JSON pointer of the bad value is
 * appended to `where`, which may be NULL. The message never quotes a value, which could be a
 * secret. Code: invalid_value. */
int dsh_schema_check(const cJSON *schema, const cJSON *value, unsigned flags, dsh_buf *where,
                     dsh_error *err);

/* Appends `value`, checked text that fits the schema, with the defaults of the properties that it
 * lacks, at any depth. A default that does not fit its own schema is left out. */
void dsh_schema_fill(const cJSON *schema, dsh_str value, dsh_buf *filled);

#endif
