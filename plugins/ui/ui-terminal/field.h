/* Text that is being typed. */
#ifndef UI_TERMINAL_FIELD_H
#define UI_TERMINAL_FIELD_H

#include "screen.h"

struct field {
    GString *text;
    size_t cursor; /* a byte offset */
    bool multiline, masked;
};

/* Where the cursor is on the screen; `y` is negative if it is hidden. */
struct cursor {
    int y, x;
};

struct field field_new(bool multiline);
void field_clear(struct field *field);
void field_set(struct field *field, const char *text);
/* Takes `before` bytes from in front of the cursor, and puts `text` there. */
void field_replace(struct field *field, size_t before, const char *text);
/* False if the key is no edit, or moves up or down out of the text. */
bool field_press(struct field *field, const struct press *press);
int field_rows(const struct field *field, int width);
/* Shows `hint` while it is empty. */
struct cursor field_draw(const struct field *field, struct box box, const char *hint);

#endif
