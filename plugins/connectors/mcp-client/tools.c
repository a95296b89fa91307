/* A server's tools, as tools of the pipeline. */
#include "client.h"

enum {
    MAX_NAME_LENGTH = 64,
    DIGEST_LENGTH = 8,
    MAX_DESCRIPTION_BYTES = 4096,
    MAX_SCHEMA_BYTES = 64 << 10,
    MAX_TOOLS = 1000,
    MAX_PAGES = 200,
};

struct remote_tool {
    dsh_tool tool;
    struct client *client;
    const char *name;   /* as the server knows it */
    const char *listed; /* its entry in the list, to see whether that has changed */
};

struct catalog {
    struct client *client;
    GHashTable *offered; /* the server's name -> struct remote_tool */
};

static void write_block_text(const cJSON *block, dsh_buf *text)
{
    const cJSON *resource = dsh_json_get(block, "resource") ?: block;
    const char *said = dsh_json_string(resource, "text", NULL);

    if (said)
        dsh_buf_puts(text, said);
    else
        dsh_buf_printf(text, "[%s %s]", dsh_json_string(block, "type", "content"),
                       dsh_json_string(resource, "uri", dsh_json_string(resource, "mimeType", "")));
}

static void write_text(const cJSON *content, dsh_buf *text)
{
    DSH_JSON_EACH(block, content) {
        dsh_buf_puts(text, text->len ? "\n" : "");
        write_block_text(block, text);
    }
}

static int remote_prepare(void *data, dsh_call *call, dsh_error *err)
{
    return dsh_call_claim(call, err, "mcp:server:%s",
                          ((struct remote_tool *)data)->client->ctx->row);
}

static int remote_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct remote_tool *remote = data;
    DSH_BUF(params);
    DSH_BUF(result);
    DSH_BUF(text);

    dsh_jsonf(&params, "{'name':%s,'arguments':%p}", remote->name, &call->args);
    if (client_request(remote->client, "tools/call", params.str, call->cancel, &result, err) < 0)
        return -1;
    g_autoptr(cJSON) content = dsh_json_tree(dsh_json_member(result.str, "content"));
    dsh_str structured = dsh_json_member(result.str, "structuredContent");

    write_text(content, &text);
    /* An error's message is cut to size, so it is filtered first. */
    if (dsh_str_is(dsh_json_member(result.str, "isError"), "true"))
        return dsh_filter_text(remote->client->ctx, DSH_TEXT_RESULT, &text, err) < 0
                   ? -1
                   : dsh_fail(err, "tool_error", "%s", text.ptr);
    dsh_jsonf(value, "{'text':%s", text.ptr);
    if (structured.len)
        dsh_jsonf(value, "'structured':%p", &structured);
    dsh_jsonf(value, "}");
    return 0;
}

static void remote_render(dsh_str value, dsh_buf *text)
{
    g_autofree char *said = dsh_json_unquote(dsh_json_member(value, "text"));

    dsh_buf_add(text, said && *said ? dsh_str_of(said) : value);
}

/* A name that has to change gets a digest of the original, so it stays unique and stable. */
static const char *alias_of(const struct client *client, const char *name)
{
    g_autofree char *wanted = g_strconcat(client->prefix, name, NULL);
    g_autofree char *safe =
        g_strcanon(g_strdup(wanted), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, wanted, -1);

    if (dsh_same(safe, wanted) && strlen(safe) <= MAX_NAME_LENGTH)
        return dsh_ctx_printf(client->ctx, "%s", safe);
    return dsh_ctx_printf(client->ctx, "%.*s_%.*s", MAX_NAME_LENGTH - DIGEST_LENGTH - 1, safe,
                          DIGEST_LENGTH, digest);
}

/* Only the row decides this. A server's own hints are not trusted. */
static dsh_risk risk_of(const cJSON *config, const char *name)
{
    return dsh_risk_parse(dsh_json_string(dsh_json_get(config, "tool_risks"), name,
                                          dsh_json_string(config, "risk", NULL)));
}

