#include <dsh/filter.h>
#include <dshlib/hidden.h>

static const char *find_marker(const char *from, const char *end)
{
    return memmem(from, (size_t)(end - from), DSH_REDACTED_PREFIX, strlen(DSH_REDACTED_PREFIX));
}

/* What `shown` has before its first marker, and after its last. */
static void find_ends(dsh_str shown, dsh_str *head, dsh_str *tail)
{
    const char *end = shown.ptr + shown.len, *first = find_marker(shown.ptr, end),
               *rest = shown.ptr;

    for (const char *marker = first; marker; marker = find_marker(rest, end)) {
        const char *close = memchr(marker, ']', (size_t)(end - marker));

        rest = close ? close + 1 : end;
    }
    *head = (dsh_str){shown.ptr, first ? (size_t)(first - shown.ptr) : 0};
    *tail = (dsh_str){rest, (size_t)(end - rest)};
}

/* Bytes that are not UTF-8 are shown as U+FFFD, which hides nothing. */
static bool is_shown_whole(dsh_str whole, dsh_str shown)
{
    if (dsh_str_equal(whole, shown))
        return true;
    g_autofree char *valid = g_utf8_make_valid(whole.ptr, (gssize)whole.len);

    return dsh_str_is(shown, valid);
}

static void split_piece(dsh_str whole, dsh_str shown, dsh_buf *visible, GArray *parts)
{
    dsh_str head, tail;

    if (is_shown_whole(whole, shown)) {
        dsh_buf_add(visible, whole);
        return;
    }
    find_ends(shown, &head, &tail);
    if (head.len > whole.len || memcmp(whole.ptr, head.ptr, head.len) != 0)
        head.len = 0;
    if (tail.len > whole.len - head.len ||
        memcmp(whole.ptr + whole.len - tail.len, tail.ptr, tail.len) != 0)
        tail.len = 0;
    dsh_str part = {whole.ptr + head.len, whole.len - head.len - tail.len};
    dsh_str *last = parts->len ? &g_array_index(parts, dsh_str, parts->len - 1) : NULL;

    /* A secret of several lines leaves them empty, and is one part with its line breaks. */
    if (last && last->ptr + last->len + 1 == part.ptr && tail.len == shown.len) {
        last->len += 1 + part.len;
        dsh_buf_set_len(visible, visible->len - 1);
    } else {
        dsh_buf_add(visible, head);
        dsh_buf_putc(visible, DSH_HIDDEN);
        g_array_append_val(parts, part);
    }
    dsh_buf_add(visible, tail);
}

GArray *dsh_hidden_split(dsh_str whole, dsh_str shown, dsh_buf *visible)
{
    GArray *parts = g_array_new(false, false, sizeof(dsh_str));
    const char *end = whole.ptr + whole.len;

    if (dsh_text_line_at(whole, whole.len) != dsh_text_line_at(shown, shown.len)) {
        split_piece(whole, shown, visible, parts);
        return parts;
    }
    for (dsh_str line; dsh_text_next_line(&whole, &line);) {
        dsh_str shown_line = dsh_str_of("");

        dsh_text_next_line(&shown, &shown_line);
        split_piece(line, shown_line, visible, parts);
        if (line.ptr + line.len < end)
            dsh_buf_putc(visible, '\n');
    }
    return parts;
}

void dsh_hidden_join(dsh_str visible, const GArray *parts, dsh_buf *whole)
{
    const char *at = visible.ptr, *end = visible.ptr + visible.len;

    for (guint i = 0; i < parts->len; i++) {
        const char *mark = memchr(at, DSH_HIDDEN, (size_t)(end - at));

        g_assert(mark);
        dsh_buf_add(whole, (dsh_str){at, (size_t)(mark - at)});
        dsh_buf_add(whole, g_array_index(parts, dsh_str, i));
        at = mark + 1;
    }
    dsh_buf_add(whole, (dsh_str){at, (size_t)(end - at)});
}
