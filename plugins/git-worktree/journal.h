/* The journal: what a record says of an operation before its first write, so that the operation can
 * be ended after a failure or a crash. */
#ifndef WORKTREE_JOURNAL_H
#define WORKTREE_JOURNAL_H

#include "task.h"

cJSON *journal_new(struct task *task, const char *kind);
/* Saves it in the record. From here on, the task cannot be cancelled. */
int journal_begin(struct task *task, const cJSON *journal);
/* Locks the snapshot's index, checks that nothing has changed, and drafts an index with the tree
 * `index`. If any of it fails, the journal is cancelled. */
int journal_secure(struct task *task, dsh_git_snapshot *snapshot, const char *index);
/* Installs that draft, and unlocks. */
int journal_release(struct task *task, const dsh_git_snapshot *snapshot, const char *index);
/* Ends a journal whose operation has changed nothing. */
int journal_cancel(struct task *task);
/* Removes the index locks that the task holds. */
int journal_unlock(struct task *task);

#endif
