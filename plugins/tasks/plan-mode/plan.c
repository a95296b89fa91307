/* Plan mode: a guard denies all but reading until the user has approved a plan. It does the same
 * for the turn of a review. */
#include <dsh/prompt.h>
#include <dshlib.h>

static bool is_planning(dsh_session *session)
{
    g_autoptr(cJSON) mode = dsh_session_setting(session, DSH_EVENT_PLAN_MODE);

    return dsh_json_bool(mode, "active", false);
}

static bool is_reviewing(const dsh_call *call)
{
    if (!call->session)
        return false;
    dsh_session *owner = call->session->owner(call->session);
    int64_t reviewed = dsh_session_turn(owner, DSH_EVENT_REVIEW_TURN);

    return reviewed && reviewed == dsh_session_turn(owner, DSH_EVENT_TURN_START);
}

static void guard(G_GNUC_UNUSED void *data, dsh_call *call)
{
    if (call->tool->risk == DSH_RISK_READ || dsh_call_is_typed(call))
        return;
    if (is_reviewing(call))
        call->decide(call, DSH_DENY, "review", "a review only reads; report what should change");
    if (is_planning(call->session))
        dsh_call_decide(call, DSH_DENY, "plan-mode",
                        "'%s' is denied in plan mode, which ends when the user approves a plan or "
                        "types /plan off",
                        call->tool->name);
}

static void describe(G_GNUC_UNUSED void *data, dsh_session *session, dsh_buf *text)
{
    g_autoptr(cJSON) mode = dsh_session_setting(session, DSH_EVENT_PLAN_MODE);

    if (dsh_json_bool(mode, "active", false))
        dsh_buf_printf(text, "Plan mode is on: you can read and search, but not edit or run. %s",
                       session->owner(session) == session
                           ? "Investigate, then call exit_plan_mode with your plan."
                           : "Report what you find.");
    else if (dsh_json_get(mode, "plan") &&
             dsh_session_compacted_since(session, DSH_EVENT_PLAN_MODE))
        dsh_buf_printf(text, "The plan that the user last approved; part or all may be done:\n%s",
                       dsh_json_string(mode, "plan", ""));
}

static int exit_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    dsh_session *session = call->session;
    DSH_BUF(args);
    DSH_BUF(said);

    if (!is_planning(session) || session->owner(session) != session)
        return dsh_fail(err, "not_planning", "this session has no plan mode to leave");
    dsh_filter_arguments(data, call->args, &args);
    g_autofree char *plan = dsh_json_unquote(dsh_json_member(args.str, "plan"));
    const dsh_question question = {.header = "Plan",
                                   .text = "Carry out this plan? Type feedback to send it back.",
                                   .detail = plan,
                                   .yes = "Approve",
                                   .no = "Keep planning",
                                   .intent = "plan-review"};
    int approved = dsh_ask_user(data, session, &question, call->cancel, &said, err);

    if (approved < 0 && dsh_error_is(err, DSH_E_UNATTENDED))
        return dsh_fail(err, "nobody_to_ask",
                        "nobody is there to approve the plan; give it as your answer, and stop");
    if (approved < 0)
        return -1;
    dsh_jsonf(value, "{'approved':%i,'feedback':%s}", approved, said.ptr);
    if (!approved)
        return 0;
    return dsh_session_log(session, err, DSH_EVENT_PLAN_MODE, "{'active':false,'plan':%s}", plan);
}

/* It stays on offer afterwards, since a change of tools costs the prefix cache. */
static bool has_planned(G_GNUC_UNUSED void *data, dsh_session *session)
{
    return session &&
           session->owner(session)->latest(session->owner(session), DSH_EVENT_PLAN_MODE, NULL) >= 0;
}

static int plan_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *wanted = dsh_json_unquote(dsh_json_member(call->args, "mode"));
    bool was = is_planning(call->session);
    bool active = dsh_same(wanted, "status") ? was : wanted ? dsh_same(wanted, "on") : !was;

    if (active != was && dsh_session_log(call->session->owner(call->session), err,
                                         DSH_EVENT_PLAN_MODE, "{'active':%i}", active) < 0)
        return -1;
    g_autoptr(cJSON) mode = dsh_session_setting(call->session, DSH_EVENT_PLAN_MODE);

    dsh_jsonf(result, "{'active':%i,'plan':%s", active, dsh_json_string(mode, "plan", NULL));
    return dsh_result_end(result, "Plan mode is %s.",
                          active ? "on: nothing is changed until you approve a plan" : "off");
}

static const char input[] =
    DSH_JSON({"type": "object", "required": ["plan"], "properties": {
    "plan": {"type": "string", "minLength": 1, "maxLength": 32000,
        "description": "The plan, in Markdown"}}});

static const char args_schema[] = DSH_JSON({"properties": {
    "mode": {"type": "string", "enum": ["on", "off", "status"],
        "description": "Without it, the mode is switched"}}});

static const dsh_command_v1 command = {"plan",
                                       "Switch plan mode, in which the agent only reads",
                                       args_schema,
                                       DSH_LIST("mode"),
                                       .flags = DSH_COMMAND_NEEDS_SESSION,
                                       .run = plan_run};

static void describe_plan(dsh_str args, dsh_str value, dsh_str text, dsh_buf *json)
{
    g_autofree char *plan = dsh_json_unquote(dsh_json_member(args, "plan"));
    g_autoptr(cJSON) answer = value.len ? dsh_json_parse(text, NULL) : NULL;
    const char *feedback = dsh_json_string(answer, "feedback", "");

    dsh_jsonf(json, "'detail':%s,'output':null", plan);
    if (answer)
        dsh_jsonf(json, "'summary':'You %s%s%s'",
                  dsh_json_bool(answer, "approved", false) ? "approved it" : "sent it back",
                  *feedback ? ": " : "", feedback);
}

static int plan_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"exit_plan_mode", "ask", "Plan", NULL, describe_plan};
    static const dsh_tool tool = {
        .name = "exit_plan_mode",
        .description = "In plan mode, show the user your plan. They approve it, or send it back.",
        .input_schema = input,
        .risk = DSH_RISK_READ,
        .timeout_ms = -1,
        .run = exit_run,
        .available = has_planned,
    };
    static const dsh_tool_hooks hooks = {.guard = guard};
    static const dsh_prompt_part_v1 context = {describe};

    if (dsh_ctx_add_faces(ctx, &face, 1, err) < 0 ||
        dsh_ctx_add_tools(ctx, &tool, 1, ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &command, 1, NULL, err) < 0 ||
        ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "plan", &context, NULL, err) < 0)
        return -1;
    return dsh_ctx_add_tool_hooks(ctx, &hooks, NULL, err);
}

DSH_PLUGIN(.id = "plan-mode", .summary = "Holds the agent to reading until its plan is approved",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_ASKS_V1), .critical = true, .start = plan_start);
