/* What a call does to the repository around the space: where HEAD moves, and what is staged.
 *
 * A move is JSON: {from: {ref, head}, to: {ref, head}, staged: [[path, before, after]]}. An entry
 * of the index is "MODE ID", "" if there is none, or "unmerged". */
#ifndef CHECKPOINTS_BRANCH_H
#define CHECKPOINTS_BRANCH_H

#include "version.h"

/* The repository as it was last seen. Start it zeroed. */
struct branch {
    char *ref, *head; /* NULL outside a repository; `head` is "" before the first commit */
    dsh_file_stamp packed_stamp, index_stamp;
    bool has_index;
    int index; /* git replaces the file and never rewrites it, so this goes on reading as it was */
};

void branch_clear(struct branch *branch);
/* Looks again. If `move` is given and anything has changed, it appends the move. Git is started
 * only if the index has been written, or the refs packed. */
void branch_look(struct branch *branch, dsh_op *op, const char *root, dsh_buf *move);

/* The one move that reverses these, which are in the order of time. NULL if there is nothing to do,
 * or if it is not safe, which `why` then explains. */
cJSON *branch_plan_return(dsh_op *op, const char *root, const cJSON *moves, const char **why);
/* Makes whatever part of a move has not been made, unless something else has moved that part. */
int branch_move(dsh_op *op, const char *root, const cJSON *move, const char *owner);

#endif
