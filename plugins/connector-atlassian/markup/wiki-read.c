/* The wiki markup of Jira Data Center to Markdown. What it does not know stays as it was typed. */
#include "markup.h"
#include <dshlib/markdown.h>

enum {
    MAX_LIST_DEPTH = 10,
    LONGEST_MARKUP = 2048, /* how far to look for the end of a mark, which keeps the time linear */
    MAX_NESTED_MARKS = 4,
};

struct reader {
    struct dsh_md *md;
    dsh_str rest;
    struct {
        size_t outer;
        int64_t number;
    } items[MAX_LIST_DEPTH];
    size_t depth;
    bool in_table, in_quote;
};

static dsh_str after(dsh_str text, size_t count)
{
    return (dsh_str){text.ptr + count, text.len - count};
}

static bool starts_with(dsh_str text, const char *prefix)
{
    return text.len >= strlen(prefix) && memcmp(text.ptr, prefix, strlen(prefix)) == 0;
}

static char byte_at(dsh_str text, size_t at)
{
    return at < text.len ? text.ptr[at] : ' ';
}

/* The offset of the first unescaped `end` from `from` on, or 0. With `ends_word`, it must follow
 * text and precede none. */
static size_t find_end(dsh_str text, size_t from, const char *end, bool ends_word)
{
    for (size_t at = from; at < MIN(text.len, LONGEST_MARKUP); at++) {
        if (text.ptr[at] == '\\')
            at++;
        else if (text.ptr[at] == *end && starts_with(after(text, at), end) &&
                 (!ends_word ||
                  (text.ptr[at - 1] != ' ' && !g_ascii_isalnum(byte_at(text, at + 1)))))
            return at;
    }
    return 0;
}

/* Appends the first character of `text` without its escape, and returns how many bytes it took. */
static size_t take_plain(dsh_str text, dsh_buf *plain)
{
    if (*text.ptr == '\\' && g_ascii_ispunct(byte_at(text, 1))) {
        dsh_buf_putc(plain, text.ptr[1]);
        return 2;
    }
    size_t end = 2;
    int code = 0;

    for (; starts_with(text, "&#") && end < 5 && g_ascii_isdigit(byte_at(text, end)); end++)
        code = code * 10 + g_ascii_digit_value(text.ptr[end]);
    bool entity = code >= ' ' && code <= '~' && byte_at(text, end) == ';';

    dsh_buf_putc(plain, entity ? (char)code : *text.ptr);
    return entity ? end + 1 : 1;
}

static void read_inlines(struct dsh_md *md, dsh_str text, int depth);

static void read_link(struct dsh_md *md, dsh_str inside, int depth)
{
    size_t bar = find_end(inside, 0, "|", false);

    dsh_md_link_open(md);
    read_inlines(md, (dsh_str){inside.ptr, bar}, depth + 1);
    dsh_md_link_close(md, after(inside, bar ? bar + 1 : 0), "");
}

static void read_code_span(struct dsh_md *md, dsh_str inside)
{
    DSH_BUF(code);

    while (inside.len)
        inside = after(inside, take_plain(inside, &code));
    dsh_md_code_span(md, code.str);
}

static void flush(struct dsh_md *md, dsh_buf *plain)
{
    dsh_md_text(md, plain->str);
    dsh_buf_set_len(plain, 0);
}

/* Each returns how much markup it took off the start of `text`, after writing `plain` first. */
static size_t take_style(struct dsh_md *md, dsh_str text, bool in_word, dsh_buf *plain, int depth)
{
    static const struct {
        const char *wiki, *markdown;
    } styles[] = {{"*", "**"}, {"_", "*"}, {"-", "~~"}, {"{*}", "**"}, {"{_}", "*"}, {"{-}", "~~"}};

    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        size_t width = strlen(styles[i].wiki);
        char next = byte_at(text, width);

        if (!starts_with(text, styles[i].wiki) ||
            (width == 1 && (in_word || next == ' ' || next == *text.ptr)))
            continue;
        size_t end = find_end(text, width, styles[i].wiki, width == 1);

        if (!end)
            return 0;
        flush(md, plain);
        dsh_md_open(md, styles[i].markdown);
        read_inlines(md, (dsh_str){text.ptr + width, end - width}, depth + 1);
        dsh_md_close(md, styles[i].markdown);
        return end + width;
    }
    return 0;
}

static size_t take_markup(struct dsh_md *md, dsh_str text, bool in_word, dsh_buf *plain, int depth)
{
    size_t end;

    if (starts_with(text, "\\\\")) {
        flush(md, plain);
        dsh_md_line(md);
        return 2;
    }
    if (starts_with(text, "{{") && (end = find_end(text, 2, "}}", false))) {
        flush(md, plain);
        read_code_span(md, (dsh_str){text.ptr + 2, end - 2});
        return end + 2;
    }
    if (*text.ptr == '[' && (end = find_end(text, 1, "]", false)) &&
        (memmem(text.ptr, end, "://", 3) || memmem(text.ptr, end, "mailto:", 7))) {
        flush(md, plain);
        read_link(md, (dsh_str){text.ptr + 1, end - 1}, depth);
        return end + 1;
    }
    /* A mention, an attachment, a macro or an image. */
    md->losses += starts_with(text, "[~") || starts_with(text, "[^") ||
                  (*text.ptr == '{' && g_ascii_isalpha(byte_at(text, 1))) ||
                  (*text.ptr == '!' && byte_at(text, 1) != ' ' && find_end(text, 2, "!", true));
    return take_style(md, text, in_word, plain, depth);
}

