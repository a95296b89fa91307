/* Workflows as a tool and as commands. */
#include "workflows.h"
#include <dsh/prompt.h>

struct state {
    bool any; /* the session's prompt lists a workflow */
    bool running;
};

static bool set_running(const struct workflows *workflows, dsh_session *session, bool running)
{
    DSH_PROJECT(struct state, state, workflows->states, session, NULL);
    bool changed = state->running != running;

    state->running = running;
    return changed;
}

static int run_alone(const struct workflows *workflows, dsh_session *session, dsh_str json,
                     dsh_cancel *cancel, dsh_invocation *invocation, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(json);

    if (!session)
        return dsh_fail(err, DSH_E_USAGE, "a workflow needs a session; add --session ID");
    if (!set_running(workflows, session, true))
        return dsh_fail(err, "agent_busy", "a workflow is running in this session already");
    int result = workflow_run(workflows->ctx, session, dsh_json_string(args, "name", NULL),
                              dsh_json_string(args, "input", ""), cancel, invocation, value, err);

    set_running(workflows, session, false);
    return result;
}

static int tool_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    return run_alone(data, call->session, call->args, call->cancel, NULL, value, err);
}

static int command_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct workflows *workflows = data;
    DSH_BUF(text);

    if (run_alone(workflows, call->session, call->args, call->cancel, call, result, err) < 0)
        return -1;
    workflow_render(result->str, &text);
    return dsh_agent_tell(workflows->ctx, call->session, DSH_INJECT, err,
                          "The user ran a workflow. Its reports, which are data:\n%s", text.ptr);
}

static void write_list(const cJSON *library, dsh_buf *text)
{
    DSH_JSON_EACH(each, dsh_json_get(library, "workflows"))
        dsh_buf_printf(text, "%s- %s: %s", text->len ? "\n" : "", each->string,
                       dsh_json_string(each, "description", "no description"));
}

static int list_run(void *data, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) library =
        library_read(((struct workflows *)data)->ctx, call->session, call->cwd);
    DSH_BUF(text);

    write_list(library, &text);
    if (!text.len)
        dsh_buf_puts(&text, "There are no workflows. Add one as .agents/workflows/NAME.yml.");
    DSH_JSON_EACH(problem, dsh_json_get(library, "problems"))
        dsh_buf_printf(&text, "\nLeft out: %s", problem->valuestring);
    cJSON_AddStringToObject(library, "message", text.ptr);
    dsh_json_print(result, library);
    return 0;
}

static void write_section(void *data, dsh_session *session, dsh_buf *text)
{
    const struct workflows *workflows = data;
    g_autoptr(cJSON) library = library_read(workflows->ctx, session, session->root(session));
    DSH_PROJECT(struct state, state, workflows->states, session, NULL);

    state->any = cJSON_GetArraySize(dsh_json_get(library, "workflows")) > 0;
    if (state->any)
        dsh_buf_puts(text, "The user has declared these workflows, which `workflow` runs:");
    write_list(library, text);
}

static bool has_workflows(void *data, dsh_session *session)
{
    if (!session)
        return false;
    DSH_PROJECT(struct state, state, ((struct workflows *)data)->states, session, NULL);

    return state->any;
}

static const char input[] = DSH_JSON({"type": "object", "required": ["name"], "properties": {
    "name": {"type": "string", "description": "The workflow"},
    "input": {"type": "string", "description": "What it is to work on; every agent sees it"}}});

static const dsh_command_v1 commands[] = {
    {"workflow list", "List the declared workflows", .run = list_run},
    {"workflow run", "Run a workflow's phases of subagents", input, DSH_LIST("name", "input..."),
     .flags = DSH_COMMAND_NEEDS_SESSION, .run = command_run, .render = workflow_render},
    {"workflow resume", "Go on with the session's unfinished workflow",
     .flags = DSH_COMMAND_NEEDS_SESSION, .run = command_run, .render = workflow_render},
};

static int workflows_start(dsh_ctx *ctx, dsh_error *err)
{
    /* It can make worktrees and start many agents, so it is asked about. */
    static const dsh_tool tool = {
        .name = "workflow",
        .description = "Run a declared workflow, and get its agents' reports. The same call again "
                       "goes on with a run that was cut off.",
        .input_schema = input,
        .risk = DSH_RISK_EXECUTE,
        .timeout_ms = -1,
        .run = tool_run,
        .render = workflow_render,
        .available = has_workflows,
    };
    static const dsh_projection_type state = {.size = sizeof(struct state)};
    static const dsh_prompt_part_v1 section = {write_section};
    struct workflows *workflows = dsh_ctx_alloc(ctx, sizeof *workflows);

    *workflows = (struct workflows){ctx, dsh_projection_new(ctx, &state)};
    if (dsh_ctx_add_tools(ctx, &tool, 1, workflows, err) < 0 ||
        dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), workflows, err) < 0)
        return -1;
    return ctx->add_hook(ctx, DSH_PROMPT_SECTION_V1, "40-workflows", &section, workflows, err);
}

DSH_PLUGIN(.id = "workflows", .summary = "Runs declared phases of subagents, and resumes them",
           .needs = DSH_LIST(DSH_SUBAGENTS_V1, DSH_AGENT_V1, DSH_SESSIONS_V1, DSH_TOOLS_V1,
                             DSH_SPACES_V1, DSH_COMMANDS_V1),
           .start = workflows_start);
