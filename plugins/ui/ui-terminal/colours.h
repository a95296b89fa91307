/* The syntax colours that are known, and the text that should be coloured next. */
#ifndef UI_TERMINAL_COLOURS_H
#define UI_TERMINAL_COLOURS_H

#include "lines.h"

struct colouring {
    char *syntax; /* the highlighter's option that names it */
    char *text;
    char *inks; /* a style's letter for each byte of the text; NULL until they are known */
};

struct colours {
    GQueue known; /* the most recently used comes first */
    size_t bytes;
    struct colouring *wanted;
    bool is_growing; /* the wanted text starts as a known one does */
    bool is_off;
};

void colouring_free(void *data);
void colours_clear(struct colours *colours);
/* Fills in the inks of an inert text, as far as they are known. False if some are yet to come. */
bool colours_find(struct colours *colours, const char *syntax, const char *text, char *inks);
/* Takes over a colouring, with what the highlighter made of its text. Only the colours are read
 * from that, and only if the rest of it is the text. */
void colours_learn(struct colours *colours, struct colouring *colouring, const char *output);

#endif
