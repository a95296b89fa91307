/* The handle that tools, listeners and guards get. */
#include "tools.h"

bool call_failed(const struct call *call)
{
    return *call->request->error.code;
}

static void call_decide(dsh_call *self, dsh_verdict verdict, const char *rule, const char *reason)
{
    struct call *call = (struct call *)self;
    bool asks = verdict == DSH_ASK || verdict == DSH_ASK_PERSON;
    bool heard = call->stage == STAGE_LISTENING || verdict > DSH_ALLOW;
    g_autofree char *refusal = NULL;

    if (asks && (call->stage == STAGE_GUARDING ||
                 (call->stage == STAGE_DECIDED && verdict > call->verdict))) {
        verdict = DSH_DENY;
        reason = refusal = g_strdup_printf(
            "%s (denied: a guard or a later stage cannot ask; its plugin must ask in pre_execute)",
            reason ?: "an approval was wanted");
    }
    if (call->ended || !heard || verdict <= call->verdict)
        return;
    g_free(call->rule);
    g_free(call->reason);
    call->verdict = MIN(verdict, DSH_DENY);
    call->rule = g_strdup(rule);
    call->reason = g_strdup(reason);
}

static int check_resource(struct call *call, const char *resource, bool claimed, dsh_error *err)
{
    EACH_STAGE(hook, stages, call)
        if (stages->check_resource &&
            stages->check_resource(hook->data, &call->table, resource, claimed, err) < 0)
            return -1;
    return 0;
}

static int call_claim(dsh_call *self, const char *resource, dsh_error *err)
{
    struct call *call = (struct call *)self;
    dsh_error why = {0};

    if (!g_ptr_array_find_with_equal_func(call->resources, resource, g_str_equal, NULL))
        g_ptr_array_add(call->resources, g_strdup(resource));
    if (check_resource(call, resource, true, &why) == 0)
        return 0;
    call_decide(self, DSH_DENY, why.code, why.message);
    return dsh_fail(err, DSH_E_DENIED, "%s", why.message);
}

static bool call_in_scope(dsh_call *self, const char *resource)
{
    dsh_error why;

    return check_resource((struct call *)self, resource, false, &why) == 0;
}

/* Keeps the names that are also in `limit`. */
static void intersect(cJSON *names, const cJSON *limit)
{
    for (cJSON *name = names->child, *next; name; name = next) {
        next = name->next;
        if (!dsh_json_has_string(limit, name->valuestring))
            cJSON_Delete(cJSON_DetachItemViaPointer(names, name));
    }
}

static void call_scope(dsh_call *self, const char *kind, dsh_buf *json)
{
    g_autoptr(cJSON) names = NULL;

    EACH_STAGE(hook, stages, (struct call *)self) {
        DSH_BUF(listed);

        if (!stages->list_scope || !stages->list_scope(hook->data, self, kind, &listed))
            continue;
        g_autoptr(cJSON) limit = dsh_json_parse(listed.str, NULL) ?: cJSON_CreateArray();

        if (names)
            intersect(names, limit);
        else
            names = g_steal_pointer(&limit);
    }
    dsh_json_print(json, names);
}

static void call_annotate(dsh_call *self, const char *key, dsh_str json)
{
    struct call *call = (struct call *)self;
    dsh_buf notes = {0};

    dsh_json_with(&notes, call->notes.str, key, json);
    dsh_buf_free(&call->notes);
    call->notes = notes;
}

static const char *outcome_of(const struct call *call)
{
    const char *code = call->request->error.code;

    if (dsh_list_has(DSH_LIST(DSH_E_DENIED, DSH_E_UNATTENDED), code))
        return "denied";
    if (dsh_same(code, DSH_E_CANCELLED))
        return "cancelled";
    return *code ? "error" : "ok";
}

