/* From a call's arguments to its request. No value can change the request's structure. */
#ifndef OPENAPI_REQUEST_H
#define OPENAPI_REQUEST_H

#include "operation.h"

/* Fills in `request`, whose parts belong to `op`. Code: invalid_arguments. */
int request_build(dsh_op *op, const struct operation *operation, dsh_str args,
                  dsh_api_call *request);

#endif
