/* Finding out what a server has. That happens on a thread, so that all servers start at once. */
#include "server.h"
#include <poll.h>
#include <sys/eventfd.h>

enum {
    RETRY_MS = 30000,
    MAX_INSTRUCTIONS_BYTES = 4096,
};

static void take_instructions(struct server *server)
{
    struct client *client = &server->client;
    DSH_BUF(text);
    dsh_error why;

    pthread_mutex_lock(&client->lock);
    dsh_buf_puts(&text, dsh_json_string(client->greeting, "instructions", ""));
    pthread_mutex_unlock(&client->lock);
    if (dsh_filter_text(client->ctx, DSH_TEXT_RESULT, &text, &why) < 0) {
        dsh_ctx_notice(client->ctx, "the MCP server '%s': its instructions are left out: %s",
                       client->name, why.message);
        dsh_buf_set_len(&text, 0);
    }
    dsh_str whole = dsh_text_trim(text.str), kept = dsh_text_head(whole, MAX_INSTRUCTIONS_BYTES);
    DSH_LOCK(&client->lock);

    g_free(server->instructions);
    server->instructions = kept.len
                               ? g_strdup_printf("%.*s%s", DSH_STR_ARG(kept),
                                                 kept.len < whole.len ? "\n[The rest is cut.]" : "")
                               : NULL;
}

static int refresh(struct server *server, dsh_error *err)
{
    struct client *client = &server->client;
    /* Room for the handshake, and as much again for the lists. */
    g_autoptr(dsh_cancel) timed = client->stopping->child(
        client->stopping, NULL, 2 * dsh_json_int(client->config, "start_timeout_ms", 0));

    if (client_exchange(client, NULL, dsh_str_of(""), timed, NULL, err) < 0)
        return dsh_fail_prefix(err, "the MCP server '%s': ", client->name);
    client->tools_changed = false;
    if (resources_refresh(server, timed, err) < 0 || tools_refresh(server, timed, err) < 0)
        return -1;
    take_instructions(server);
    return 0;
}

static void *search(void *data)
{
    struct server *server = data;
    dsh_error err;
    int result = refresh(server, &err);
    DSH_LOCK(&server->client.lock);

    server->failure = result < 0 ? err : (dsh_error){0};
    if (result < 0)
        server->last_error = err;
    server->failed_at_ms = dsh_clock_ms();
    server->running = false;
    eventfd_write(server->finished, 1);
    return NULL;
}

static bool is_due(const struct server *server)
{
    int64_t now_ms = dsh_clock_ms();

    if (*server->failure.code)
        return now_ms - server->failed_at_ms > RETRY_MS;
    return !server->started || server->client.tools_changed ||
           (server->stale_at_ms && now_ms > server->stale_at_ms);
}

void search_begin(struct server *server, bool now)
{
    dsh_cancel *stopping = server->client.stopping;
    DSH_LOCK(&server->client.lock);
    eventfd_t ignored;

    server->retrying = *server->failure.code && server->was_awaited;
    if (server->running || stopping->fired(stopping) || !(now || is_due(server)))
        return;
    if (server->started)
        pthread_join(server->thread, NULL);
    server->started = server->running =
        dsh_thread_start(&server->thread, search, server, &server->failure) == 0;
    if (server->running)
        eventfd_read(server->finished, &ignored);
}

int search_wait(struct server *server, dsh_cancel *cancel, dsh_error *err)
{
    if (dsh_wait_fd(server->finished, POLLIN, -1, cancel, err) < 0)
        return -1;
    DSH_LOCK(&server->client.lock);

    *err = server->failure;
    return *err->code ? -1 : 0;
}
