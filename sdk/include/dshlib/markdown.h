/* Writes Markdown from another markup. Spaces, breaks and opening marks wait until content follows,
 * so no mark ever borders on a space and no line ends in one. */
#ifndef DSHLIB_MARKDOWN_H
#define DSHLIB_MARKDOWN_H

#include <dshlib/text.h>

/* Start it as {.out = buffer}. */
struct dsh_md {
    dsh_buf *out;
    dsh_buf prefix;  /* of each new line: the indents and quote marks */
    dsh_buf opening; /* marks that wait for content */
    int breaks;      /* waiting: 1 for a new line, 2 for a new block */
    bool space;      /* waiting */
    bool begun;      /* this line, item or cell has content */
    bool in_cell;    /* where a line break is <br> */
    int links;       /* open ones */
    size_t losses;   /* how often something could not be expressed; callers add to it */
};

void dsh_md_clear(struct dsh_md *md);
#define DSH_MD(name, buffer) DSH_CLEANUP(dsh_md_clear) struct dsh_md name = {.out = (buffer)}

void dsh_md_line(struct dsh_md *md);
void dsh_md_block(struct dsh_md *md);

/* Text, with its white space collapsed. Returns the offset at which it starts. */
size_t dsh_md_text(struct dsh_md *md, dsh_str text);
/* Markup that counts as content. */
void dsh_md_raw(struct dsh_md *md, const char *markup);
void dsh_md_code_span(struct dsh_md *md, dsh_str code);
/* Returns the offset of the code. */
size_t dsh_md_code_block(struct dsh_md *md, const char *language, const char *title, dsh_str code);

/* `mark` is "**", "*" or "~~". */
void dsh_md_open(struct dsh_md *md, const char *mark);
void dsh_md_close(struct dsh_md *md, const char *mark);
void dsh_md_link_open(struct dsh_md *md);
void dsh_md_link_close(struct dsh_md *md, dsh_str url, const char *title);

void dsh_md_heading(struct dsh_md *md, int64_t level);
/* These indent what follows, until dsh_md_leave is given their result. `number` is -1 for
 * a bullet. */
size_t dsh_md_item(struct dsh_md *md, int64_t number);
size_t dsh_md_quote(struct dsh_md *md);
void dsh_md_leave(struct dsh_md *md, size_t outer);
/* Before a list, which follows the text of an item without a blank line. */
void dsh_md_list(struct dsh_md *md);

/* A row is dsh_md_cell for each cell, then dsh_md_row_end, which is given the number of cells after
 * a table's first row, and otherwise 0. A table in a cell is for the caller to flatten. */
void dsh_md_cell(struct dsh_md *md);
void dsh_md_row_end(struct dsh_md *md, size_t header_cells);

#endif
