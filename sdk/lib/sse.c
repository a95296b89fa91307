#include <dshlib/sse.h>

enum {
    MAX_EVENT_BYTES = 32 << 20,
    MAX_STRAY_BYTES = 64 * 1024,
};

static bool skip_prefix(dsh_str *text, const char *prefix)
{
    size_t len = strlen(prefix);

    if (text->len < len || memcmp(text->ptr, prefix, len) != 0)
        return false;
    *text = (dsh_str){text->ptr + len, text->len - len};
    return true;
}

static int dispatch(dsh_sse *sse, dsh_error *err)
{
    int result = sse->event.len ? sse->on_event(sse->data, sse->event.str, err) : 0;

    if (sse->next_id.len) {
        dsh_buf_set_len(&sse->id, 0);
        dsh_buf_add(&sse->id, sse->next_id.str);
    }
    dsh_buf_set_len(&sse->event, 0);
    return result;
}

static int64_t number_in(dsh_str text)
{
    g_autofree char *digits = g_strndup(text.ptr, text.len);

    return g_ascii_strtoll(digits, NULL, 10);
}

static int take_line(dsh_sse *sse, dsh_str line, dsh_error *err)
{
    if (!sse->begun)
        skip_prefix(&line, "\xEF\xBB\xBF");
    sse->begun = true;
    if (!line.len)
        return dispatch(sse, err);
    if (skip_prefix(&line, "data:")) {
        skip_prefix(&line, " ");
        if (sse->event.len)
            dsh_buf_putc(&sse->event, '\n');
        dsh_buf_add(&sse->event, line);
    } else if (skip_prefix(&line, "id:")) {
        skip_prefix(&line, " ");
        dsh_buf_set_len(&sse->next_id, 0);
        dsh_buf_add(&sse->next_id, line);
    } else if (skip_prefix(&line, "retry:")) {
        sse->retry_ms = number_in(line);
    } else if (*line.ptr != ':' && !skip_prefix(&line, "event:") &&
               sse->stray.len < MAX_STRAY_BYTES) {
        dsh_buf_add(&sse->stray, line);
        dsh_buf_putc(&sse->stray, '\n');
    }
    return 0;
}

/* A line ends at LF, CR or both. */
static const char *find_line_end(dsh_str bytes)
{
    const char *lf = memchr(bytes.ptr, '\n', bytes.len);

    return memchr(bytes.ptr, '\r', lf ? (size_t)(lf - bytes.ptr) : bytes.len) ?: lf;
}

int dsh_sse_feed(dsh_sse *sse, dsh_str bytes, dsh_error *err)
{
    while (bytes.len) {
        if (sse->after_cr)
            skip_prefix(&bytes, "\n");
        const char *end = find_line_end(bytes);

        sse->after_cr = end && *end == '\r';
        if (!end)
            break;
        dsh_str line = {bytes.ptr, (size_t)(end - bytes.ptr)};

        bytes = (dsh_str){end + 1, bytes.len - line.len - 1};
        if (sse->line.len) {
            dsh_buf_add(&sse->line, line);
            line = sse->line.str;
        }
        if (take_line(sse, line, err) < 0)
            return -1;
        dsh_buf_set_len(&sse->line, 0);
    }
    if (bytes.len)
        dsh_buf_add(&sse->line, bytes);
    if (sse->line.len + sse->event.len > MAX_EVENT_BYTES)
        return dsh_fail(err, "reply_too_large",
                        "an event in the reply passed %d bytes; check the server", MAX_EVENT_BYTES);
    return 0;
}

int dsh_sse_finish(dsh_sse *sse, dsh_error *err)
{
    return dsh_sse_feed(sse, dsh_str_of("\n\n\n"), err);
}

void dsh_sse_clear(dsh_sse *sse)
{
    dsh_buf_free(&sse->line);
    dsh_buf_free(&sse->event);
    dsh_buf_free(&sse->stray);
    dsh_buf_free(&sse->id);
    dsh_buf_free(&sse->next_id);
}
