/* The `subagent` tool, and the commands through which the user watches and stops children. */
#include "subagents.h"
#include <dsh/prompt.h>

static int subagent_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const dsh_subagents_v1 *subagents = data;
    bool background = dsh_str_is(dsh_json_member(call->args, "background"), "true");
    DSH_BUF(answer);

    if (!call->session)
        return dsh_fail(err, DSH_E_USAGE, "this tool needs a session; add --session ID");
    g_autoptr(dsh_session) child = child_start(subagents, call->session, call->args, err);

    if (!child || (!background && child_wait(subagents, child, call->cancel, &answer, err) < 0))
        return dsh_fail_prefix(err, "the subagent did not finish: ");
    dsh_jsonf(value, "{'session_id':%s,'answer':%s}", child->id,
              background ? "It is running, and its report will come as a message. To wait for it, "
                           "reply without a call."
                         : answer.ptr);
    return 0;
}

static void subagent_render(dsh_str value, dsh_buf *text)
{
    g_autofree char *answer = dsh_json_unquote(dsh_json_member(value, "answer"));

    dsh_buf_puts(text, answer ?: "");
}

static bool may_delegate(void *data, dsh_session *session)
{
    return session && session_depth(session) < ((struct subagents *)data)->max_depth;
}

static void describe_role(G_GNUC_UNUSED void *data, dsh_session *session, dsh_buf *text)
{
    if (session->owner(session) != session)
        dsh_buf_puts(text, "You are a subagent: do only the task that follows. Your last reply is "
                           "all that the agent that sent you will see, so make it a whole report.");
}

static int list_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autoptr(cJSON) states = parent_children(data, call->session, err);
    DSH_BUF(text);

    if (!states)
        return -1;
    dsh_jsonf(result, "{'subagents':[");
    DSH_JSON_EACH(state, states) {
        dsh_json_print(result, state);
        dsh_buf_printf(&text, "%s%.8s  %-8s %s", text.len ? "\n" : "", state->string,
                       dsh_json_string(state, "status", ""),
                       dsh_json_string(state, "description", ""));
    }
    dsh_jsonf(result, "]");
    return dsh_result_end(result, "%s", text.len ? text.ptr : "This session has had no subagent.");
}

static int stop_run(void *data, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    g_autofree char *id = dsh_json_unquote(dsh_json_member(call->args, "id"));
    size_t stopped = children_stop(data, call->session, id ?: "");

    dsh_jsonf(result, "{'stopped':%zu", stopped);
    return dsh_result_end(result, "Subagents stopped: %zu.", stopped);
}

static const char stop_schema[] = DSH_JSON({"properties": {
    "id": {"type": "string", "description": "The start of its id; without it, all stop"}}});

static const dsh_command_v1 commands[] = {
    {"subagents", "List this session's subagents", .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = list_run},
    {"subagents stop", "Stop a subagent, and those below it", stop_schema, DSH_LIST("id"),
     .flags = DSH_COMMAND_NEEDS_SESSION, .run = stop_run},
};

static const char input[] = DSH_JSON({"type": "object", "required": ["description", "prompt"],
    "properties": {
    "description": {"type": "string", "minLength": 1, "maxLength": 100,
        "description": "A title of a few words"},
    "prompt": {"type": "string", "minLength": 1, "description": "The whole task"},
    "fork": {"type": "boolean", "description": "Give it this conversation too"},
    "background": {"type": "boolean", "description": "Go on while it works"}}});

/* Starting one changes nothing: each call that the child makes is judged as the parent's
 * would be. */
static const dsh_tool tool = {
    .name = "subagent",
    .description =
        "Hand a separable task to another agent with your tools and folder, and get only "
        "its report. Several calls in one reply run in parallel.",
    .input_schema = input,
    .risk = DSH_RISK_READ,
    .timeout_ms = -1,
    .run = subagent_run,
    .render = subagent_render,
    .available = may_delegate,
};

static void stop_all(void *data)
{
    children_stop(data, NULL, "");
}

static void describe_call(dsh_str args, dsh_str value, dsh_str text, dsh_buf *json)
{
    dsh_str id = dsh_json_member(value, "session_id");

    dsh_jsonf(json, "'sessionId':%p,'output':null", &id);
    if (id.len && dsh_str_is(dsh_json_member(args, "background"), "true"))
        dsh_jsonf(json, "'summary':'It works in the background'");
    else if (id.len)
        dsh_jsonf(json, "'detail':%s", text.ptr);
}

static void write_items(void *data, dsh_session *session, dsh_buf *json)
{
    g_autoptr(cJSON) states = parent_children(data, session, NULL);

    DSH_JSON_EACH(state, states) {
        const char *status = dsh_json_string(state, "status", "");

        dsh_jsonf(json, "{'text':%s,'sessionId':%s,'state':%s",
                  dsh_json_string(state, "description", ""), state->string,
                  dsh_same(status, "lost") ? "stopped" : status);
        if (dsh_same(status, "running"))
            dsh_jsonf(json, "'actions':[{'label':'Stop','line':'/subagents stop %s'}]",
                      state->string);
        dsh_jsonf(json, "}");
    }
}

static int subagents_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"subagent", "delegate", "Subagent", "description",
                                          describe_call};
    static const dsh_prompt_part_v1 role = {describe_role};
    static const dsh_panel_v1 panel = {"Subagents", write_items};
    struct subagents *subagents = dsh_ctx_alloc(ctx, sizeof *subagents);
    const cJSON *config = dsh_ctx_config(ctx);

    *subagents = (struct subagents){
        .table = {child_start, child_wait},
        .ctx = ctx,
        .agent = ctx->service(ctx, DSH_AGENT_V1),
        .max_depth = dsh_json_int(config, "max_depth", 1),
        .max_running = dsh_json_int(config, "max_running", 1),
        .admitting = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .child_ended = PTHREAD_COND_INITIALIZER,
    };
    ctx->defer(ctx, stop_all, subagents);
    ctx->provide(ctx, DSH_SUBAGENTS_V1, subagents);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &parent_hooks, subagents);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &parent_listener, subagents);
    if (ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "role", &role, NULL, err) < 0 ||
        ctx->add_hook(ctx, DSH_PANEL_V1, "30-subagents", &panel, subagents, err) < 0 ||
        dsh_ctx_add_faces(ctx, &face, 1, err) < 0 ||
        dsh_ctx_add_tools(ctx, &tool, 1, subagents, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), subagents, err);
}

static const char config_schema[] =
    DSH_JSON({"type": "object", "properties": {
    "max_depth": {"type": "integer", "minimum": 1, "maximum": 8, "default": 3,
        "description": "How many levels of subagents there can be"},
    "max_running": {"type": "integer", "minimum": 1, "maximum": 256, "default": 64,
        "description": "How many can run at once below one session"}}});

DSH_PLUGIN(.id = "subagents", .summary = "Lets the agent hand tasks to other agents",
           .provides = DSH_LIST(DSH_SUBAGENTS_V1),
           .needs = DSH_LIST(DSH_AGENT_V1, DSH_SESSIONS_V1, DSH_TOOLS_V1),
           .config_schema = config_schema, .resident = true, .start = subagents_start);
