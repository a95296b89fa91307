#include "servers.h"
#include <dsh/mcp.h>

static int servers_start(dsh_ctx *ctx, dsh_error *err)
{
    guests_provide(ctx);
    if (dsh_ctx_add_commands(ctx, &complete_command, 1, ctx, err) < 0)
        return -1;
    return commands_add(ctx, err);
}

DSH_PLUGIN(.id = "mcp-servers",
           .summary = "Lists MCP servers, logs in to them, and adds those that a session brings",
           .provides = DSH_LIST(DSH_MCP_SERVERS_V1), .needs = SERVER_NEEDS, .uses = SERVER_USES,
           .start = servers_start);
