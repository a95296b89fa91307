/* A file that a command has moved in from a place that is not covered, such as an ignored folder,
 * looks like a new one. Undo cannot put it back there, so it must not delete it. */
#ifndef CHECKPOINTS_MOVED_H
#define CHECKPOINTS_MOVED_H

#include "store.h"

/* What tells such a file from others: it is older than the turn, and no record had its inode. */
struct origins {
    int64_t turn, began_ns;
    GHashTable *inodes; /* of the recorded files that scans have found changed or gone, as a set */
};

/* Call it before each call. It starts afresh if the turn is a new one. */
void origins_begin(struct origins *origins, int64_t turn);
/* Whether a change that a scan has just found is such a move. `root` is the space, open. */
bool origins_is_move(const struct origins *origins, int root, const struct change *change);

/* The changes that can be taken back without deleting a moved file. Each such file gets a line in
 * `unrestored`. */
struct changes *moved_spare(dsh_op *op, const struct store *store, const struct changes *changes,
                            dsh_names *unrestored);

#endif
