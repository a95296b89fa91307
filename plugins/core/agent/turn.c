/* One turn: steps until the model answers without a call and nobody has steered. */
#include "agent.h"
#include <dshlib/turns.h>

enum {
    /* Listing the tools costs more than a whole step with a fast model, so within a turn the list
     * may be this old. Each call is judged afresh in any case. */
    TOOL_LIST_MS = 1000,
    MAX_RECOVERIES = 12, /* how often hooks may mend one step's request */
    LEAST_REPLY_TOKENS = 1024,
};

struct turn {
    dsh_turn shown;
    const struct agent *agent;
    dsh_model model;
    dsh_buf system;
    char *tools; /* a GRefString */
    int64_t tools_listed_at;
    dsh_buf *answer;
    struct lull *lull;
    bool blocked; /* a hook or the step budget ended it */
};

static void turn_clear(struct turn *turn)
{
    lull_free(turn->lull);
    dsh_buf_free(&turn->system);
    g_clear_pointer(&turn->tools, g_ref_string_release);
}

static dsh_hooks *agent_hooks(const struct turn *turn)
{
    return turn->agent->ctx->hooks(turn->agent->ctx, DSH_AGENT_HOOKS_V1, NULL);
}

/* The log holds whatever the model sees, so the prompt and tools are logged when they change. */
static int log_header(const struct turn *turn, dsh_error *err)
{
    dsh_session *session = turn->shown.session;
    const dsh_model *model = &turn->model;
    DSH_BUF(header);
    DSH_BUF(last);

    dsh_jsonf(&header,
              "{'config':{'provider':%s,'model':%s,'reasoningEffort':%s,'contextWindow':%ld,"
              "'maxTokens':%ld},'system':%s,'tools':%p}",
              model->provider, model->id, *model->effort ? model->effort : NULL,
              model->context_window, model->max_tokens, turn->system.len ? turn->system.ptr : "",
              &turn->shown.tools);
    session->latest(session, DSH_EVENT_REQUEST_HEADER, &last);
    if (dsh_str_equal(dsh_json_member(last.str, "header"), header.str))
        return 0;
    if (dsh_session_log(session, err, DSH_EVENT_REQUEST_HEADER, "{'header':%p,'reason':%s}",
                        &header.str, last.len ? "change" : "initial") < 0)
        return -1;
    return dsh_session_log(session, err, DSH_EVENT_REQUEST_CONTEXT,
                           "{'provider':%s,'model':%s,'contextWindow':%ld}", model->provider,
                           model->id, model->context_window);
}

/* Most sessions offer the same tools, so they hold one copy of the list. */
static char *share_tools(const struct agent *agent, const char *offered)
{
    struct last_tools *last = agent->last_tools;
    DSH_LOCK(&last->lock);

    if (!dsh_same(last->list, offered)) {
        g_clear_pointer(&last->list, g_ref_string_release);
        last->list = g_ref_string_new(offered);
    }
    return g_ref_string_acquire(last->list);
}

static int list_tools(struct turn *turn, dsh_error *err)
{
    const dsh_tools_v1 *tools = turn->agent->tools;
    DSH_BUF(offered);

    tools->offered(tools, turn->shown.session, &offered);
    g_clear_pointer(&turn->tools, g_ref_string_release);
    turn->tools = share_tools(turn->agent, offered.ptr);
    turn->tools_listed_at = dsh_clock_ms();
    turn->shown.system = turn->system.str;
    turn->shown.tools = dsh_str_of(turn->tools);
    return log_header(turn, err);
}

static int prepare_request(struct turn *turn, dsh_error *err)
{
    const struct agent *agent = turn->agent;
    dsh_session *session = turn->shown.session;
    const dsh_model before = turn->model;
    bool first = turn->shown.step == 1;

    /* Before the prompt, in which a source of tools may say how to use them. */
    if (first)
        agent->tools->discover(agent->tools, turn->shown.cancel);
    if (agent->llm->select(agent->llm, session, NULL, &turn->model, err) < 0 ||
        (first && agent->prompt->system(agent->prompt, session, &turn->system, err) < 0))
        return -1;
    if (!first && dsh_clock_ms() - turn->tools_listed_at < TOOL_LIST_MS &&
        memcmp(before.provider, turn->model.provider, offsetof(dsh_model, encoding)) == 0)
        return 0;
    return list_tools(turn, err);
}

