/* The parent's side: its turn lasts until its children have reported, and their work ends
 * with it. */
#include "subagents.h"

static void on_event(void *data, dsh_session *session, const dsh_event *event)
{
    struct subagents *subagents = data;

    if (!dsh_same(event->type, DSH_EVENT_INBOX_SPLICED))
        return;
    DSH_LOCK(&subagents->lock);

    parent_wake(subagents, session);
}

const dsh_session_listener_v1 parent_listener = {.event = on_event};

static void set_sleeping(struct subagents *subagents, struct sleeper *sleeper, bool sleeping)
{
    DSH_LOCK(&subagents->lock);

    subagents->sleepers = sleeping ? g_slist_prepend(subagents->sleepers, sleeper)
                                   : g_slist_remove(subagents->sleepers, sleeper);
}

static bool has_mail(const struct subagents *subagents, dsh_session *session)
{
    DSH_BUF(inbox);

    subagents->agent->inbox(subagents->agent, session, &inbox, NULL);
    return inbox.len > strlen("[]");
}

/* Returns false once there is nothing more to wait for. */
static bool sleep_until_news(struct subagents *subagents, const dsh_turn *turn)
{
    g_autoptr(dsh_cancel) woken = turn->cancel->child(turn->cancel, NULL, 0);
    struct sleeper sleeper = {turn->session, woken};

    set_sleeping(subagents, &sleeper, true);
    g_autoptr(GPtrArray) running = children_of(subagents, turn->session);
    bool waits = running->len && !has_mail(subagents, turn->session);

    if (waits)
        dsh_wait_fd(-1, 0, -1, woken, NULL);
    set_sleeping(subagents, &sleeper, false);
    return waits && !turn->cancel->fired(turn->cancel);
}

static bool stopping(void *data, const dsh_turn *turn)
{
    if (turn->session->latest(turn->session, DSH_EVENT_SUBAGENT_STATE, NULL) < 0)
        return false;
    while (sleep_until_news(data, turn))
        continue;
    return true;
}

static bool ended(void *data, const dsh_turn *turn, const dsh_error *failure)
{
    if (failure || turn->cancel->fired(turn->cancel))
        children_stop(data, turn->session, "");
    return false;
}

static void state_changed(void *data, dsh_session *session, bool running,
                          G_GNUC_UNUSED const dsh_error *failure)
{
    if (!running && session->owner(session) != session)
        child_finish(data, session);
}

static int note_state(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    cJSON *states = data, *state = dsh_json_tree(event->data);
    const char *id = dsh_json_string(state, "sessionId", "");

    cJSON_DeleteItemFromObjectCaseSensitive(states, id);
    cJSON_AddItemToObject(states, id, state);
    return 0;
}

static bool has_id(const GPtrArray *sessions, const char *id)
{
    for (guint i = 0; i < sessions->len; i++)
        if (dsh_same(((dsh_session *)sessions->pdata[i])->id, id))
            return true;
    return false;
}

cJSON *parent_children(struct subagents *subagents, dsh_session *parent, dsh_error *err)
{
    g_autoptr(GPtrArray) before = children_of(subagents, parent);
    g_autoptr(cJSON) states = cJSON_CreateObject();

    if (parent->read(parent, 0, DSH_SEQ_END, DSH_LIST(DSH_EVENT_SUBAGENT_STATE), note_state, states,
                     err) < 0)
        return NULL;
    g_autoptr(GPtrArray) after = children_of(subagents, parent);

    DSH_JSON_EACH(state, states)
        if (dsh_same(dsh_json_string(state, "status", ""), "running") &&
            !has_id(before, state->string) && !has_id(after, state->string))
            cJSON_SetValuestring(dsh_json_get(state, "status"), "lost");
    return g_steal_pointer(&states);
}

static int report_lost(const struct subagents *subagents, dsh_session *parent, const cJSON *state,
                       dsh_error *err)
{
    DSH_BUF(data);
    DSH_BUF(text);
    DSH_BUF(message);

    dsh_buf_printf(&text,
                   "<context>The subagent '%s' was cut off when dshc ended, and will not report. "
                   "Check what it did before you start it again.</context>",
                   dsh_json_string(state, "description", ""));
    dsh_message_write(&message, text.str, subagents->ctx->row);
    dsh_json_print(&data, state);
    if (dsh_json_bool(state, "background", false) &&
        parent->append_message(parent, DSH_EVENT_USER_MESSAGE, message.str, -1, -1, err) < 0)
        return -1;
    return parent->append(parent, DSH_EVENT_SUBAGENT_STATE, data.str, err);
}

/* Only a turn that a crash cut off can have left children unaccounted for. */
static int before_request(void *data, const dsh_turn *turn, dsh_error *err)
{
    g_autoptr(cJSON) last =
        turn->step == 1 ? dsh_session_latest(turn->session, DSH_EVENT_TURN_END) : NULL;

    if (!dsh_same(dsh_json_string(dsh_json_get(last, "reason"), "kind", NULL), "interrupted"))
        return 0;
    g_autoptr(cJSON) states = parent_children(data, turn->session, err);

    DSH_JSON_EACH(state, states) {
        if (!dsh_same(dsh_json_string(state, "status", ""), "lost"))
            continue;
        cJSON_SetValuestring(dsh_json_get(state, "status"), "stopped");
        if (report_lost(data, turn->session, state, err) < 0)
            return -1;
    }
    return states ? 0 : -1;
}

const dsh_agent_hooks_v1 parent_hooks = {.before_request = before_request,
                                         .stopping = stopping,
                                         .state_changed = state_changed,
                                         .ended = ended};
