/* The agent works in a git worktree of its own; only the user moves the result into Local.
 *
 * From the ground up: plan.c is the algebra of delivery; state.c, registry.c, task.c and journal.c
 * keep the records; verbs.h lists the operations, and recovery.c ends those that were cut short;
 * engine.c runs them; guard.c, tools.c and commands.c face the rest of the program. */
#include "engine.h"
#include <dsh/sandbox.h>

static int check_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct engine *engine = data;
    TASK(task, engine->ctx, call->cancel, err);
    const cJSON *records = registry_load(task.op);
    dsh_names *stuck = dsh_op_names(task.op);
    size_t open = 0;

    if (!records)
        return -1;
    DSH_JSON_EACH(record, records) {
        open += !state_is_closed(state_of(record));
        if (verb_is_offered(VERB_RECOVER, state_of(record)))
            dsh_names_add(stuck, json_text(record, "local_root"));
    }
    if (stuck->len)
        dsh_jsonf(result,
                  "{'status':'warn','message':%s,'fix':'run `dshc worktree recover` there'}",
                  dsh_op_printf(task.op, "a worktree needs attention in %s",
                                dsh_names_line(task.op, stuck)));
    else
        dsh_jsonf(result, "{'status':'ok','message':%s}", task_count(&task, open, "open worktree"));
    return 0;
}

static const dsh_command_v1 check = {.name = "check worktree",
                                     .summary = "Check the records of worktrees",
                                     .flags = DSH_COMMAND_HIDDEN,
                                     .run = check_run};

static int worktree_start(dsh_ctx *ctx, dsh_error *err)
{
    struct engine *engine = dsh_ctx_alloc(ctx, sizeof *engine);

    *engine = (struct engine){.ctx = ctx,
                              .config = dsh_ctx_config(ctx),
                              .registry_path = dsh_ctx_printf(ctx, "%s/" REGISTRY_FILE, ctx->home),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .text.str = {"", 0}};
    ctx->defer(ctx, engine_stop, engine);
    if (commands_add(engine, err) < 0 || dsh_ctx_add_commands(ctx, &check, 1, engine, err) < 0 ||
        tools_add(engine, err) < 0)
        return -1;
    return guard_add(engine, err);
}

static const char config_schema[] =
    DSH_JSON({
    "type": "object",
    "properties": {
        "setup": {"type": "string", "maxLength": 10000, "default": "",
            "description": "A shell command to run in each new worktree, outside the sandbox. $DSHC_LOCAL_ROOT names the user's checkout."},
        "setup_timeout_ms": {"type": "integer", "minimum": 1, "maximum": 86400000, "default": 600000,
            "description": "How long the setup command may run."}
    }
});

DSH_PLUGIN(.id = "git-worktree",
           .summary = "Lets the agent work in a git worktree, and the user preview and accept it",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_GIT_V1, DSH_PROCESS_V1, DSH_SESSIONS_V1),
           .uses = DSH_LIST(DSH_AGENT_V1, DSH_COMMANDS_V1, DSH_SANDBOX_V1),
           .config_schema = config_schema, .critical = true, .start = worktree_start);
