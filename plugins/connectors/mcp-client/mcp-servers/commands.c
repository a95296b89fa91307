/* mcp list, mcp login and mcp logout. */
#include "servers.h"

static bool is_visible(struct server *server, const dsh_invocation *call)
{
    return server_serves(server, call->session);
}

static void write_prompts(const struct server *server, dsh_buf *json)
{
    dsh_jsonf(json, "'prompts':[");
    DSH_JSON_EACH(prompt, server->prompts) {
        g_autofree char *name = g_strdup(dsh_json_string(prompt, "name", ""));
        DSH_BUF(usage);

        dsh_buf_printf(&usage, "/%s:%s", server->client.name, g_strdelimit(name, " ", '_'));
        DSH_JSON_EACH(argument, dsh_json_get(prompt, "arguments"))
            dsh_buf_printf(&usage, dsh_json_bool(argument, "required", false) ? " %s" : " [%s]",
                           dsh_json_string(argument, "name", ""));
        dsh_jsonf(json, "{'usage':%s,'description':%s}", usage.ptr,
                  dsh_json_string(prompt, "description", ""));
    }
    dsh_jsonf(json, "]");
}

static const char *state_of(const struct server *server)
{
    if (dsh_error_is(&server->failure, E_LOGIN))
        return "needs login";
    return *server->failure.code ? "failed" : "ready";
}

static void write_server(struct server *server, dsh_buf *json)
{
    struct client *client = &server->client;
    g_autoptr(cJSON) grant = grant_load(client);
    DSH_LOCK(&client->lock);

    dsh_jsonf(json,
              "{'name':%s,'state':%s,'transport':%s,'revision':%s,'tools':%d,'resources':%i,"
              "'logged_in':%i,'last_error':%s",
              client->name, state_of(server), client->url ? "http" : "stdio", client->revision,
              server->tool_count, server->has_resources, grant != NULL,
              *server->last_error.code ? server->last_error.message : NULL);
    write_prompts(server, json);
    dsh_jsonf(json, "}");
}

/* Each server is asked afresh, so this is also how to try a failed one again. */
static int list_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, SERVER_POINT, NULL);

    DSH_EACH_HOOK(hook, all)
        if (is_visible(hook->data, call))
            search_begin(hook->data, true);
    dsh_jsonf(result, "{'servers':[");
    DSH_EACH_HOOK(hook, all) {
        if (!is_visible(hook->data, call))
            continue;
        search_wait(hook->data, call->cancel, err);
        write_server(hook->data, result);
    }
    dsh_jsonf(result, "]}");
    if (dsh_cancel_check(call->cancel, err) < 0)
        return -1;
    return dsh_filter_json(ctx, DSH_TEXT_RESULT, result, err) < 0 ? -1 : 0;
}

static void list_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) servers = dsh_json_tree(dsh_json_member(result, "servers"));

    if (!servers->child)
        dsh_buf_puts(text, "There are no MCP servers. Add an mcp-client row to patch.yml in dshc's "
                           "home. To bring over another agent's, run `dshc import` in a shell.");
    DSH_JSON_EACH(server, servers) {
        const char *error = dsh_json_string(server, "last_error", NULL);
        const char *revision = dsh_json_string(server, "revision", NULL);
        int64_t tools = dsh_json_int(server, "tools", 0);

        dsh_buf_printf(
            text, "%s: %s, %ld tool%s%s%s (%s%s%s)\n", dsh_json_string(server, "name", ""),
            dsh_json_string(server, "state", ""), tools, tools == 1 ? "" : "s",
            dsh_json_bool(server, "resources", false) ? ", resources" : "",
            dsh_json_bool(server, "logged_in", false) ? ", logged in" : "",
            dsh_json_string(server, "transport", ""), revision ? ", " : "", revision ?: "");
        DSH_JSON_EACH(prompt, dsh_json_get(server, "prompts"))
            dsh_buf_printf(text, "  %s\n", dsh_json_string(prompt, "usage", ""));
        if (error)
            dsh_buf_printf(text, "  last error: %s\n", error);
    }
}

static struct server *find_for_oauth(const dsh_hooks *all, const dsh_invocation *call,
                                     dsh_error *err)
{
    g_autofree char *name = dsh_json_unquote(dsh_json_member(call->args, "server"));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    DSH_BUF(hint);

    DSH_EACH_HOOK(hook, all) {
        struct server *server = hook->data;

        if (!is_visible(server, call))
            continue;
        g_ptr_array_add(names, (char *)server->client.name);
        if (!dsh_same(server->client.name, name))
            continue;
        if (grant_applies(&server->client))
            return server;
        dsh_error_set(err, DSH_E_USAGE, "the MCP server '%s' has no login: %s", name,
                      server->client.url ? "its row gives it a credential"
                                         : "it is a local program");
        return NULL;
    }
    dsh_text_suggest(&hint, name, (const char *const *)names->pdata, names->len);
    dsh_error_set(err, DSH_E_USAGE, "there is no MCP server '%.80s'%s", name, hint.ptr);
    return NULL;
}

static int login_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, SERVER_POINT, NULL);
    struct server *server = find_for_oauth(all, call, err);

    if (!server || oauth_login(&server->client, call, err) < 0)
        return -1;
    search_wait(server, call->cancel, err);
    search_begin(server, true);
    if (search_wait(server, call->cancel, err) < 0)
        return dsh_fail_prefix(err, "you are logged in, but ");
    DSH_LOCK(&server->client.lock);

    server->last_error = (dsh_error){0};
    dsh_jsonf(result, "{'server':%s,'tools':%d", server->client.name, server->tool_count);
    return dsh_result_end(result, "Logged in to '%s', which has %d tool%s.", server->client.name,
                          server->tool_count, server->tool_count == 1 ? "" : "s");
}

static int logout_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, SERVER_POINT, NULL);
    struct server *server = find_for_oauth(all, call, err);
    int had = server ? oauth_logout(&server->client, call->cancel, err) : -1;

    if (had < 0)
        return -1;
    dsh_jsonf(result, "{'server':%s,'was_logged_in':%i", server->client.name, had);
    return dsh_result_end(result, had ? "Logged out of '%s'." : "You were not logged in to '%s'.",
                          server->client.name);
}

static const char server_args[] =
    DSH_JSON({"required": ["server"], "properties": {
    "server": {"type": "string", "description": "The id of its row"}}});

static const dsh_command_v1 commands[] = {
    {.name = "mcp list",
     .summary = "List the MCP servers, with their state, tools and last error",
     .run = list_run,
     .render = list_render},
    {.name = "mcp login",
     .summary = "Log in to an MCP server, in a browser",
     .args_schema = server_args,
     .positional = DSH_LIST("server"),
     .run = login_run},
    {.name = "mcp logout",
     .summary = "Forget an MCP server's tokens",
     .args_schema = server_args,
     .positional = DSH_LIST("server"),
     .run = logout_run},
};

static const dsh_command_v1 bare = {
    .name = "mcp", .summary = "List the MCP servers", .run = list_run, .render = list_render};

int commands_add(dsh_ctx *ctx, dsh_error *err)
{
    g_autoptr(dsh_hooks) taken = ctx->hooks(ctx, DSH_COMMAND_V1, bare.name);

    /* In a shell the bare name serves dshc's tools, and belongs to the row that does that. */
    if ((!taken->count || dsh_same(taken->items[0].row, ctx->row)) &&
        dsh_ctx_add_commands(ctx, &bare, 1, ctx, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}
