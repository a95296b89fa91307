/* A session as Markdown. Only the user's and the model's prose is left as Markdown; all that a tool
 * or a file said stands in a fence that it cannot close. */
#include "care.h"

struct export
{
    const dsh_transcript_v1 *transcript;
    int fd;
};

static void write_fenced(dsh_buf *out, const char *language, const char *text)
{
    size_t longest = 2;

    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
        longest = MAX(longest, strspn(run, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');

    dsh_buf_printf(out, "%s%s\n%s%s%s\n\n", fence, language, text,
                   g_str_has_suffix(text, "\n") ? "" : "\n", fence);
}

static void write_entry(dsh_buf *out, const cJSON *entry, const cJSON *data)
{
    const char *kind = dsh_json_string(entry, "kind", ""),
               *text = dsh_json_string(entry, "text", "");
    const char *diff = dsh_json_string(dsh_json_get(entry, "value"), "diff", NULL);
    DSH_BUF(whole);

    if (dsh_same(kind, "user")) {
        dsh_buf_printf(out, "## User\n\n%s\n\n", text);
    } else if (dsh_same(kind, "assistant") && *text) {
        dsh_buf_printf(out, "## Assistant\n\n%s\n\n", text);
    } else if (dsh_same(kind, "call")) {
        dsh_buf_puts(out, "**Call**\n\n");
        dsh_buf_printf(&whole, "%s %s", dsh_json_string(data, "name", ""),
                       dsh_json_string(data, "arguments", ""));
        write_fenced(out, "text", whole.ptr);
    } else if (dsh_same(kind, "result")) {
        dsh_buf_puts(out,
                     dsh_json_bool(entry, "isError", false) ? "**Error**\n\n" : "**Result**\n\n");
        dsh_message_text(dsh_json_get(data, "message"), &whole);
        write_fenced(out, diff ? "diff" : "text", diff ?: whole.ptr);
    } else if (*text && !dsh_same(kind, "delta") &&
               !dsh_json_get(dsh_json_get(data, "source"), "context")) {
        dsh_buf_puts(out, "**Note**\n\n");
        write_fenced(out, "text", text);
    }
}

static int export_event(void *data, const dsh_event *event, dsh_error *err)
{
    const struct export *export = data;
    DSH_BUF(json);
    DSH_BUF(text);

    if (!export->transcript->entry(export->transcript, event, &json))
        return 0;
    g_autoptr(cJSON) entry = dsh_json_tree(json.str);
    g_autoptr(cJSON) uncut = dsh_json_tree(event->data);

    write_entry(&text, entry, uncut);
    return dsh_fd_write(export->fd, text.str) < 0 ? dsh_fail_errno(err, "cannot write the export")
                                                  : 0;
}

int export_markdown(const struct care *care, dsh_session *session, int fd, dsh_error *err)
{
    g_autoptr(cJSON) title = dsh_session_latest(session, DSH_EVENT_SESSION_TITLE);
    struct export export = {care->transcript, fd};
    DSH_BUF(head);

    dsh_buf_printf(&head, "# %s\n\nSession %s\n\n", dsh_json_string(title, "title", "Untitled"),
                   session->id);
    if (dsh_fd_write(fd, head.str) < 0)
        return dsh_fail_errno(err, "cannot write the export");
    return session->read(session, 0, DSH_SEQ_END, NULL, export_event, &export, err);
}
