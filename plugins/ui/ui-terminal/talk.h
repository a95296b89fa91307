/* A run of the view's blocks on the screen. They are laid out only when they come into view. */
#ifndef UI_TERMINAL_TALK_H
#define UI_TERMINAL_TALK_H

#include "page.h"
#include "screen.h"

/* A long reply is several blocks, so that a frame costs the same however long it is. */
struct block {
    cJSON *entry;      /* docs/view.md; or of our own kinds "output", "text", "file" and "ask" */
    bool continues;    /* it is a later piece of a reply, and the first one owns the entry */
    dsh_buf piece;     /* of the reply's text */
    size_t carried;    /* how much of that only reopens a block of code */
    dsh_buf reasoning; /* of a reply */
    size_t weight;     /* about how much memory it takes, without its lines */
    bool toggled;      /* the user has folded or unfolded it */
    GPtrArray *lines;  /* at `width`; NULL until it is shown */
    int width;
    bool awaits_colours, has_timer;
};

struct talk {
    GQueue blocks;
    size_t weight;
    struct colours *colours;
    bool unfolded;  /* everything */
    struct box box; /* set it before scrolling or drawing */
    GList *anchor;  /* the block at the top of the view; NULL while the view follows the end */
    int skipped;    /* how many of its lines are above the view */
    int laid_out;   /* blocks, since the lines of those out of view were freed */
};

static inline struct block *block_at(const GList *link)
{
    return link->data;
}

/* blocks.c */
bool block_is(const struct block *block, const char *kind);
void block_forget_lines(struct block *block);
GPtrArray *block_lines(struct talk *talk, const GList *link);

/* talk.c */
void talk_clear(struct talk *talk);
GList *talk_find(const struct talk *talk, const char *id);
/* Takes over an entry, and puts it before a block, or at the end if that is NULL. */
void talk_insert(struct talk *talk, GList *before, cJSON *entry);
/* The same for a dsh_jsonf template, at the end. */
void talk_add(struct talk *talk, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes over the entry. */
void talk_replace(struct talk *talk, GList *link, cJSON *entry);
void talk_append(struct talk *talk, GList *link, const char *member, const char *text);
/* Removes a block with its later pieces. */
void talk_remove(struct talk *talk, GList *link);
/* Shows an ask, which it copies, after everything else; NULL shows none. */
void talk_set_ask(struct talk *talk, const cJSON *ask);
/* Appends the whole text of a message or a reply. */
void talk_text(const GList *link, dsh_buf *text);

/* scroll.c. These two count from the top of the view, and no further than `enough`. */
int talk_lines_above(struct talk *talk, int enough);
int talk_lines_below(struct talk *talk, int enough);
/* Up for a positive count. */
void talk_scroll(struct talk *talk, int lines);
/* How far a key scrolls; 0 if it does not. */
int talk_scroll_of(const struct talk *talk, int key);
/* The block on a row of the view, or the last one if there is none; NULL if there are no blocks. */
GList *talk_block_on(struct talk *talk, int row);
/* True if a timer is in view. */
bool talk_draw(struct talk *talk);
void talk_toggle(struct talk *talk, GList *link);
void talk_unfold(struct talk *talk);
/* More colours are known now. */
void talk_recolour(struct talk *talk);

#endif
