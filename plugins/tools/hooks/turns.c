/* The hooks of a session's course: its start, prompts, compaction, asks and the end of a turn. */
#include "hooks.h"

static bool is_subagent(dsh_session *session)
{
    return session->owner(session) != session;
}

void turn_halt(const struct hooks *hooks, dsh_session *session, const char *reason)
{
    DSH_PROJECT(struct progress, progress, hooks->progress, session, NULL);

    if (progress && !progress->halt)
        progress->halt = g_strdup(reason);
}

static char *take_halt(const struct hooks *hooks, dsh_session *session)
{
    DSH_PROJECT(struct progress, progress, hooks->progress, session, NULL);

    return progress ? g_steal_pointer(&progress->halt) : NULL;
}

/* Why SessionStart is due; NULL if it is not. */
static const char *take_start(const struct hooks *hooks, dsh_session *session)
{
    int64_t compacted_at = session->latest(session, DSH_EVENT_COMPACTION_END, NULL);
    bool resumed = session->latest(session, DSH_EVENT_TURN_END, NULL) >= 0;
    DSH_PROJECT(struct progress, progress, hooks->progress, session, NULL);

    if (!progress || (progress->started && progress->compacted_at == compacted_at))
        return NULL;
    const char *source = progress->started ? "compact" : resumed ? "resume" : "startup";

    progress->started = true;
    progress->compacted_at = compacted_at;
    return source;
}

/* For an event that cannot be blocked. */
static void show_objection(dsh_session *session, const char *event, const struct answer *answer)
{
    if (answer->verdict && session)
        dsh_session_notice(session, "warning", "a %s hook says: %s", event, answer->reason.ptr);
}

/* What it adds is logged at once, and so is kept even if the prompt that follows is refused. */
static int start_session(const struct hooks *hooks, dsh_session *session, dsh_cancel *cancel,
                         dsh_error *err)
{
    const char *source = is_subagent(session) ? NULL : take_start(hooks, session);
    const struct occasion occasion = {"SessionStart", DSH_LIST(source), session, .cancel = cancel};
    ANSWER(answer);
    DSH_BUF(text);
    DSH_BUF(message);

    if (!source)
        return 0;
    hooks_run(hooks, &occasion, &answer, "{'source':%s}", source);
    show_objection(session, occasion.event, &answer);
    if (!answer.context.len)
        return 0;
    dsh_buf_printf(&text, "A SessionStart hook says:\n%s", answer.context.ptr);
    dsh_message_write(&message, text.str, hooks->ctx->row);
    return session->append_message(session, DSH_EVENT_USER_MESSAGE, message.str, -1, -1, err);
}

/* Nothing may come between a running turn's calls and their results. */
static bool is_between_turns(dsh_session *session)
{
    return session->latest(session, DSH_EVENT_TURN_START, NULL) <=
               session->latest(session, DSH_EVENT_TURN_END, NULL) &&
           session->latest(session, DSH_EVENT_TURN_UNDONE, NULL) < 0;
}

static int on_prompt(void *data, dsh_session *session, const char *text, dsh_buf *blocks,
                     dsh_error *err)
{
    const struct hooks *hooks = data;
    const struct occasion occasion = {"UserPromptSubmit", NULL, session,
                                      .cancel = hooks->ctx->stopping};
    ANSWER(answer);

    if (is_subagent(session))
        return 0;
    if (is_between_turns(session) && start_session(hooks, session, occasion.cancel, err) < 0)
        return -1;
    hooks_run(hooks, &occasion, &answer, "{'prompt':%s}", text);
    if (answer.verdict)
        return dsh_fail(err, DSH_E_DENIED, "a hook refused the prompt: %s", answer.reason.ptr);
    if (answer.context.len)
        dsh_jsonf(blocks, "{'type':'text','text':'A UserPromptSubmit hook says: %s'}",
                  answer.context.ptr);
    return 0;
}

static int before_request(void *data, const dsh_turn *turn, dsh_error *err)
{
    g_autofree char *halt = take_halt(data, turn->session);

    if (halt && turn->step > 1)
        return dsh_fail(err, DSH_E_DENIED, "a hook ended the turn: %s", halt);
    return start_session(data, turn->session, turn->cancel, err);
}

