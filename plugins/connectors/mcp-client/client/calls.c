/* What every call to a server goes through. */
#include "server.h"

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

/* The row's limit on a call. It starts again after each question, since a person may take long. */
struct watch {
    const struct client *client;
    int64_t limit_ms;
    dsh_cancel *cancel;
    bool ran_out;
};

static void *keep_watch(void *data)
{
    struct watch *watch = data;
    const struct client *client = watch->client;

    for (int64_t left_ms = watch->limit_ms; left_ms > 0;) {
        if (dsh_wait_fd(-1, 0, left_ms, watch->cancel, NULL) < 0)
            return NULL;
        int64_t idle_ms = client->open_questions ? 0 : dsh_clock_ms() - client->answered_at_ms;

        left_ms = watch->limit_ms - idle_ms;
    }
    watch->ran_out = true;
    watch->cancel->fire(watch->cancel);
    return NULL;
}

static int call_in_time(struct client *client, const char *method, dsh_str params, dsh_call *call,
                        dsh_buf *result, dsh_error *err)
{
    g_autoptr(dsh_cancel) cancel = call->cancel->child(call->cancel, NULL, 0);
    struct watch watch = {client, dsh_json_int(client->config, "timeout_ms", 0), cancel, false};
    /* A front end that is sending a message cannot show a question until that has returned. */
    dsh_call *asker = dsh_same(call->caller, CALLER_MENTION) ? NULL : call;
    pthread_t thread;

    if (dsh_thread_start(&thread, keep_watch, &watch, err) < 0)
        return -1;
    int outcome = client_request(client, method, params, asker, cancel, result, err);

    cancel->fire(cancel);
    pthread_join(thread, NULL);
    if (outcome < 0 && watch.ran_out)
        return dsh_fail(err, "timeout", "'%s' did not finish within %ld ms (timeout_ms)%s",
                        call->tool->name, watch.limit_ms,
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
