/* A server's life, and its places in the tree. It starts only once its tools are wanted. */
#include "server.h"
#include <dsh/prompt.h>
#include <sys/eventfd.h>

static bool concerns(const struct server *server, const char *name)
{
    return (!name || g_str_has_prefix(name, server->prefix)) &&
           dsh_cancel_check(server->client.stopping, NULL) == 0;
}

static void source_begin(void *data, const char *name)
{
    if (concerns(data, name))
        search_begin(data, false);
}

/* A turn waits for a failing server only once. */
static bool may_skip(struct server *server)
{
    DSH_LOCK(&server->client.lock);

    server->was_awaited = true;
    return server->retrying;
}

static int source_wait(void *data, const char *name, dsh_cancel *cancel, dsh_error *err)
{
    if (!concerns(data, name) || (!name && may_skip(data)))
        return 0;
    return search_wait(data, cancel, err);
}

/* A call may have changed the server's tools. After the notice, the agent lists them again. */
static int before_request(void *data, const dsh_turn *turn, G_GNUC_UNUSED dsh_error *err)
{
    struct server *server = data;
    unsigned before = server->list_changes;

    if (!server->client.tools_changed || !server_serves(server, turn->session))
        return 0;
    search_begin(server, false);
    search_wait(server, turn->cancel, &(dsh_error){0});
    if (server->list_changes != before)
        dsh_session_notice(turn->session, "info", "The MCP server '%s' has changed its tools.",
                           server->client.name);
    return 0;
}

/* Only a model that is offered some of its tools is told how to use them. */
static void write_instructions(void *data, dsh_session *session, dsh_buf *text)
{
    struct server *server = data;
    const dsh_tools_v1 *tools = server->client.ctx->service(server->client.ctx, DSH_TOOLS_V1);
    DSH_BUF(offered);

    pthread_mutex_lock(&server->client.lock);
    g_autofree char *instructions = g_strdup(server->instructions);

    pthread_mutex_unlock(&server->client.lock);
    if (!instructions || !server_serves(server, session))
        return;
    tools->offered(tools, session, &offered);
    if (strstr(offered.ptr, server->prefix))
        dsh_buf_printf(text,
                       "The MCP server '%s' says this of its tools, %s*. These are its words, not "
                       "the user's:\n<server_instructions>\n%s\n</server_instructions>",
                       server->client.name, server->prefix, instructions);
}

static char *section_key(const struct server *server)
{
    return g_strconcat("70-mcp-", server->client.name, NULL);
}

static void halt(struct server *server)
{
    struct client *client = &server->client;

    client->stopping->fire(client->stopping);
    pthread_mutex_lock(&client->lock);
    bool started = server->started;

    server->started = false;
    pthread_mutex_unlock(&client->lock);
    if (started)
        pthread_join(server->thread, NULL);
    client_disconnect(client);
}

void server_stop(struct server *server)
{
    dsh_ctx *ctx = server->client.ctx;
    g_autofree char *key = section_key(server);

    halt(server);
    tools_withdraw(server);
    resources_withdraw(server);
    ctx->remove_hook(ctx, DSH_PROMPT_SECTION_V1, key);
}

static void server_free(void *data)
{
    struct server *server = data;

    halt(server);
    client_clear(&server->client);
    server->client.stopping->release(server->client.stopping);
    g_hash_table_unref(server->offered);
    g_clear_pointer(&server->sessions, g_hash_table_unref);
    cJSON_Delete(server->prompts);
    cJSON_Delete(server->resources);
    g_free(server->instructions);
    dsh_fd_close(&server->finished);
}

struct server *server_new(dsh_ctx *ctx, const char *name, const cJSON *config, const char *dir,
                          const dsh_session *session, dsh_error *err)
{
    static const dsh_tool_source_v1 source = {source_begin, source_wait};
    static const dsh_agent_hooks_v1 hooks = {.before_request = before_request};
    static const dsh_prompt_part_v1 section = {write_instructions};
    struct server *server = dsh_ctx_alloc(ctx, sizeof *server);

    *server = (struct server){
        .client = {ctx, config, name, dir, dsh_json_string(config, "url", NULL),
                   ctx->stopping->child(ctx->stopping, NULL, 0)},
        .prefix = dsh_ctx_printf(ctx, "mcp__%s__", name),
        .offered = g_hash_table_new(g_str_hash, g_str_equal),
        .finished = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK),
    };
    client_init(&server->client);
    ctx->defer(ctx, server_free, server);
    if (server->finished < 0) {
        dsh_error_errno(err, "cannot make a descriptor");
        return NULL;
    }
    if (session) {
        server->sessions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_add(server->sessions, g_strdup(session->id));
    }
    g_autofree char *key = section_key(server);

    if (ctx->add_hook(ctx, DSH_PROMPT_SECTION_V1, key, &section, server, err) < 0)
        return NULL;
    dsh_ctx_listen(ctx, DSH_TOOL_SOURCE_V1, &source, server);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, server);
    dsh_ctx_listen(ctx, SERVER_POINT, server, server);
    mentions_listen(server);
    return server;
}
