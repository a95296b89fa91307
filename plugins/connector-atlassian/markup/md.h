/* Writes Markdown, for the readers. Spaces, breaks and opening marks wait until content follows,
 * so no mark ever borders on a space and no line ends in one. */
#ifndef MARKUP_MD_H
#define MARKUP_MD_H

#include <dshlib/text.h>

/* Start it as {.out = buffer}. */
struct md {
    dsh_buf *out;
    dsh_buf prefix;  /* of each new line: the indents and quote marks */
    dsh_buf opening; /* marks that wait for content */
    int breaks;      /* waiting: 1 for a new line, 2 for a new block */
    bool space;      /* waiting */
    bool begun;      /* this line, item or cell has content */
    bool in_cell;    /* where a line break is <br> */
    int links;       /* open ones */
    size_t losses;   /* how often something could not be expressed; the readers add to it */
};

void md_clear(struct md *md);
#define MD(name, buffer) DSH_CLEANUP(md_clear) struct md name = {.out = (buffer)}

void md_line(struct md *md);
void md_block(struct md *md);

/* Text, with its white space collapsed. Returns the offset at which it starts. */
size_t md_text(struct md *md, dsh_str text);
/* Markup that counts as content. */
void md_raw(struct md *md, const char *markup);
void md_code_span(struct md *md, dsh_str code);
/* Returns the offset of the code. */
size_t md_code_block(struct md *md, const char *language, const char *title, dsh_str code);

/* `mark` is "**", "*" or "~~". */
void md_open(struct md *md, const char *mark);
void md_close(struct md *md, const char *mark);
void md_link_open(struct md *md);
void md_link_close(struct md *md, dsh_str url, const char *title);

void md_heading(struct md *md, int64_t level);
/* These indent what follows, until md_leave is given their result. `number` is -1 for a bullet. */
size_t md_item(struct md *md, int64_t number);
size_t md_quote(struct md *md);
void md_leave(struct md *md, size_t outer);
/* Before a list, which follows the text of an item without a blank line. */
void md_list(struct md *md);

/* A row is md_cell for each cell, then md_row_end, which is given the number of cells after a
 * table's first row, and otherwise 0. A table in a cell is for the caller to flatten. */
void md_cell(struct md *md);
void md_row_end(struct md *md, size_t header_cells);

#endif
