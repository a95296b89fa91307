/* The command, and which function answers each of the editor's requests. */
#include "acp.h"

enum {
    PROTOCOL_VERSION = 1
};

/* To a version that it does not know, an agent answers with its newest. */
static int initialize(struct request *request, G_GNUC_UNUSED dsh_error *err)
{
    const cJSON *capabilities = dsh_json_get(request->params, "clientCapabilities");

    request->acp->has_forms =
        cJSON_IsObject(dsh_json_get(dsh_json_get(capabilities, "elicitation"), "form"));
    dsh_jsonf(request->answer,
              "{'protocolVersion':%d,'agentInfo':{'name':'dshc','version':%s},'authMethods':[],"
              "'agentCapabilities':{'loadSession':true,'mcpCapabilities':{'http':true},"
              "'promptCapabilities':{'image':true,'embeddedContext':true},"
              "'sessionCapabilities':{'list':{},'resume':{},'close':{},'delete':{}}}}",
              PROTOCOL_VERSION, DSH_PLUGIN_VERSION);
    return 0;
}

static const struct method {
    const char *name;
    request_handler *handle; /* NULL for the prompt, which answers later */
    bool needs_seat, opens;
} methods[] = {
    {"initialize", .handle = initialize},
    {"session/new", session_new, .opens = true},
    {"session/load", session_load, .opens = true},
    {"session/resume", session_resume, .opens = true},
    {"session/list", .handle = session_list},
    {"session/close", .handle = session_close},
    {"session/delete", .handle = session_delete},
    {"session/set_mode", state_set_mode, .needs_seat = true},
    {"session/set_config_option", state_set_option, .needs_seat = true},
    {"session/prompt", .needs_seat = true},
};

static int answer(struct request *request, const struct method *method, dsh_str id, dsh_error *err)
{
    if (method->needs_seat && !request->seat)
        return dsh_fail(err, "session_not_found", "that session is not open; load it first");
    if (!method->handle)
        return prompt_start(request->seat, id, dsh_json_get(request->params, "prompt"), err);
    if (method->handle(request, err) < 0)
        return -1;
    if (method->needs_seat)
        seat_flush(request->seat, true);
    dsh_rpc_answer(&request->acp->rpc, id, request->answer->str);
    if (method->opens)
        dsh_workers_run(&request->seat->workers, state_tell_commands, request->seat, NULL);
    return 0;
}

static void take_request(struct request *request, const char *name, dsh_str id)
{
    dsh_error err;

    for (const struct method *method = methods; method < methods + G_N_ELEMENTS(methods);
         method++) {
        if (!dsh_same(method->name, name))
            continue;
        if (answer(request, method, id, &err) < 0)
            send_failure(request->acp, id, &err);
        return;
    }
    dsh_rpc_refuse(&request->acp->rpc, id, DSH_RPC_NO_SUCH_METHOD, "dshc has no such method");
}

static void cancel_request(struct acp *acp, dsh_str id)
{
    g_autoptr(GPtrArray) seats = seats_list(acp);

    for (guint i = 0; i < seats->len; i++)
        prompt_cancel(seats->pdata[i], id);
}

static void handle(void *data, const char *method, dsh_str id, dsh_str params)
{
    struct acp *acp = data;
    g_autoptr(cJSON) tree = dsh_json_tree(params);
    dsh_str cancelled = dsh_rpc_cancelled_id(&acp->rpc, method, params);
    DSH_BUF(result);
    struct request request = {acp, seat_find(acp, dsh_json_string(tree, "sessionId", NULL)), tree,
                              &result};

    if (id.len)
        take_request(&request, method, id);
    else if (cancelled.len)
        cancel_request(acp, cancelled);
    else if (request.seat && dsh_same(method, "session/cancel"))
        prompt_cancel(request.seat, dsh_str_of(""));
    g_clear_pointer(&request.seat, seat_release);
}

static int send_line(void *data, dsh_str message, G_GNUC_UNUSED dsh_cancel *cancel, dsh_error *err)
{
    struct acp *acp = data;

    return dsh_rpc_write(&acp->rpc, acp->out, message, err);
}

/* Nobody looks at an agent's standard error, but the editor's log should have it too. */
static bool show_notice(void *data, G_GNUC_UNUSED const char *row, const char *text)
{
    g_autoptr(GPtrArray) seats = seats_list(data);

    for (guint i = 0; i < seats->len; i++)
        seat_remark(seats->pdata[i], text);
    return false;
}

/* An editor makes a session as soon as its panel opens, so one that stayed empty is not kept. */
static void close_seats(struct acp *acp)
{
    const dsh_sessions_v1 *sessions = acp->ctx->service(acp->ctx, DSH_SESSIONS_V1);
    g_autoptr(GPtrArray) seats = seats_list(acp);

    while (seats->len) {
        struct seat *seat = g_ptr_array_steal_index(seats, seats->len - 1);
        g_autofree char *id = g_strdup(seat->session->id);

        seat_close(seat);
        bool is_unused = seat->is_new && seat->session->next_seq(seat->session) == 0;

        seat_release(seat);
        if (is_unused)
            sessions->remove(sessions, id, NULL);
    }
}

static int acp_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result, dsh_error *err)
{
    struct acp *acp = data;
    DSH_FD(out) = dsh_rpc_take_stdout(err);

    if (out < 0)
        return -1;
    acp->out = out;
    int outcome = dsh_rpc_serve(&acp->rpc, call->cancel, err);

    close_seats(acp);
    return outcome;
}

static int acp_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 command = {
        .name = "acp",
        .summary = "Be an editor's agent, in the Agent Client Protocol over stdio",
        .flags = DSH_COMMAND_SHELL_ONLY,
        .run = acp_run,
    };
    static const dsh_notice_v1 notices = {show_notice};
    struct acp *acp = dsh_ctx_alloc(ctx, sizeof *acp);

    *acp = (struct acp){
        .ctx = ctx,
        .rpc = {send_line, handle, acp, .protocol = DSH_RPC_ACP},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .seats = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)seat_release),
    };
    ctx->defer(ctx, (GDestroyNotify)g_hash_table_unref, acp->seats);
    dsh_ctx_listen(ctx, DSH_ATTENDANT_V1, &editor_attendant, acp);
    dsh_ctx_listen(ctx, DSH_NOTICE_V1, &notices, acp);
    return dsh_ctx_add_commands(ctx, &command, 1, acp, err);
}

DSH_PLUGIN(.id = "acp", .summary = "Makes dshc the agent of an editor, such as Zed",
           .needs = DSH_LIST(DSH_COMMANDS_V1, DSH_SESSIONS_V1, DSH_AGENT_V1, DSH_ASKS_V1,
                             DSH_VIEW_V1),
           .uses = DSH_LIST(DSH_MCP_SERVERS_V1), .resident = true, .start = acp_start);
