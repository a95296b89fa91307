#include "security.h"
#include "description.h"

/* False if one token cannot satisfy the scheme. */
static bool use_scheme(dsh_op *row, const cJSON *scheme, dsh_api *api)
{
    const char *type = dsh_json_string(scheme, "type", ""),
               *place = dsh_json_string(scheme, "in", "");
    const char *name = dsh_op_copy(row, dsh_str_of(dsh_json_string(scheme, "name", "")));

    if (dsh_same(type, "http"))
        return g_ascii_strcasecmp(dsh_json_string(scheme, "scheme", ""), "bearer") == 0;
    if (!dsh_same(type, "apiKey"))
        return dsh_list_has(DSH_LIST("oauth2", "openIdConnect"), type);
    if (dsh_same(place, "header"))
        api->token_header = name;
    else if (dsh_same(place, "query"))
        api->token_param = name;
    return api->token_header || api->token_param;
}

int security_choose(dsh_op *row, const cJSON *description, const cJSON *operation, dsh_api *api)
{
    const cJSON *schemes = dsh_json_get(dsh_json_get(description, "components"), "securitySchemes");
    const cJSON *ways =
        dsh_json_get(operation, "security") ?: dsh_json_get(description, "security");
    const char *wanted = NULL;

    if (!api->token_ref || api->user_ref || api->token_header)
        return 0;
    DSH_JSON_EACH(way, ways) {
        const cJSON *first = cJSON_IsObject(way) ? way->child : NULL;

        if (!first)
            continue;
        wanted = first->string;
        if (!first->next &&
            use_scheme(row, description_resolve(description, dsh_json_get(schemes, wanted), NULL),
                       api))
            return 0;
    }
    if (wanted)
        return dsh_op_fail(row, DSH_E_CONFIG,
                           "one token does not satisfy its security scheme '%s'; for HTTP Basic, "
                           "set user_ref, or name a header in token_header",
                           wanted);
    /* Many descriptions name no scheme for a service that takes a bearer token. */
    return 0;
}
