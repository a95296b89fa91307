#include "lines.h"
#include <wchar.h>

enum {
    LEAST_ROOM = 8
};

static void add_inert(dsh_buf *out, const char *text)
{
    for (const char *at = text ?: ""; *at;) {
        size_t run = strcspn(at, "\t\r");

        dsh_text_inert(out, (dsh_str){at, run});
        at += run;
        if (*at == '\t')
            dsh_buf_puts(out, "    ");
        else if (*at && at[1] != '\n')
            dsh_text_inert(out, (dsh_str){at, 1});
        at += *at != '\0';
    }
}

void style_v(dsh_buf *out, const char *format, va_list args)
{
    for (const char *at = format; *at; at++) {
        if (g_str_has_prefix(at, "%s")) {
            add_inert(out, va_arg(args, const char *));
            at++;
        } else if (g_str_has_prefix(at, "%ld")) {
            dsh_buf_printf(out, "%ld", va_arg(args, long));
            at += 2;
        } else {
            dsh_buf_putc(out, *at);
        }
    }
}

void style(dsh_buf *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    style_v(out, format, args);
    va_end(args);
}

int character_width(gunichar character)
{
    int width = character < 0x7F ? 1 : wcwidth((wchar_t)character);

    return width < 0 ? 1 : width;
}

int styled_width(const char *text)
{
    int width = 0;

    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (*at == STYLE_MARK)
            at++;
        else
            width += character_width(g_utf8_get_char(at));
    }
    return width;
}

GPtrArray *lines_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

/* Where a line that starts at `start` ends: at a line break, or after the last word that fits. */
static const char *line_end(const char *start, int room)
{
    const char *after_word = NULL, *at = start;

    for (; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (*at == STYLE_MARK) {
            at++;
            continue;
        }
        int width = character_width(g_utf8_get_char(at));

        if (at > start && ((*at == ' ' && at[-1] != ' ') || width > 1))
            after_word = at;
        if ((room -= width) < 0)
            return after_word ?: at;
    }
    return at;
}

void lines_wrap(GPtrArray *lines, int width, const char *first, const char *rest, const char *text)
{
    const char *prefix = first, *at = text;
    char current = 'p';

    do {
        const char *end = line_end(at, MAX(width - styled_width(prefix), LEAST_ROOM));
        const char *mark = memrchr(at, STYLE_MARK, (size_t)(end - at));

        g_ptr_array_add(
            lines, g_strdup_printf("%s%c%c%.*s", prefix, STYLE_MARK, current, (int)(end - at), at));
        current = mark ? mark[1] : current;
        at = end + (*end == '\n' || *end == ' ');
        prefix = rest;
    } while (*at);
}

void lines_add(GPtrArray *lines, int width, const char *prefix, const char *format, ...)
{
    DSH_BUF(text);
    va_list args;

    va_start(args, format);
    style_v(&text, format, args);
    va_end(args);
    lines_wrap(lines, width, prefix, prefix, text.ptr);
}

void lines_add_diff(GPtrArray *lines, int width, const char *prefix, const char *diff)
{
    g_autofree char *rest = g_strconcat(prefix, "       ", NULL);
    bool in_hunk = false;
    unsigned long number = 0; /* in the new file */

    for (dsh_str left = dsh_str_of(diff), line; dsh_text_next_line(&left, &line);) {
        g_autofree char *text =
            g_strndup(line.ptr, line.len - dsh_str_is(dsh_text_tail(line, 1), "\r"));
        bool is_header = g_str_has_prefix(text, "@@ ") && strchr(text, '+');
        DSH_BUF(gutter);
        DSH_BUF(shown);

        in_hunk = is_header || (in_hunk && !g_str_has_prefix(text, "diff "));
        if (is_header)
            number = strtoul(strchr(text, '+') + 1, NULL, 10);
        if (!in_hunk || is_header || *text == '\\') {
            if (!g_str_has_prefix(text, "--- ") && !g_str_has_prefix(text, "diff ") &&
                !g_str_has_prefix(text, "index "))
                lines_add(lines, width, prefix, DIM "%s", text);
            continue;
        }
        dsh_buf_printf(&gutter, *text == '-' ? "%s      " : "%s" DIM "%5lu ", prefix, number);
        number += *text != '-';
        dsh_buf_puts(&shown, *text == '+' ? GOOD : *text == '-' ? BAD : PLAIN);
        style(&shown, "%s", text);
        lines_wrap(lines, width, gutter.ptr, rest, shown.ptr);
    }
}
