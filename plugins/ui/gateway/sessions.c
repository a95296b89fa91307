/* The mobile requests that act on a session. Each is a command or a service call, renamed. */
#include "request.h"

static int ping(struct request *request)
{
    dsh_jsonf(request->reply, "'at':%ld", dsh_unix_ms());
    return 0;
}

static int subscribe(struct request *request)
{
    bool streams = dsh_json_bool(request->args, "assistantStream", false);

    stream_stop(request->client);
    request->client->is_streaming = streams;
    client_follow(request->client, request->session);
    cJSON_Delete(request_call(request, "workbench watch", "{}"));
    push_queue_soon(request->gateway, request->session->id);
    request->replays_asks = !request->client->is_page;
    if (request->client->is_page)
        return feed_start(request->client, request->session, request->err);
    return streams ? stream_prepare(request) : 0;
}

static int unsubscribe(struct request *request)
{
    request->client->is_streaming = false;
    client_follow(request->client, NULL);
    feed_stop(request->client);
    stream_stop(request->client);
    dsh_jsonf(request->reply, "'sessionId':null");
    return 0;
}

static int message(struct request *request)
{
    g_autofree char *text = g_strstrip(g_strdup(dsh_json_string(request->args, "text", "")));
    bool steers = dsh_same(dsh_json_string(request->args, "mode", NULL), "steer");
    bool has_images = cJSON_GetArraySize(dsh_json_get(request->args, "images")) > 0;
    dsh_str images = has_images ? dsh_json_member(request->json, "images") : dsh_str_of("[]");
    bool has_files = cJSON_GetArraySize(dsh_json_get(request->args, "files")) > 0;
    const char *words = !*text && has_files ? "See what I uploaded." : text;
    DSH_BUF(files);

    if (uploads_write_attached(request, &files) < 0)
        return -1;
    if (!*text && !has_images && !has_files)
        return dsh_fail(request->err, DSH_E_USAGE, "the message is empty");
    if (!request->session && workspace_start_session(request) < 0)
        return -1;
    dsh_jsonf(request->reply, "'mode':%s", steers ? "steer" : "queue");
    return request_done(request_call(request, "workbench send",
                                     "{'text':%s,'steer':%i,'images':%p,'files':%p}", words, steers,
                                     &images, &files.str));
}

static int cancel(struct request *request)
{
    const dsh_agent_v1 *agent = request->gateway->agent;

    dsh_jsonf(request->reply, "'accepted':%i", agent->cancel(agent, request->session));
    return 0;
}

static int rename_session(struct request *request)
{
    const char *title = request_need(request, "title");
    g_autoptr(cJSON) done =
        title ? request_call(request, "session rename", "{'id':'.','title':%s}", title) : NULL;
    g_autoptr(cJSON) titled = dsh_session_latest(request->session, DSH_EVENT_SESSION_TITLE);

    dsh_jsonf(request->reply, "'title':%s,'seq':%ld", dsh_json_string(titled, "title", ""),
              dsh_json_int(done, "seq", 0));
    return done ? 0 : -1;
}

static int archive(struct request *request)
{
    if (request_done(request_call(request, "session archive", "{'id':'.'}")) < 0)
        return -1;
    push_write_archived(request->gateway, request->reply);
    return 0;
}

static int keep_seq(void *seq, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    *(int64_t *)seq = event->seq;
    return 1;
}

/* The fork ends with the turn that holds atSeq. */
static int fork_session(struct request *request)
{
    g_autoptr(dsh_session) source = g_steal_pointer(&request->session);
    const dsh_sessions_v1 *sessions = request->gateway->sessions;
    int64_t last = source->latest(source, DSH_EVENT_TURN_END, NULL), end = -1;
    int64_t at = MAX(dsh_json_int(request->args, "atSeq", last), 0);

    if (source->read(source, at, DSH_SEQ_END, DSH_LIST(DSH_EVENT_TURN_END), keep_seq, &end,
                     request->err) < 0)
        return -1;
    if (end < 0)
        return dsh_fail(request->err, "fork-unavailable",
                        "only a turn that has ended can be forked");
    request->session = sessions->fork(sessions, source, end + 1, dsh_str_of("{}"), request->err);
    return request->session ? 0 : -1;
}

