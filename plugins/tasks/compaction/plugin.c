/* When compaction runs: before the window fills, after it has overflowed, and when the
 * user asks. */
#include "compaction.h"
#include <dshlib/turns.h>

struct compaction {
    dsh_ctx *ctx;
    bool automatic;
    dsh_projection *busy; /* only its lock is used: one compaction of a session at a time */
};

static int run(const struct compaction *compaction, const dsh_turn *turn, enum cause cause,
               dsh_error *err)
{
    DSH_PROJECT(void, busy, compaction->busy, turn->session, err);

    return compact(compaction->ctx, turn, cause, err);
}

static bool run_for_turn(const struct compaction *compaction, const dsh_turn *turn,
                         enum cause cause)
{
    dsh_error err;
    int result = run(compaction, turn, cause, &err);

    if (result < 0 && !dsh_error_is(&err, DSH_E_CANCELLED))
        dsh_session_notice(turn->session, "warning", "The history was not compacted: %s",
                           err.message);
    return result > 0;
}

/* An attempt that failed, or gained little, is not repeated until the history has grown. */
static bool is_due(const dsh_turn *turn)
{
    int64_t window = turn->model->context_window;

    if (turn->tokens < compact_limit(turn->model))
        return false;
    g_autoptr(cJSON) last = dsh_session_latest(turn->session, DSH_EVENT_COMPACTION_END);

    return dsh_json_int(last, "contextWindow", 0) != window ||
           turn->tokens >= dsh_json_int(last, "tokensAfter", 0) + window / 20;
}

static int before_request(void *data, const dsh_turn *turn, G_GNUC_UNUSED dsh_error *err)
{
    const struct compaction *compaction = data;

    if (compaction->automatic && is_due(turn))
        run_for_turn(compaction, turn, CAUSE_PRESSURE);
    return 0;
}

static bool request_failed(void *data, const dsh_turn *turn, const dsh_error *failure)
{
    const struct compaction *compaction = data;

    return compaction->automatic && dsh_error_is(failure, "context_overflow") &&
           run_for_turn(compaction, turn, CAUSE_OVERFLOW);
}

static int compact_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct compaction *compaction = data;
    dsh_ctx *ctx = compaction->ctx;
    const dsh_llm_v1 *llm = ctx->service(ctx, DSH_LLM_V1);
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);
    dsh_model model;
    DSH_BUF(last);

    if (agent->running(agent, call->session))
        return dsh_fail(err, "agent_busy", "a turn is running; stop it, or wait for its end");
    if (call->session->latest(call->session, DSH_EVENT_REQUEST_HEADER, &last) < 0)
        return dsh_fail(err, "nothing_to_compact", "this session has no history yet");
    if (dsh_turns_settle(ctx, call->session, err) < 0 ||
        llm->select(llm, call->session, NULL, &model, err) < 0)
        return -1;
    if (model.stand_in)
        return dsh_fail(err, "credential_missing",
                        "a summary needs a model; `model list` says how to get one");
    dsh_str header = dsh_json_member(last.str, "header");
    g_autofree char *system = dsh_json_unquote(dsh_json_member(header, "system"));
    const dsh_turn turn = {.session = call->session,
                           .model = &model,
                           .system = dsh_str_of(system),
                           .tools = dsh_json_member(header, "tools"),
                           .cancel = call->cancel};

    dsh_invocation_progress(call, "Summarising the history…");
    if (run(compaction, &turn, CAUSE_USER, err) < 0)
        return dsh_fail_prefix(err, "the history is unchanged: ");
    dsh_jsonf(result, "{");
    return dsh_result_end(result,
                          "The history is compacted. `dshc summary` shows what the model has.");
}

static int summary_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result,
                       G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) last = dsh_session_latest(call->session, DSH_EVENT_COMPACTION_SUMMARY);
    const char *summary = dsh_json_string(last, "summary", NULL);

    dsh_jsonf(result, "{'summary':%s", summary);
    return dsh_result_end(result, "%s", summary ?: "This session has not been summarised.");
}

static const dsh_command_v1 commands[] = {
    {"compact", "Replace the history with the model's summary of it",
     .flags = DSH_COMMAND_NEEDS_SESSION, .run = compact_run},
    {"summary", "Show the summary that stands for the compacted history",
     .flags = DSH_COMMAND_NEEDS_SESSION, .run = summary_run},
};

static int compaction_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"session_search", "search", "Search the session", "query",
                                          NULL};
    static const dsh_agent_hooks_v1 hooks = {.before_request = before_request,
                                             .request_failed = request_failed};
    static const dsh_projection_type no_state = {0};
    struct compaction *compaction = dsh_ctx_alloc(ctx, sizeof *compaction);

    *compaction = (struct compaction){ctx, dsh_json_bool(dsh_ctx_config(ctx), "automatic", true),
                                      dsh_projection_new(ctx, &no_state)};
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, compaction);
    if (dsh_ctx_add_faces(ctx, &face, 1, err) < 0 ||
        dsh_ctx_add_tools(ctx, &search_tool, 1, NULL, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), compaction, err);
}

static const char config_schema[] =
    DSH_JSON({"type": "object", "properties": {
    "automatic": {"type": "boolean", "default": true,
        "description": "Compact without being asked"}}});

DSH_PLUGIN(.id = "compaction", .summary = "Keeps a long history within the model's window",
           .needs = DSH_LIST(DSH_AGENT_V1, DSH_LLM_V1, DSH_TOOLS_V1),
           .config_schema = config_schema, .start = compaction_start);
