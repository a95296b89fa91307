/* PreToolUse and PostToolUse. */
#include "hooks.h"

/* Every name by which a matcher may know a tool. */
#define NAMES_OF(tool)                                  \
    DSH_LIST(tool, dialect_name(tool),                  \
             dsh_same(tool, "edit_file")  ? "MultiEdit" \
             : dsh_same(tool, "subagent") ? "Agent"     \
                                          : NULL)

static bool is_from_model(const dsh_call *call)
{
    return call->session && dsh_same(call->caller, "model");
}

/* The model reads it after the results of this step. Any other caller's user gets a notice. */
static void pass_on(const struct hooks *hooks, const dsh_call *call, const char *event,
                    const dsh_buf *text)
{
    dsh_error why;

    if (!text->len)
        return;
    if (!is_from_model(call))
        dsh_ctx_notice(hooks->ctx, "a %s hook says: %s", event, text->ptr);
    else if (dsh_agent_tell(hooks->ctx, call->session, DSH_INJECT, &why,
                            "A %s hook on %s says:\n%s", event, call->tool->name, text->ptr) < 0)
        dsh_ctx_notice(hooks->ctx, "a hook's output was not passed on: %s", why.message);
}

static void follow(const struct hooks *hooks, const dsh_call *call, const char *event,
                   const struct answer *answer)
{
    pass_on(hooks, call, event, &answer->context);
    if (answer->halts && is_from_model(call))
        turn_halt(hooks, call->session, answer->reason.ptr);
}

static bool is_denied(dsh_call *call)
{
    g_autoptr(cJSON) report = dsh_call_report(call);

    return dsh_same(dsh_json_string(report, "verdict", NULL), "deny");
}

static void before_tool(void *data, dsh_call *call)
{
    const struct hooks *hooks = data;
    const char *tool = call->tool->name;
    struct occasion occasion = {"PreToolUse", NAMES_OF(tool), call->session, call->root,
                                .cancel = call->cancel};
    ANSWER(answer);

    if (!hooks_want(hooks, &occasion) || is_denied(call))
        return;
    g_autoptr(cJSON) inputs = dialect_inputs(call);

    for (const cJSON *input = inputs->child; input && answer.verdict != DSH_DENY;
         input = input->next) {
        DSH_BUF(json);

        dsh_json_print(&json, input);
        occasion.tool_input = input;
        hooks_run(hooks, &occasion, &answer, "{'tool_name':%s,'tool_use_id':%s,'tool_input':%p}",
                  dialect_name(tool), call->id, &json.str);
    }
    if (answer.verdict)
        dsh_call_decide(call, answer.verdict, hooks->ctx->row, "a hook %s this call: %s",
                        answer.verdict == DSH_DENY ? "denied" : "asks about", answer.reason.ptr);
    follow(hooks, call, occasion.event, &answer);
}

static int after_tool(void *data, dsh_call *call, dsh_str value, G_GNUC_UNUSED dsh_buf *redacted,
                      dsh_error *err)
{
    const struct hooks *hooks = data;
    const char *tool = call->tool->name;
    const struct occasion occasion = {"PostToolUse", NAMES_OF(tool), call->session, call->root,
                                      .cancel = call->cancel};
    ANSWER(answer);
    DSH_BUF(input);
    DSH_BUF(response);

    if (!hooks_want(hooks, &occasion))
        return 0;
    g_autoptr(cJSON) inputs = dialect_inputs(call);

    dsh_json_print(&input, inputs->child);
    dsh_buf_add(&response, value);
    if (dsh_filter_json(hooks->ctx, DSH_TEXT_RESULT, &response, err) < 0)
        return -1;
    hooks_run(hooks, &occasion, &answer,
              "{'tool_name':%s,'tool_use_id':%s,'tool_input':%p,'tool_response':%p}",
              dialect_name(tool), call->id, &input.str, &response.str);
    pass_on(hooks, call, occasion.event, &answer.reason);
    follow(hooks, call, occasion.event, &answer);
    return 0;
}

const dsh_tool_hooks call_hooks = {.pre_execute = before_tool, .filter_result = after_tool};
