/* The service: wakes a thread for a session that has work, and lets it end when there is none. */
#include "agent.h"

struct runner {
    struct agent *agent;
    dsh_session *session;
    dsh_cancel *cancel; /* of the current turn; the seat owns it */
};

static void announce(const struct agent *agent, dsh_session *session, bool running,
                     const dsh_error *failure)
{
    g_autoptr(dsh_hooks) hooks = agent->ctx->hooks(agent->ctx, DSH_AGENT_HOOKS_V1, NULL);

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_agent_hooks_v1 *stages = hook->table;

        if (stages->state_changed)
            stages->state_changed(hook->data, session, running, failure);
    }
}

static dsh_cancel *token_new(const struct agent *agent)
{
    return agent->ctx->stopping->child(agent->ctx->stopping, NULL, 0);
}

/* Records a turn's end. Returns NULL if another turn follows, else the token to fire for those
 * who wait. After a turn that did not complete, only a message sent since then starts another. */
static dsh_cancel *end_turn(struct runner *runner, dsh_str answer, const dsh_error *failure,
                            bool goes_on)
{
    const struct agent *agent = runner->agent;
    DSH_PROJECT(struct seat, seat, agent->seats, runner->session, NULL);
    bool wanted = seat->woken || (!*failure->code && !seat->cancel->fired(seat->cancel));
    bool has_work = inbox_has(agent, runner->session, DSH_QUEUE) ||
                    inbox_has(agent, runner->session, DSH_STEER) ||
                    (goes_on && inbox_has(agent, runner->session, DSH_INJECT));

    dsh_buf_set_len(&seat->answer, 0);
    dsh_buf_add(&seat->answer, answer);
    seat->failure = *failure;
    seat->woken = false;
    g_clear_pointer(&seat->cancel, dsh_cancel_release);
    if (!wanted || !has_work || dsh_cancel_check(agent->ctx->stopping, NULL) < 0)
        return g_steal_pointer(&seat->idle);
    runner->cancel = seat->cancel = token_new(agent);
    return NULL;
}

static void run_turns(void *data)
{
    g_autofree struct runner *runner = data;
    struct agent *agent = runner->agent;
    g_autoptr(dsh_session) session = runner->session;
    g_autoptr(dsh_cancel) idle = NULL;
    dsh_error failure;

    announce(agent, session, true, NULL);
    while (!idle) {
        DSH_BUF(answer);

        failure = (dsh_error){.code = "failed", .message = "a plugin gave no reason"};
        int result = turn_run(agent, session, runner->cancel, &answer, &failure);

        if (result >= 0)
            *failure.code = '\0';
        idle = end_turn(runner, answer.str, &failure, result > 0);
    }
    announce(agent, session, false, *failure.code ? &failure : NULL);
    idle->fire(idle);
}

static int wake(struct agent *agent, dsh_session *session, struct seat *seat, dsh_error *err)
{
    seat->woken = seat->idle != NULL;
    if (seat->idle)
        return 0;
    if (dsh_cancel_check(agent->ctx->stopping, err) < 0)
        return -1;
    g_autoptr(dsh_cancel) cancel = token_new(agent);
    struct runner *runner = g_new(struct runner, 1);

    *runner = (struct runner){agent, session->retain(session), cancel};
    if (dsh_workers_run(&agent->workers, run_turns, runner, err) < 0) {
        session->release(session);
        g_free(runner);
        return -1;
    }
    seat->cancel = g_steal_pointer(&cancel);
    seat->idle = token_new(agent);
    return 0;
}

static int agent_send(const dsh_agent_v1 *self, dsh_session *session, dsh_str given,
                      dsh_delivery delivery, dsh_error *err)
{
    struct agent *agent = (struct agent *)self;
    DSH_BUF(message);

    if (message_prepare(agent, session, given, &message, err) < 0)
        return -1;
    DSH_PROJECT(struct seat, seat, agent->seats, session, err);

    if (inbox_add(agent, session, message.str, delivery, err) < 0)
        return -1;
    return delivery == DSH_INJECT ? 0 : wake(agent, session, seat, err);
}

static int agent_edit_inbox(const dsh_agent_v1 *self, dsh_session *session, const char *id,
                            const char *action, const char *text, dsh_error *err)
{
    struct agent *agent = (struct agent *)self;
    DSH_PROJECT(struct seat, seat, agent->seats, session, err);

    if (inbox_edit(agent, session, id, action, text, err) < 0)
        return -1;
    return dsh_same(action, "steer") ? wake(agent, session, seat, err) : 0;
}

