/* The handshake, and requests that survive the loss of a connection. */
#include "client.h"

enum {
    SHOWN_STDERR_BYTES = 800,
    LOCK_POLL_MS = 5,
};

void client_receive(void *data, dsh_str text)
{
    struct client *client = data;
    bool clean = dsh_json_check(text, NULL) == 0;
    g_autoptr(cJSON) repaired = clean ? NULL : dsh_json_parse_prose(text, NULL);
    DSH_BUF(reprinted);

    if (repaired)
        dsh_json_print(&reprinted, repaired);
    if (clean || repaired)
        dsh_rpc_feed(&client->rpc, clean ? text : reprinted.str);
}

void client_handle(void *data, const char *method, dsh_str id, G_GNUC_UNUSED dsh_str params)
{
    struct client *client = data;

    if (id.len && dsh_same(method, "ping")) {
        dsh_rpc_answer(&client->rpc, id, dsh_str_of("{}"));
    } else if (id.len) {
        dsh_rpc_refuse(&client->rpc, id, DSH_RPC_NO_SUCH_METHOD,
                       "this client offers no such method");
    } else if (dsh_same(method, "notifications/tools/list_changed")) {
        DSH_LOCK(&client->lock);

        client->tools_changed = true;
    }
}

void client_disconnect(struct client *client)
{
    client->transport->close(client);
    client->connected = false;
    DSH_LOCK(&client->lock);

    g_clear_pointer(&client->revision, g_free);
    g_clear_pointer(&client->session_id, g_free);
}

static int accept_revision(struct client *client, dsh_str result, dsh_error *err)
{
    DSH_LOCK(&client->lock);
    g_autofree char *revision = dsh_json_unquote(dsh_json_member(result, "protocolVersion"));

    if (!revision || !dsh_list_has(DSH_MCP_REVISIONS, revision))
        return dsh_fail(err, "bad_response", "it speaks MCP revision %.40s, which dshc does not",
                        revision ?: "(none)");
    client->revision = g_steal_pointer(&revision);
    return 0;
}

static int handshake(struct client *client, dsh_cancel *cancel, dsh_error *err)
{
    int64_t limit_ms = dsh_json_int(client->config, "start_timeout_ms", 0);
    g_autoptr(dsh_cancel) timed = cancel->child(cancel, NULL, limit_ms);
    DSH_BUF(params);
    DSH_BUF(result);

    dsh_jsonf(&params,
              "{'protocolVersion':%s,'capabilities':{},'clientInfo':{'name':'dshc','version':%s}}",
              DSH_MCP_REVISIONS[0], DSH_PLUGIN_VERSION);
    dsh_rpc_set_closed(&client->rpc, false);
    if (client->transport->open(client, err) == 0 &&
        dsh_rpc_call(&client->rpc, "initialize", params.str, timed, &result, err) == 0 &&
        accept_revision(client, result.str, err) == 0 &&
        dsh_rpc_notify(&client->rpc, "notifications/initialized", dsh_str_of("{}"), timed, err) ==
            0)
        return 0;
    if (dsh_error_is(err, "timeout"))
        dsh_error_set(err, "timeout", "it did not start within %ld ms (start_timeout_ms)",
                      limit_ms);
    return -1;
}

/* Another thread may hold the lock for as long as a server takes, so the wait must be cancellable.
 */
static int take_lock(struct client *client, int (*try_lock)(pthread_rwlock_t *), dsh_cancel *cancel,
                     dsh_error *err)
{
    while (try_lock(&client->connection) != 0)
        if (dsh_wait_fd(-1, 0, LOCK_POLL_MS, cancel, err) < 0)
            return -1;
    return 0;
}

/* Replaces the connection of that generation, unless another thread already has. */
static int reconnect(struct client *client, unsigned generation, dsh_cancel *cancel, dsh_error *err)
{
    int result = 0;

    if (take_lock(client, pthread_rwlock_trywrlock, cancel, err) < 0)
        return -1;
    if (client->generation == generation) {
        client_disconnect(client);
        result = handshake(client, cancel, err);
        client->connected = result == 0;
        client->generation += client->connected;
    }
    if (result < 0)
        client_disconnect(client);
    pthread_rwlock_unlock(&client->connection);
    return result;
}

static bool is_alive(struct client *client)
{
    DSH_LOCK(&client->rpc.lock);

    return client->connected && !client->rpc.closed;
}

/* Returns 1 if the server has certainly not seen the request, and a new connection is needed. */
static int try_request(struct client *client, const char *method, dsh_str params,
                       dsh_cancel *cancel, unsigned *generation, dsh_buf *result, dsh_error *err)
{
    if (take_lock(client, pthread_rwlock_tryrdlock, cancel, err) < 0)
        return -1;
    int outcome = is_alive(client) ? dsh_rpc_call(&client->rpc, method, params, cancel, result, err)
                                   : dsh_fail(err, E_SESSION_LOST, "the connection has ended");

    *generation = client->generation;
    pthread_rwlock_unlock(&client->connection);
    return outcome < 0 && dsh_error_is(err, E_SESSION_LOST) ? 1 : outcome;
}

/* Filtered before it is cut, so that the cut leaves no half of a secret. */
static int fail_with_stderr(struct client *client, dsh_error *err)
{
    DSH_BUF(said);

    pthread_mutex_lock(&client->lock);
    g_autofree char *valid = g_utf8_make_valid(client->stderr_tail.ptr ?: "", -1);

    pthread_mutex_unlock(&client->lock);
    dsh_buf_puts(&said, g_strstrip(valid));
    if (said.len && dsh_list_has(DSH_LIST("disconnected", "timeout", "io"), err->code) &&
        dsh_filter_text(client->ctx, DSH_TEXT_RESULT, &said, NULL) >= 0)
        dsh_error_set(err, err->code, "%s; its stderr ends:\n%s", err->message,
                      dsh_text_tail(said.str, SHOWN_STDERR_BYTES).ptr);
    return dsh_fail_prefix(err, "the MCP server '%s': ", client->ctx->row);
}

int client_request(struct client *client, const char *method, dsh_str params, dsh_cancel *cancel,
                   dsh_buf *result, dsh_error *err)
{
    unsigned generation;
    int outcome = try_request(client, method, params, cancel, &generation, result, err);

    if (outcome > 0 && reconnect(client, generation, cancel, err) == 0)
        outcome = try_request(client, method, params, cancel, &generation, result, err);
    return outcome == 0 ? 0 : fail_with_stderr(client, err);
}
