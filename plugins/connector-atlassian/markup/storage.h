/* A page as Markdown, with the map from that back to its stored bytes. */
#ifndef MARKUP_STORAGE_H
#define MARKUP_STORAGE_H

#include "markup.h"
#include "xml.h"

enum span_kind {
    SPAN_INLINE, /* a run of text, or the inside of a paragraph or heading */
    SPAN_CODE,   /* the body of a code macro */
    SPAN_BLOCKS, /* this and the next two hold only members */
    SPAN_ITEMS,
    SPAN_ROWS,
    SPAN_MEMBER,
};

struct span {
    enum span_kind kind;
    struct range shown, stored;
    bool lossy; /* it holds something that neither Markdown nor a placeholder expresses */
    struct span *first, *last, *next;
};

#define PLACEHOLDER_HASH_LENGTH 10

struct view {
    dsh_str storage; /* borrowed */
    dsh_buf markdown;
    struct span *root;
    GPtrArray *spans;
    GHashTable *placeholders; /* from a hash to the stored element */
    size_t placeholder_count; /* with repeats */
    size_t append_at;         /* in `storage`; inside the page's layout, if it has one */
};

int view_build(struct view *view, dsh_str storage, dsh_error *err);
void view_clear(struct view *view);
#define VIEW(name) DSH_CLEANUP(view_clear) struct view name = {0}

/* As storage_write, but the placeholders of `page`, which may be NULL, become their elements. */
int storage_write_for(const struct view *page, dsh_str markdown, dsh_buf *out, dsh_error *err);
/* Appends a form that is equal for all ways of saying the same. False if there is none. */
bool storage_write_canonical(dsh_str markdown, dsh_buf *out);
/* How often text has the shape of a placeholder, in code too. */
size_t storage_count_placeholders(const char *markdown);
void storage_write_cdata(dsh_str text, dsh_buf *out);

#endif
