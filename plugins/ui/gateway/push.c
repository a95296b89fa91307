/* What clients are told without asking. The listeners here run under a session's lock, so anything
 * that needs the agent or a query is left to a worker. */
#include "gateway.h"

static const char *const capabilities[] = {"images",
                                           "session-cancel",
                                           "session-create",
                                           "session-rename",
                                           "session-archive",
                                           "queue-control",
                                           "commands",
                                           "tasks",
                                           "goals",
                                           "assistant-stream-v1",
                                           "session-agent-preset",
                                           "file-downloads",
                                           "file-upload-v1",
                                           "workspace-changes-v1",
                                           NULL};

G_GNUC_PRINTF(4, 5)
static void push(struct gateway *gateway, enum audience audience, const char *session_id,
                 const char *format, ...)
{
    DSH_BUF(frame);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&frame, format, args);
    va_end(args);
    clients_send(gateway, audience, session_id, frame.str);
}

void push_write_archived(struct gateway *gateway, dsh_buf *frame)
{
    g_autoptr(cJSON) list = dsh_command_call(gateway->ctx, NULL, NULL, NULL, "session list",
                                             "{'archived':true,'limit':0}");

    dsh_jsonf(frame, "'archivedSessionIds':[");
    DSH_JSON_EACH(session, dsh_json_get(list, "sessions"))
        dsh_jsonf(frame, "%s", dsh_json_string(session, "id", ""));
    dsh_jsonf(frame, "]");
}

/* Returns whether the queue differs from the one last pushed. */
static bool remember_queue(struct gateway *gateway, const char *id, const char *items)
{
    DSH_LOCK(&gateway->lock);
    bool changed = !dsh_same(g_hash_table_lookup(gateway->queues, id) ?: "[]", items);

    if (dsh_same(items, "[]"))
        g_hash_table_remove(gateway->queues, id);
    else
        g_hash_table_insert(gateway->queues, g_strdup(id), g_strdup(items));
    return changed;
}

static void push_queue(struct gateway *gateway, const char *id)
{
    g_autoptr(dsh_session) session = gateway->sessions->open(gateway->sessions, id, false, NULL);
    DSH_BUF(items);

    if (!session || gateway->agent->inbox(gateway->agent, session, &items, NULL) < 0)
        dsh_buf_puts(&items, "[]");
    if (remember_queue(gateway, id, items.ptr))
        push(gateway, TO_MOBILE, id, "{'kind':'session-queue','sessionId':%s,'items':%p}", id,
             &items.str);
}

/* Takes one stale thing: a queue's session id, to be freed, or the archives. False if none
 * is left. */
static bool take_stale(struct gateway *gateway, char **id)
{
    DSH_LOCK(&gateway->lock);
    GHashTableIter stale;

    g_hash_table_iter_init(&stale, gateway->stale);
    if (g_hash_table_iter_next(&stale, (void **)id, NULL)) {
        g_hash_table_iter_steal(&stale);
        return true;
    }
    *id = NULL;
    gateway->refreshing = gateway->stale_archives;
    gateway->stale_archives = false;
    return gateway->refreshing;
}

/* Only one runs, so a newer list never overtakes an older. */
static void refresh(void *data)
{
    for (char *id; take_stale(data, &id); g_free(id)) {
        DSH_BUF(archived);

        if (id) {
            push_queue(data, id);
            continue;
        }
        push_write_archived(data, &archived);
        push(data, TO_MOBILE, NULL, "{'kind':'session-archives',%p}", &archived.str);
    }
}

void push_queue_soon(struct gateway *gateway, const char *session_id)
{
    DSH_LOCK(&gateway->lock);

    if (session_id)
        g_hash_table_add(gateway->stale, g_strdup(session_id));
    gateway->stale_archives |= !session_id;
    if (!gateway->refreshing)
        gateway->refreshing = dsh_workers_run(&gateway->workers, refresh, gateway, NULL) == 0;
}

static void push_to_followers(struct gateway *gateway, const char *id, const dsh_event *event)
{
    enum audience audience = clients_following(gateway, id);
    DSH_BUF(live);

    streams_offer(gateway, id, event);
    if (audience & TO_PLAIN && event_write_live(gateway, event, &live))
        push(gateway, TO_PLAIN, id,
             "{'kind':'event','sessionId':%s,'seq':%ld,'time':%ld,'event':%p}", id, event->seq,
             event->time, &live.str);
    /* The blocks come through a feed. This tells a page that its panes may be out of date. */
    if (audience & TO_PAGES && !dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK))
        push(gateway, TO_PAGES, id, "{'kind':'logged','sessionId':%s}", id);
}

