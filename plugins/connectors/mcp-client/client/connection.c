/* Requests that survive the loss of a connection, and the thread that hears of changes. */
#include "client.h"

enum {
    SHOWN_STDERR_BYTES = 800,
    LOCK_POLL_MS = 5,
    LISTENER_START_MS = 200,
    RESUBSCRIBE_MS = 1000,
    MAX_RESUBSCRIBE_MS = 60000,
};

void client_init(struct client *client)
{
    client->transport = client->url ? &http_transport : &stdio_transport;
    client->rpc =
        (dsh_rpc){.send = client->transport->send, .handle = client_handle, .data = client};
    client->heard = client->stopping->child(client->stopping, NULL, 0);
    client->mirrors =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cJSON_Delete);
    client->reports = g_hash_table_new(g_str_hash, g_str_equal);
    pthread_rwlock_init(&client->connection, NULL);
    pthread_mutex_init(&client->write_lock, NULL);
    pthread_mutex_init(&client->lock, NULL);
}

/* With the connection's lock held for writing. */
static void hang_up(struct client *client)
{
    if (client->listening) {
        client->listening->fire(client->listening);
        pthread_join(client->listener, NULL);
    }
    g_clear_pointer(&client->listening, dsh_cancel_release);
    client->transport->close(client);
    client->connected = false;
    DSH_LOCK(&client->lock);

    g_clear_pointer(&client->revision, g_free);
    g_clear_pointer(&client->session_id, g_free);
    g_clear_pointer(&client->endpoint, g_free);
}

void client_disconnect(struct client *client)
{
    pthread_rwlock_wrlock(&client->connection);
    hang_up(client);
    pthread_rwlock_unlock(&client->connection);
}

void client_clear(struct client *client)
{
    client->heard->release(client->heard);
    cJSON_Delete(client->greeting);
    g_hash_table_unref(client->mirrors);
    g_hash_table_unref(client->reports);
    dsh_buf_free(&client->stderr_tail);
}

/* A subscription is a request that stays open. What changed while none was open is unknown. */
static void subscribe(struct client *client)
{
    DSH_BUF(params);
    dsh_error err;

    dsh_jsonf(&params, "{'notifications':{'toolsListChanged':true,'promptsListChanged':true}}");
    for (int64_t wait_ms = RESUBSCRIBE_MS;; wait_ms = MIN(2 * wait_ms, MAX_RESUBSCRIBE_MS)) {
        DSH_BUF(response);

        handshake_exchange(client, "subscriptions/listen", params.str, client->listening, &response,
                           &err);
        client->heard->fire(client->heard);
        if (dsh_json_member(response.str, "error").len ||
            dsh_wait_fd(-1, 0, wait_ms, client->listening, &err) < 0)
            return;
        client->tools_changed = true;
    }
}

static void *listen_to_server(void *data)
{
    struct client *client = data;

    if (client->stateless)
        subscribe(client);
    else
        stream_listen(client, client->listening);
    client->heard->fire(client->heard);
    return NULL;
}

/* The first call waits a moment for it, since what a server says to nobody is lost. */
static void start_listening(struct client *client)
{
    bool has_news =
        client_can(client, "tools", "listChanged") || client_can(client, "prompts", "listChanged");

    if (client->stateless ? !has_news : !client->url)
        return;
    client->listening = client->stopping->child(client->stopping, NULL, 0);
    if (dsh_thread_start(&client->listener, listen_to_server, client, NULL) < 0)
        g_clear_pointer(&client->listening, dsh_cancel_release);
    else
        dsh_wait_fd(-1, 0, LISTENER_START_MS, client->heard, NULL);
}

/* Another thread may hold the lock for as long as a server takes, so the wait must
 * be cancellable. */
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
        hang_up(client);
        result = handshake(client, cancel, err);
        client->connected = result == 0;
        if (client->connected && client->generation++)
            client->tools_changed = true;
        if (client->connected)
            start_listening(client);
        else
            hang_up(client);
    }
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
                       dsh_cancel *cancel, unsigned *generation, dsh_buf *response, dsh_error *err)
{
    if (take_lock(client, pthread_rwlock_tryrdlock, cancel, err) < 0)
        return -1;
    int outcome = is_alive(client) ? 0 : dsh_fail(err, E_SESSION_LOST, "the connection has ended");

    if (outcome == 0 && method)
        outcome = handshake_exchange(client, method, params, cancel, response, err);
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
    return -1;
}

int client_exchange(struct client *client, const char *method, dsh_str params, dsh_cancel *cancel,
                    dsh_buf *response, dsh_error *err)
{
    unsigned generation;
    int outcome = try_request(client, method, params, cancel, &generation, response, err);

    if (outcome > 0 && reconnect(client, generation, cancel, err) == 0)
        outcome = try_request(client, method, params, cancel, &generation, response, err);
    return outcome == 0 ? 0 : fail_with_stderr(client, err);
}
