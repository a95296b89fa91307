/* An OpenAPI 3 file, and the references inside it. */
#ifndef OPENAPI_DESCRIPTION_H
#define OPENAPI_DESCRIPTION_H

#include <dshlib.h>

/* An operation as the description has it. All of it is borrowed from there. */
struct endpoint {
    const char *method; /* in capitals; static */
    const char *path;
    const cJSON *item; /* the path's object, which has the parameters that its operations share */
    const cJSON *operation;
};

/* JSON or YAML. */
cJSON *description_read(const char *path, dsh_error *err);
/* Follows `$ref` to the object that it stands for. */
const cJSON *description_resolve(const cJSON *description, const cJSON *node, dsh_error *err);
/* `name` is an operationId, or a method and a path, as in "GET /pets/{id}". */
int description_find(const cJSON *description, const char *name, struct endpoint *found,
                     dsh_error *err);

#endif
