/* `workbench typing`: lets rows get ready for a message that a person has begun. */
#include "workbench.h"
#include <dsh/lull.h>

struct typing {
    dsh_ctx *ctx;
    dsh_workers workers;
};

struct news {
    dsh_ctx *ctx;
    dsh_model model;
};

static void spread_news(void *data)
{
    g_autofree struct news *news = data;
    g_autoptr(dsh_hooks) hooks = news->ctx->hooks(news->ctx, DSH_LULL_V1, NULL);

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_lull_v1 *table = hook->table;
        g_autoptr(dsh_cancel) cancel =
            hook->stopping->child(hook->stopping, news->ctx->stopping, 0);

        if (table->person_types)
            table->person_types(hook->data, &news->model, cancel);
    }
}

/* It never fails: whatever is wrong with the model is reported when the message is sent. */
static int typing_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                      G_GNUC_UNUSED dsh_error *err)
{
    struct typing *typing = data;
    DSH_ACQUIRE(dsh_llm_v1, llm, typing->ctx, DSH_LLM_V1);
    struct news *news = g_new0(struct news, 1);
    dsh_error ignored;

    news->ctx = typing->ctx;
    if (!llm || llm->select(llm, call->session, NULL, &news->model, &ignored) < 0 ||
        dsh_workers_run(&typing->workers, spread_news, news, &ignored) < 0)
        g_free(news);
    return 0;
}

int typing_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 command = {"workbench typing", "Say that a message has been begun",
                                           .flags = DSH_COMMAND_HIDDEN, .run = typing_run};
    struct typing *typing = dsh_ctx_alloc(ctx, sizeof *typing);

    *typing = (struct typing){ctx, DSH_WORKERS_INIT};
    ctx->defer(ctx, dsh_workers_join, &typing->workers);
    return dsh_ctx_add_commands(ctx, &command, 1, typing, err);
}
