/* One listed operation, reduced to what a call needs. The description is not kept. */
#ifndef OPENAPI_OPERATION_H
#define OPENAPI_OPERATION_H

#include <dshlib.h>
#include <dshlib/op.h>

#define BODY_ARGUMENT "body"

enum place {
    IN_PATH,
    IN_QUERY,
    IN_HEADER,
};

struct parameter {
    const char *name;
    const char *argument; /* the name, unless another parameter has taken that */
    enum place place;
    char delimiter; /* between the items of a list; 0 to repeat the name for each */
};

/* All that it points to lasts as long as the row. */
struct operation {
    dsh_tool tool;
    dsh_api api; /* with this operation's way to send the token */
    const char *method, *path;
    struct parameters {
        struct parameter *items;
        size_t len, cap;
    } * parameters;
    const char *body_type; /* NULL if it takes no body */
    bool body_is_form;
    const char *accept;     /* NULL for JSON */
    const cJSON *resources; /* templates */
};

/* `entry` is the operation's member of the config. `row` owns the result, and takes the error. The
 * tool's functions are the caller's to set. */
struct operation *operation_new(dsh_op *row, const dsh_api *api, const cJSON *description,
                                const cJSON *entry);

#endif
