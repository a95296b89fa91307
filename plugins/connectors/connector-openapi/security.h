#ifndef OPENAPI_SECURITY_H
#define OPENAPI_SECURITY_H

#include <dshlib.h>
#include <dshlib/op.h>

/* Has `api` send its token as the operation wants it, unless the config has already said how. */
int security_choose(dsh_op *row, const cJSON *description, const cJSON *operation, dsh_api *api);

#endif
