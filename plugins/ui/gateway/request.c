/* What every handler does with its request. */
#include "request.h"

const char *request_need(const struct request *request, const char *key)
{
    const char *value = dsh_json_string(request->args, key, NULL);

    if (!value)
        dsh_error_set(request->err, DSH_E_USAGE, "'%s' is required, as a string", key);
    return value;
}

int request_done(cJSON *result)
{
    cJSON_Delete(result);
    return result ? 0 : -1;
}
