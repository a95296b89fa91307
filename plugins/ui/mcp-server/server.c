#include "server.h"
#include <dsh/images.h>

static int send_line(void *data, dsh_str message, G_GNUC_UNUSED dsh_cancel *cancel, dsh_error *err)
{
    struct server *server = data;

    return dsh_rpc_write(&server->rpc, server->out, message, err);
}

/* An empty object stands for forms, which is the mode that an approval needs. */
static bool has_forms(const cJSON *capabilities)
{
    const cJSON *elicitation = dsh_json_get(capabilities, "elicitation");

    return cJSON_IsObject(elicitation) &&
           (!elicitation->child || dsh_json_get(elicitation, "form"));
}

static void initialize(struct server *server, dsh_str id, dsh_str params)
{
    g_autoptr(cJSON) tree = dsh_json_tree(params);
    const char *wanted = dsh_json_string(tree, "protocolVersion", "");
    DSH_BUF(result);

    server->can_elicit = has_forms(dsh_json_get(tree, "capabilities"));
    dsh_jsonf(&result,
              "{'protocolVersion':%s,'capabilities':{'tools':{}},'serverInfo':{'name':'dshc','"
              "version':%s}}",
              dsh_list_has(DSH_MCP_REVISIONS, wanted) ? wanted : DSH_MCP_REVISIONS[0],
              DSH_PLUGIN_VERSION);
    dsh_rpc_answer(&server->rpc, id, result.str);
}

static void discover(struct server *server, struct terms terms, dsh_str id)
{
    DSH_BUF(result);

    dsh_jsonf(
        &result,
        "{'supportedVersions':[%s],'capabilities':{'tools':{}},'ttlMs':0,'cacheScope':'private'",
        DSH_MCP_STATELESS);
    answer_with(server, terms, id, &result);
}

/* Returns false after refusing the request. */
static bool read_terms(struct server *server, const char *method, dsh_str id, dsh_str params,
                       struct terms *terms)
{
    g_autoptr(cJSON) meta = dsh_json_tree(dsh_json_member(params, "_meta"));
    const char *revision = dsh_json_string(meta, DSH_MCP_KEY("protocolVersion"), NULL);
    const cJSON *capabilities = dsh_json_get(meta, DSH_MCP_KEY("clientCapabilities"));
    DSH_BUF(data);

    *terms = (struct terms){revision || capabilities || dsh_same(method, "server/discover"),
                            has_forms(capabilities)};
    if (terms->stateless && (!revision || !cJSON_IsObject(capabilities))) {
        dsh_rpc_refuse(&server->rpc, id, DSH_RPC_INVALID_PARAMS,
                       "_meta needs " DSH_MCP_KEY("protocolVersion") " and " DSH_MCP_KEY(
                           "clientCapabilities"));
        return false;
    }
    if (!terms->stateless || dsh_same(revision, DSH_MCP_STATELESS))
        return true;
    dsh_jsonf(&data, "{'supported':[%s],'requested':%s}", DSH_MCP_STATELESS, revision);
    dsh_rpc_refuse_with(
        &server->rpc, id, DSH_MCP_UNSUPPORTED_REVISION,
        "dshc speaks " DSH_MCP_STATELESS ", and the earlier revisions after initialize", data.str);
    return false;
}

static void handle(void *data, const char *method, dsh_str id, dsh_str params)
{
    struct server *server = data;
    struct terms terms;

    if (dsh_same(method, "notifications/cancelled"))
        request_cancel(server, dsh_json_member(params, "requestId"));
    if (!id.len || !read_terms(server, method, id, params, &terms))
        return;
    if (dsh_same(method, "server/discover"))
        discover(server, terms, id);
    else if (!terms.stateless && dsh_same(method, "initialize"))
        initialize(server, id, params);
    else if (!terms.stateless && dsh_same(method, "ping"))
        dsh_rpc_answer(&server->rpc, id, dsh_str_of("{}"));
    else if (dsh_same(method, "tools/list") || dsh_same(method, "tools/call"))
        request_start(server, dsh_same(method, "tools/call"), terms, id, params);
    else
        dsh_rpc_refuse(&server->rpc, id, DSH_RPC_NO_SUCH_METHOD, "dshc serves only tools");
}

/* At the end of the input, calls that are running still finish and are answered. */
static int mcp_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result, dsh_error *err)
{
    struct server *server = data;
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    DSH_FD(out) = dsh_rpc_take_stdout(err);

    if (out < 0)
        return -1;
    server->out = out;
    server->command = call;
    server->requests = requests;
    int outcome = dsh_rpc_serve(&server->rpc, call->cancel, err);

    dsh_rpc_set_closed(&server->rpc, true);
    requests_finish(server);
    server->can_elicit = false;
    return outcome;
}

static const dsh_command_v1 command = {
    .name = "mcp",
    .summary = "Serve the profile's tools to another agent, over stdio",
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = mcp_run,
};

static int server_start(dsh_ctx *ctx, dsh_error *err)
{
    struct server *server = dsh_ctx_alloc(ctx, sizeof *server);

    *server = (struct server){
        .ctx = ctx,
        .tools = ctx->service(ctx, DSH_TOOLS_V1),
        .rpc = {.send = send_line, .handle = handle, .data = server},
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    dsh_ctx_listen(ctx, DSH_ATTENDANT_V1, &elicitor, server);
    return dsh_ctx_add_commands(ctx, &command, 1, server, err);
}

DSH_PLUGIN(.id = "mcp-server", .summary = "Serves the tools, with policy and audit, to MCP clients",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_ASKS_V1), .uses = DSH_LIST(DSH_IMAGES_V1),
           .resident = true, .start = server_start);