static struct remote_tool *offer(struct client *client, const char *name, const char *listed,
                                 dsh_error *err)
{
    dsh_ctx *ctx = client->ctx;
    dsh_str schema = dsh_json_member(dsh_str_of(listed), "inputSchema");
    g_autofree char *description =
        dsh_json_unquote(dsh_json_member(dsh_str_of(listed), "description"));
    dsh_str shown = dsh_text_head(dsh_str_of(description), MAX_DESCRIPTION_BYTES);
    struct remote_tool *remote = dsh_ctx_alloc(ctx, sizeof *remote);

    *remote = (struct remote_tool){
        .tool = {.name = alias_of(client, name),
                 .description = dsh_ctx_printf(ctx, "%.*s", DSH_STR_ARG(shown)),
                 .input_schema = dsh_ctx_printf(ctx, "%.*s", DSH_STR_ARG(schema)),
                 .risk = risk_of(client->config, name),
                 .flags = DSH_TOOL_EXTERNAL | DSH_TOOL_FOREIGN_SCHEMA,
                 .timeout_ms = dsh_json_int(client->config, "timeout_ms", 0),
                 .prepare = remote_prepare,
                 .run = remote_run,
                 .render = remote_render},
        .client = client,
        .name = dsh_ctx_printf(ctx, "%s", name),
        .listed = dsh_ctx_printf(ctx, "%s", listed),
    };
    if (schema.len > MAX_SCHEMA_BYTES)
        dsh_error_set(err, "too_large", "its schema is over 64 KiB");
    else if (dsh_ctx_add_tools(ctx, &remote->tool, 1, remote, err) == 0)
        return remote;
    return NULL;
}

static void add_page(const cJSON *config, dsh_str page, GHashTable *listed)
{
    const cJSON *wanted = dsh_json_get(config, "tools");

    for (dsh_json_walk walk = {.rest = dsh_json_member(page, "tools")}; dsh_json_next(&walk);) {
        g_autofree char *name = dsh_json_unquote(dsh_json_member(walk.value, "name"));

        if (name && !g_hash_table_contains(listed, name) &&
            (!wanted || dsh_json_has_string(wanted, name)))
            g_hash_table_insert(listed, g_steal_pointer(&name),
                                g_strndup(walk.value.ptr, walk.value.len));
    }
}

static int list_tools(struct client *client, GHashTable *listed, dsh_error *err)
{
    dsh_cancel *stopping = client->ctx->stopping;
    /* Room for the handshake, and as much again for the list. */
    g_autoptr(dsh_cancel) timed =
        stopping->child(stopping, NULL, 2 * dsh_json_int(client->config, "start_timeout_ms", 0));
    g_autoptr(GHashTable) cursors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *cursor = NULL;

    do {
        DSH_BUF(params);
        DSH_BUF(page);

        dsh_jsonf(&params, "{");
        if (cursor)
            dsh_jsonf(&params, "'cursor':%s", cursor);
        dsh_jsonf(&params, "}");
        if (client_request(client, "tools/list", params.str, timed, &page, err) < 0)
            return -1;
        add_page(client->config, page.str, listed);
        if (g_hash_table_size(listed) > MAX_TOOLS || g_hash_table_size(cursors) > MAX_PAGES)
            return dsh_fail(err, "too_large",
                            "the server lists over %d tools or %d pages; name the "
                            "ones you need in 'tools'",
                            MAX_TOOLS, MAX_PAGES);
        cursor = dsh_json_unquote(dsh_json_member(page.str, "nextCursor"));
    } while (cursor && g_hash_table_add(cursors, cursor));
    return 0;
}

int catalog_refresh(struct catalog *catalog, dsh_error *err)
{
    dsh_ctx *ctx = catalog->client->ctx;
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct remote_tool *remote;
    GHashTableIter each;
    char *name, *entry;

    if (list_tools(catalog->client, listed, err) < 0)
        return -1;
    for (g_hash_table_iter_init(&each, catalog->offered);
         g_hash_table_iter_next(&each, NULL, (void **)&remote);) {
        if (dsh_same(remote->listed, g_hash_table_lookup(listed, remote->name))) {
            g_hash_table_remove(listed, remote->name);
        } else {
            tools->remove(tools, ctx, remote->tool.name);
            g_hash_table_iter_remove(&each);
        }
    }
    for (g_hash_table_iter_init(&each, listed);
         g_hash_table_iter_next(&each, (void **)&name, (void **)&entry);) {
        if ((remote = offer(catalog->client, name, entry, err)))
            g_hash_table_insert(catalog->offered, (char *)remote->name, remote);
        else
            dsh_ctx_notice(ctx, "the MCP server '%s': its tool '%.80s' is left out: %s", ctx->row,
                           name, err->message);
    }
    return 0;
}

struct catalog *catalog_new(struct client *client)
{
    struct catalog *catalog = dsh_ctx_alloc(client->ctx, sizeof *catalog);

    *catalog = (struct catalog){client, g_hash_table_new(g_str_hash, g_str_equal)};
    client->ctx->defer(client->ctx, (GDestroyNotify)g_hash_table_unref, catalog->offered);
    return catalog;
}
