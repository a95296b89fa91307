/* The model's to-do list, which the user can watch and compaction cannot lose. */
#include <dsh/prompt.h>
#include <dshlib.h>

static void write_list(const cJSON *todos, dsh_buf *text)
{
    DSH_JSON_EACH(todo, todos) {
        const char *status = dsh_json_string(todo, "status", "");
        char mark = dsh_same(status, "completed") ? 'x' : dsh_same(status, "pending") ? ' ' : '>';

        dsh_buf_printf(text, "%s[%c] %s", text->len ? "\n" : "", mark,
                       dsh_json_string(todo, "content", ""));
    }
}

static int write_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    int open = 0, all = 0;
    DSH_BUF(list);

    if (!call->session)
        return dsh_fail(err, DSH_E_USAGE, "this tool needs a session; add --session ID");
    DSH_JSON_EACH(todo, dsh_json_get(args, "todos")) {
        open += !dsh_same(dsh_json_string(todo, "status", ""), "completed");
        all++;
    }
    dsh_filter_arguments(data, call->args, &list);
    dsh_jsonf(value, "{'open':%d,'completed':%d}", open, all - open);
    return call->session->append(call->session, DSH_EVENT_TODO_WRITE, list.str, err);
}

static void remind(G_GNUC_UNUSED void *data, dsh_session *session, dsh_buf *text)
{
    if (!dsh_session_compacted_since(session, DSH_EVENT_TODO_WRITE))
        return;
    g_autoptr(cJSON) last = dsh_session_latest(session, DSH_EVENT_TODO_WRITE);

    write_list(dsh_json_get(last, "todos"), text);
}

static int todos_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result,
                     G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) last = dsh_session_latest(call->session, DSH_EVENT_TODO_WRITE);
    const cJSON *todos = dsh_json_get(last, "todos");
    DSH_BUF(text);

    write_list(todos, &text);
    dsh_jsonf(result, "{'todos':[");
    DSH_JSON_EACH(todo, todos)
        dsh_json_print(result, todo);
    dsh_jsonf(result, "]");
    return dsh_result_end(result, "%s", text.len ? text.ptr : "There are no to-dos.");
}

static const char input[] = DSH_JSON({"type": "object", "required": ["todos"], "properties": {
    "todos": {"type": "array", "maxItems": 100, "description": "The whole list",
        "items": {"type": "object", "required": ["content", "status"], "properties": {
            "content": {"type": "string", "minLength": 1, "maxLength": 500},
            "status": {"enum": ["pending", "in_progress", "completed"]}}}}}});

static void describe(dsh_str args, dsh_str value, G_GNUC_UNUSED dsh_str text, dsh_buf *json)
{
    g_autoptr(cJSON) todos = dsh_json_tree(dsh_json_member(args, "todos"));
    int64_t done = dsh_json_count(value, "completed");
    DSH_BUF(list);

    write_list(todos, &list);
    if (value.len)
        dsh_jsonf(json, "'output':%s,'subject':'%ld of %ld done'", list.ptr, done,
                  done + dsh_json_count(value, "open"));
}

static void write_items(G_GNUC_UNUSED void *data, dsh_session *session, dsh_buf *json)
{
    g_autoptr(cJSON) last = dsh_session_latest(session, DSH_EVENT_TODO_WRITE);

    DSH_JSON_EACH(todo, dsh_json_get(last, "todos")) {
        const char *status = dsh_json_string(todo, "status", "");

        dsh_jsonf(json, "{'text':%s,'state':%s}", dsh_json_string(todo, "content", ""),
                  dsh_same(status, "completed") ? "done"
                  : dsh_same(status, "pending") ? "pending"
                                                : "running");
    }
}

static int todo_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {"todo_write", "think", "To-dos", NULL, describe};
    static const dsh_tool tool = {
        .name = "todo_write",
        .description = "Replace your to-do list, which the user sees. Use it for work of three or "
                       "more steps, and update it as you go.",
        .input_schema = input,
        .risk = DSH_RISK_READ,
        .run = write_run,
    };
    static const dsh_command_v1 command = {"todos", "Show the agent's to-do list",
                                           .flags = DSH_COMMAND_NEEDS_SESSION, .run = todos_run};
    static const dsh_prompt_part_v1 context = {remind};
    static const dsh_panel_v1 panel = {"To-dos", write_items};

    if (dsh_ctx_add_faces(ctx, &face, 1, err) < 0 ||
        dsh_ctx_add_tools(ctx, &tool, 1, ctx, err) < 0 ||
        ctx->add_hook(ctx, DSH_PANEL_V1, "10-todos", &panel, NULL, err) < 0 ||
        dsh_ctx_add_commands(ctx, &command, 1, NULL, err) < 0)
        return -1;
    return ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "todos", &context, NULL, err);
}

DSH_PLUGIN(.id = "tool-todo", .summary = "Keeps the agent's to-do list",
           .needs = DSH_LIST(DSH_TOOLS_V1), .start = todo_start);
