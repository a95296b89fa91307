/* Requests that can take long. */
#include "server.h"

enum {
    MAX_RUNNING = 64,
    MAX_STRUCTURED_BYTES = 64 << 10,
};

struct request {
    struct server *server;
    bool is_call;
    dsh_buf id, params;
    dsh_cancel *cancel;
    pthread_t thread;
    _Atomic bool ended;
};

static const cJSON *find_tool(const cJSON *tools, const char *name)
{
    DSH_JSON_EACH(tool, tools)
        if (dsh_same(dsh_json_string(tool, "name", NULL), name))
            return tool;
    return NULL;
}

static void list_tools(const struct request *request, dsh_buf *result)
{
    const dsh_tools_v1 *tools = request->server->tools;
    DSH_BUF(offered);
    DSH_BUF(listed);

    tools->discover(tools, request->cancel);
    tools->offered(tools, NULL, &offered);
    tools->list(tools, &listed);
    g_autoptr(cJSON) details = dsh_json_tree(listed.str);

    dsh_jsonf(result, "{'tools':[");
    for (dsh_json_walk walk = {.rest = offered.str}; dsh_json_next(&walk);) {
        g_autofree char *name = dsh_json_unquote(dsh_json_member(walk.value, "name"));
        dsh_str description = dsh_json_member(walk.value, "description");
        dsh_str schema = dsh_json_member(walk.value, "parameters");
        const cJSON *tool = find_tool(details, name);

        dsh_jsonf(result,
                  "{'name':%s,'description':%p,'inputSchema':%p,"
                  "'annotations':{'readOnlyHint':%i,'openWorldHint':%i}}",
                  name, &description, &schema,
                  dsh_same(dsh_json_string(tool, "risk", NULL), "read"),
                  dsh_json_bool(tool, "external", true));
    }
    dsh_jsonf(result, "]}");
}

static int call_tool(const struct request *request, dsh_buf *result, dsh_error *err)
{
    const struct server *server = request->server;
    g_autofree char *name = dsh_json_unquote(dsh_json_member(request->params.str, "name"));
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request call = {.name = name,
                             .args = dsh_json_member(request->params.str, "arguments")};
    const dsh_tool_batch batch = {
        &call, 1, NULL, server->command->cwd, "mcp", .cancel = request->cancel};

    if (server->tools->run(server->tools, &batch, err) < 0)
        return -1;
    if (dsh_error_is(&call.error, "unknown_tool"))
        return dsh_fail(err, call.error.code, "%s", call.error.message);
    dsh_jsonf(result, "{'content':[{'type':'text','text':%s}],'isError':%i", call.text.ptr,
              *call.error.code);
    if (call.value.len && call.value.len <= MAX_STRUCTURED_BYTES && *call.value.ptr == '{')
        dsh_jsonf(result, "'structuredContent':%p", &call.value.str);
    dsh_jsonf(result, "}");
    return 0;
}

/* A cancelled request gets no answer. */
static void *serve(void *data)
{
    struct request *request = data;
    dsh_rpc *rpc = &request->server->rpc;
    DSH_BUF(result);
    dsh_error err;

    if (!request->is_call)
        list_tools(request, &result);
    if (request->is_call && call_tool(request, &result, &err) < 0)
        dsh_rpc_refuse(rpc, request->id.str, DSH_RPC_INVALID_PARAMS, err.message);
    else if (!request->cancel->fired(request->cancel))
        dsh_rpc_answer(rpc, request->id.str, result.str);
    request->ended = true;
    return NULL;
}

static void request_free(struct request *request)
{
    request->cancel->release(request->cancel);
    dsh_buf_free(&request->id);
    dsh_buf_free(&request->params);
    g_free(request);
}

void requests_collect(struct server *server, bool wait)
{
    for (guint i = server->requests->len; i-- > 0;) {
        struct request *request = server->requests->pdata[i];

        if (wait || request->ended) {
            pthread_join(request->thread, NULL);
            request_free(g_ptr_array_steal_index_fast(server->requests, i));
        }
    }
}

void request_start(struct server *server, bool is_call, dsh_str id, dsh_str params)
{
    dsh_cancel *interrupt = server->command->cancel;
    struct request *request = g_new(struct request, 1);
    dsh_error err = {.message = "64 requests are running; wait for one to end"};

    *request = (struct request){server, is_call, .cancel = interrupt->child(interrupt, NULL, 0)};
    dsh_buf_add(&request->id, id);
    dsh_buf_add(&request->params, params);
    requests_collect(server, false);
    if (server->requests->len < MAX_RUNNING &&
        dsh_thread_start(&request->thread, serve, request, &err) == 0) {
        g_ptr_array_add(server->requests, request);
        return;
    }
    dsh_rpc_refuse(&server->rpc, id, DSH_RPC_INTERNAL_ERROR, err.message);
    request_free(request);
}

void request_cancel(struct server *server, dsh_str id)
{
    for (guint i = 0; i < server->requests->len; i++) {
        struct request *request = server->requests->pdata[i];

        if (dsh_str_equal(request->id.str, id))
            request->cancel->fire(request->cancel);
    }
}
