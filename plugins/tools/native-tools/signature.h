/* From a row's signature to the schemas of its tool. */
#ifndef NATIVE_TOOLS_SIGNATURE_H
#define NATIVE_TOOLS_SIGNATURE_H

#include "types.h"

/* Refuses what the config's schema cannot, and appends both schemas. Code: DSH_E_CONFIG. */
int signature_schemas(const cJSON *signature, dsh_buf *input, dsh_buf *output, dsh_error *err);

#endif
