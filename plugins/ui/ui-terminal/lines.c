#include "lines.h"
#include <wchar.h>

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
    char ink[] = PLAIN, ground[] = {'\0', '\0', '\0'};

    do {
        const char *end = line_end(at, MAX(width - styled_width(prefix), LEAST_ROOM));

        g_ptr_array_add(lines,
                        g_strdup_printf("%s%s%s%.*s", prefix, ground, ink, (int)(end - at), at));
        for (; at < end; at++)
            if (*at == STYLE_MARK)
                memcpy(g_ascii_isupper(at[1]) ? ground : ink, at, 2);
        at += *end == '\n' || *end == ' ';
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

void lines_fade(GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *line = lines->pdata[i];

        for (char *at = line; (at = strchr(at, STYLE_MARK)); at++)
            at[1] = 'd';
        lines->pdata[i] = g_strconcat(DIM, line, NULL);
    }
}
