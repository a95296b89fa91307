/* The small commands: each is one call to a service that a socket cannot reach by itself. */
#include "workbench.h"
#include <dsh/credentials.h>
#include <dsh/process.h>

enum {
    PAGE_ENTRIES = 80,
    PAGE_BYTES = 1 << 20,
};

static const dsh_agent_v1 *agent_of(dsh_ctx *ctx)
{
    return ctx->service(ctx, DSH_AGENT_V1);
}

static int add_images(dsh_ctx *ctx, const dsh_invocation *call, dsh_buf *blocks, dsh_error *err)
{
    for (dsh_json_walk image = {.rest = dsh_json_member(call->args, "images")};
         dsh_json_next(&image);) {
        dsh_str data = dsh_json_member(image.value, "data");
        g_autofree char *name = dsh_json_unquote(dsh_json_member(image.value, "name"));
        g_autoptr(cJSON) stored = dsh_command_call(ctx, NULL, call->cancel, err, "attachment add",
                                                   "{'data':%p,'name':%s}", &data, name ?: "image");

        if (!stored)
            return -1;
        dsh_jsonf(blocks, "{'type':'image'");
        dsh_json_put(blocks, "attachment", stored);
        dsh_jsonf(blocks, "}");
    }
    return 0;
}

static int send_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result, dsh_error *err)
{
    dsh_str text = dsh_json_member(call->args, "text");
    bool steers = dsh_str_is(dsh_json_member(call->args, "steer"), "true");
    DSH_BUF(message);

    dsh_jsonf(&message, "{'content':[{'type':'text','text':%p}", &text);
    if (add_images(data, call, &message, err) < 0)
        return -1;
    dsh_jsonf(&message, "]}");
    return agent_of(data)->send(agent_of(data), call->session, message.str,
                                steers ? DSH_STEER : DSH_QUEUE, err);
}

static int cancel_run(void *data, dsh_invocation *call, dsh_buf *result,
                      G_GNUC_UNUSED dsh_error *err)
{
    bool stopped = agent_of(data)->cancel(agent_of(data), call->session);

    dsh_jsonf(result, "{'stopped':%i", stopped);
    return dsh_result_end(result, stopped ? "Stopping." : "No turn is running here.");
}

static int queue_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    return agent_of(data)->edit_inbox(
        agent_of(data), call->session, dsh_json_string(args, "id", ""),
        dsh_json_string(args, "action", ""), dsh_json_string(args, "text", NULL), err);
}

static int retry_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    return dsh_agent_tell(data, call->session, DSH_QUEUE, err,
                          "The last turn did not finish. The user asks you to go on with it.");
}

static int page_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_transcript_v1 *transcript = ((dsh_ctx *)data)->service(data, DSH_TRANSCRIPT_V1);

    return transcript->page(transcript, call->session,
                            dsh_json_count(call->args, "end") ?: DSH_SEQ_END, PAGE_ENTRIES,
                            PAGE_BYTES, result, err);
}

static int copy_line(void *result, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(result, event->line);
    return 0;
}

static int event_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result,
                     dsh_error *err)
{
    int64_t seq = dsh_json_count(call->args, "seq");

    return call->session->read(call->session, seq, seq + 1, NULL, copy_line, result, err);
}

static int dock_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_tools_v1 *tools = ((dsh_ctx *)data)->service(data, DSH_TOOLS_V1);
    g_autofree char *line = dsh_json_unquote(dsh_json_member(call->args, "line"));
    const dsh_process_v1 *process = ((dsh_ctx *)data)->service(data, DSH_PROCESS_V1);
    g_auto(GStrv) words = NULL;
    DSH_BUF(binary);
    DSH_BUF(args);

    if (!g_shell_parse_argv(line, NULL, &words, NULL))
        return dsh_fail(err, DSH_E_USAGE, "type a program and its arguments, and close any quotes");
    /* The allowlist has whole paths, and people type names. */
    if (strchr(words[0], '/') || process->find(process, words[0], call->cwd, &binary, NULL) < 0)
        dsh_buf_puts(&binary, words[0]);
    dsh_jsonf(&args, "{'binary':%s,'args':", binary.ptr);
    dsh_json_list(&args, (const char *const *)words + 1);
    dsh_jsonf(&args, "}");
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request request = {.name = "run_command", .args = args.str};
    const dsh_tool_batch batch = {&request,  1,      call->session,
                                  call->cwd, "dock", .cancel = call->cancel};

    if (tools->run(tools, &batch, err) < 0)
        return -1;
    dsh_jsonf(result, "{'line':%s,'failed':%i", line,
              *request.error.code ||
                  !dsh_str_is(dsh_json_member(request.value.str, "exit_code"), "0"));
    return dsh_result_end(result, "%.*s", DSH_STR_ARG(request.text.str));
}

