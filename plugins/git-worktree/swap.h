/* Changing files in a checkout by renames alone.
 *
 * The new files wait in a stage on the same file system, and each old one is parked there, as it
 * is. So a swap needs no space once it has begun, and can be run to either side after a crash.
 */
#ifndef WORKTREE_SWAP_H
#define WORKTREE_SWAP_H

#include "snapshot.h"

enum side {
    BEFORE,
    AFTER,
};

struct move {
    const char *path;
    struct leaf images[2]; /* by side */
    const char *slots[2];  /* where in the stage each side's file is while it is not at `path` */
    bool lossy;            /* git could not make the file of BEFORE again from what it stores */
};

struct swap {
    const struct checkout *checkout;
    int top, stage;
    const char *stage_path;
    GArray *moves;
    GHashTable *folders[2]; /* the folders of each side, to their modes; 0 for the usual one */
};

/* An empty swap that can be checked, but not built. */
struct swap *swap_unstaged(const struct checkout *checkout);
/* An empty swap, in the stage that goes with a worktree's id. */
struct swap *swap_new(const struct checkout *checkout, const char *id);
struct swap *swap_load(const struct checkout *checkout, const char *id, const cJSON *stored);
cJSON *swap_store(const struct swap *swap);
void swap_add_folder(struct swap *swap, enum side side, const char *path, unsigned mode);
/* Removes the stage, with what is parked in it. */
int swap_remove_stage(const struct checkout *checkout, const char *id);

/* Makes the moves of a swap that has just been checked. */
int swap_run(const struct swap *swap);
/* Brings a swap that was cut short to one side. If any path is as neither side has it, this writes
 * nothing. Code: recovery_unsafe. */
int swap_settle(const struct swap *swap, enum side to);

/* Plans the moves that make `changes` in the snapshot's checkout, builds the new files in the
 * stage, and has the snapshot watch the old ones. `target` is the tree that the changes lead to.
 * If they undo an earlier swap, `undone` gives it and the tree that it started from, and its parked
 * files are used where they fit. Codes: local_obstruction, nested_repository, stale_local. */
struct undone {
    const struct swap *swap;
    const char *tree;
};
int swap_build(struct swap *swap, struct snapshot *snapshot, const GArray *changes,
               const char *target, const struct undone *undone);
/* Makes the same checks, and writes nothing. */
int swap_check(struct snapshot *snapshot, const GArray *changes);

#endif
