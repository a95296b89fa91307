/* The terminal itself: taking it, giving it back, painting on it and reading from it. There is one
 * in a process, and only the front end's own thread may use it. */
#ifndef UI_TERMINAL_SCREEN_H
#define UI_TERMINAL_SCREEN_H

#include "lines.h"

struct box {
    int top, left, height, width;
};

/* A key is a character, or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 0x200000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_PASTE,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_F0,
};
#define WITH_CTRL(letter) ((letter)&0x1F)
#define WITH_ALT(key) ((key) | 0x400000)

struct press {
    int key;
    int y, x;         /* of the mouse */
    dsh_buf text;     /* of a paste; the reader's to free */
    bool is_followed; /* of a key with Alt: more input came right behind it */
};

/* Fails if the standard streams are no terminal. */
int screen_check(dsh_error *err);
/* `wake` is an eventfd that is written to when a signal wants the loop. */
int screen_open(int wake, dsh_error *err);
void screen_close(void);
/* Acts on a resize or a request to stop. */
void screen_attend(void);
void screen_suspend(void);
/* [blocks] Lets the user change `text` in their editor, through a file in `folder`. */
int screen_edit(const char *folder, dsh_buf *text, dsh_error *err);
void screen_copy(const char *text);
void screen_bell(void);
void screen_title(const char *title);
bool screen_has_colours(void);
void screen_repaint(void);

/* Clears the next frame, and returns its size. */
struct box screen_begin(void);
/* Paints one styled line over a row of the box, cut to its width. */
void screen_put(struct box box, int row, const char *text, bool selected);
/* Shows the frame, with the cursor at a place, or hidden if `y` is negative. */
void screen_end(int y, int x);

/* keys.c: false if no key is waiting. */
bool screen_read(struct press *press);
void screen_define_keys(void);

static inline bool box_has(struct box box, int y, int x)
{
    return y >= box.top && y < box.top + box.height && x >= box.left && x < box.left + box.width;
}

#endif
