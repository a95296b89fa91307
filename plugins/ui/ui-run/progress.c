/* Prints what happens in a session: the view's blocks, or with --json the events themselves. */
#include "ui.h"
#include <unistd.h>

enum {
    MAX_DETAIL_BYTES = 320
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

static void end_line(struct ui *ui)
{
    if (ui->mid_line)
        puts("");
    ui->mid_line = false;
}

static void show_text(struct ui *ui, dsh_str change)
{
    if (!ui->streams || !dsh_str_is(dsh_json_member(change, "member"), "\"text\""))
        return;
    g_autofree char *text = dsh_json_unquote(dsh_json_member(change, "text"));

    dsh_print_inert(stdout, "%s", text);
    fflush(stdout);
    ui->mid_line = !g_str_has_suffix(text, "\n");
}

static void show_failure(const cJSON *block)
{
    const char *summary = dsh_json_string(block, "summary", "");
    dsh_str output = dsh_text_trim(dsh_str_of(dsh_json_string(block, "output", "")));
    dsh_str start = dsh_text_head(output, MAX_DETAIL_BYTES);

    if (dsh_json_get(block, "exitCode") || !output.len)
        progress_print("31", "  %s", summary);
    else
        progress_print("31", "  %s: %.*s%s", summary, DSH_STR_ARG(start),
                       start.len < output.len ? "…" : "");
}

static void show_block(const cJSON *block, bool is_new)
{
    const char *kind = dsh_json_string(block, "kind", "");
    bool is_plain = dsh_same(dsh_json_string(block, "level", "info"), "info");

    if (dsh_json_get(block, "isRewound"))
        return;
    if (dsh_same(kind, "call") && is_new)
        progress_print("2", "→ %s %s", dsh_json_string(block, "title", ""),
                       dsh_json_string(block, "subject", ""));
    else if (dsh_same(kind, "call") && dsh_json_get(block, "resultSeq") &&
             !dsh_same(dsh_json_string(block, "state", NULL), "done"))
        show_failure(block);
    else if (dsh_same(kind, "notice") && is_new)
        progress_print(is_plain ? "2" : "33", "%s", dsh_json_string(block, "text", ""));
}

static void note_denial(struct ui *ui, const cJSON *block)
{
    if (!dsh_same(dsh_json_string(block, "state", NULL), "denied") ||
        dsh_json_get(block, "isRewound"))
        return;
    dsh_jsonf(&ui->denied, "{'tool':%s,'subject':%s,'reason':%s}",
              dsh_json_string(block, "tool", ""),
              dsh_json_string(block, "command", dsh_json_string(block, "subject", "")),
              dsh_json_string(block, "tail", dsh_json_string(block, "summary", "")));
}

static void take_change(void *ui, dsh_str change)
{
    dsh_str op = dsh_json_member(change, "op");

    if (dsh_str_is(op, "\"append\"")) {
        show_text(ui, change);
        return;
    }
    g_autoptr(cJSON) block = dsh_json_tree(dsh_json_member(change, "block"));

    end_line(ui);
    note_denial(ui, block);
    show_block(block, dsh_str_is(dsh_json_member(change, "isNew"), "true"));
}

int progress_begin(struct ui *ui, dsh_session *session, dsh_error *err)
{
    ui->session = session;
    if (ui->json)
        return 0;
    ui->held_view = ui->ctx->hooks(ui->ctx, DSH_VIEW_V1, NULL);
    const dsh_view_v1 *view = ui->held_view->count ? ui->held_view->items->table : NULL;

    ui->streams &= view != NULL;
    ui->watch = view ? view->watch_briefly(view, session, take_change, ui, err) : NULL;
    return view && !ui->watch ? -1 : 0;
}

void progress_end(struct ui *ui)
{
    const dsh_view_v1 *view = ui->watch ? ui->held_view->items->table : NULL;

    ui->session = NULL;
    if (view)
        view->unwatch(view, g_steal_pointer(&ui->watch));
    g_clear_pointer(&ui->held_view, dsh_hooks_release);
    end_line(ui);
}

static void print_event(void *data, dsh_session *session, const dsh_event *event)
{
    const struct ui *ui = data;

    if (session != ui->session || !ui->json)
        return;
    printf("%.*s\n", DSH_STR_ARG(event->line));
    fflush(stdout);
}

const dsh_session_listener_v1 progress_listener = {.event = print_event};
