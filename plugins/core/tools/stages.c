/* The stages of one call, from its raw arguments to its filtered value. */
#include "tools.h"
#include <dsh/approvals.h>

enum {
    MAX_ARGUMENT_BYTES = 16 << 20
};

static dsh_error *error_of(const struct call *call)
{
    return &call->request->error;
}

/* Keeps a failure even if the plugin that reported it left the error empty. */
static int keep_failure(struct call *call, int result, const dsh_error *why, const char *code)
{
    if (result < 0)
        dsh_error_set(error_of(call), code ?: (*why->code ? why->code : "failed"), "%s",
                      *why->message ? why->message : "it failed and gave no reason");
    return result;
}

/* A denial outranks whatever else has happened to the call. */
static bool can_go_on(struct call *call)
{
    if (call->verdict == DSH_DENY)
        dsh_error_set(error_of(call), DSH_E_DENIED, "%s", call->reason ?: "denied");
    return !call_failed(call);
}

static int unknown_tool(struct call *call)
{
    dsh_ctx *ctx = call->tools->ctx;
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, TOOL_POINT, NULL);
    g_autofree const char **names = g_new(const char *, all->count + 1);
    DSH_BUF(hint);

    for (size_t i = 0; i < all->count; i++)
        names[i] = all->items[i].key;
    dsh_text_suggest(&hint, call->table.tool->name, names, all->count);
    return dsh_fail(error_of(call), "unknown_tool", "there is no tool '%.80s'%s",
                    call->table.tool->name, hint.ptr);
}

static int validate(struct call *call)
{
    dsh_error why;

    if (!call->registered)
        return unknown_tool(call);
    if (call->table.args.len > MAX_ARGUMENT_BYTES)
        return dsh_fail(error_of(call), "invalid_arguments", "the arguments are over 16 MiB");
    g_autoptr(cJSON) args = dsh_json_parse(call->table.args, &why);
    unsigned flags =
        call->table.tool->flags & DSH_TOOL_FOREIGN_SCHEMA ? DSH_SCHEMA_FOREIGN : DSH_SCHEMA_CLOSED;

    if (!args)
        return dsh_fail(error_of(call), "invalid_arguments",
                        "the call did not run; its arguments, line %s", why.message);
    if (dsh_schema_check(call->registered->input_schema, args, flags, NULL, &why) < 0)
        return keep_failure(call, -1, &why, "invalid_arguments");
    if (call->registered->has_defaults) {
        dsh_schema_fill(call->registered->input_schema, call->table.args, &call->filled_args);
        call->table.args = call->filled_args.str;
    }
    return 0;
}

static void run_guards(struct call *call)
{
    call->stage = STAGE_GUARDING;
    EACH_STAGE(hook, stages, call)
        if (stages->guard && call->verdict != DSH_DENY)
            stages->guard(hook->data, &call->table);
    call->stage = STAGE_DECIDED;
}

void stage_judge(struct call *call)
{
    dsh_call *handle = &call->table;
    const dsh_tool *tool = handle->tool;
    dsh_error why = {0};

    if (call_failed(call) || dsh_cancel_check(handle->cancel, error_of(call)) < 0 ||
        validate(call) < 0)
        return;
    if (dsh_same(dsh_risk_name(tool->risk), "undeclared"))
        dsh_call_decide(handle, DSH_DENY, "undeclared-risk", "the tool '%s' declares no risk",
                        tool->name);
    else if (tool->prepare)
        keep_failure(call, tool->prepare(call->tool_data, handle, &why), &why, NULL);

    /* Even if `prepare` failed: a denied call must not learn what its error would reveal. */
    call->stage = STAGE_LISTENING;
    EACH_STAGE(hook, stages, call)
        if (stages->pre_execute)
            stages->pre_execute(hook->data, handle);
    if (call->verdict == DSH_ABSTAIN)
        handle->decide(handle, tool->risk == DSH_RISK_READ ? DSH_ALLOW : DSH_ASK, "default",
                       "no rule allows it");
    run_guards(call);
    can_go_on(call);
}

static int make_preview(struct call *call, dsh_buf *preview)
{
    const dsh_tool *tool = call->table.tool;
    dsh_error why = {0};

    if (!tool->preview)
        return 0;
    bool made = tool->preview(call->tool_data, &call->table, preview, &why) >= 0 &&
                dsh_json_check(preview->str, &why) >= 0 &&
                dsh_filter_json(call->tools->ctx, DSH_TEXT_ARGUMENTS, preview, &why) >= 0;

    return keep_failure(call, made ? 0 : -1, &why, NULL);
}