static void read_inlines(struct dsh_md *md, dsh_str text, int depth)
{
    DSH_BUF(plain);

    for (size_t at = 0; at < text.len;) {
        /* As after "-", so that a token which holds "-_" stays whole. */
        bool in_word = at && (g_ascii_isalnum(text.ptr[at - 1]) || strchr("-_", text.ptr[at - 1]));
        bool special = depth < MAX_NESTED_MARKS && strchr("\\{[!*_-", text.ptr[at]);
        size_t taken = special ? take_markup(md, after(text, at), in_word, &plain, depth) : 0;

        at += taken ? taken : take_plain(after(text, at), &plain);
    }
    flush(md, &plain);
}

static void leave_items(struct reader *reader, size_t depth)
{
    while (reader->depth > depth)
        dsh_md_leave(reader->md, reader->items[--reader->depth].outer);
}

static void end_block(struct reader *reader)
{
    leave_items(reader, 0);
    reader->in_table = false;
    dsh_md_block(reader->md);
}

static bool read_item(struct reader *reader, dsh_str line)
{
    size_t width = 0;

    while (width < line.len && strchr(width ? "*#" : "*#-", line.ptr[width]))
        width++;
    if (!width || byte_at(line, width) != ' ')
        return false;
    size_t depth = MIN(MIN(width, reader->depth + 1), MAX_LIST_DEPTH);
    int64_t previous = reader->depth >= depth ? reader->items[depth - 1].number : 0;
    int64_t number = line.ptr[width - 1] == '#' ? MAX(previous, 0) + 1 : -1;

    if (reader->depth < depth)
        dsh_md_list(reader->md);
    leave_items(reader, depth - 1);
    reader->items[reader->depth].number = number;
    reader->items[reader->depth++].outer = dsh_md_item(reader->md, number);
    read_inlines(reader->md, after(line, width), 0);
    return true;
}

static size_t cell_length(dsh_str text)
{
    size_t at = 0;

    for (; at < text.len && text.ptr[at] != '|'; at++)
        if (text.ptr[at] == '\\')
            at++;
        else if (text.ptr[at] == '[')
            at += find_end(after(text, at), 1, "]", false);
    return MIN(at, text.len);
}

static void read_row(struct reader *reader, dsh_str line)
{
    size_t cells = 0;

    if (!reader->in_table)
        end_block(reader);
    while (line.len) {
        size_t length = cell_length(line);

        if (length) {
            dsh_md_cell(reader->md);
            read_inlines(reader->md, (dsh_str){line.ptr, length}, 0);
            cells++;
        }
        line = after(line, MAX(length, 1));
    }
    dsh_md_row_end(reader->md, reader->in_table ? 0 : cells);
    reader->in_table |= cells > 0;
}

static dsh_str trim(dsh_str text, const char *bytes)
{
    while (text.len && strchr(bytes, *text.ptr))
        text = after(text, 1);
    while (text.len && strchr(bytes, text.ptr[text.len - 1]))
        text.len--;
    return text;
}

/* The block may start and end in the middle of a line. */
static bool read_code(struct reader *reader, dsh_str line)
{
    bool plain = starts_with(line, "{noformat");
    const char *end_tag = plain ? "{noformat}" : "{code}";
    size_t name = strlen(end_tag) - 1;
    const char *brace = memchr(line.ptr, '}', line.len);

    if (!brace || !(plain || starts_with(line, "{code")) || !strchr(":}", byte_at(line, name)))
        return false;
    dsh_str body = {brace + 1, (size_t)(reader->rest.ptr + reader->rest.len - brace - 1)};
    const char *end = memmem(body.ptr, body.len, end_tag, strlen(end_tag));
    size_t length = end ? (size_t)(end - body.ptr) : body.len;
    dsh_str options = trim((dsh_str){line.ptr + name, (size_t)(brace - line.ptr) - name}, ":");
    bool named = !memchr(options.ptr, '=', options.len);
    g_autofree char *language = g_strndup(options.ptr, named ? options.len : 0);

    dsh_md_code_block(reader->md, language, "", trim((dsh_str){body.ptr, length}, "\r\n"));
    reader->rest = after(body, end ? length + strlen(end_tag) : length);
    return true;
}

static void read_line(struct reader *reader, dsh_str line)
{
    struct dsh_md *md = reader->md;

    if (!line.len) {
        end_block(reader);
    } else if (dsh_str_is(line, "----")) {
        end_block(reader);
        dsh_md_raw(md, "---");
        dsh_md_block(md);
    } else if (dsh_str_is(line, "{quote}")) {
        end_block(reader);
        if ((reader->in_quote = !reader->in_quote)) {
            dsh_md_quote(md);
        } else {
            dsh_md_leave(md, 0);
            dsh_md_block(md);
        }
    } else if (line.len > 4 && *line.ptr == 'h' && strchr("123456", line.ptr[1]) &&
               starts_with(after(line, 2), ". ")) {
        end_block(reader);
        dsh_md_heading(md, line.ptr[1] - '0');
        read_inlines(md, after(line, 4), 0);
        dsh_md_block(md);
    } else if (starts_with(line, "bq. ")) {
        end_block(reader);
        size_t outer = dsh_md_quote(md);

        read_inlines(md, after(line, 4), 0);
        dsh_md_leave(md, outer);
        dsh_md_block(md);
    } else if (*line.ptr == '|') {
        read_row(reader, line);
    } else if (!read_code(reader, line) && !read_item(reader, line)) {
        if (reader->in_table)
            end_block(reader);
        dsh_md_line(md);
        read_inlines(md, line, 0);
    }
}

bool wiki_read(dsh_str wiki, dsh_buf *out)
{
    DSH_MD(md, out);
    struct reader reader = {.md = &md, .rest = wiki};

    for (dsh_str line; dsh_text_next_line(&reader.rest, &line);)
        read_line(&reader, trim(line, " \t\r"));
    return !md.losses;
}