/* Whether a Stop hook has kept this turn going. It has from now on if `hold`. */
static bool was_held(const struct hooks *hooks, const dsh_turn *turn, bool hold)
{
    DSH_PROJECT(struct progress, progress, hooks->progress, turn->session, NULL);

    if (progress && hold)
        progress->held_turn = turn->turn;
    return progress && progress->held_turn == turn->turn;
}

static bool on_stop(void *data, const dsh_turn *turn)
{
    const struct hooks *hooks = data;
    const struct occasion occasion = {is_subagent(turn->session) ? "SubagentStop" : "Stop", NULL,
                                      turn->session, .cancel = turn->cancel};
    ANSWER(answer);
    DSH_BUF(reply);
    DSH_BUF(text);

    if (!hooks_want(hooks, &occasion))
        return false;
    turn->session->latest(turn->session, DSH_EVENT_ASSISTANT_MESSAGE, &reply);
    g_autoptr(cJSON) tree = dsh_json_tree(reply.str);

    dsh_message_text(dsh_json_get(tree, "message"), &text);
    hooks_run(hooks, &occasion, &answer, "{'stop_hook_active':%i,'last_assistant_message':%s}",
              was_held(hooks, turn, false), text.ptr);
    if (answer.halts)
        show_objection(turn->session, occasion.event, &answer);
    if (answer.halts || answer.verdict != DSH_DENY)
        return false;
    was_held(hooks, turn, true);
    return dsh_agent_tell(hooks->ctx, turn->session, DSH_INJECT, NULL,
                          "A %s hook wants you to go on:\n%s", occasion.event,
                          answer.reason.ptr) == 0;
}

static void before_compaction(void *data, const dsh_turn *turn, const char *cause)
{
    const char *trigger = dsh_same(cause, "user") ? "manual" : "auto";
    const struct occasion occasion = {"PreCompact", DSH_LIST(trigger), turn->session,
                                      .cancel = turn->cancel};
    ANSWER(answer);

    hooks_run(data, &occasion, &answer, "{'trigger':%s,'custom_instructions':''}", trigger);
    show_objection(turn->session, occasion.event, &answer);
}

/* It runs on a thread of its own, so that the ask does not wait for it. */
struct notification {
    const struct hooks *hooks;
    const char *types[2];
    struct occasion occasion;
    char *message;
    pthread_t earlier;
    bool has_earlier;
};

static void notification_free(struct notification *notification)
{
    g_clear_pointer(&notification->occasion.session, dsh_session_release);
    g_free(notification->message);
    g_free(notification);
}

static void *notify(void *data)
{
    struct notification *notification = data;
    ANSWER(answer);

    hooks_run(notification->hooks, &notification->occasion, &answer,
              "{'title':'dshc','message':%s,'notification_type':%s}", notification->message,
              notification->types[0]);
    if (notification->has_earlier)
        pthread_join(notification->earlier, NULL);
    notification_free(notification);
    return NULL;
}

static void on_ask(void *data, dsh_session *session, const char *kind, dsh_str request)
{
    struct hooks *hooks = data;
    g_autofree char *tool = dsh_json_unquote(dsh_json_member(request, "toolName"));
    struct notification *notification = g_new(struct notification, 1);
    pthread_t thread;
    DSH_LOCK(&hooks->lock);

    *notification = (struct notification){
        .hooks = hooks,
        .types = {dsh_same(kind, "approval") ? "permission_prompt" : "elicitation_dialog"},
        .occasion = {"Notification", notification->types,
                     .session = session ? session->retain(session) : NULL},
        .message = tool ? g_strconcat("dshc needs your permission to use ", tool, NULL)
                        : g_strdup("dshc is waiting for your answer"),
        .earlier = hooks->notifier,
        .has_earlier = hooks->has_notifier};
    if (!hooks_want(hooks, &notification->occasion) ||
        dsh_thread_start(&thread, notify, notification, NULL) < 0) {
        notification_free(notification);
        return;
    }
    hooks->notifier = thread;
    hooks->has_notifier = true;
}

const dsh_agent_hooks_v1 turn_hooks = {
    .expand = on_prompt, .before_request = before_request, .stopping = on_stop};
const dsh_moments_v1 moment_hooks = {.compacting = before_compaction, .asking = on_ask};
