/* Styled text, and its wrapping into lines. A style is the byte 1 and a letter, and holds until the
 * next of its sort: a small letter is an ink, and a capital the ground behind it. Outside text
 * enters only through `style`, which makes it inert, so it can set none. */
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
#define CAUTION "\1y"
/* Code has the inks k and f too. The grounds B and S are those of a line's changed words. */
#define ADDED \
    "\1"      \
    "A"
#define REMOVED "\1R"

enum {
    LEAST_ROOM = 8 /* no line is wrapped to fewer cells */
};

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
/* Makes every style dim. */
void lines_fade(GPtrArray *lines);

#endif