static void on_event(void *data, dsh_session *session, const dsh_event *event)
{
    struct gateway *gateway = data;
    const char *id = session->id, *type = event->type;

    if (!gateway->serving)
        return;
    push_to_followers(gateway, id, event);
    if (dsh_same(type, DSH_EVENT_INBOX_SPLICED) || dsh_same(type, DSH_EVENT_USER_MESSAGE)) {
        push_queue_soon(gateway, id);
    } else if (dsh_same(type, DSH_EVENT_SESSION_ARCHIVED)) {
        push_queue_soon(gateway, NULL);
    } else if (dsh_same(type, DSH_EVENT_SESSION_TITLE)) {
        dsh_str title = dsh_json_member(event->data, "title");
        /* Every session gets one such title, and telling every app would cost their product. */
        bool is_automatic = dsh_json_member(event->data, "automatic").len;

        push(gateway, is_automatic ? TO_PAGES : TO_MOBILE | TO_PAGES, NULL,
             "{'kind':'session-title-changed','sessionId':%s,'title':%p,'seq':%ld,'time':%ld}", id,
             &title, event->seq, event->time);
    } else if (dsh_same(type, DSH_EVENT_TODO_WRITE)) {
        dsh_str todos = dsh_json_member(event->data, "todos");

        push(gateway, TO_MOBILE, id,
             "{'kind':'tasks-updated','sessionId':%s,'asOfSeq':%ld,'todos':%p}", id, event->seq,
             &todos);
    } else if (dsh_same(type, DSH_EVENT_GOAL_STATE)) {
        DSH_BUF(goal);

        goal_write(event->data, event->seq, &goal);
        push(gateway, TO_MOBILE, id, "{'kind':'goal-updated','sessionId':%s,'asOfSeq':%ld,%p}", id,
             event->seq, &goal.str);
    } else if (dsh_same(type, DSH_EVENT_SETUP_SELECTED)) {
        dsh_str setup = dsh_json_member(event->data, "id");

        push(gateway, TO_MOBILE, id,
             "{'kind':'session-agent-preset-updated','sessionId':%s,'seq':%ld,'agentPreset':%p}",
             id, event->seq, &setup);
    }
}

/* The end of one turn and the start of the next come on different threads, in either order. */
static void state_changed(void *data, dsh_session *session, G_GNUC_UNUSED bool was_running,
                          const dsh_error *failure)
{
    struct gateway *gateway = data;
    DSH_LOCK(&gateway->activity_lock);
    bool running = gateway->agent->running(gateway->agent, session);

    pthread_mutex_lock(&gateway->lock);
    if (running)
        g_hash_table_add(gateway->running, g_strdup(session->id));
    else
        g_hash_table_remove(gateway->running, session->id);
    pthread_mutex_unlock(&gateway->lock);
    if (session->owner(session) == session)
        push(gateway, TO_PAGES, NULL,
             "{'kind':'activity','sessionId':%s,'running':%i,'failure':%s}", session->id, running,
             failure ? failure->code : NULL);
}

static bool is_approval(const cJSON *ask)
{
    return dsh_same(dsh_json_string(ask, "kind", NULL), "approval");
}

/* Leaves the frame open. */
static void write_ask_head(const cJSON *ask, const char *suffix, dsh_buf *frame)
{
    const char *id = dsh_json_string(ask, "id", "");
    g_autofree char *kind = g_strconcat(is_approval(ask) ? "approval" : "question", suffix, NULL);

    dsh_jsonf(frame, "{'kind':%s,'rpcId':%s,'sessionId':%s", kind, id,
              dsh_json_string(ask, "sessionId", ""));
    if (is_approval(ask))
        dsh_jsonf(frame, "'approvalId':%s", id);
}

/* An app shows only the reason, so what is to be approved goes into it. */
static void write_ask(const cJSON *ask, bool replay, dsh_buf *frame)
{
    const cJSON *request = dsh_json_get(ask, "request");
    const char *preview = dsh_json_string(dsh_json_get(request, "preview"), "text", NULL);
    DSH_BUF(reason);

    write_ask_head(ask, "-requested", frame);
    if (is_approval(ask)) {
        dsh_buf_puts(&reason, dsh_json_string(request, "reason", ""));
        dsh_buf_printf(&reason, "%s%s", reason.len ? "\n" : "",
                       preview ?: dsh_json_string(request, "arguments", ""));
        dsh_jsonf(frame, "'toolName':%s,'callId':%s,'reason':%s",
                  dsh_json_string(request, "toolName", ""), dsh_json_string(request, "callId", ""),
                  reason.ptr);
    } else {
        dsh_json_put(frame, "questions", dsh_json_get(request, "questions"));
    }
    dsh_jsonf(frame, replay ? "'replay':true}" : "}");
}

