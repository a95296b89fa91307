/* The model's five tools. None of them delivers or deletes. */
#include "engine.h"

#define NO_ARGUMENTS DSH_JSON({"type": "object", "properties": {}})

enum {
    CREATE,
    LIST,
    READY,
    RESUME,
    NEXT,
    TOOL_COUNT,
};

static const dsh_tool tools[TOOL_COUNT];

static int run_tool(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    static const enum verb verbs[] = {[CREATE] = VERB_CREATE,
                                      [LIST] = VERB_LIST,
                                      [READY] = VERB_READY,
                                      [RESUME] = VERB_CONTINUE,
                                      [NEXT] = VERB_NEXT};
    struct engine *engine = data;
    enum verb verb = verbs[call->tool - tools];
    TASK(task, engine->ctx, call->cancel, err);

    if (!call->session && verb != VERB_CREATE && verb != VERB_LIST)
        return dsh_fail(err, "session_not_found",
                        "only a worktree's own session can call %s; add --session ID",
                        call->tool->name);
    task.args = dsh_op_json(task.op, dsh_json_tree(call->args));
    task.session = call->session;
    task.cwd = call->root;
    return engine_perform(engine, &task, verb, value);
}

static const char state_schema[] =
    DSH_JSON({"type": "object",
    "required": ["kind", "checkout_id", "target_session_id", "managed_root", "state", "message"]});

static const char list_schema[] = DSH_JSON({"type": "object", "required": ["kind", "worktrees"]});

static const char report_schema[] = DSH_JSON({
    "type": "object",
    "required": ["summary", "validation_status", "tests", "suggested_commit_message"],
    "properties": {
        "summary": {"type": "string", "minLength": 1, "maxLength": 240},
        "details": {"type": "string", "maxLength": 12000},
        "validation_status": {"enum": ["passed", "failed", "partial", "not_run"]},
        "validation_summary": {"type": "string", "maxLength": 2000},
        "tests": {"type": "array", "maxItems": 20, "items": {
            "type": "object", "required": ["command", "status"], "properties": {
                "command": {"type": "string", "maxLength": 2000},
                "status": {"enum": ["passed", "failed", "partial", "not_run"]},
                "summary": {"type": "string", "maxLength": 2000}}}},
        "suggested_commit_message": {"type": "string", "maxLength": 12000}
    }
});

/* The two that only write the task's own record count as reads, so that nobody is asked. */
static const dsh_tool tools[TOOL_COUNT] = {
    [CREATE] = {"worktree_create",
                "Create an isolated git worktree with its own session, if the user wants one. You "
                "stay here.",
                NO_ARGUMENTS, state_schema, DSH_RISK_WRITE, .timeout_ms = -1, .run = run_tool},
    [LIST] = {"worktree_list", "List the worktrees that this session owns or created.",
              NO_ARGUMENTS, list_schema, DSH_RISK_READ, .run = run_tool},
    [READY] = {"worktree_ready_for_review",
               "Offer the finished work to the user, with your report. Call it last.",
               report_schema, state_schema, DSH_RISK_READ, .timeout_ms = -1, .run = run_tool},
    [RESUME] = {"worktree_resume_revision", "Withdraw the pending review in order to edit again.",
                NO_ARGUMENTS, state_schema, DSH_RISK_READ, .run = run_tool},
    [NEXT] = {"worktree_begin_next_iteration",
              "After delivery, recreate this worktree at the user's HEAD.", NO_ARGUMENTS,
              state_schema, DSH_RISK_WRITE, .timeout_ms = -1, .run = run_tool},
};

bool tools_include(const dsh_tool *tool)
{
    return tool->run == run_tool;
}

bool tools_fit(const dsh_tool *tool, bool is_owner, bool can_create)
{
    if (tool == &tools[LIST])
        return is_owner || can_create;
    return tool == &tools[CREATE] ? can_create : is_owner;
}

static void describe(G_GNUC_UNUSED dsh_str args, dsh_str value, G_GNUC_UNUSED dsh_str text,
                     dsh_buf *json)
{
    dsh_str id = dsh_json_member(value, "target_session_id");

    dsh_jsonf(json, "'sessionId':%p", &id);
}

int tools_add(struct engine *engine, dsh_error *err)
{
    static const dsh_tool_face_v1 faces[] = {
        {"worktree_create", "other", "Create a worktree", NULL, describe},
        {"worktree_list", "read", "List the worktrees", NULL, NULL},
        {"worktree_ready_for_review", "other", "Offer for review", "summary", NULL},
        {"worktree_resume_revision", "other", "Withdraw the review", NULL, NULL},
        {"worktree_begin_next_iteration", "other", "Begin the next iteration", NULL, NULL},
    };

    return dsh_ctx_add_faces(engine->ctx, faces, G_N_ELEMENTS(faces), err)
               ?: dsh_ctx_add_tools(engine->ctx, tools, TOOL_COUNT, engine, err);
}
