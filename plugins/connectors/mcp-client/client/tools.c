/* A server's tools, as tools of the pipeline. */
#include "server.h"

enum {
    MAX_NAME_LENGTH = 64,
    DIGEST_LENGTH = 8,
    MAX_DESCRIPTION_BYTES = 4096,
    MAX_SCHEMA_BYTES = 64 << 10,
    MAX_TOOLS = 1000,
    ERROR_END_BYTES = 950, /* two fit in an error's message */
    LEAST_LIFE_MS = 60000, /* of a list, whatever the server says */
};

struct remote_tool {
    dsh_tool tool;
    struct server *server;
    const char *name;   /* as the server knows it */
    const char *listed; /* its entry in the list, to see whether that has changed */
};

struct listing {
    const cJSON *wanted;
    GHashTable *entries; /* by name */
};

static int remote_prepare(void *data, dsh_call *call, dsh_error *err)
{
    return server_claim(((struct remote_tool *)data)->server, call, err);
}

static bool remote_available(void *data, dsh_session *session)
{
    return server_serves(((struct remote_tool *)data)->server, session);
}

/* The cause is at the start of some reports, and at the end of a traceback. */
static int fail_with_ends(dsh_str text, dsh_error *err)
{
    dsh_str head = dsh_text_head(text, ERROR_END_BYTES),
            tail = dsh_text_tail(text, ERROR_END_BYTES);

    if (text.len < sizeof err->message)
        return dsh_fail(err, "tool_error", "%.*s", DSH_STR_ARG(text));
    return dsh_fail(err, "tool_error", "%.*s\n[%zu bytes are cut here.]\n%.*s", DSH_STR_ARG(head),
                    text.len - head.len - tail.len, DSH_STR_ARG(tail));
}

static int read_result(dsh_ctx *ctx, dsh_str result, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) blocks = dsh_json_tree(dsh_json_member(result, "content"));
    dsh_str structured = dsh_json_member(result, "structuredContent");
    CONTENT(content, ctx);
    DSH_BUF(text);

    DSH_JSON_EACH(block, blocks)
        content_add(&content, block);
    content_write(&content, value);
    if (structured.len && !dsh_str_is(structured, "null"))
        dsh_jsonf(value, "'structured':%p", &structured);
    dsh_jsonf(value, "}");
    if (!dsh_str_is(dsh_json_member(result, "isError"), "true"))
        return 0;
    if (dsh_filter_json(ctx, DSH_TEXT_RESULT, value, err) < 0)
        return -1;
    content_render(value->str, &text);
    return fail_with_ends(text.str, err);
}

static int remote_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct remote_tool *remote = data;
    dsh_ctx *ctx = remote->server->client.ctx;
    DSH_BUF(params);
    DSH_BUF(result);

    dsh_jsonf(&params, "{'name':%s,'arguments':%p}", remote->name, &call->args);
    if (server_call(remote->server, "tools/call", params.str, call, &result, err) < 0)
        return -1;
    return read_result(ctx, result.str, value, err);
}

/* A name that has to change gets a digest of the original, so it stays unique and stable. */
static const char *alias_of(const struct server *server, const char *name)
{
    g_autofree char *wanted = g_strconcat(server->prefix, name, NULL);
    g_autofree char *safe =
        g_strcanon(g_strdup(wanted), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, wanted, -1);
    bool is_taken = false;

    for (size_t i = 0; i < G_N_ELEMENTS(server->own_tools); i++)
        is_taken |= dsh_same(server->own_tools[i].name, safe);
    if (dsh_same(safe, wanted) && strlen(safe) <= MAX_NAME_LENGTH && !is_taken)
        return dsh_ctx_printf(server->client.ctx, "%s", safe);
    return dsh_ctx_printf(server->client.ctx, "%.*s_%.*s", MAX_NAME_LENGTH - DIGEST_LENGTH - 1,
                          safe, DIGEST_LENGTH, digest);
}