static void call_report(dsh_call *self, dsh_buf *json)
{
    static const char *const verdicts[] = {"abstain", "allow", "ask", "ask_person", "deny"};
    const struct call *call = (struct call *)self;
    dsh_str notes = call->notes.len ? call->notes.str : dsh_str_of("{}");

    dsh_jsonf(json, "{'verdict':%s", verdicts[call->verdict]);
    if (call->rule)
        dsh_jsonf(json, "'rule':%s", call->rule);
    if (call->reason)
        dsh_jsonf(json, "'reason':%s", call->reason);
    if (call->approver.len)
        dsh_jsonf(json, "'approver':%s", call->approver.ptr);
    dsh_jsonf(json, "'resources':[");
    for (guint i = 0; i < call->resources->len; i++)
        dsh_jsonf(json, "%s", (char *)call->resources->pdata[i]);
    dsh_jsonf(json, "],'notes':%p", &notes);
    if (call->ended)
        dsh_jsonf(json, "'outcome':%s,'durationMs':%ld", outcome_of(call),
                  call->duration_us / 1000);
    if (call->ended && call_failed(call))
        dsh_jsonf(json, "'errorCode':%s", call->request->error.code);
    dsh_jsonf(json, "}");
}

/* Every stage, and the log, see the tool that is meant, so that no rule is passed this way. */
static void unwrap(struct call *call)
{
    dsh_str args =
        dsh_json_check(call->table.args, NULL) == 0 ? call->table.args : dsh_str_of("{}");
    dsh_str inner = dsh_json_member(args, "arguments");

    if (!(call->inner_name = dsh_json_unquote(dsh_json_member(args, "name")))) {
        dsh_error_set(&call->request->error, "invalid_arguments",
                      TOOL_CALL " takes a JSON object with a tool's 'name' and its 'arguments'");
        return;
    }
    /* Some models put the object in a string. */
    call->inner_args = dsh_json_unquote(inner);
    inner = call->inner_args ? dsh_str_of(call->inner_args) : inner;
    call->unknown_tool.name = call->inner_name;
    call->table.args = inner.len && !dsh_str_is(inner, "null") ? inner : dsh_str_of("{}");
}

static void look_up(struct call *call, const char *name)
{
    dsh_ctx *ctx = call->tools->ctx;

    call->found->release(call->found);
    call->found = ctx->hooks(ctx, TOOL_POINT, name);
}

void call_init(struct call *call, const struct tools *tools, const dsh_tool_batch *batch,
               dsh_tool_request *request)
{
    dsh_ctx *ctx = tools->ctx;
    dsh_session *session = batch->session;

    *call = (struct call){
        .table = {.id = request->id ?: call->made_id,
                  .tool = &call->unknown_tool,
                  .args = request->args.len ? request->args : dsh_str_of("{}"),
                  .session = session,
                  .root = session ? session->root(session) : batch->root,
                  .caller = batch->caller,
                  .decide = call_decide,
                  .claim = call_claim,
                  .in_scope = call_in_scope,
                  .scope = call_scope,
                  .annotate = call_annotate,
                  .report = call_report},
        .tools = tools,
        .batch = batch,
        .request = request,
        .unknown_tool = {.name = request->name ?: ""},
        .found = ctx->hooks(ctx, TOOL_POINT, request->name ?: ""),
        .hooks = ctx->hooks(ctx, HOOKS_POINT, NULL),
        .resources = g_ptr_array_new_with_free_func(g_free),
    };
    if (!request->id)
        dsh_uuid(call->made_id);
    dsh_cancel *stopping = ctx->stopping;
    dsh_error why;

    if (!call->found->count && dsh_same(request->name, TOOL_CALL))
        unwrap(call);
    if (!call->found->count &&
        discover_tools(ctx, call->unknown_tool.name, batch->cancel, &why) < 0)
        request->error = why;
    if (!call->found->count)
        look_up(call, call->unknown_tool.name);
    if (!call->found->count && call->inner_name) {
        g_autofree char *full_name = search_full_name(call->tools, session, call->inner_name);

        look_up(call, full_name);
    }
    if (call->found->count) {
        call->registered = call->found->items[0].table;
        call->tool_data = call->found->items[0].data;
        call->table.tool = call->registered->tool;
        stopping = call->found->items[0].stopping;
    }
    call->table.cancel = stopping->child(stopping, batch->cancel, 0);
}

void call_clear(struct call *call)
{
    call->table.cancel->release(call->table.cancel);
    dsh_buf_free(&call->stopped_text);
    call->found->release(call->found);
    call->hooks->release(call->hooks);
    g_free(call->rule);
    g_free(call->reason);
    g_free(call->inner_name);
    g_free(call->inner_args);
    g_ptr_array_unref(call->resources);
    dsh_buf_free(&call->filled_args);
    dsh_buf_free(&call->approver);
    dsh_buf_free(&call->notes);
}