static int encode_history(struct turn *turn, dsh_error *err)
{
    const struct agent *agent = turn->agent;
    dsh_turn *shown = &turn->shown;
    DSH_PROJECT(struct wire, wire, agent->wires, shown->session, err);

    if (!wire || wire_update(wire, agent->llm, &turn->model, shown->session, err) < 0)
        return -1;
    shown->tokens =
        wire_tokens(wire, dsh_text_tokens(shown->system) + dsh_text_tokens(shown->tools));
    return 0;
}

/* A hook that rewrote the history may have taken facts out of it, or made a tool useful. */
static int catch_up(struct turn *turn, dsh_error *err)
{
    const dsh_prompt_v1 *prompt = turn->agent->prompt;

    if (prompt->update_context(prompt, turn->shown.session, err) < 0 || list_tools(turn, err) < 0)
        return -1;
    return encode_history(turn, err);
}

/* A provider counts max_tokens against the window, so a long history leaves the reply less. */
static int64_t reply_room(const dsh_turn *turn)
{
    int64_t room = turn->model->context_window - turn->tokens - turn->tokens / 16;

    return MIN(turn->model->max_tokens, MAX(room, LEAST_REPLY_TOKENS));
}

static int consult_hooks(struct turn *turn, dsh_error *err)
{
    g_autoptr(dsh_hooks) hooks = agent_hooks(turn);

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_agent_hooks_v1 *stages = hook->table;

        if (stages->before_request && stages->before_request(hook->data, &turn->shown, err) < 0) {
            turn->blocked = true;
            return -1;
        }
    }
    return 0;
}

static bool hooks_recover(const struct turn *turn, const dsh_error *failure)
{
    g_autoptr(dsh_hooks) hooks = agent_hooks(turn);

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_agent_hooks_v1 *stages = hook->table;

        if (stages->request_failed && stages->request_failed(hook->data, &turn->shown, failure))
            return true;
    }
    return false;
}

static int ask_model(const struct turn *turn, dsh_buf *reply, dsh_error *err)
{
    const struct agent *agent = turn->agent;
    const dsh_turn *shown = &turn->shown;
    DSH_PROJECT(struct wire, wire, agent->wires, shown->session, err);
    const dsh_llm_request request = {.model = &turn->model,
                                     .system = shown->system,
                                     .tools = shown->tools,
                                     .messages = wire->encoded.str,
                                     .max_tokens = reply_room(shown),
                                     .session = shown->session,
                                     .turn = shown->turn,
                                     .step = shown->step,
                                     .cancel = shown->cancel};

    lull_begin(turn->lull, shown);
    int result = agent->llm->complete(agent->llm, &request, reply, err);

    return lull_end(turn->lull, err) ?: result;
}

/* A hook may have mended a request by changing the model, which the others must then judge too. */
static int follow_model(struct turn *turn, dsh_error *err)
{
    const dsh_llm_v1 *llm = turn->agent->llm;
    const dsh_model before = turn->model;

    if (llm->select(llm, turn->shown.session, NULL, &turn->model, err) < 0)
        return -1;
    if (dsh_same(before.provider, turn->model.provider) && dsh_same(before.id, turn->model.id))
        return 0;
    return catch_up(turn, err) < 0 ? -1 : consult_hooks(turn, err);
}

/* Returns how many calls the reply made. */
static int run_step(struct turn *turn, dsh_error *err)
{
    const struct agent *agent = turn->agent;
    dsh_session *session = turn->shown.session;
    DSH_BUF(reply);

    if (agent->prompt->update_context(agent->prompt, session, err) < 0 ||
        inbox_claim(agent, session, turn->shown.step == 1, err) < 0 ||
        prepare_request(turn, err) < 0 || encode_history(turn, err) < 0)
        return -1;
    int64_t unchanged = session->next_seq(session);

    if (consult_hooks(turn, err) < 0)
        return -1;
    for (int recoveries = 0;; recoveries++) {
        if (session->next_seq(session) != unchanged && catch_up(turn, err) < 0)
            return -1;
        dsh_buf_set_len(&reply, 0);
        if (ask_model(turn, &reply, err) >= 0)
            return reply_act(agent, &turn->shown, reply.str, false, turn->answer, err);
        if (dsh_error_is(err, DSH_E_CANCELLED)) {
            reply_act(agent, &turn->shown, reply.str, true, turn->answer, err);
            return -1;
        }
        if (recoveries == MAX_RECOVERIES || !hooks_recover(turn, err) ||
            follow_model(turn, err) < 0)
            return -1;
    }
}

static int64_t step_budget(const struct turn *turn)
{
    g_autoptr(dsh_hooks) hooks = agent_hooks(turn);
    int64_t budget = 0;

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_agent_hooks_v1 *stages = hook->table;
        int64_t own = stages->max_steps ? stages->max_steps(hook->data, turn->shown.session) : 0;

        if (own > 0 && (!budget || own < budget))
            budget = own;
    }
    return budget ?: turn->agent->max_steps;
}

