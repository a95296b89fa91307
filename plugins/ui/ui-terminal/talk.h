/* The transcript on the screen: blocks that are laid out only when they come into view. */
#ifndef UI_TERMINAL_TALK_H
#define UI_TERMINAL_TALK_H

#include "screen.h"

struct block {
    cJSON *entry;  /* dsh/transcript.h; or of the kinds "output" and "ask", which are not logged */
    cJSON *result; /* of a call */
    char *piece;   /* its part of a long reply, which has several blocks; else NULL */
    bool continues, is_live;
    bool toggled;     /* the user has folded or unfolded it */
    GPtrArray *lines; /* at `width`; NULL until it is shown */
    int width;
};

struct talk {
    GQueue blocks;
    int64_t first, end; /* the seqs that the blocks cover */
    dsh_buf text;       /* of the live reply's last block */
    dsh_buf reasoning;
    size_t streamed; /* bytes of the live reply */
    bool is_streaming;
    bool unfolded;    /* everything */
    int width;        /* set it before drawing */
    GList *anchor;    /* the block at the bottom of the view; NULL while the view follows the end */
    int hidden;       /* how many of its lines are below the view */
    GPtrArray *shown; /* each row's block in the last frame */
};

void talk_init(struct talk *talk);
void talk_clear(struct talk *talk);
/* Takes over an entry. */
void talk_add(struct talk *talk, cJSON *entry);
/* Puts a page of older entries in front. */
void talk_add_page(struct talk *talk, const cJSON *page);
/* Shows an ask, which it copies, after everything else; NULL shows none. */
void talk_set_ask(struct talk *talk, const cJSON *ask);
/* The text of the newest reply, or of the last message in a scrolled view; NULL if none. */
const char *talk_last_reply(const struct talk *talk);

/* view.c */
/* How many lines are above the bottom of the view, counting no further than `enough`. */
int talk_lines_above(const struct talk *talk, int enough);
void talk_draw(struct talk *talk, struct box box);
/* Up for a positive count. */
void talk_scroll(struct talk *talk, int lines, int height);
void talk_click(struct talk *talk, int row);
void talk_unfold(struct talk *talk);

/* blocks.c */
GPtrArray *block_lines(const struct talk *talk, struct block *block);
bool block_is(const struct block *block, const char *kind);

#endif
