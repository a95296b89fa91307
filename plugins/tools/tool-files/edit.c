#include "edit.h"
#include "lookalike.h"

enum {
    MOST_CANDIDATES = 5,
    CANDIDATE_LINES = 8,
    MOST_COMPARED_LINES = 200,
    CANDIDATE_LINE_BYTES = 160,
    CANDIDATES_BYTES = 1400, /* an error has room for little more */
};

/* Goes through the real bytes in step with their plain form, in which every line ends in LF. */
struct cursor {
    const char *at, *end;
    size_t plain_offset;
    const char *line_end; /* the next LF, or `end`; kept so that one long line is searched once */
    bool crlf;            /* how the nearest line ends */
};

static const char *find(dsh_str text, const char *from, dsh_str part)
{
    return memmem(from, (size_t)(text.ptr + text.len - from), part.ptr, part.len);
}

static bool is_crlf(const char *at, const char *end)
{
    return end - at >= 2 && at[0] == '\r' && at[1] == '\n';
}

/* Appends the plain form; without spaces and tabs too, if `loose`. Lines keep their numbers. */
static void add_plain(dsh_buf *out, dsh_str text, bool loose)
{
    const char *end = text.ptr + text.len;
    char *to = dsh_buf_reserve(out, text.len);

    for (const char *at = text.ptr; at < end; at++)
        if (!is_crlf(at, end) && !(loose && (*at == ' ' || *at == '\t')))
            *to++ = *at;
    dsh_buf_set_len(out, (size_t)(to - out->ptr));
}

static void add_lines(dsh_buf *out, dsh_str text, int first, int count)
{
    dsh_str line;

    for (int number = 1; number < first + count && dsh_text_next_line(&text, &line); number++)
        if (number >= first && out->len < CANDIDATES_BYTES)
            dsh_buf_printf(out, "\n%d\t%.*s", number,
                           DSH_STR_ARG(dsh_text_head(line, CANDIDATE_LINE_BYTES)));
}

/* Appends the lines of `text` at which `searched`, a form of it, holds `part`. */
static void add_candidates(dsh_buf *out, dsh_str text, dsh_str searched, dsh_str part)
{
    int lines = part.len ? dsh_text_line_at(part, part.len - 1) : 0;
    const char *at = searched.ptr, *end = searched.ptr + searched.len;

    for (int i = 0; lines && i < MOST_CANDIDATES && (at = find(searched, at, part)); i++) {
        add_lines(out, text, dsh_text_line_at(searched, (size_t)(at - searched.ptr)),
                  MIN(lines, CANDIDATE_LINES));
        const char *line_end = memchr(at, '\n', (size_t)(end - at));

        at = line_end ? line_end + 1 : end;
    }
}

/* Appends the lines that would match but for look-alikes, and a sentence that names those. */
static void add_lookalikes(dsh_buf *lines, dsh_buf *named, dsh_str text, dsh_str old_text)
{
    DSH_BUF(folded_text);
    DSH_BUF(folded_old);

    if (!g_utf8_validate_len(text.ptr, text.len, NULL))
        return;
    lookalike_fold(&folded_text, text);
    lookalike_fold(&folded_old, old_text);
    add_candidates(lines, text, folded_text.str, folded_old.str);
    lookalike_explain(named, lines->str, old_text);
}

/* Appends the place at which most of the first lines of `wanted` match, up to the line that does
 * not. Returns how many match. */
static size_t add_longest_start(dsh_buf *out, dsh_str text, dsh_str searched, const char *wanted)
{
    dsh_str start = {wanted, strcspn(wanted, "\n")};
    const char *at = find(searched, searched.ptr, start);
    size_t lines = 1;

    for (const char *end = wanted + start.len; at && *end && lines < MOST_COMPARED_LINES; lines++) {
        end = strchrnul(end + 1, '\n');
        const char *longer = find(searched, at, (dsh_str){wanted, (size_t)(end - wanted)});

        if (!longer)
            break;
        at = longer;
    }
    if (lines > 1)
        add_lines(out, text,
                  dsh_text_line_at(searched, (size_t)(at - searched.ptr)) + (int)lines - 1,
                  CANDIDATE_LINES / 2);
    else
        add_candidates(out, text, searched, start);
    return lines;
}

static int fail_no_match(dsh_str text, dsh_str old_text, dsh_error *err)
{
    DSH_BUF(loose_text);
    DSH_BUF(loose_old);
    DSH_BUF(candidates);
    DSH_BUF(named);

    add_plain(&loose_text, text, true);
    add_plain(&loose_old, old_text, true);
    const char *wanted = g_strstrip(loose_old.ptr);

    add_candidates(&candidates, text, loose_text.str, dsh_str_of(wanted));
    if (candidates.len)
        return dsh_fail(err, "no_match",
                        "old_text was not found. This differs only in tabs, spaces or line "
                        "breaks; copy it exactly:%s",
                        candidates.ptr);
    add_lookalikes(&candidates, &named, text, old_text);
    if (candidates.len)
        return dsh_fail(err, "no_match",
                        "old_text was not found. This only looks the same.%s Copy it exactly:%s",
                        named.ptr, candidates.ptr);
    if (g_regex_match_simple("\\A(\\s*\\d+\\t.*\\n?)+\\z", old_text.ptr, G_REGEX_RAW, 0))
        return dsh_fail(err, "no_match",
                        "old_text was not found. Leave out the number and the tab that read_file "
                        "puts before each line.");
    size_t lines = add_longest_start(&candidates, text, loose_text.str, wanted);

    if (lines > 1)
        return dsh_fail(
            err, "no_match",
            "old_text was not found. It differs after its first %zu lines; the file has:%s", lines,
            candidates.ptr);
    return dsh_fail(err, "no_match",
                    "old_text was not found; read the file and copy it exactly.%s%s",
                    candidates.len ? " Its first line is like:" : "", candidates.ptr);
}

