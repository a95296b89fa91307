/* From the schemas of a description to those of tools. */
#ifndef OPENAPI_SCHEMA_H
#define OPENAPI_SCHEMA_H

#include <dshlib.h>

/* A schema in the SDK's subset, without references. Constraints outside the subset are left to the
 * server, and so are the inner levels of a schema that is recursive or too large for a model. */
cJSON *schema_convert(const cJSON *description, const cJSON *schema, dsh_error *err);

/* These look through the alternatives of a converted schema, which may be NULL. */
bool schema_admits(const cJSON *schema, const char *type);
const cJSON *schema_member(const cJSON *schema, const char *keyword, const char *name);

#endif
