#include "tail.h"
#include "capture.h"
#include <dsh/live.h>
#include <dshlib/space.h>

enum {
    SHOWN_BYTES = 4 << 10,
    KEPT_BYTES = SHOWN_BYTES + CAPTURE_MARGIN_BYTES,
    SHOW_EVERY_MS = 100,
};

struct tail {
    dsh_ctx *ctx;
    dsh_call *call;   /* while it is shown live, */
    dsh_cancel *over; /* which lasts until this fires */
    pthread_t thread;

    pthread_mutex_t lock; /* for the rest */
    dsh_buf raw;
    size_t total;
};

struct tail *tail_new(dsh_ctx *ctx)
{
    struct tail *tail = g_new(struct tail, 1);

    *tail = (struct tail){ctx, .lock = PTHREAD_MUTEX_INITIALIZER};
    return tail;
}

void tail_add(struct tail *tail, dsh_str bytes)
{
    DSH_LOCK(&tail->lock);

    tail->total += bytes.len;
    dsh_buf_add(&tail->raw, bytes);
    if (tail->raw.len < 4 * KEPT_BYTES)
        return;
    memmove(tail->raw.ptr, tail->raw.ptr + tail->raw.len - KEPT_BYTES, KEPT_BYTES);
    dsh_buf_set_len(&tail->raw, KEPT_BYTES);
}

/* Returns true if the output began before the copy does. */
static bool copy_raw(struct tail *tail, bool ended, dsh_buf *copy)
{
    DSH_LOCK(&tail->lock);
    size_t end = ended ? tail->raw.len : capture_whole_lines(tail->raw.str);
    size_t start = end - MIN(end, KEPT_BYTES);

    if (end)
        dsh_buf_add(copy, (dsh_str){tail->raw.ptr + start, end - start});
    return start > 0 || tail->total > tail->raw.len;
}

static void add_without_colours(dsh_str line, dsh_buf *text)
{
    const char *at = line.ptr, *end = line.ptr + line.len;

    for (const char *start; (start = memmem(at, (size_t)(end - at), "\033[", 2));) {
        const char *last = start + 2;

        while (last < end && (g_ascii_isdigit(*last) || *last == ';'))
            last++;
        bool is_colour = last < end && (*last == 'm' || *last == 'K');

        dsh_buf_add(text, (dsh_str){at, (size_t)((is_colour ? start : last) - at)});
        at = last + is_colour;
    }
    dsh_buf_printf(text, "%.*s\n", (int)(end - at), at);
}

void tail_add_as_seen(dsh_str output, dsh_buf *text)
{
    for (dsh_str line; dsh_text_next_line(&output, &line);) {
        while (line.len && line.ptr[line.len - 1] == '\r')
            line.len--;
        const char *back = memrchr(line.ptr, '\r', line.len), *start = back ? back + 1 : line.ptr;

        add_without_colours((dsh_str){start, (size_t)(line.ptr + line.len - start)}, text);
    }
}

void tail_read(struct tail *tail, bool ended, dsh_buf *text)
{
    DSH_BUF(copy);
    bool is_part = copy_raw(tail, ended, &copy);

    if (dsh_make_showable(tail->ctx, &copy, NULL) < 0)
        return;
    /* A secret that began before the copy cannot be recognised, so the margin is left out. */
    size_t sure = copy.len - (is_part ? MIN(copy.len, CAPTURE_MARGIN_BYTES) : 0);
    dsh_str shown = dsh_text_tail(copy.str, MIN(sure, SHOWN_BYTES));

    if (shown.len && shown.len < copy.len)
        dsh_buf_puts(text, "…");
    tail_add_as_seen(shown, text);
}

static size_t total_of(struct tail *tail)
{
    DSH_LOCK(&tail->lock);

    return tail->total;
}

/* A command that ends within the first wait costs no filtering. */
static void *keep_showing(void *data)
{
    struct tail *tail = data;
    DSH_ACQUIRE(dsh_live_v1, live, tail->ctx, DSH_LIVE_V1);

    for (size_t shown = 0; live && dsh_wait_fd(-1, 0, SHOW_EVERY_MS, tail->over, NULL) == 0;) {
        DSH_BUF(text);

        if (total_of(tail) == shown)
            continue;
        shown = total_of(tail);
        tail_read(tail, false, &text);
        live->show(live, tail->call, text.str);
    }
    return NULL;
}

void tail_show_live(struct tail *tail, dsh_call *call)
{
    DSH_ACQUIRE(dsh_live_v1, live, tail->ctx, DSH_LIVE_V1);

    if (!live || !live->wanted(live, call))
        return;
    tail->call = call;
    tail->over = call->cancel->child(call->cancel, NULL, 0);
    if (dsh_thread_start(&tail->thread, keep_showing, tail, NULL) < 0)
        g_clear_pointer(&tail->over, dsh_cancel_release);
}

void tail_free(struct tail *tail)
{
    if (tail->over) {
        tail->over->fire(tail->over);
        pthread_join(tail->thread, NULL);
        dsh_cancel_release(tail->over);
    }
    dsh_buf_free(&tail->raw);
    g_free(tail);
}
