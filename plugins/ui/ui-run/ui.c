#include "ui.h"

static void ui_clear(void *data)
{
    struct ui *ui = data;

    cJSON_Delete(ui->terms.schema);
    dsh_buf_free(&ui->wants.flags);
    dsh_buf_free(&ui->wants.reserved);
    dsh_buf_free(&ui->denied);
}

static int ui_start(dsh_ctx *ctx, dsh_error *err)
{
    struct ui *ui = dsh_ctx_alloc(ctx, sizeof *ui);

    *ui = (struct ui){
        .ctx = ctx,
        .commands = ctx->service(ctx, DSH_COMMANDS_V1),
        .sessions = ctx->service(ctx, DSH_SESSIONS_V1),
        .asks = ctx->service(ctx, DSH_ASKS_V1),
        .prompt_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    ctx->defer(ctx, ui_clear, ui);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &terms_hooks, ui);
    dsh_ctx_listen(ctx, DSH_ATTENDANT_V1, &terminal_attendant, ui);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &progress_listener, ui);
    if (dsh_ctx_add_commands(ctx, &run_command, 1, ui, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &call_command, 1, ui, err);
}

DSH_PLUGIN(.id = "ui-run", .summary = "The front end for shells and scripts: `run` and `call`",
           .needs = DSH_LIST(DSH_COMMANDS_V1, DSH_SESSIONS_V1, DSH_ASKS_V1, DSH_TOOLS_V1,
                             DSH_LLM_V1, DSH_AGENT_V1),
           .uses = DSH_LIST(DSH_VIEW_V1), .resident = true, .start = ui_start);
