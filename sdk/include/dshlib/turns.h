/* Taking turns back out of a session's history. */
#ifndef DSHLIB_TURNS_H
#define DSHLIB_TURNS_H

#include <dshlib/session.h>

/* The end of the history, from the start of one turn on. */
typedef struct dsh_turn_span {
    int64_t turn;        /* the first that it holds; 0 if there is no such span */
    int64_t first, last; /* seqs */
    int64_t prompt;      /* the seq of that turn's first message from the user, or -1 */
} dsh_turn_span;

/* Finds the span that starts at turn `from`, or at the next one that is in the history. With `from`
 * at 0 it takes the newest turn that is there and not undone. There is none once that turn has been
 * compacted. */
int dsh_turns_find(dsh_session *session, int64_t from, dsh_turn_span *span, dsh_error *err);
/* Puts a note from the row in the place of a span. */
int dsh_turns_take_back(dsh_ctx *ctx, dsh_session *session, const dsh_turn_span *span,
                        const char *note, dsh_error *err);

/* An undo only marks its turns, so that a redo has nothing to put back. This is the first marked
 * turn, or 0. */
int64_t dsh_turns_undone(dsh_session *session);
/* Takes the marked turns out. Call it before you read or rewrite the history between turns. */
int dsh_turns_settle(dsh_ctx *ctx, dsh_session *session, dsh_error *err);

#endif
