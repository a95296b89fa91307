/* Escapes are as few as will do: a backslash inside a token would hide it from the text filters. */
#include <dshlib/markdown.h>

#define ALPHANUMERIC G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS

void dsh_md_clear(struct dsh_md *md)
{
    dsh_buf_free(&md->prefix);
    dsh_buf_free(&md->opening);
}

void dsh_md_line(struct dsh_md *md)
{
    if (md->begun)
        md->breaks = MAX(md->breaks, 1);
}

void dsh_md_block(struct dsh_md *md)
{
    if (md->begun)
        md->breaks = 2;
}

static char last_byte(const struct dsh_md *md)
{
    return md->out->len ? md->out->ptr[md->out->len - 1] : '\n';
}

static void new_line(struct dsh_md *md, bool blank)
{
    dsh_str prefix = md->prefix.str;

    while (blank && prefix.len && prefix.ptr[prefix.len - 1] == ' ')
        prefix.len--;
    dsh_buf_putc(md->out, '\n');
    dsh_buf_add(md->out, prefix);
}

/* Writes the waiting break or space. */
static void separate(struct dsh_md *md)
{
    if (md->breaks && md->in_cell)
        dsh_buf_puts(md->out, "<br>");
    else if (md->breaks)
        for (int left = md->breaks; left; left--)
            new_line(md, left > 1);
    else if (md->space && md->begun)
        dsh_buf_putc(md->out, ' ');
    md->breaks = 0;
    md->space = false;
}

static void begin_content(struct dsh_md *md)
{
    separate(md);
    if (md->opening.len && *md->opening.ptr == '[' && last_byte(md) == '!') {
        dsh_buf_set_len(md->out, md->out->len - 1);
        dsh_buf_puts(md->out, "\\!");
    }
    if (md->opening.len)
        dsh_buf_add(md->out, md->opening.str);
    dsh_buf_set_len(&md->opening, 0);
    md->begun = true;
}

void dsh_md_raw(struct dsh_md *md, const char *markup)
{
    begin_content(md);
    dsh_buf_puts(md->out, markup);
}

static size_t span_of(dsh_str word, size_t from, const char *bytes)
{
    size_t at = from;

    while (at < word.len && word.ptr[at] && strchr(bytes, word.ptr[at]))
        at++;
    return at - from;
}

/* The byte to escape in the first word of a line, lest it start a block; else the word's length. */
static size_t block_marker(dsh_str word)
{
    size_t digits = span_of(word, 0, G_CSET_DIGITS);

    if (digits && digits + 1 == word.len && strchr(".)", word.ptr[digits]))
        return digits;
    if (*word.ptr == '>' || span_of(word, 0, "#-+=*|:") == word.len ||
        (*word.ptr == '[' && word.ptr[word.len - 1] == ':'))
        return 0;
    return word.len;
}

static bool needs_escape(const struct dsh_md *md, dsh_str word, size_t at)
{
    char before = last_byte(md), after = at + 1 < word.len ? word.ptr[at + 1] : '\0';
    size_t name;

    switch (word.ptr[at]) {
    case '`':
        return true;
    case '*':
        return after || before != ' ' || md->opening.len;
    case '_':
        return !g_ascii_isalnum(before) && before != '-' && !(before & 0x80) &&
               !(before == '_' && md->out->len > 1 && md->out->ptr[md->out->len - 2] != '\\');
    case '~':
        return after == '~' || before == '~';
    case '\\':
        return !after || g_ascii_ispunct(after);
    case '<':
        return g_ascii_isalpha(after) || (after && strchr("/!?", after));
    case '&':
        name = span_of(word, at + 1, ALPHANUMERIC "#");
        return name && span_of(word, at + 1 + name, ";");
    case '[':
    case ']':
        return md->links;
    case '(':
        return before == ']';
    case '|':
        return md->in_cell;
    default:
        return false;
    }
}

static size_t write_word(struct dsh_md *md, dsh_str word)
{
    bool starts_line = (md->breaks || !md->begun) && !md->opening.len && !md->in_cell;
    size_t marker = starts_line ? block_marker(word) : word.len;

    begin_content(md);
    size_t start = md->out->len;

    for (size_t at = 0; at < word.len; at++) {
        if (at == marker || needs_escape(md, word, at))
            dsh_buf_putc(md->out, '\\');
        dsh_buf_putc(md->out, word.ptr[at]);
    }
    return start;
}

size_t dsh_md_text(struct dsh_md *md, dsh_str text)
{
    size_t start = SIZE_MAX;

    for (size_t at = 0; at < text.len;) {
        size_t end = at;

        while (end < text.len && !g_ascii_isspace(text.ptr[end]))
            end++;
        if (end == at) {
            md->space = true;
            at++;
            continue;
        }
        size_t written = write_word(md, (dsh_str){text.ptr + at, end - at});

        start = MIN(start, written);
        at = end;
    }
    return MIN(start, md->out->len);
}

/* More backticks than `code` has in a row. */
static char *fence_for(dsh_str code, size_t least)
{
    for (size_t at = 0, run = 0; at < code.len; at++) {
        run = code.ptr[at] == '`' ? run + 1 : 0;
        least = MAX(least, run + 1);
    }
    return g_strnfill(least, '`');
}

void dsh_md_code_span(struct dsh_md *md, dsh_str code)
{
    if (!code.len)
        return;
    g_autofree char *fence = fence_for(code, 1);
    const char *pad = fence[1] ? " " : "";

    dsh_md_raw(md, fence);
    dsh_buf_puts(md->out, pad);
    for (size_t at = 0; at < code.len; at++) {
        if (md->in_cell && code.ptr[at] == '|')
            dsh_buf_putc(md->out, '\\');
        dsh_buf_putc(md->out, code.ptr[at] == '\n' ? ' ' : code.ptr[at]);
    }
    dsh_buf_printf(md->out, "%s%s", pad, fence);
}

