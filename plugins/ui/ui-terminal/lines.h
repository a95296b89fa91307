/* Styled text, and its wrapping into lines. A style is the byte 1 and a letter, and holds until the
 * next. Outside text enters only through `style`, which makes it inert, so it can set none. */
#ifndef UI_TERMINAL_LINES_H
#define UI_TERMINAL_LINES_H

#include <dshlib.h>

#define STYLE_MARK '\1'
#define PLAIN "\1p"
#define DIM "\1d"
#define BOLD "\1b"
#define ITALIC "\1i"
#define LINK "\1u"
#define CODE "\1c"
#define GOOD "\1g"
#define BAD "\1r"
#define WARN "\1w"
#define ACCENT "\1a"

/* Appends `format`, whose only conversions are %s and %ld. */
void style(dsh_buf *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
void style_v(dsh_buf *out, const char *format, va_list args) G_GNUC_PRINTF(2, 0);

/* Terminal cells. */
int character_width(gunichar character);
int styled_width(const char *text);

/* An array of styled lines, which owns them. */
GPtrArray *lines_new(void);
/* Wraps styled text at spaces. `first` starts its first line, and `rest` each other. */
void lines_wrap(GPtrArray *lines, int width, const char *first, const char *rest, const char *text);
/* The same for a `style` format, with one prefix. */
void lines_add(GPtrArray *lines, int width, const char *prefix, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* A unified diff, in colour and with line numbers. */
void lines_add_diff(GPtrArray *lines, int width, const char *prefix, const char *diff);
/* markdown.c */
void lines_add_markdown(GPtrArray *lines, int width, const char *prefix, dsh_str markdown);

#endif
