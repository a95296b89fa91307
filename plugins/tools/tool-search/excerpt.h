/* Writes grep's lines: each match, and the lines around it in the same file. */
#ifndef TOOL_SEARCH_EXCERPT_H
#define TOOL_SEARCH_EXCERPT_H

#include <dshlib.h>

/* A file in a text that has several, end to end. Lines count from the start of that text. */
struct text_part {
    const char *path;
    int64_t lines_before, last_line;
    bool is_foreign; /* not UTF-8 */
};

struct excerpts {
    dsh_buf json;    /* the items of a list */
    int64_t context; /* lines on each side of a match */

    dsh_str rest; /* of the text */
    int64_t lines_passed;
    const struct text_part *part; /* of the last match */
    int64_t last_owed;            /* the end of that match's context */
};

/* The text is borrowed until excerpts_end. Matches come in order. */
void excerpts_begin(struct excerpts *excerpts, dsh_str text);
void excerpts_add(struct excerpts *excerpts, const struct text_part *part, int64_t line,
                  dsh_str shown);
void excerpts_end(struct excerpts *excerpts);

#endif
