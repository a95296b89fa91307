/* The rows that add their tools only once those are wanted. */
#include "tools.h"

int discover_tools(dsh_ctx *ctx, const char *name, dsh_cancel *cancel, dsh_error *err)
{
    g_autoptr(dsh_hooks) sources = ctx->hooks(ctx, DSH_TOOL_SOURCE_V1, NULL);

    DSH_EACH_HOOK(hook, sources)
        ((const dsh_tool_source_v1 *)hook->table)->begin(hook->data, name);
    DSH_EACH_HOOK(hook, sources) {
        if (((const dsh_tool_source_v1 *)hook->table)->wait(hook->data, name, cancel, err) == 0)
            continue;
        if (name || dsh_error_is(err, DSH_E_CANCELLED))
            return -1;
        dsh_ctx_notice(ctx, "the tools of row '%s' are missing: %s", hook->row, err->message);
    }
    return 0;
}
