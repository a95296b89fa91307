/* /status and /context. */
#include "workbench.h"
#include <dsh/sandbox.h>

enum {
    LABEL_WIDTH = 12,
    BAR_WIDTH = 20,
    LARGEST_SHOWN = 3,
};

static void add_row(dsh_buf *text, const char *label, dsh_str value)
{
    value = dsh_text_trim(value);
    for (dsh_str line; dsh_text_next_line(&value, &line); label = "")
        dsh_buf_printf(text, "%-*s%.*s\n", LABEL_WIDTH, label, DSH_STR_ARG(line));
}

/* A command whose row is disabled adds nothing. */
static void add_answer(dsh_ctx *ctx, const dsh_invocation *call, const char *label,
                       const char *command, dsh_buf *text)
{
    const dsh_commands_v1 *commands = ctx->service(ctx, DSH_COMMANDS_V1);
    dsh_invocation own = *call;
    DSH_BUF(result);
    DSH_BUF(answer);

    own.args = dsh_str_of("{}");
    if (commands->run(commands, command, &own, &result, &answer, NULL) == 0)
        add_row(text, label, answer.str);
}

static void add_model(dsh_ctx *ctx, const dsh_invocation *call, dsh_buf *text)
{
    g_autoptr(cJSON) list =
        dsh_command_call(ctx, call->session, call->cancel, NULL, "model list", "{}");
    const cJSON *current = dsh_json_get(list, "current");
    g_autofree char *model = g_strdup_printf(
        "%s/%s%s", dsh_json_string(current, "provider", ""), dsh_json_string(current, "model", ""),
        dsh_json_bool(current, "stand_in", false) ? ", standing in until there is a key" : "");

    add_row(text, "Model", dsh_str_of(current ? model : dsh_json_string(list, "problem", "")));
}

static void add_sandbox(dsh_ctx *ctx, const dsh_invocation *call, dsh_buf *text)
{
    DSH_ACQUIRE(dsh_sandbox_v1, sandbox, ctx, DSH_SANDBOX_V1);
    g_autoptr(cJSON) permission =
        dsh_command_call(ctx, call->session, call->cancel, NULL, "permission", "{}");
    dsh_error err = {.message = "No row provides one, so commands cannot run."};
    const char *strength =
        sandbox ? sandbox->strength(sandbox, call->session, call->cwd, &err) : NULL;
    const char *state =
        dsh_same(strength, DSH_SANDBOX_FULL)
            ? "On. Commands write only in the space, and reach only what is granted."
            : "Partial. It cannot protect .git, so each command is confirmed.";

    if (dsh_same(dsh_json_string(permission, "preset", NULL), DSH_PRESET_FULL_ACCESS))
        add_row(text, "Sandbox", dsh_str_of("Off, under this permission."));
    else
        add_row(text, "Sandbox", dsh_str_of(strength ? state : err.message));
}

static int status_run(void *data, dsh_invocation *call, dsh_buf *result,
                      G_GNUC_UNUSED dsh_error *err)
{
    DSH_BUF(text);

    if (call->session && call->session->next_seq(call->session))
        add_row(&text, "Session", dsh_str_of(call->session->id));
    add_row(&text, "Folder", dsh_str_of(call->cwd));
    add_model(data, call, &text);
    add_answer(data, call, "Permission", "permission", &text);
    add_sandbox(data, call, &text);
    add_answer(data, call, "Grants", "grant list", &text);
    add_answer(data, call, "Budget", "budget", &text);
    dsh_jsonf(result, "{");
    return dsh_result_end(result, "%s", text.ptr);
}

enum part {
    PART_SYSTEM,
    PART_TOOLS,
    PART_CONTEXT,
    PART_MESSAGES,
    PART_REPLIES,
    PART_RESULTS,
    PART_COUNT,
};

struct census {
    int64_t tokens[PART_COUNT];
    cJSON *by_tool;
};

