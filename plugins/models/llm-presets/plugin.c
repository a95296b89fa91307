#include "presets.h"
#include <dsh/host.h>

static int presets_start(dsh_ctx *ctx, dsh_error *err)
{
    if (dsh_ctx_add_commands(ctx, &list_command, 1, ctx, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &add_command, 1, ctx, err);
}

DSH_PLUGIN(.id = "llm-presets", .summary = "Adds a model provider from a preset",
           .needs = DSH_LIST(DSH_HOST_V1, DSH_COMMANDS_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1),
           .start = presets_start);