static int update_queue(struct request *request)
{
    const dsh_agent_v1 *agent = request->gateway->agent;
    const char *id = request_need(request, "itemId"), *action = request_need(request, "action");

    if (!id || !action)
        return -1;
    int result = agent->edit_inbox(agent, request->session, id, action,
                                   dsh_json_string(request->args, "text", NULL), request->err);

    dsh_jsonf(request->reply, "'action':%s,'accepted':%i", action, result == 0);
    return result < 0 && dsh_error_is(request->err, "not_pending") ? 0 : result;
}

static int attachment(struct request *request)
{
    const char *id = request_need(request, "attachmentId");
    g_autoptr(cJSON) found = id ? request_call(request, "attachment get", "{'id':%s}", id) : NULL;

    dsh_json_put(request->reply, "attachment", dsh_json_get(found, "attachment"));
    dsh_json_put(request->reply, "data", dsh_json_get(found, "data"));
    return found ? 0 : -1;
}

static int tasks(struct request *request)
{
    g_autoptr(cJSON) last = dsh_session_latest(request->session, DSH_EVENT_TODO_WRITE);

    dsh_jsonf(request->reply, "'asOfSeq':%ld", request->session->next_seq(request->session) - 1);
    dsh_json_put(request->reply, "todos", dsh_json_get(last, "todos"));
    return 0;
}

/* The first valid answer wins, and a later one is told so. */
static int settle(struct request *request, const char *key, dsh_str answer)
{
    const dsh_asks_v1 *asks = request->gateway->asks;
    const char *id = request_need(request, key);

    if (!id)
        return -1;
    bool accepted = asks->answer(asks, id, answer, request->err) == 0;

    dsh_jsonf(request->reply, "'sessionId':%s,'accepted':%i",
              dsh_json_string(request->args, "sessionId", ""), accepted);
    if (!accepted)
        dsh_jsonf(request->reply, "'reason':%s",
                  dsh_error_is(request->err, "not_pending") ? "not-pending" : "bad-response");
    return 0;
}

static int answer_approval(struct request *request)
{
    const char *outcome = dsh_json_string(request->args, "outcome", "");
    const char *choice = dsh_same(outcome, "rejected") ? "deny" : "";
    DSH_BUF(answer);

    dsh_jsonf(&answer, "{'choice':%s,'by':'person','reason':%s}",
              dsh_same(outcome, "allowed-once") ? "once" : choice,
              dsh_json_string(request->args, "reason", ""));
    dsh_jsonf(request->reply, "'approvalId':%s,'outcome':%s",
              dsh_json_string(request->args, "approvalId", ""), outcome);
    return settle(request, "approvalId", answer.str);
}

static int answer_question(struct request *request)
{
    dsh_str answers = dsh_json_member(request->json, "answers");
    DSH_BUF(answer);

    dsh_jsonf(&answer, "{'answers':%p}", &answers);
    dsh_jsonf(request->reply, "'action':'answer'");
    return settle(request, "rpcId", answer.str);
}

static int cancel_question(struct request *request)
{
    dsh_jsonf(request->reply, "'action':'cancel'");
    return settle(request, "rpcId", dsh_str_of("{\"cancelled\":true}"));
}

const struct handler session_handlers[] = {
    {"ping", ping, .kind = "pong"},
    {"subscribe", subscribe, READS, .kind = "subscribed"},
    {"unsubscribe", unsubscribe, .kind = "subscribed"},
    {"message", message, WRITES | OPTIONAL, .kind = "sent"},
    {"history", history_answer, .flags = READS},
    {"session-create", workspace_start_session, .kind = "session-created"},
    {"session-cancel", cancel, READS, .kind = "session-cancelled"},
    {"session-rename", rename_session, WRITES, .kind = "session-renamed"},
    {"session-archive", archive, WRITES, .kind = "session-archived"},
    {"fork", fork_session, .flags = READS},
    {"queue-update", update_queue, WRITES, .kind = "queue-item-updated"},
    {"attachment", attachment, READS, .error = "attachment-error"},
    {"tasks", tasks, .flags = READS},
    {"approval-response", .answer = answer_approval},
    {"question-answer", answer_question, .kind = "question-response"},
    {"question-cancel", cancel_question, .kind = "question-response"},
    {0},
};