static int key_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_credentials_v1 *keys = ((dsh_ctx *)data)->service(data, DSH_CREDENTIALS_V1);
    g_autofree char *name = dsh_json_unquote(dsh_json_member(call->args, "name"));
    g_autofree char *value = dsh_json_unquote(dsh_json_member(call->args, "value"));
    int saved = keys->set(keys, name, dsh_str_of(value), err);

    explicit_bzero(value, strlen(value));
    dsh_jsonf(result, "{");
    return saved ?: dsh_result_end(result, "Saved %s.", name);
}

#define TEXT(name, what) "\"" name "\": {\"type\": \"string\", \"description\": \"" what "\"}"
#define SEQ(name, what) "\"" name "\": {\"type\": \"integer\", \"description\": \"" what "\"}"
#define SENT \
    DSH_JSON("steer": {"type": "boolean", "description": "Join the running turn"}, \
    "images": {"type": "array", "maxItems": 20, "items": {"type": "object"}, \
        "description": "Each has base64 data, and perhaps a name"})

static const dsh_command_v1 commands[] = {
    {"workbench send", "Send a message", DSH_ARGS(("text"), TEXT("text", "The message") "," SENT),
     .flags = IN_SESSION, .run = send_run},
    {"workbench cancel", "Stop the running turn", .flags = IN_SESSION, .run = cancel_run},
    {"workbench queue", "Change a waiting message",
     DSH_ARGS(("id", "action"),
              TEXT("id", "The message") "," TEXT("action", "edit, remove or steer") "," TEXT(
                  "text", "Its new text")),
     .flags = IN_SESSION, .run = queue_run},
    {"retry", "Go on with a turn that failed or was stopped", .flags = DSH_COMMAND_NEEDS_SESSION,
     .run = retry_run},
    {"workbench page", "Read a page of the transcript",
     DSH_ARGS((), SEQ("end", "Only entries before this seq")), .flags = IN_SESSION,
     .run = page_run},
    {"workbench event", "Read one event as it is logged", DSH_ARGS(("seq"), SEQ("seq", "Its seq")),
     .flags = IN_SESSION, .run = event_run},
    {"workbench dock", "Run one allowed program, without a shell",
     DSH_ARGS(("line"), TEXT("line", "The program and its arguments")), .flags = DSH_COMMAND_HIDDEN,
     .run = dock_run},
    {"workbench key", "Store a key",
     DSH_ARGS(("name", "value"), TEXT("name", "Its name") "," TEXT("value", "The key")),
     .flags = DSH_COMMAND_HIDDEN, .run = key_run},
};

static int workbench_start(dsh_ctx *ctx, dsh_error *err)
{
    if (dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &state_command, 1, ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &complete_command, 1, ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &trajectory_command, 1, ctx, err) < 0)
        return -1;
    return watch_start(ctx, err);
}

DSH_PLUGIN(.id = "workbench", .summary = "The state and actions that both workbenches share",
           .needs = DSH_LIST(DSH_COMMANDS_V1, DSH_SESSIONS_V1, DSH_AGENT_V1, DSH_TOOLS_V1,
                             DSH_TRANSCRIPT_V1, DSH_CREDENTIALS_V1, DSH_PROCESS_V1),
           .start = workbench_start);
