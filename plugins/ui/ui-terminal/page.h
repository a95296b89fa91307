/* The lines of one block, while they are laid out. */
#ifndef UI_TERMINAL_PAGE_H
#define UI_TERMINAL_PAGE_H

#include "colours.h"

struct page {
    GPtrArray *lines;
    int width;
    bool is_open; /* nothing is folded */
    struct colours *colours;
    size_t coloured; /* how much has been asked of them */
    bool awaits_colours;
    bool has_timer;
};

/* page.c */
void page_add_gap(struct page *page);
/* One line from a `style` format, which is cut and not wrapped. */
void page_add_line(struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Keeps `most` of the lines from `start` on, and says how many more there are. */
void page_fold(struct page *page, guint start, guint most, const char *prefix);

/* code.c */
void page_add_code(struct page *page, const char *prefix, const char *language, const char *code);
/* One file of a diff, as docs/view.md has it. */
void page_add_file(struct page *page, const char *prefix, const cJSON *file, bool is_named);
void page_add_patch(struct page *page, const char *prefix, const char *patch);

/* markdown.c */
void page_add_markdown(struct page *page, const char *prefix, const char *markdown);

/* call.c: a call, or the end of a job. */
void page_add_call(struct page *page, const cJSON *call);
/* The styled mark of a state, two cells wide. */
const char *mark_of(const char *state);
/* Appends a length of time, such as "1m 5s". */
void style_duration(dsh_buf *out, int64_t ms);

#endif
