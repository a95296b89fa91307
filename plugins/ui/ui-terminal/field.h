/* Text that is being typed. */
#ifndef UI_TERMINAL_FIELD_H
#define UI_TERMINAL_FIELD_H

#include "screen.h"

/* One character of the text that stands for more. */
struct chip {
    char *label, *text;
    char *image; /* NULL, or one to attach: its absolute path, or a stored one as JSON */
};

struct field {
    GString *text;
    size_t cursor; /* a byte offset */
    bool multiline, masked;
    GPtrArray *chips; /* all that it ever had, since an earlier text may come back */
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
/* Appends text as a field would hold it. */
void field_clean(const char *text, bool multiline, dsh_buf *clean);
void field_add_chip(struct field *field, const char *label, const char *text, const char *image);
/* The chip that a character stands for, or NULL. */
const struct chip *field_chip(const struct field *field, const char *character);
/* Appends the text, with what each chip stands for. */
void field_expand(const struct field *field, dsh_buf *text);
/* False if the key is no edit, or moves up or down out of the text. */
bool field_press(struct field *field, const struct press *press);
int field_rows(const struct field *field, int width);
/* Shows `hint` while it is empty. */
struct cursor field_draw(const struct field *field, struct box box, const char *hint);

#endif