static bool agent_cancel(const dsh_agent_v1 *self, dsh_session *session)
{
    DSH_PROJECT(struct seat, seat, ((const struct agent *)self)->seats, session, NULL);

    seat->woken = false;
    if (seat->cancel)
        seat->cancel->fire(seat->cancel);
    return seat->cancel != NULL;
}

/* A token that fires when the agent goes idle; NULL if it is. */
static dsh_cancel *until_idle(const struct agent *agent, dsh_session *session, dsh_cancel *other)
{
    DSH_PROJECT(struct seat, seat, agent->seats, session, NULL);

    return seat->idle ? seat->idle->child(seat->idle, other, 0) : NULL;
}

static bool agent_running(const dsh_agent_v1 *self, dsh_session *session)
{
    g_autoptr(dsh_cancel) token = until_idle((const struct agent *)self, session, NULL);

    return token != NULL;
}

static int agent_wait(const dsh_agent_v1 *self, dsh_session *session, dsh_cancel *cancel,
                      dsh_buf *answer, dsh_error *err)
{
    const struct agent *agent = (const struct agent *)self;

    for (;;) {
        bool cancelled = cancel && cancel->fired(cancel) && agent_cancel(self, session);
        g_autoptr(dsh_cancel) token = until_idle(agent, session, cancelled ? NULL : cancel);

        if (!token)
            break;
        dsh_wait_fd(-1, 0, -1, token, NULL);
        if (dsh_cancel_check(agent->ctx->stopping, err) < 0)
            return -1;
    }
    DSH_PROJECT(struct seat, seat, agent->seats, session, NULL);

    dsh_buf_add(answer, seat->answer.str);
    return *seat->failure.code ? dsh_fail(err, seat->failure.code, "%s", seat->failure.message) : 0;
}

static void seat_clear(void *state)
{
    dsh_buf_free(&((struct seat *)state)->answer);
}

static void last_tools_clear(void *last)
{
    g_clear_pointer(&((struct last_tools *)last)->list, g_ref_string_release);
}

static int agent_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_projection_type seat_type = {.size = sizeof(struct seat), .clear = seat_clear};
    struct agent *agent = dsh_ctx_alloc(ctx, sizeof *agent);

    *agent = (struct agent){
        .table = {agent_send, agent_cancel, agent_running, agent_wait, inbox_list,
                  agent_edit_inbox},
        .ctx = ctx,
        .llm = ctx->service(ctx, DSH_LLM_V1),
        .tools = ctx->service(ctx, DSH_TOOLS_V1),
        .prompt = ctx->service(ctx, DSH_PROMPT_V1),
        .max_steps = dsh_json_int(dsh_ctx_config(ctx), "max_steps", 1),
        .seats = dsh_projection_new(ctx, &seat_type),
        .inboxes = dsh_projection_new(ctx, &inbox_type),
        .wires = dsh_projection_new(ctx, &wire_type),
        .last_tools = dsh_ctx_alloc(ctx, sizeof *agent->last_tools),
        .workers = DSH_WORKERS_INIT,
    };
    *agent->last_tools = (struct last_tools){.lock = PTHREAD_MUTEX_INITIALIZER};
    ctx->defer(ctx, last_tools_clear, agent->last_tools);
    ctx->defer(ctx, dsh_workers_join, &agent->workers);
    ctx->provide(ctx, DSH_AGENT_V1, agent);
    return dsh_ctx_add_commands(ctx, &rewind_command, 1, agent, err);
}

static const char config_schema[] =
    DSH_JSON({"type": "object", "properties": {
    "max_steps": {"type": "integer", "minimum": 1, "default": 1000,
        "description": "The most steps in one turn, unless the session's setup says"}}});

DSH_PLUGIN(.id = "agent", .summary = "The loop: asks the model, runs its calls, and goes on",
           .provides = DSH_LIST(DSH_AGENT_V1),
           .needs = DSH_LIST(DSH_SESSIONS_V1, DSH_LLM_V1, DSH_TOOLS_V1, DSH_PROMPT_V1),
           .config_schema = config_schema, .resident = true, .start = agent_start);