/* An ask waits for a client that has yet to connect, too. */
static bool asked(void *data, dsh_str json, G_GNUC_UNUSED dsh_cancel *cancel)
{
    struct gateway *gateway = data;
    g_autoptr(cJSON) ask = dsh_json_tree(json);
    DSH_BUF(frame);

    write_ask(ask, false, &frame);
    clients_send(gateway, TO_MOBILE, NULL, frame.str);
    push(gateway, TO_PAGES, NULL, "{'kind':'ask','ask':%p}", &json);
    return gateway->serving;
}

static const char *outcome_of(const cJSON *ask, const cJSON *answer)
{
    if (!is_approval(ask))
        return dsh_json_get(answer, "answers") ? "answered" : "cancelled";
    if (!dsh_json_get(answer, "choice"))
        return answer ? "unavailable" : "cancelled";
    return dsh_same(dsh_json_string(answer, "choice", ""), "deny") ? "rejected" : "allowed-once";
}

static void resolved(void *data, dsh_str ask_json, dsh_str answer_json)
{
    g_autoptr(cJSON) ask = dsh_json_tree(ask_json);
    g_autoptr(cJSON) answer = dsh_json_tree(answer_json);
    DSH_BUF(frame);

    write_ask_head(ask, "-resolved", &frame);
    dsh_jsonf(&frame, "'outcome':%s}", outcome_of(ask, answer));
    clients_send(data, TO_MOBILE | TO_PAGES, NULL, frame.str);
}

void push_replay_asks(struct client *client)
{
    DSH_BUF(json);

    client->gateway->asks->pending(client->gateway->asks, &json);
    g_autoptr(cJSON) asks = dsh_json_tree(json.str);

    DSH_JSON_EACH(ask, asks) {
        DSH_BUF(frame);

        write_ask(ask, true, &frame);
        client_send(client, frame.str);
    }
}

static void write_queues(struct gateway *gateway, dsh_buf *frame)
{
    DSH_LOCK(&gateway->lock);
    GHashTableIter queues;
    void *id, *items;

    dsh_jsonf(frame, "{'kind':'session-queues','queues':{");
    g_hash_table_iter_init(&queues, gateway->queues);
    while (g_hash_table_iter_next(&queues, &id, &items))
        dsh_jsonf(frame, "%s:%p", (char *)id, &(dsh_str){items, strlen(items)});
    dsh_jsonf(frame, "}}");
}

void push_greeting(struct client *client)
{
    struct gateway *gateway = client->gateway;
    dsh_str device = dsh_str_of(client->device);
    DSH_BUF(paired);
    DSH_BUF(hello);
    DSH_BUF(queues);

    if (client->new_token) {
        dsh_jsonf(&paired, "{'kind':'paired','token':%s,%p}", client->new_token, &device);
        client_send(client, paired.str);
    }
    dsh_jsonf(&hello,
              "{'kind':'hello','protocol':3,'port':%d,'clients':%d,'authenticated':true,"
              "'historyFormatVersion':%d,'capabilities':",
              gateway->address.port, (int)gateway->clients.length + 1, HISTORY_FORMAT);
    dsh_json_list(&hello, capabilities);
    if (device.len)
        dsh_jsonf(&hello, "%p", &device);
    dsh_jsonf(&hello, "}");
    client_send(client, hello.str);
    client_connect(client);
    write_queues(gateway, &queues);
    client_send(client, queues.str);
    push_replay_asks(client);
}

static bool show_notice(void *data, const char *row, const char *text)
{
    push(data, TO_PAGES, NULL, "{'kind':'notice','row':%s,'text':%s}", row, text);
    return false;
}

void push_start(struct gateway *gateway)
{
    static const dsh_session_listener_v1 listener = {.event = on_event};
    static const dsh_agent_hooks_v1 hooks = {.ended = changes_announce,
                                             .state_changed = state_changed};
    static const dsh_attendant_v1 attendant = {asked, resolved};
    static const dsh_notice_v1 notices = {show_notice};

    dsh_ctx_listen(gateway->ctx, DSH_SESSION_LISTENER_V1, &listener, gateway);
    dsh_ctx_listen(gateway->ctx, DSH_AGENT_HOOKS_V1, &hooks, gateway);
    dsh_ctx_listen(gateway->ctx, DSH_ATTENDANT_V1, &attendant, gateway);
    dsh_ctx_listen(gateway->ctx, DSH_NOTICE_V1, &notices, gateway);
}
