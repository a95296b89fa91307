/* The servers that a session brings. Sessions that bring the same one share it. */
#include "servers.h"
#include <dsh/mcp.h>
#include <dshlib/secret.h>

enum {
    NUMBER_ROOM = 4 /* at the end of a name */
};

struct guests {
    dsh_mcp_servers_v1 table;
    dsh_ctx *ctx;
    pthread_mutex_t lock;
    GPtrArray *running; /* of struct server */
};

/* The config as a row would get it, with its defaults. */
static cJSON *read_config(dsh_str text, dsh_error *err)
{
    g_autoptr(cJSON) schema = dsh_json_tree(dsh_str_of(server_schema));
    g_autoptr(cJSON) given = dsh_json_parse(text, err);
    DSH_BUF(filled);

    if (!given || dsh_schema_check(schema, given, DSH_SCHEMA_CLOSED, NULL, err) < 0)
        return NULL;
    dsh_schema_fill(schema, text, &filled);
    return dsh_json_tree(filled.str);
}

static void mask_value(const dsh_masking_v1 *masking, const char *name, const char *value)
{
    const char *space = strrchr(value, ' '); /* as in "Bearer TOKEN" */
    const char *token = space ? space + 1 : value;
    dsh_str password = dsh_url_password(value);
    g_autofree char *decoded =
        g_uri_unescape_segment(password.ptr, password.ptr + password.len, NULL);

    masking->add(masking, name, password);
    masking->add(masking, name, dsh_str_of(decoded ?: ""));
    if (!dsh_is_secret_name(name) && !dsh_is_known_key(token))
        return;
    masking->add(masking, name, dsh_str_of(value));
    masking->add(masking, name, dsh_str_of(token));
}

static void mask_secrets(dsh_ctx *ctx, const cJSON *config)
{
    DSH_ACQUIRE(dsh_masking_v1, masking, ctx, DSH_MASKING_V1);

    for (const char *const *key = DSH_LIST("env", "headers", "args"); masking && *key; key++)
        DSH_JSON_EACH(value, dsh_json_get(config, *key))
            mask_value(masking, value->string ?: "argument", value->valuestring);
}

/* Letters and digits, with single dashes or underscores between them. */
static char *fit_name(const char *name)
{
    GString *fit = g_string_new(NULL);

    for (; *name && fit->len < MAX_SERVER_NAME - NUMBER_ROOM; name++) {
        if (g_ascii_isalnum(*name))
            g_string_append_c(fit, *name);
        else if (fit->len && g_ascii_isalnum(fit->str[fit->len - 1]))
            g_string_append_c(fit, *name == '_' ? '_' : '-');
    }
    if (fit->len && !g_ascii_isalnum(fit->str[fit->len - 1]))
        g_string_truncate(fit, fit->len - 1);
    return g_string_free(g_string_append(fit, fit->len ? "" : "server"), false);
}

static struct server *find_running(const dsh_hooks *all, const char *name)
{
    DSH_EACH_HOOK(hook, all) {
        struct server *server = hook->data;

        if (dsh_same(server->client.name, name) &&
            dsh_cancel_check(server->client.stopping, NULL) == 0)
            return server;
    }
    return NULL;
}

static bool join(struct server *server, const cJSON *config, const dsh_session *session)
{
    DSH_LOCK(&server->client.lock);

    if (!server->sessions || !cJSON_Compare(server->client.config, config, true))
        return false;
    g_hash_table_add(server->sessions, g_strdup(session->id));
    return true;
}

static int guests_add(const dsh_mcp_servers_v1 *self, dsh_session *session, const char *name,
                      dsh_str given, dsh_error *err)
{
    struct guests *guests = (struct guests *)self;
    dsh_ctx *ctx = guests->ctx;
    g_autofree char *wanted = fit_name(name);
    dsh_error why;

    if (dsh_ctx_check_open(ctx, "mcp-client", err) < 0)
        return dsh_fail_prefix(err, "a session cannot bring an MCP server: ");
    g_autoptr(cJSON) config = read_config(given, &why);

    if (!config || server_check(ctx, wanted, config, &why) < 0)
        return dsh_fail(err, DSH_E_CONFIG, "the MCP server '%s': %s", wanted, why.message);
    mask_secrets(ctx, config);
    DSH_LOCK(&guests->lock);
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, SERVER_POINT, NULL);
    g_autoptr(GString) unique = g_string_new(wanted);
    struct server *server;

    for (int number = 2; (server = find_running(all, unique->str)); number++) {
        if (join(server, config, session->owner(session)))
            return 0;
        g_string_printf(unique, "%s-%d", wanted, number);
    }
    ctx->defer(ctx, (GDestroyNotify)cJSON_Delete, config);
    server = server_new(ctx, dsh_ctx_printf(ctx, "%s", unique->str), g_steal_pointer(&config),
                        g_get_home_dir(), session->owner(session), err);
    if (server)
        g_ptr_array_add(guests->running, server);
    return server ? 0 : -1;
}

/* Returns whether that was the last session to have it. */
static bool leave(struct server *server, const dsh_session *session)
{
    DSH_LOCK(&server->client.lock);

    return g_hash_table_remove(server->sessions, session->id) &&
           !g_hash_table_size(server->sessions);
}

static void guests_remove(const dsh_mcp_servers_v1 *self, dsh_session *session)
{
    struct guests *guests = (struct guests *)self;
    DSH_LOCK(&guests->lock);

    for (guint i = guests->running->len; i-- > 0;)
        if (leave(guests->running->pdata[i], session))
            server_stop(g_ptr_array_steal_index(guests->running, i));
}

static void session_closed(void *data, dsh_session *session)
{
    guests_remove(data, session);
}

void guests_provide(dsh_ctx *ctx)
{
    static const dsh_session_listener_v1 listener = {.closed = session_closed};
    struct guests *guests = dsh_ctx_alloc(ctx, sizeof *guests);

    *guests = (struct guests){
        {guests_add, guests_remove}, ctx, PTHREAD_MUTEX_INITIALIZER, g_ptr_array_new()};
    ctx->defer(ctx, (GDestroyNotify)g_ptr_array_unref, guests->running);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, guests);
    ctx->provide(ctx, DSH_MCP_SERVERS_V1, guests);
}
