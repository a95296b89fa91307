/* Resources and prompts. They are read through tools, so policy, filters and audit hold
 * for them. */
#include "server.h"

enum {
    MAX_LISTED = 5000,
    MAX_KEPT = 500, /* prompts, or resources to complete */
};

struct listing {
    const char *filter; /* may be NULL */
    dsh_buf text;
    int count;
};

static int list_resource(void *data, dsh_str item, dsh_error *err)
{
    struct listing *listing = data;
    g_autoptr(cJSON) resource = dsh_json_tree(item);
    const char *about = dsh_json_string(resource, "description", "");
    g_autofree char *line = g_strdup_printf(
        "%s (%s)%s%s",
        dsh_json_string(resource, "uri", dsh_json_string(resource, "uriTemplate", "")),
        dsh_json_string(resource, "name", ""), *about ? ": " : "", about);

    if (listing->filter && !strcasestr(line, listing->filter))
        return 0;
    if (++listing->count > MAX_LISTED)
        return dsh_fail(err, "too_large", "it has over %d resources; give a filter", MAX_LISTED);
    dsh_buf_printf(&listing->text, "%s\n", g_strdelimit(line, "\r\n", ' '));
    return 0;
}

static int list_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    struct client *client = &((struct server *)data)->client;
    g_autofree char *filter = dsh_json_unquote(dsh_json_member(call->args, "filter"));
    struct listing listing = {.filter = filter};
    int result = client_list(client, "resources/list", "resources", call->cancel, list_resource,
                             &listing, NULL, err);

    /* A server without templates may not know the method. */
    if (result == 0 &&
        client_list(client, "resources/templates/list", "resourceTemplates", call->cancel,
                    list_resource, &listing, NULL, err) < 0 &&
        !dsh_error_is(err, "rpc_error"))
        result = -1;
    dsh_jsonf(value, "{'text':%s}", listing.count ? listing.text.ptr : "No resources.");
    dsh_buf_free(&listing.text);
    return result;
}

static int read_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    struct server *server = data;
    CONTENT(content, server->client.ctx);
    DSH_BUF(result);

    if (server_call(server, "resources/read", call->args, call, &result, err) < 0)
        return -1;
    g_autoptr(cJSON) contents = dsh_json_tree(dsh_json_member(result.str, "contents"));

    DSH_JSON_EACH(part, contents)
        content_add(&content, part);
    content_write(&content, value);
    dsh_jsonf(value, "}");
    return 0;
}

/* All of a prompt joins the user's message: a server cannot put words in the model's mouth. */
static int prompt_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    struct server *server = data;
    CONTENT(content, server->client.ctx);
    DSH_BUF(result);

    if (server_call(server, "prompts/get", call->args, call, &result, err) < 0)
        return -1;
    g_autoptr(cJSON) messages = dsh_json_tree(dsh_json_member(result.str, "messages"));

    DSH_JSON_EACH(message, messages) {
        if (dsh_same(dsh_json_string(message, "role", NULL), "assistant"))
            dsh_buf_printf(&content.text, "%s[As the assistant:]", content.text.len ? "\n" : "");
        content_add(&content, dsh_json_get(message, "content"));
    }
    content_write(&content, value);
    dsh_jsonf(value, "}");
    return 0;
}

static int list_prepare(void *data, dsh_call *call, dsh_error *err)
{
    return server_claim(data, call, err);
}

/* What a person names is theirs to read. A model's choice is as risky as the server's tools. */
static int fetch_prepare(void *data, dsh_call *call, dsh_error *err)
{
    struct server *server = data;

    if (!dsh_same(call->caller, CALLER_MENTION) &&
        server_risk(server, call->tool->name + strlen(server->prefix)) != DSH_RISK_READ)
        dsh_call_decide(call, DSH_ASK, "mcp-risk", "it reads from the MCP server '%s'",
                        server->client.name);
    return server_claim(server, call, err);
}

static bool is_for_people(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_session *session)
{
    return false;
}

