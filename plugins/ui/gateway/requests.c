/* From a frame to its handler, and back. A client's requests are answered in order, once each. */
#include "request.h"

enum {
    CLOSE_TOO_EAGER = 1008
};

struct job {
    struct client *client;
    dsh_buf frame;
    cJSON *args; /* NULL if the frame is no JSON */
    const struct handler *handler;
};

static const struct handler *find_handler(const char *type)
{
    const struct handler *const tables[] = {session_handlers, settings_handlers, workspace_handlers,
                                            page_handlers,    command_handlers,  goal_handlers,
                                            change_handlers,  transfer_handlers};

    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct handler *handler = tables[i]; handler->type; handler++)
            if (dsh_same(handler->type, type))
                return handler;
    return NULL;
}

static const char *wire_code(const struct handler *handler, const dsh_error *err)
{
    static const struct {
        const char *own, *wire;
    } codes[] = {
        {"session_not_found", "session-not-found"},
        {"session_busy", "agent-busy"},
        {"agent_busy", "agent-busy"},
        {"unknown_command", "unknown-command"},
        {"not_an_image", "attachment-error"},
        {"not_a_file", "file-not-regular"},
    };

    if (strchr(err->code, '-'))
        return err->code;
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (dsh_error_is(err, codes[i].own))
            return codes[i].wire;
    if (handler && handler->error)
        return handler->error;
    return dsh_list_has(
               DSH_LIST(DSH_E_USAGE, DSH_E_DENIED, "invalid_value", "invalid_json", "too_large"),
               err->code)
               ? "bad-request"
               : "internal";
}

static int open_session(struct request *request, unsigned flags)
{
    const dsh_sessions_v1 *sessions = request->gateway->sessions;
    const char *id = dsh_json_string(request->args, "sessionId", "");

    if (!(flags & (READS | WRITES)) || (!*id && flags & OPTIONAL))
        return 0;
    if (!*id)
        return dsh_fail(request->err, DSH_E_USAGE, "'sessionId' is required");
    request->session = sessions->open(
        sessions, id, flags & WRITES && !dsh_json_bool(request->args, "readOnly", false),
        request->err);
    return request->session ? 0 : -1;
}

static int perform(const struct job *job, struct request *request)
{
    if (!job->args)
        return dsh_json_check(job->frame.str, request->err);
    if (!job->handler)
        return dsh_fail(request->err, DSH_E_USAGE, "this gateway has no such request");
    dsh_jsonf(request->reply, "{'kind':%s", job->handler->kind ?: job->handler->type);
    return open_session(request, job->handler->flags) ?: job->handler->answer(request);
}

static void write_error(const struct job *job, const dsh_error *err, dsh_buf *reply)
{
    dsh_buf_set_len(reply, 0);
    dsh_jsonf(reply, "{'kind':'error','code':%s,'cause':%s,'message':%s,'requestType':%s",
              wire_code(job->handler, err), err->code, err->message,
              dsh_json_string(job->args, "type", "unknown"));
}

static void write_echoes(const struct request *request, unsigned flags, bool failed)
{
    const char *named = failed ? dsh_json_string(request->args, "sessionId", NULL) : NULL;
    const char *const *keys =
        flags & OPENS ? DSH_LIST("requestId")
                      : DSH_LIST("requestId", "rpcId", "itemId", "transferId", "uploadId");

    if (request->session || named)
        dsh_jsonf(request->reply, "'sessionId':%s",
                  request->session ? request->session->id : named);
    for (const char *const *key = keys; *key; key++)
        if (dsh_json_string(request->args, *key, NULL))
            dsh_jsonf(request->reply, "%s:%s", *key, dsh_json_string(request->args, *key, ""));
    if (flags & PLACED)
        dsh_jsonf(request->reply, "'seq':%ld,'index':%ld", dsh_json_int(request->args, "seq", 0),
                  dsh_json_int(request->args, "index", 0));
    dsh_jsonf(request->reply, "}");
}

static void job_free(struct job *job)
{
    struct client *client = job->client;

    pthread_mutex_lock(&client->gateway->lock);
    client->unanswered--;
    client->unanswered_bytes -= job->frame.len;
    pthread_mutex_unlock(&client->gateway->lock);
    cJSON_Delete(job->args);
    dsh_buf_free(&job->frame);
    client_release(client);
    g_free(job);
}

static void answer(void *data)
{
    struct job *job = data;
    dsh_error err = {"internal", "no reason was given"};
    DSH_BUF(reply);
    struct request request = {job->client->gateway, job->client, job->frame.str, job->args,
                              .reply = &reply,      .err = &err};
    bool failed = perform(job, &request) < 0;

    if (failed)
        write_error(job, &err, &reply);
    write_echoes(&request, job->handler ? job->handler->flags : 0, failed);
    /* Once a client has its answer, it may count on the session being closed. */
    g_clear_pointer(&request.session, dsh_session_release);
    client_send(job->client, reply.str);
    if (request.stream)
        stream_start(request.stream);
    if (request.replays_asks)
        push_replay_asks(job->client);
    job_free(job);
}

static struct job *next_job(struct client *client)
{
    DSH_LOCK(&client->gateway->lock);
    struct job *job = g_queue_pop_head(&client->inbox);

    client->is_working = job != NULL;
    return job;
}

static void work(void *data)
{
    struct client *client = data;

    for (struct job *job; (job = next_job(client));) {
        job->args = dsh_json_parse(job->frame.str, NULL);
        const char *type = dsh_json_string(job->args, "type", NULL);

        job->handler = find_handler(type);
        if (job->args && !type)
            job_free(job);
        else if (!job->handler || !(job->handler->flags & LONG) ||
                 dsh_workers_run(&client->gateway->workers, answer, job, NULL) < 0)
            answer(job);
    }
    client_release(client);
}

/* False if the client has asked too much at once. */
static bool add_job(struct client *client, struct job *job)
{
    struct gateway *gateway = client->gateway;
    DSH_LOCK(&gateway->lock);

    client->unanswered_bytes += job->frame.len;
    if (++client->unanswered > MAX_UNANSWERED || client->unanswered_bytes > 2 * MAX_FRAME_BYTES)
        return false;
    if (!client->is_working &&
        dsh_workers_run(&gateway->workers, work, client_retain(client), NULL) < 0) {
        client_release(client);
        return false;
    }
    client->is_working = true;
    g_queue_push_tail(&client->inbox, job);
    return true;
}

void requests_take(struct client *client, dsh_buf *frame)
{
    struct job *job = g_new(struct job, 1);

    *job = (struct job){client_retain(client), .frame = *frame};
    *frame = (dsh_buf){0};
    if (add_job(client, job))
        return;
    client_drop(client, CLOSE_TOO_EAGER);
    job_free(job);
}
