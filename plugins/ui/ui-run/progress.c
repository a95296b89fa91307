/* Prints a session's events as they happen. */
#include "ui.h"
#include <unistd.h>

enum {
    MAX_DETAIL_BYTES = 160
};

void progress_print(const char *style, const char *format, ...)
{
    bool styled = style && isatty(STDERR_FILENO) && !*(g_getenv("NO_COLOR") ?: "");
    DSH_BUF(line);
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (styled)
        dsh_buf_printf(&line, "\033[%sm", style);
    dsh_text_inert(&line, dsh_str_of(g_strdelimit(text, "\n", ' ')));
    dsh_buf_puts(&line, styled ? "\033[0m\n" : "\n");
    fwrite(line.ptr, 1, line.len, stderr);
}

static void show_text(struct ui *ui, const cJSON *data)
{
    const cJSON *chunk = dsh_json_get(data, "chunk");
    const char *text = dsh_json_string(chunk, "text", "");

    if (!*text || !dsh_same(dsh_json_string(chunk, "type", NULL), "text-delta"))
        return;
    dsh_print_inert(stdout, "%s", text);
    fflush(stdout);
    ui->mid_line = !g_str_has_suffix(text, "\n");
}

static void show_call(const cJSON *data)
{
    DSH_BUF(subject);

    dsh_call_subject(dsh_str_of(dsh_json_string(data, "arguments", "")), &subject);
    progress_print("2", "→ %s %s", dsh_json_string(data, "name", ""), subject.ptr);
}

static void show_failed_result(const cJSON *data)
{
    DSH_BUF(text);

    dsh_message_text(dsh_json_get(data, "message"), &text);
    dsh_str start = dsh_text_head(text.str, 2 * MAX_DETAIL_BYTES);

    progress_print("31", "  %.*s%s", DSH_STR_ARG(start), start.len < text.len ? "…" : "");
}

static void show_retry(const cJSON *data)
{
    g_autofree char *text = dsh_retry_text(data);

    progress_print("33", "%s", text);
}

static void show_notice(const cJSON *data)
{
    bool plain = dsh_same(dsh_json_string(data, "level", "info"), "info");

    progress_print(plain ? "2" : "33", "%s", dsh_json_string(data, "text", ""));
}

/* Parses only the events that it shows. */
static void on_event(void *data, dsh_session *session, const dsh_event *event)
{
    struct ui *ui = data;
    void (*show)(const cJSON *data) = NULL;
    bool is_chunk = dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK);

    if (session != ui->shown)
        return;
    if (ui->json) {
        printf("%.*s\n", DSH_STR_ARG(event->line));
        fflush(stdout);
        return;
    }
    if (!is_chunk && ui->mid_line) {
        puts("");
        ui->mid_line = false;
    }
    if (dsh_same(event->type, DSH_EVENT_TOOL_CALL))
        show = show_call;
    else if (dsh_same(event->type, DSH_EVENT_TOOL_RESULT) &&
             dsh_json_member(event->data, "error").len)
        show = show_failed_result;
    else if (dsh_same(event->type, DSH_EVENT_LLM_RETRY))
        show = show_retry;
    else if (dsh_same(event->type, DSH_EVENT_SESSION_NOTICE))
        show = show_notice;
    if (!show && !(is_chunk && ui->streams))
        return;
    g_autoptr(cJSON) tree = dsh_json_tree(event->data);

    if (show)
        show(tree);
    else
        show_text(ui, tree);
}

const dsh_session_listener_v1 progress_listener = {.event = on_event};