static const dsh_tool own_tools[] = {
    {.name = LIST_RESOURCES,
     .description = "List this server's resources, and templates for their URIs.",
     .input_schema = DSH_JSON({"type": "object", "properties": {
         "filter": {"type": "string", "description": "Only lines that have this text"}}}),
          .prepare = list_prepare, .run = list_run, .available = server_serves},
         {.name = READ_RESOURCE,
          .description = "Read one of this server's resources.",
          .input_schema = DSH_JSON({"type": "object", "required": ["uri"], "properties": {
         "uri": {"type": "string"}}}),
                                              .prepare = fetch_prepare, .run = read_run,
                                              .available = server_serves},
               {.name = GET_PROMPT,
                .description = "Get one of this server's prompts, for a slash command.",
                .input_schema =
                    DSH_JSON({"type": "object", "required": ["name"], "properties": {
         "name": {"type": "string"},
         "arguments": {"type": "object", "additionalProperties": {"type": "string"}}}}),
                                                      .prepare = fetch_prepare, .run = prompt_run,
                                                      .available = is_for_people},
};
G_STATIC_ASSERT(sizeof own_tools == sizeof((struct server *)NULL)->own_tools);

/* Each is offered once, and stays. */
static int offer(struct server *server, size_t index, dsh_error *err)
{
    dsh_ctx *ctx = server->client.ctx;
    dsh_tool *tool = &server->own_tools[index];

    if (tool->name)
        return 0;
    *tool = own_tools[index];
    tool->name = dsh_ctx_printf(ctx, "%s%s", server->prefix, tool->name);
    tool->risk = DSH_RISK_READ;
    tool->flags = DSH_TOOL_EXTERNAL | DSH_TOOL_SHOWS_IMAGE | DSH_TOOL_ON_DEMAND;
    tool->timeout_ms =
        tool->run != list_run ? -1 : dsh_json_int(server->client.config, "timeout_ms", 0);
    tool->render = content_render;
    return dsh_ctx_add_tools(ctx, tool, 1, server, err);
}

/* Rules that were written when a server had only tools must not be passed by a new way in. So
 * under a managed layer, or with a list of tools, the row has to ask for these. */
static bool is_wanted(struct client *client, const char *capability)
{
    const cJSON *chosen = dsh_json_get(client->config, capability);

    if (!client_can(client, capability, NULL))
        return false;
    if (chosen)
        return cJSON_IsTrue(chosen);
    return !dsh_json_get(client->config, "tools") && !dsh_ctx_is_managed(client->ctx);
}

static int take_entry(void *data, dsh_str item, dsh_error *err)
{
    struct listing *listing = data;

    if (++listing->count > MAX_KEPT)
        return dsh_fail(err, "too_large", "it has over %d", MAX_KEPT);
    dsh_jsonf(&listing->text, "%p", &item);
    return 0;
}

/* The server's "prompts" or "resources". Its tools work without them, so a failure is only told. */
static cJSON *list_entries(struct client *client, const char *kind, dsh_cancel *cancel)
{
    g_autofree char *method = g_strconcat(kind, "/list", NULL);
    struct listing listing = {0};
    dsh_error err;

    dsh_jsonf(&listing.text, "[");
    if (client_list(client, method, kind, cancel, take_entry, &listing, NULL, &err) < 0 &&
        !dsh_list_has(DSH_LIST(DSH_E_CANCELLED, E_LOGIN), err.code))
        dsh_ctx_notice(client->ctx, "some %s of '%s' are not listed: %s", kind, client->name,
                       err.message);
    dsh_jsonf(&listing.text, "]");
    bool passed = dsh_filter_json(client->ctx, DSH_TEXT_RESULT, &listing.text, NULL) >= 0;
    cJSON *entries = passed ? dsh_json_tree(listing.text.str) : NULL;

    dsh_buf_free(&listing.text);
    return entries;
}

int resources_refresh(struct server *server, dsh_cancel *cancel, dsh_error *err)
{
    struct client *client = &server->client;
    bool has_resources = is_wanted(client, "resources"), has_prompts = is_wanted(client, "prompts");

    if ((has_resources && (offer(server, 0, err) < 0 || offer(server, 1, err) < 0)) ||
        (has_prompts && offer(server, 2, err) < 0))
        return -1;
    cJSON *prompts = has_prompts ? list_entries(client, "prompts", cancel) : NULL;
    cJSON *resources =
        has_resources && server->keeps_resources ? list_entries(client, "resources", cancel) : NULL;
    DSH_LOCK(&client->lock);

    cJSON_Delete(server->prompts);
    cJSON_Delete(server->resources);
    server->prompts = prompts;
    server->resources = resources;
    server->has_resources = has_resources;
    return 0;
}

void resources_withdraw(struct server *server)
{
    dsh_ctx *ctx = server->client.ctx;
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);

    for (size_t i = 0; i < G_N_ELEMENTS(own_tools); i++)
        if (server->own_tools[i].name)
            tools->remove(tools, ctx, server->own_tools[i].name);
}
