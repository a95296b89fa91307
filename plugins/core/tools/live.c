/* Hands the output of running calls to those who show it. */
#include "tools.h"

static bool hides_nothing(const dsh_hooks *harmless, const char *row)
{
    DSH_EACH_HOOK(hook, harmless)
        if (dsh_same(hook->row, row))
            return true;
    return false;
}

static bool live_wanted(G_GNUC_UNUSED const dsh_live_v1 *self, dsh_call *handle)
{
    const struct call *call = (const struct call *)handle;
    dsh_ctx *ctx = call->tools->ctx;
    g_autoptr(dsh_hooks) listeners = ctx->hooks(ctx, DSH_LIVE_LISTENER_V1, NULL);
    g_autoptr(dsh_hooks) harmless = ctx->hooks(ctx, DSH_HIDES_NOTHING_V1, NULL);

    EACH_STAGE(hook, stages, call)
        if (stages->filter_result && !hides_nothing(harmless, hook->row))
            return false;
    return handle->session && listeners->count;
}

static void live_show(const dsh_live_v1 *self, dsh_call *handle, dsh_str text)
{
    dsh_ctx *ctx = ((const struct call *)handle)->tools->ctx;

    if (!live_wanted(self, handle))
        return;
    g_autoptr(dsh_hooks) listeners = ctx->hooks(ctx, DSH_LIVE_LISTENER_V1, NULL);

    DSH_EACH_HOOK(hook, listeners)
        ((const dsh_live_listener_v1 *)hook->table)
            ->show(hook->data, handle->session, handle->id, text);
}

const dsh_live_v1 live_table = {live_wanted, live_show};