static struct remote_tool *offer(struct server *server, const char *name, const char *listed,
                                 dsh_error *err)
{
    dsh_ctx *ctx = server->client.ctx;
    DSH_BUF(entry);

    dsh_buf_puts(&entry, listed);
    if (dsh_filter_json(ctx, DSH_TEXT_RESULT, &entry, err) < 0)
        return NULL;
    dsh_str schema = dsh_json_member(entry.str, "inputSchema");
    g_autofree char *description = dsh_json_unquote(dsh_json_member(entry.str, "description"));
    dsh_str shown = dsh_text_head(dsh_str_of(description), MAX_DESCRIPTION_BYTES);
    struct remote_tool *remote = dsh_ctx_alloc(ctx, sizeof *remote);

    if (!schema.len || dsh_str_is(schema, "null"))
        schema = dsh_str_of("{}");
    *remote = (struct remote_tool){
        .tool = {.name = alias_of(server, name),
                 .description = dsh_ctx_printf(ctx, "%.*s", DSH_STR_ARG(shown)),
                 .input_schema = dsh_ctx_printf(ctx, "%.*s", DSH_STR_ARG(schema)),
                 .risk = server_risk(server, name),
                 .flags = DSH_TOOL_EXTERNAL | DSH_TOOL_FOREIGN_SCHEMA | DSH_TOOL_SHOWS_IMAGE |
                          DSH_TOOL_ON_DEMAND,
                 .timeout_ms = -1,
                 .prepare = remote_prepare,
                 .run = remote_run,
                 .render = content_render,
                 .available = remote_available},
        .server = server,
        .name = dsh_ctx_printf(ctx, "%s", name),
        .listed = dsh_ctx_printf(ctx, "%s", listed),
    };
    if (schema.len > MAX_SCHEMA_BYTES) {
        dsh_error_set(err, "too_large", "its schema is over 64 KiB");
        return NULL;
    }
    if (headers_learn(&server->client, name, schema, err) < 0 ||
        dsh_ctx_add_tools(ctx, &remote->tool, 1, remote, err) < 0)
        return NULL;
    server->list_changes++;
    return remote;
}

static int take_tool(void *data, dsh_str item, dsh_error *err)
{
    const struct listing *listing = data;
    g_autofree char *name = dsh_json_unquote(dsh_json_member(item, "name"));
    bool needs_tasks = dsh_str_is(
        dsh_json_member(dsh_json_member(item, "execution"), "taskSupport"), "\"required\"");

    if (name && !needs_tasks && !g_hash_table_contains(listing->entries, name) &&
        (!listing->wanted || dsh_json_has_string(listing->wanted, name)))
        g_hash_table_insert(listing->entries, g_steal_pointer(&name),
                            g_strndup(item.ptr, item.len));
    if (g_hash_table_size(listing->entries) > MAX_TOOLS)
        return dsh_fail(err, "too_large",
                        "the server lists over %d tools; name the ones you need in 'tools'",
                        MAX_TOOLS);
    return 0;
}

/* Withdraws the tools that `entries` lacks or describes anew, and takes the others out of it. */
static void withdraw_changed(struct server *server, GHashTable *entries)
{
    dsh_ctx *ctx = server->client.ctx;
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);
    struct remote_tool *remote;
    GHashTableIter each;

    for (g_hash_table_iter_init(&each, server->offered);
         g_hash_table_iter_next(&each, NULL, (void **)&remote);) {
        if (entries && dsh_same(remote->listed, g_hash_table_lookup(entries, remote->name))) {
            g_hash_table_remove(entries, remote->name);
        } else {
            tools->remove(tools, ctx, remote->tool.name);
            g_hash_table_iter_remove(&each);
            server->list_changes++;
        }
    }
}

void tools_withdraw(struct server *server)
{
    withdraw_changed(server, NULL);
}

static void note_list(struct server *server, dsh_str last_page)
{
    bool expires = server->client.stateless && !client_can(&server->client, "tools", "listChanged");
    int64_t life_ms = CLAMP(dsh_json_count(last_page, "ttlMs"), LEAST_LIFE_MS, INT32_MAX);
    DSH_LOCK(&server->client.lock);

    server->tool_count = (int)g_hash_table_size(server->offered);
    server->stale_at_ms = expires ? dsh_clock_ms() + life_ms : 0;
}

int tools_refresh(struct server *server, dsh_cancel *cancel, dsh_error *err)
{
    struct client *client = &server->client;
    g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct listing listing = {dsh_json_get(client->config, "tools"), entries};
    struct remote_tool *remote;
    GHashTableIter each;
    char *name, *entry;
    DSH_BUF(last_page);

    /* Some have tools and do not declare them, so even those are asked. */
    if (client_list(client, "tools/list", "tools", cancel, take_tool, &listing, &last_page, err) <
            0 &&
        (client_can(client, "tools", NULL) || !dsh_error_is(err, "rpc_error")))
        return -1;
    withdraw_changed(server, entries);
    for (g_hash_table_iter_init(&each, entries);
         g_hash_table_iter_next(&each, (void **)&name, (void **)&entry);) {
        if ((remote = offer(server, name, entry, err)))
            g_hash_table_insert(server->offered, (char *)remote->name, remote);
        else
            dsh_ctx_notice(client->ctx, "the MCP server '%s': its tool '%.80s' is left out: %s",
                           client->name, name, err->message);
    }
    note_list(server, last_page.str);
    return 0;
}
