/* What every call to a server goes through. */
#include "server.h"

enum {
    MAX_STRETCH = 10 /* progress makes a call's limit at most this many times as long */
};

bool server_serves(void *data, dsh_session *session)
{
    struct server *server = data;
    const char *owner = session ? session->owner(session)->id : "";
    DSH_LOCK(&server->client.lock);

    return !server->sessions || g_hash_table_contains(server->sessions, owner);
}

int server_claim(struct server *server, dsh_call *call, dsh_error *err)
{
    if (!server_serves(server, call->session))
        return dsh_fail(err, "unknown_tool", "this session has no tool '%s'", call->tool->name);
    return dsh_call_claim(call, err, "mcp:server:%s", server->client.name);
}

dsh_risk server_risk(const struct server *server, const char *tool)
{
    const cJSON *config = server->client.config;

    return dsh_risk_parse(dsh_json_string(dsh_json_get(config, "tool_risks"), tool,
                                          dsh_json_string(config, "risk", NULL)));
}

/* The row's limit on a call. It starts again after each question, since a person may take long,
 * and after each report of progress. */
struct watch {
    struct client *client;
    int64_t limit_ms;
    dsh_cancel *cancel;
    char token[DSH_UUID_SIZE];
    _Atomic int64_t reported_at_ms;
    int64_t ran_ms; /* once it has run out */
};

static void *keep_watch(void *data)
{
    struct watch *watch = data;
    const struct client *client = watch->client;
    int64_t began = dsh_clock_ms();

    for (int64_t left_ms = watch->limit_ms; left_ms > 0;) {
        if (dsh_wait_fd(-1, 0, left_ms, watch->cancel, NULL) < 0)
            return NULL;
        int64_t now = dsh_clock_ms(), reported = watch->reported_at_ms;
        int64_t answered = client->open_questions ? now : client->answered_at_ms;
        int64_t last_chance = began + (MAX_STRETCH - 1) * watch->limit_ms;

        left_ms = MAX(answered, MIN(reported, last_chance)) + watch->limit_ms - now;
    }
    watch->ran_ms = watch->reported_at_ms ? dsh_clock_ms() - began : watch->limit_ms;
    watch->cancel->fire(watch->cancel);
    return NULL;
}

static void hear_progress(struct watch *watch, bool hears)
{
    DSH_LOCK(&watch->client->lock);

    if (hears)
        g_hash_table_insert(watch->client->reports, watch->token, (void *)&watch->reported_at_ms);
    else
        g_hash_table_remove(watch->client->reports, watch->token);
}

static int call_in_time(struct client *client, const char *method, dsh_str params, dsh_call *call,
                        dsh_buf *result, dsh_error *err)
{
    g_autoptr(dsh_cancel) cancel = call->cancel->child(call->cancel, NULL, 0);
    struct watch watch = {client, dsh_json_int(client->config, "timeout_ms", 0), .cancel = cancel};
    /* A front end that is sending a message cannot show a question until that has returned. */
    dsh_call *asker = dsh_same(call->caller, CALLER_MENTION) ? NULL : call;
    pthread_t thread;
    DSH_BUF(meta);
    DSH_BUF(whole);

    dsh_uuid(watch.token);
    dsh_jsonf(&meta, "{'progressToken':%s}", watch.token);
    dsh_json_with(&whole, params, "_meta", meta.str);
    if (dsh_thread_start(&thread, keep_watch, &watch, err) < 0)
        return -1;
    hear_progress(&watch, true);
    int outcome = client_request(client, method, whole.str, asker, cancel, result, err);

    hear_progress(&watch, false);
    cancel->fire(cancel);
    pthread_join(thread, NULL);
    if (outcome < 0 && watch.ran_ms)
        return dsh_fail(err, "timeout", "'%s' did not finish within %ld ms (timeout_ms)%s",
                        call->tool->name, watch.ran_ms,
                        call->tool->risk == DSH_RISK_READ ? "" : "; it may have taken effect");
    return outcome;
}

int server_call(struct server *server, const char *method, dsh_str params, dsh_call *call,
                dsh_buf *result, dsh_error *err)
{
    if (call_in_time(&server->client, method, params, call, result, err) == 0)
        return 0;
    DSH_LOCK(&server->client.lock);

    if (!dsh_error_is(err, DSH_E_CANCELLED))
        server->last_error = *err;
    return -1;
}