static int fail_ambiguous(dsh_str text, dsh_str old_text, dsh_error *err)
{
    DSH_BUF(candidates);

    add_candidates(&candidates, text, text, old_text);
    return dsh_fail(err, "ambiguous_match",
                    "old_text matches more than once; add the text around it, or set replace_all. "
                    "It is at:%s",
                    candidates.ptr);
}

/* Moves to an offset in the plain form, and returns the real bytes on the way. */
static dsh_str cursor_take(struct cursor *cursor, size_t plain_offset)
{
    const char *start = cursor->at;

    for (; cursor->plain_offset < plain_offset; cursor->plain_offset++) {
        bool crlf = is_crlf(cursor->at, cursor->end);

        if (crlf || *cursor->at == '\n')
            cursor->crlf = crlf;
        cursor->at += crlf ? 2 : 1;
    }
    return (dsh_str){start, (size_t)(cursor->at - start)};
}

/* Notes how the current line ends. The last line, if it has no ending, follows the one before. */
static void cursor_look_ahead(struct cursor *cursor)
{
    if (!cursor->line_end || cursor->line_end < cursor->at)
        cursor->line_end =
            memchr(cursor->at, '\n', (size_t)(cursor->end - cursor->at)) ?: cursor->end;
    if (cursor->line_end < cursor->end)
        cursor->crlf = cursor->line_end > cursor->at && cursor->line_end[-1] == '\r';
}

/* Each new line ends as the replaced line in its position did, or else as the nearest one. */
static void add_replacement(dsh_buf *out, dsh_str fresh, dsh_str replaced, bool crlf)
{
    for (dsh_str line, old_line; dsh_text_next_line(&fresh, &line);) {
        dsh_buf_add(out, line);
        if (fresh.ptr == line.ptr + line.len)
            break;
        if (dsh_text_next_line(&replaced, &old_line) && replaced.ptr > old_line.ptr + old_line.len)
            crlf = old_line.len && old_line.ptr[old_line.len - 1] == '\r';
        dsh_buf_puts(out, crlf ? "\r\n" : "\n");
    }
}

/* All three are plain. What `old` and `new` share at their ends is left alone. */
static long replace(struct cursor *cursor, dsh_str text, dsh_str old, dsh_str new, size_t max,
                    dsh_buf *out)
{
    size_t shorter = MIN(old.len, new.len), head = 0, tail = 0;
    long count = 0;

    while (head < shorter && old.ptr[head] == new.ptr[head])
        head++;
    while (tail < shorter - head && old.ptr[old.len - tail - 1] == new.ptr[new.len - tail - 1])
        tail++;
    for (const char *at = text.ptr; out->len <= max && (at = find(text, at, old)); at += old.len) {
        size_t offset = (size_t)(at - text.ptr);

        dsh_buf_add(out, cursor_take(cursor, offset + head));
        cursor_look_ahead(cursor);
        bool crlf = cursor->crlf;

        add_replacement(out, (dsh_str){new.ptr + head, new.len - head - tail},
                        cursor_take(cursor, offset + old.len - tail), crlf);
        count++;
    }
    dsh_buf_add(out, (dsh_str){cursor->at, (size_t)(cursor->end - cursor->at)});
    return count;
}

long edit_apply(const struct edit *edit, dsh_str text, size_t max, dsh_buf *out, dsh_error *err)
{
    struct cursor cursor = {.at = text.ptr, .end = text.ptr + text.len};
    DSH_BUF(plain);
    DSH_BUF(old);
    DSH_BUF(new);

    add_plain(&plain, text, false);
    add_plain(&old, edit->old_text, false);
    add_plain(&new, edit->new_text, false);
    const char *first = find(plain.str, plain.ptr, old.str);

    if (!first)
        return fail_no_match(plain.str, old.str, err);
    if (!edit->replace_all && find(plain.str, first + 1, old.str))
        return fail_ambiguous(plain.str, old.str, err);
    if (dsh_str_equal(old.str, new.str))
        return dsh_fail(err, "no_change",
                        "old_text and new_text are the same, apart from any line "
                        "endings; write_file can change those");
    /* A file without line breaks takes the ones that it is given. */
    cursor.crlf = new.len < edit->new_text.len;
    long count = replace(&cursor, plain.str, old.str, new.str, max, out);

    if (out->len > max)
        return dsh_fail(err, "too_large", "the result would be over the limit of %zu MiB",
                        max >> 20);
    return count;
}

/* In Shift-JIS, GBK, Big5 and their like, any byte from '0' up can continue a character. */
static bool could_join(unsigned char before, unsigned char after)
{
    return before >= 0x80 && after >= '0';
}

int edit_splitting_line(const struct edit *edit, dsh_str text)
{
    DSH_BUF(plain);
    DSH_BUF(old);

    add_plain(&plain, text, false);
    add_plain(&old, edit->old_text, false);
    for (const char *at = plain.ptr; (at = find(plain.str, at, old.str)); at += old.len)
        if ((at > plain.ptr && could_join(at[-1], *at)) || could_join(at[old.len - 1], at[old.len]))
            return dsh_text_line_at(plain.str, (size_t)(at - plain.ptr));
    return 0;
}