static int count_message(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct census *census = data;
    dsh_str message = dsh_event_message(event);
    int64_t tokens = dsh_message_tokens(message);
    bool is_typed =
        dsh_str_is(dsh_json_member(dsh_json_member(message, "source"), "kind"), "\"user\"");
    g_autofree char *tool =
        dsh_json_unquote(dsh_json_member(dsh_json_member(event->data, "meta"), "tool"));

    if (dsh_same(event->type, DSH_EVENT_USER_MESSAGE))
        census->tokens[is_typed ? PART_MESSAGES : PART_CONTEXT] += tokens;
    else
        census
            ->tokens[dsh_same(event->type, DSH_EVENT_TOOL_RESULT) ? PART_RESULTS : PART_REPLIES] +=
            tokens;
    cJSON *sum = tool ? dsh_json_get(census->by_tool, tool)
                            ?: cJSON_AddNumberToObject(census->by_tool, tool, 0)
                      : NULL;

    if (sum)
        cJSON_SetNumberHelper(sum, sum->valuedouble + (double)tokens);
    return 0;
}

/* Takes them out of `by_tool`. */
static void add_largest(cJSON *by_tool, dsh_buf *text)
{
    for (int shown = 0; shown < LARGEST_SHOWN && by_tool->child; shown++) {
        cJSON *largest = by_tool->child;

        for (cJSON *tool = largest; tool; tool = tool->next)
            largest = tool->valuedouble > largest->valuedouble ? tool : largest;
        dsh_buf_printf(text, "  %-20s %8.0f\n", largest->string, largest->valuedouble);
        cJSON_Delete(cJSON_DetachItemViaPointer(by_tool, largest));
    }
}

static void write_parts(const struct census *census, int64_t total, dsh_buf *result, dsh_buf *text)
{
    static const char *const names[PART_COUNT] = {
        "System prompt", "Tools",   "Instructions, context",
        "Your messages", "Replies", "Tool results"};

    dsh_jsonf(result, "'parts':[");
    for (int part = 0; part < PART_COUNT; part++) {
        dsh_jsonf(result, "{'name':%s,'tokens':%ld}", names[part], census->tokens[part]);
        dsh_buf_printf(text, "%-22s %8ld ", names[part], census->tokens[part]);
        for (int64_t cell = 0; cell < census->tokens[part] * BAR_WIDTH / MAX(total, 1); cell++)
            dsh_buf_puts(text, "█");
        dsh_buf_putc(text, '\n');
    }
    dsh_jsonf(result, "]");
}

static int context_run(G_GNUC_UNUSED void *data, dsh_invocation *call, dsh_buf *result,
                       dsh_error *err)
{
    dsh_session *session = call->session;
    g_autoptr(cJSON) by_tool = cJSON_CreateObject();
    g_autoptr(cJSON) context = dsh_session_latest(session, DSH_EVENT_REQUEST_CONTEXT);
    int64_t window = dsh_json_int(context, "contextWindow", 0), total = 0;
    DSH_BUF(request);
    DSH_BUF(text);

    dsh_jsonf(result, "{");
    if (session->latest(session, DSH_EVENT_REQUEST_HEADER, &request) < 0)
        return dsh_result_end(result, "Nothing has been sent to the model yet.");
    dsh_str header = dsh_json_member(request.str, "header");
    struct census census = {{dsh_text_tokens(dsh_json_member(header, "system")),
                             dsh_text_tokens(dsh_json_member(header, "tools"))},
                            by_tool};

    if (dsh_session_history(session, count_message, &census, err) < 0)
        return -1;
    for (int part = 0; part < PART_COUNT; part++)
        total += census.tokens[part];
    dsh_buf_printf(&text,
                   "About %ld of %ld tokens (%ld%%), by our own estimate. /compact makes room.\n",
                   total, window, total * 100 / MAX(window, 1));
    dsh_jsonf(result, "'tokens':%ld,'window':%ld", total, window);
    write_parts(&census, total, result, &text);
    add_largest(by_tool, &text);
    return dsh_result_end(result, "%s", text.ptr);
}

int reports_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 commands[] = {
        {"status", "Show the model, the permission, the sandbox and the grants", .run = status_run},
        {"context", "Show where the tokens of the next request are",
         .flags = DSH_COMMAND_NEEDS_SESSION | DSH_COMMAND_NEWEST_SESSION, .run = context_run},
    };

    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}
