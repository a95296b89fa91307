/* Changing an index: aside, under git's own lock, and then in one rename. */
#ifndef WORKTREE_INDEX_H
#define WORKTREE_INDEX_H

#include "snapshot.h"

/* Gives each change's path its `after` in an index file. `flags` are a git call's. */
int index_apply(const struct checkout *checkout, const char *index, const GArray *changes,
                unsigned flags);
/* Writes a copy of the snapshot's index that holds `tree`. Entries keep their flags. */
int index_draft(struct snapshot *snapshot, const char *tree, const char *folder, const char *name);

/* Takes index.lock, with `owner` written in it, unless `owner` has it. Code: local_busy. */
int index_lock(const struct checkout *checkout, const char *owner);
/* Under the lock: drafts the next index, and puts it in place. */
int index_prepare(struct snapshot *snapshot, const char *tree);
int index_install(const struct checkout *checkout);
/* Removes the lock and the draft, only if `owner` has the lock. */
int index_unlock(const struct checkout *checkout, const char *owner);

#endif