/* In quotes, on one line, and without the backticks that no info string can hold. */
static void write_title(struct dsh_md *md, const char *before, const char *title)
{
    if (!*title)
        return;
    dsh_buf_printf(md->out, "%s\"", before);
    for (; *title; title++) {
        if (*title == '`')
            dsh_buf_puts(md->out, "&#96;");
        else
            dsh_buf_printf(md->out, "%s%c", strchr("\"\\&|", *title) ? "\\" : "",
                           g_ascii_isspace(*title) ? ' ' : *title);
    }
    dsh_buf_putc(md->out, '"');
}

size_t dsh_md_code_block(struct dsh_md *md, const char *language, const char *title, dsh_str code)
{
    g_autofree char *fence = fence_for(code, 3);
    dsh_str rest = code, line;

    dsh_md_block(md);
    if (md->in_cell) {
        md->losses++;
        for (; dsh_text_next_line(&rest, &line); dsh_md_line(md))
            dsh_md_code_span(md, line);
        return md->out->len;
    }
    dsh_md_raw(md, fence);
    dsh_buf_add(md->out, (dsh_str){language, strspn(language, ALPHANUMERIC "+#-_/")});
    write_title(md, *language ? " title=" : "title=", title);
    size_t start = md->out->len + 1 + md->prefix.len;

    while (dsh_text_next_line(&rest, &line)) {
        new_line(md, !line.len);
        dsh_buf_add(md->out, line);
    }
    if (!code.len || code.ptr[code.len - 1] == '\n')
        new_line(md, true);
    new_line(md, false);
    dsh_buf_puts(md->out, fence);
    dsh_md_block(md);
    return start;
}

void dsh_md_open(struct dsh_md *md, const char *mark)
{
    dsh_buf_puts(&md->opening, mark);
}

/* Takes back a mark that nothing followed. */
static bool withdraw(struct dsh_md *md, const char *mark)
{
    if (md->opening.len < strlen(mark))
        return false;
    dsh_buf_set_len(&md->opening, md->opening.len - strlen(mark));
    return true;
}

void dsh_md_close(struct dsh_md *md, const char *mark)
{
    if (!withdraw(md, mark))
        dsh_buf_puts(md->out, mark);
}

void dsh_md_link_open(struct dsh_md *md)
{
    md->links++;
    dsh_md_open(md, "[");
}

void dsh_md_link_close(struct dsh_md *md, dsh_str url, const char *title)
{
    if (md->opening.len)
        dsh_md_text(md, url);
    md->links--;
    if (withdraw(md, "["))
        return;
    dsh_buf_puts(md->out, "](");
    for (size_t at = 0; at < url.len; at++) {
        unsigned char byte = (unsigned char)url.ptr[at];

        if (byte <= ' ')
            dsh_buf_printf(md->out, "%%%02X", byte);
        else
            dsh_buf_printf(md->out, "%s%c", strchr("()<>\\|", byte) ? "\\" : "", byte);
    }
    write_title(md, url.len ? " " : "<> ", title);
    dsh_buf_putc(md->out, ')');
}

/* Writes what starts a block, after which a break would be out of place. */
static void begin_block(struct dsh_md *md, const char *marker)
{
    separate(md);
    dsh_buf_puts(md->out, marker);
    md->begun = false;
    md->losses += md->in_cell;
}

void dsh_md_heading(struct dsh_md *md, int64_t level)
{
    static const char marks[] = "###### ";

    dsh_md_block(md);
    begin_block(md, &marks[6 - CLAMP(level, 1, 6)]);
}

size_t dsh_md_item(struct dsh_md *md, int64_t number)
{
    g_autofree char *marker = number < 0 ? g_strdup("- ") : g_strdup_printf("%ld. ", number);
    size_t outer = md->prefix.len;

    begin_block(md, marker);
    dsh_buf_printf(&md->prefix, "%*s", (int)strlen(marker), "");
    return outer;
}

size_t dsh_md_quote(struct dsh_md *md)
{
    size_t outer = md->prefix.len;

    dsh_md_block(md);
    begin_block(md, "> ");
    dsh_buf_puts(&md->prefix, "> ");
    return outer;
}

void dsh_md_leave(struct dsh_md *md, size_t outer)
{
    dsh_buf_set_len(&md->prefix, outer);
    md->begun = true;
    md->breaks = 1;
}

void dsh_md_list(struct dsh_md *md)
{
    bool in_item = md->prefix.len > 1 && md->prefix.ptr[md->prefix.len - 2] == ' ';

    md->breaks = !md->begun ? 0 : in_item ? 1 : 2;
}

void dsh_md_cell(struct dsh_md *md)
{
    if (!md->in_cell)
        separate(md);
    dsh_buf_puts(md->out, md->in_cell ? " | " : "| ");
    md->breaks = 0;
    md->begun = false;
    md->in_cell = true;
}

void dsh_md_row_end(struct dsh_md *md, size_t header_cells)
{
    if (!md->in_cell)
        return;
    dsh_buf_puts(md->out, " |");
    if (header_cells) {
        new_line(md, false);
        dsh_buf_putc(md->out, '|');
    }
    for (; header_cells; header_cells--)
        dsh_buf_puts(md->out, " --- |");
    md->in_cell = false;
    md->begun = true;
    md->breaks = 1;
}
