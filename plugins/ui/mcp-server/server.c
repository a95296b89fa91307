#include "server.h"
#include <dsh/images.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    READ_BYTES = 64 << 10
};

static int send_line(void *data, dsh_str message, G_GNUC_UNUSED dsh_cancel *cancel, dsh_error *err)
{
    struct server *server = data;
    DSH_LOCK(&server->write_lock);
    DSH_BUF(line);

    dsh_buf_add(&line, message);
    dsh_buf_putc(&line, '\n');
    return dsh_fd_write(server->out, line.str) < 0 ? dsh_fail_errno(err, "cannot reach the client")
                                                   : 0;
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

/* A message that fails the strict gate is never acted on, but its id still gets the error. */
static void refuse_line(struct server *server, dsh_str line, int code, const char *why)
{
    g_autoptr(cJSON) lenient = cJSON_ParseWithLength(line.ptr, line.len);
    const cJSON *given = dsh_json_get(lenient, "id");
    DSH_BUF(id);

    if (cJSON_IsString(given) || cJSON_IsNumber(given))
        dsh_json_print(&id, given);
    dsh_rpc_refuse(&server->rpc, id.str, code, why);
}

static void take_line(void *data, dsh_str line)
{
    struct server *server = data;
    dsh_error err;

    if (dsh_json_check(line, &err) < 0)
        refuse_line(server, line, DSH_RPC_PARSE_ERROR, err.message);
    else if (!dsh_rpc_feed(&server->rpc, line))
        refuse_line(server, line, DSH_RPC_INVALID_REQUEST, "not a JSON-RPC message");
}

static int read_requests(struct server *server, dsh_error *err)
{
    DSH_BUF(lines);

    for (ssize_t count = 1; count;) {
        if (dsh_wait_fd(STDIN_FILENO, POLLIN, -1, server->command->cancel, err) < 0)
            return -1;
        count =
            TEMP_FAILURE_RETRY(read(STDIN_FILENO, dsh_buf_reserve(&lines, READ_BYTES), READ_BYTES));
        if (count < 0)
            return dsh_fail_errno(err, "cannot read the requests");
        dsh_buf_set_len(&lines, lines.len + (size_t)count);
        if (!count)
            dsh_buf_putc(&lines, '\n');
        if (dsh_rpc_take_lines(&lines, (size_t)MAX(count, 1), take_line, server, err) < 0)
            return -1;
    }
    return 0;
}

/* At the end of the input, calls that are running still finish and are answered. */
static int mcp_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result, dsh_error *err)
{
    struct server *server = data;
    g_autoptr(GPtrArray) requests = g_ptr_array_new();
    DSH_FD(out) = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);

    /* Whatever a plugin prints must stay out of the conversation. */
    if (out < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return dsh_fail_errno(err, "cannot take over the standard output");
    server->out = out;
    server->command = call;
    server->requests = requests;
    int outcome = read_requests(server, err);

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
        .write_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    dsh_ctx_listen(ctx, DSH_ATTENDANT_V1, &elicitor, server);
    return dsh_ctx_add_commands(ctx, &command, 1, server, err);
}

DSH_PLUGIN(.id = "mcp-server", .summary = "Serves the tools, with policy and audit, to MCP clients",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_ASKS_V1), .uses = DSH_LIST(DSH_IMAGES_V1),
           .resident = true, .start = server_start);
