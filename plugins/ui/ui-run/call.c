/* `dshc call`: one tool call, through the same pipeline as a model's. */
#include "ui.h"

static int call_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct ui *ui = data;
    const dsh_tools_v1 *tools = ui->ctx->service(ui->ctx, DSH_TOOLS_V1);
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *id = dsh_json_string(args, "session", NULL);
    const char *arguments = dsh_json_string(args, "arguments", "{}");
    bool from_stdin = dsh_same(arguments, "-");
    DSH_BUF(input);

    call->wants_json = true;
    if (from_stdin && input_read_all(call->cancel, &input, err) < 0)
        return -1;
    if (!dsh_json_get(args, "arguments"))
        input_mention_unread();
    g_autoptr(dsh_session) session = id ? ui->sessions->open(ui->sessions, id, true, err) : NULL;
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request request = {.name = dsh_json_string(args, "tool", ""),
                                .args = from_stdin ? input.str : dsh_str_of(arguments)};
    const dsh_tool_batch batch = {&request, 1, session, call->cwd, "cli", .cancel = call->cancel};

    prompt_begin(ui, dsh_json_bool(args, "yes", false), from_stdin);
    if ((id && !session) || grants_apply(ui, call, session, err) < 0 ||
        tools->run(tools, &batch, err) < 0 || (session && session->sync(session, err) < 0))
        return -1;
    if (!*request.error.code) {
        dsh_jsonf(result, "{'ok':true,'value':");
        dsh_json_compact(result, request.value.str);
        dsh_jsonf(result, "}");
        return 0;
    }
    dsh_jsonf(result, "{'ok':false,'error':{'code':%s,'message':%s}}", request.error.code,
              request.error.message);
    call->exit_code = dsh_exit_code(&request.error);
    return 0;
}

static void call_render(dsh_str result, dsh_buf *text)
{
    dsh_buf_add(text, result);
}

#define CALL_PROPERTIES \
    DSH_JSON( \
    "tool": {"type": "string", "description": "The tool's name"}, \
    "arguments": {"type": "string", "description": "A JSON object, or - to read one"}, \
    "yes": {"type": "boolean", "description": "Answer yes if an ordinary rule asks"}, \
    "session": {"type": "string", "description": "Call it in this session, and log it there"})

const dsh_command_v1 call_command = {
    .name = "call",
    .summary = "Run one tool call, and print its outcome as JSON",
    .args_schema = DSH_ARGS(("tool"), CALL_PROPERTIES "," GRANT_PROPERTIES),
    .positional = DSH_LIST("tool", "arguments"),
    .short_options = DSH_LIST("y=yes"),
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = call_run,
    .render = call_render,
};
