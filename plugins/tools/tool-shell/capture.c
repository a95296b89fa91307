/* A filter cannot recognise half a secret. So wherever raw output has been cut, a margin on each
 * side is filtered with the rest, and then left out. */
#include "capture.h"
#include <dshlib/space.h>

enum {
    HEAD_BYTES = 4 << 20,
    TAIL_BYTES = 256 << 10,
    SHOWN_HEAD_BYTES = 10 << 10,
    SHOWN_TAIL_BYTES = 20 << 10, /* where a build says what failed */
};

static void drop_front(dsh_buf *buf, size_t count)
{
    if (!count)
        return;
    memmove(buf->ptr, buf->ptr + count, buf->len - count);
    dsh_buf_set_len(buf, buf->len - count);
}

void capture_add(struct capture *capture, dsh_str bytes)
{
    bool fits = !capture->tail.len && capture->head.len + bytes.len < HEAD_BYTES;

    dsh_buf_add(fits ? &capture->head : &capture->tail, bytes);
    if (capture->tail.len > 2 * TAIL_BYTES) {
        capture->dropped += capture->tail.len - TAIL_BYTES;
        drop_front(&capture->tail, capture->tail.len - TAIL_BYTES);
    }
}

/* Filters `fresh` as the sequel of `before`, and appends only what it adds. */
static int filter_sequel(dsh_ctx *ctx, dsh_str before, dsh_str fresh, dsh_buf *text, dsh_error *err)
{
    size_t same = 0;
    DSH_BUF(old);
    DSH_BUF(whole);

    dsh_buf_add(&old, before);
    dsh_buf_add(&whole, before);
    dsh_buf_add(&whole, fresh);
    if (dsh_make_showable(ctx, &old, err) < 0 || dsh_make_showable(ctx, &whole, err) < 0)
        return -1;
    while (same < MIN(old.len, whole.len) && old.ptr[same] == whole.ptr[same])
        same++;
    dsh_buf_add(text, dsh_text_tail(whole.str, whole.len - same));
    return 0;
}

size_t capture_whole_lines(dsh_str bytes)
{
    while (bytes.len && bytes.ptr[bytes.len - 1] != '\n' && bytes.ptr[bytes.len - 1] != '\r')
        bytes.len--;
    return bytes.len;
}

static int take_head(struct capture *capture, dsh_ctx *ctx, size_t count, dsh_buf *text,
                     dsh_error *err)
{
    dsh_str fresh = {capture->head.ptr, count};
    size_t kept = MIN(count, CAPTURE_MARGIN_BYTES);

    if (!count)
        return 0;
    int result = filter_sequel(ctx, capture->before.str, fresh, text, err);

    dsh_buf_add(&capture->before, (dsh_str){fresh.ptr + count - kept, kept});
    drop_front(&capture->before,
               capture->before.len - MIN(capture->before.len, CAPTURE_MARGIN_BYTES));
    drop_front(&capture->head, count);
    return result;
}

int capture_take(struct capture *capture, dsh_ctx *ctx, bool ended, dsh_buf *text, dsh_error *err)
{
    size_t dropped = capture->dropped;
    DSH_BUF(first);
    DSH_BUF(last);

    if (dropped && take_head(capture, ctx, capture->head.len, &first, err) < 0)
        return -1;
    if (dropped)
        dsh_buf_set_len(&capture->before, 0);
    dsh_buf_add(&capture->head, capture->tail.str);
    dsh_buf_free(&capture->tail);
    capture->dropped = 0;
    size_t count = capture->head.len;

    /* A line without an end is held back only while it is short. */
    if (!ended && count - capture_whole_lines(capture->head.str) < CAPTURE_MARGIN_BYTES)
        count = capture_whole_lines(capture->head.str);
    if (take_head(capture, ctx, count, dropped ? &last : text, err) < 0)
        return -1;
    if (dropped) {
        dsh_buf_add(text,
                    dsh_text_head(first.str, first.len - MIN(first.len, CAPTURE_MARGIN_BYTES)));
        dsh_buf_printf(text, "\n[about %zu bytes were not kept]\n",
                       dropped + 2 * CAPTURE_MARGIN_BYTES);
        dsh_buf_add(text, dsh_text_tail(last.str, last.len - MIN(last.len, CAPTURE_MARGIN_BYTES)));
    }
    if (!capture->head.len)
        dsh_buf_free(&capture->head);
    return 0;
}

void capture_clear(struct capture *capture)
{
    dsh_buf_free(&capture->head);
    dsh_buf_free(&capture->tail);
    dsh_buf_free(&capture->before);
}

void capture_write(dsh_ctx *ctx, dsh_session *session, dsh_str text, bool stopped, dsh_buf *json)
{
    if (text.len <= SHOWN_HEAD_BYTES + SHOWN_TAIL_BYTES) {
        dsh_jsonf(json, "'output':%.*s,'truncated':%i", DSH_STR_ARG(text), stopped);
        return;
    }
    DSH_BUF(path);
    DSH_BUF(shown);
    DSH_FD(fd) = session ? dsh_spill_open(ctx, session, &path, NULL) : -1;

    dsh_buf_add(&shown, dsh_text_head(text, SHOWN_HEAD_BYTES));
    dsh_buf_puts(&shown, "\n[the middle is left out]\n");
    dsh_buf_add(&shown, dsh_text_tail(text, SHOWN_TAIL_BYTES));
    dsh_jsonf(json, "'output':%s,'truncated':true", shown.ptr);
    if (fd >= 0 && dsh_fd_write(fd, text) == 0)
        dsh_jsonf(json, "'spill_path':%s", path.ptr);
}
