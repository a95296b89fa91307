#include "auto.h"
#include <dsh/approvals.h>

const char *auto_guarded_file(dsh_ctx *ctx, const dsh_call *call, const cJSON *report)
{
    if (call->tool->risk != DSH_RISK_WRITE)
        return NULL;
    DSH_ACQUIRE(dsh_reach_v1, reach, ctx, DSH_REACH_V1);

    DSH_JSON_EACH(resource, reach ? dsh_json_get(report, "resources") : NULL)
        if (g_str_has_prefix(resource->valuestring, "file:") &&
            reach->is_guarded(reach, call->root, resource->valuestring + strlen("file:")))
            return resource->valuestring + strlen("file:");
    return NULL;
}

/* As the user would type it. Whichever row keeps the presets has the command, if it has one. */
static cJSON *run_permission(dsh_ctx *ctx, const dsh_call *call, const char *args, dsh_error *err)
{
    g_autoptr(dsh_hooks) found = ctx->hooks(ctx, DSH_COMMAND_V1, "permission");
    dsh_session *owner = call->session->owner(call->session);
    dsh_invocation invocation = {dsh_str_of(args), owner, owner->root(owner),
                                 .cancel = call->cancel};
    DSH_BUF(result);

    if (!found->count)
        dsh_error_set(err, DSH_E_CONFIG, "no row has the command 'permission'");
    else if (((const dsh_command_v1 *)found->items->table)
                 ->run(found->items->data, &invocation, &result, err) == 0)
        return dsh_json_tree(result.str);
    return NULL;
}

bool auto_is_allowed(dsh_ctx *ctx, const dsh_call *call)
{
    dsh_error ignored;
    g_autoptr(cJSON) state = run_permission(ctx, call, "{}", &ignored);

    return dsh_json_has_string(dsh_json_get(state, "allowed"), DSH_PRESET_AUTO);
}

int auto_choose(dsh_ctx *ctx, const dsh_call *call, dsh_error *err)
{
    g_autoptr(cJSON) state =
        run_permission(ctx, call, DSH_JSON({"name": "auto", "space": true}), err);

    return state ? 0 : -1;
}
