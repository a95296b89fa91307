/* A row for one MCP server. */
#include "client/server.h"

static int mcp_start(dsh_ctx *ctx, dsh_error *err)
{
    const cJSON *config = dsh_ctx_config(ctx);

    if (server_check(ctx, ctx->row, config, err) < 0)
        return -1;
    return server_new(ctx, ctx->row, config, ctx->layer_dir, NULL, err) ? 0 : -1;
}

DSH_PLUGIN(.id = "mcp-client",
           .summary = "Offers the tools, resources and prompts of one MCP server",
           .needs = SERVER_NEEDS, .uses = SERVER_USES, .config_schema = server_schema,
           .start = mcp_start);