void stage_approve(struct call *call)
{
    dsh_ctx *ctx = call->tools->ctx;
    DSH_BUF(preview);

    if (call_failed(call) || call->verdict == DSH_ALLOW)
        return;
    make_preview(call, &preview);
    if (!can_go_on(call))
        return;
    DSH_ACQUIRE(dsh_approvals_v1, approvals, ctx, DSH_APPROVALS_V1);
    dsh_error why = {DSH_E_UNATTENDED, "it needs an approval, and no row provides approvals"};
    int result =
        approvals ? approvals->approve(approvals, &call->table, preview.str, &call->approver, &why)
                  : -1;

    if (keep_failure(call, result, &why, NULL) < 0)
        return;
    call->hooks->release(call->hooks);
    call->hooks = ctx->hooks(ctx, HOOKS_POINT, NULL);
    run_guards(call);
    can_go_on(call);
}

static void record_intent(struct call *call)
{
    EACH_STAGE(hook, stages, call) {
        dsh_error why = {0};

        if (call->verdict != DSH_DENY && stages->intent &&
            stages->intent(hook->data, &call->table, &why) < 0)
            call->table.decide(&call->table, DSH_DENY, hook->row, why.message);
    }
}

static void run_tool(struct call *call)
{
    const dsh_tool *tool = call->table.tool;
    dsh_cancel *untimed = call->table.cancel;
    int64_t timeout_ms = tool->timeout_ms ?: call->tools->timeout_ms;
    g_autoptr(dsh_cancel) timed = untimed->child(untimed, NULL, timeout_ms);
    int64_t started = g_get_monotonic_time();
    dsh_error why = {0};

    call->table.cancel = timed;
    int result = tool->run(call->tool_data, &call->table, &call->request->value, &why);

    call->table.cancel = untimed;
    call->duration_us = g_get_monotonic_time() - started;
    if (result < 0 && timed->timed_out(timed) && !untimed->fired(untimed))
        dsh_error_set(&why, "timeout", "'%s' did not finish within %ld ms%s", tool->name,
                      timeout_ms, tool->risk == DSH_RISK_READ ? "" : "; it may have taken effect");
    keep_failure(call, result, &why, NULL);
}

static int check_value(struct call *call, dsh_error *why)
{
    g_autoptr(cJSON) value = dsh_json_parse(call->request->value.str, why);

    if (!value || dsh_schema_check(call->registered->output_schema, value, 0, NULL, why) < 0)
        return dsh_fail_prefix(why,
                               "'%s' ran, but its result is malformed: ", call->table.tool->name);
    return 0;
}

static int filter_value(struct call *call, dsh_error *why)
{
    dsh_buf *value = &call->request->value;

    EACH_STAGE(hook, stages, call) {
        DSH_BUF(redacted);
        int result = stages->filter_result ? stages->filter_result(hook->data, &call->table,
                                                                   value->str, &redacted, why)
                                           : 0;

        if (result < 0 || (result > 0 && dsh_json_check(redacted.str, why) < 0))
            return -1;
        if (result > 0) {
            dsh_buf_set_len(value, 0);
            dsh_buf_add(value, redacted.str);
        }
    }
    return dsh_filter_json(call->tools->ctx, DSH_TEXT_RESULT, value, why);
}

/* A stopped tool may leave a value, which passes what any other does. While the tree stops, a
 * filter may be hidden already. */
static void keep_stopped_value(struct call *call)
{
    const dsh_tool *tool = call->table.tool;
    dsh_error why = {0};

    if (dsh_error_is(error_of(call), DSH_E_CANCELLED) && call->request->value.len && tool->render &&
        check_value(call, &why) == 0 && filter_value(call, &why) >= 0 &&
        dsh_cancel_check(call->tools->ctx->stopping, NULL) == 0 && call->verdict != DSH_DENY)
        tool->render(call->request->value.str, &call->stopped_text);
}

void stage_execute(struct call *call)
{
    dsh_error why = {0};

    /* The token fires before a stopping tree hides any guard, so none can have been missed. */
    if (call_failed(call) || dsh_cancel_check(call->table.cancel, error_of(call)) < 0)
        return;
    record_intent(call);
    if (can_go_on(call))
        run_tool(call);
    keep_stopped_value(call);
    if (can_go_on(call) && keep_failure(call, check_value(call, &why), &why, "invalid_output") == 0)
        keep_failure(call, filter_value(call, &why), &why, NULL);
    if (!can_go_on(call))
        dsh_buf_free(&call->request->value);
}
