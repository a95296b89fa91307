/* A session as Markdown. Only the user's and the model's prose is left as Markdown; all that a tool
 * or a file said stands in a fence that it cannot close. */
#include "care.h"

enum {
    WRITE_BYTES = 64 << 10
};

struct export
{
    const dsh_transcript_v1 *transcript;
    int fd;
    dsh_buf out; /* not yet written */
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

static void write_titled(dsh_buf *out, const char *title, const char *language, const char *text)
{
    dsh_buf_printf(out, "**%s**\n\n", title);
    write_fenced(out, language, text);
}

static char *text_at(dsh_str object, const char *key)
{
    return dsh_json_unquote(dsh_json_member(object, key)) ?: g_strdup("");
}

/* Calls and results come from their events, since the transcript cuts them. */
static void write_call(dsh_buf *out, dsh_str data)
{
    g_autofree char *name = text_at(data, "name"), *arguments = text_at(data, "arguments");
    g_autofree char *whole = g_strconcat(name, " ", arguments, NULL);

    write_titled(out, "Call", "text", whole);
}

static void write_result(dsh_buf *out, const dsh_event *event)
{
    dsh_str value = dsh_json_member(dsh_json_member(event->data, "meta"), "value");
    g_autofree char *diff = dsh_json_unquote(dsh_json_member(value, "diff"));
    g_autoptr(cJSON) message = diff ? NULL : dsh_json_tree(dsh_event_message(event));
    DSH_BUF(text);

    dsh_message_text(message, &text);
    write_titled(out, dsh_json_member(event->data, "error").len ? "Error" : "Result",
                 diff ? "diff" : "text", diff ?: text.ptr);
}

static void write_prose(struct export *export, const dsh_event *event)
{
    DSH_BUF(entry);

    if (!export->transcript->entry(export->transcript, event, &entry))
        return;
    g_autofree char *kind = text_at(entry.str, "kind"), *text = text_at(entry.str, "text");

    if (dsh_same(kind, "user"))
        dsh_buf_printf(&export->out, "## User\n\n%s\n\n", text);
    else if (*text && dsh_same(kind, "assistant"))
        dsh_buf_printf(&export->out, "## Assistant\n\n%s\n\n", text);
    else if (*text && !dsh_json_member(dsh_json_member(event->data, "source"), "context").len)
        write_titled(&export->out, "Note", "text", text);
}

static int flush(struct export *export, dsh_error *err)
{
    if (dsh_fd_write(export->fd, export->out.str) < 0)
        return dsh_fail_errno(err, "cannot write the export");
    dsh_buf_set_len(&export->out, 0);
    return 0;
}

static int export_event(void *data, const dsh_event *event, dsh_error *err)
{
    struct export *export = data;
    bool is_result = dsh_same(event->type, DSH_EVENT_TOOL_RESULT);

    if (dsh_same(event->type, DSH_EVENT_TOOL_CALL))
        write_call(&export->out, event->data);
    else if (is_result && !dsh_event_replaces(event))
        write_result(&export->out, event);
    else if (!is_result && !dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK))
        write_prose(export, event);
    return export->out.len >= WRITE_BYTES ? flush(export, err) : 0;
}

int export_markdown(const struct care *care, dsh_session *session, int fd, dsh_error *err)
{
    g_autoptr(cJSON) title = dsh_session_latest(session, DSH_EVENT_SESSION_TITLE);
    struct export export = {care->transcript, .fd = fd};

    dsh_buf_printf(&export.out, "# %s\n\nSession %s\n\n",
                   dsh_json_string(title, "title", "Untitled"), session->id);
    int result = session->read(session, 0, DSH_SEQ_END, NULL, export_event, &export, err)
                     ?: flush(&export, err);

    dsh_buf_free(&export.out);
    return result;
}