/* The model has answered. True if a hook or the user has more for this turn. */
static bool is_steered(const struct turn *turn)
{
    g_autoptr(dsh_hooks) hooks = agent_hooks(turn);
    bool wanted = false;

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_agent_hooks_v1 *stages = hook->table;

        wanted |= stages->stopping && stages->stopping(hook->data, &turn->shown);
    }
    return inbox_has(turn->agent, turn->shown.session, DSH_STEER) ||
           (wanted && inbox_has(turn->agent, turn->shown.session, DSH_INJECT));
}

/* True if a hook wants another turn. */
static bool announce_end(const struct turn *turn, const dsh_error *failure)
{
    g_autoptr(dsh_hooks) hooks = agent_hooks(turn);
    bool wanted = false;

    DSH_EACH_HOOK(hook, hooks) {
        const dsh_agent_hooks_v1 *stages = hook->table;

        wanted |= stages->ended && stages->ended(hook->data, &turn->shown, failure);
    }
    return wanted;
}

static int log_step(const dsh_turn *turn, const char *type, dsh_error *err)
{
    return dsh_session_log(turn->session, err, type, "{'turn':%ld,'step':%ld}", turn->turn,
                           turn->step);
}

static bool is_log_failure(const dsh_error *err)
{
    return dsh_list_has(DSH_LIST("no_space", "io", "session_read_only"), err->code);
}

static int run_steps(struct turn *turn, dsh_error *err)
{
    int64_t budget = step_budget(turn);

    while (turn->shown.step < budget) {
        /* A mere question needs nothing made ready, and costs no second thread. */
        if (++turn->shown.step == 2)
            turn->lull = lull_new(turn->agent->ctx);
        if (log_step(&turn->shown, DSH_EVENT_STEP_START, err) < 0)
            return -1;
        int calls = run_step(turn, err);

        if ((calls < 0 && is_log_failure(err)) ||
            log_step(&turn->shown, DSH_EVENT_STEP_END, err) < 0 || calls < 0)
            return -1;
        if (calls == 0 && !is_steered(turn))
            return 0;
        if (dsh_cancel_check(turn->shown.cancel, err) < 0)
            return -1;
    }
    turn->blocked = true;
    return dsh_fail(err, "step_limit",
                    "stopped at the limit of %ld steps in one turn; send another "
                    "message to go on, or raise max_steps",
                    budget);
}

static int log_end(const struct turn *turn, const dsh_error *failure, dsh_error *err)
{
    const char *kind = turn->blocked ? "blocked" : "error";
    DSH_BUF(reason);

    if (!failure)
        dsh_jsonf(&reason, "{'kind':'completed'}");
    else if (dsh_error_is(failure, DSH_E_CANCELLED))
        dsh_jsonf(&reason, "{'kind':'aborted'}");
    else
        dsh_jsonf(&reason, "{'kind':%s,'error':{'code':%s,'message':%s}}",
                  dsh_error_is(failure, "max_tokens") ? "max-tokens" : kind, failure->code,
                  failure->message);
    return dsh_session_log(turn->shown.session, err, DSH_EVENT_TURN_END, "{'turn':%ld,'reason':%p}",
                           turn->shown.turn, &reason.str);
}

int turn_run(const struct agent *agent, dsh_session *session, dsh_cancel *cancel, dsh_buf *answer,
             dsh_error *err)
{
    g_autoptr(cJSON) last = dsh_session_latest(session, DSH_EVENT_TURN_START);
    DSH_CLEANUP(turn_clear)
    struct turn turn = {.shown = {.session = session,
                                  .turn = dsh_json_int(last, "turn", 0) + 1,
                                  .model = &turn.model,
                                  .cancel = cancel},
                        .agent = agent,
                        .answer = answer};

    if (session->repair(session, err) < 0 || dsh_turns_settle(agent->ctx, session, err) < 0 ||
        dsh_session_log(session, err, DSH_EVENT_TURN_START, "{'turn':%ld}", turn.shown.turn) < 0)
        return -1;
    if (run_steps(&turn, err) == 0 && log_end(&turn, NULL, err) == 0)
        return announce_end(&turn, NULL);
    /* Calls may lack their results then. If it fails too, the next turn or open repairs it. */
    if (is_log_failure(err))
        session->repair(session, NULL);
    else
        log_end(&turn, err, NULL);
    announce_end(&turn, err);
    return -1;
}
