/* The tools that run commands. */
#include "jobs.h"
#include <dsh/agent.h>
#include <dsh/live.h>

static bool shell_offers(void *data, G_GNUC_UNUSED dsh_session *session, const dsh_tool *tool)
{
    return tool != &run_command_tool || run_command_is_on(data);
}

static int shell_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_hooks hooks = {.offers = shell_offers};
    struct shell *shell = dsh_ctx_alloc(ctx, sizeof *shell);

    *shell = (struct shell){
        .ctx = ctx,
        .process = ctx->service(ctx, DSH_PROCESS_V1),
        .sandbox = ctx->service(ctx, DSH_SANDBOX_V1),
        .permissions = ctx->service(ctx, DSH_PERMISSIONS_V1),
        .settings = dsh_settings_new(ctx),
        .jobs = jobs_new(ctx),
    };
    if (dsh_ctx_add_tools(ctx, &bash_tool, 1, shell, err) < 0 ||
        dsh_ctx_add_tools(ctx, &run_command_tool, 1, shell, err) < 0 ||
        dsh_ctx_add_commands(ctx, &allow_command, 1, shell, err) < 0 || faces_add(ctx, err) < 0 ||
        job_tools_start(ctx, shell->jobs, err) < 0)
        return -1;
    warm_start(shell);
    return dsh_ctx_add_tool_hooks(ctx, &hooks, shell, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "timeout_ms": {"type": "integer", "minimum": 1, "maximum": 86400000, "default": 30000,
        "description": "When a program of run_command is stopped"},
    "max_output_bytes": {"type": "integer", "minimum": 1, "maximum": 4000000, "default": 1048576,
        "description": "How much output stops a program of run_command"},
    "allowed_binaries": {"type": "array", "default": [], "items": {"type": "string", "pattern": "^/"},
        "description": "The absolute paths that run_command may run; it is off while there are none"}}});

DSH_PLUGIN(.id = "tool-shell", .summary = "Runs commands and background jobs in the sandbox",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_PROCESS_V1, DSH_SANDBOX_V1, DSH_PERMISSIONS_V1,
                             DSH_SESSIONS_V1),
           .uses = DSH_LIST(DSH_AGENT_V1, DSH_MACHINE_V1, DSH_REACH_V1, DSH_GRANTS_V1, DSH_LIVE_V1),
           .config_schema = config_schema, .critical = true, .start = shell_start);
