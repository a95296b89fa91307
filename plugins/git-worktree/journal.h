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
int journal_secure(struct task *task, struct snapshot *snapshot, const char *index);
/* Installs that draft, and unlocks. */
int journal_release(struct task *task, const struct snapshot *snapshot, const char *index);
/* Ends a journal whose operation has changed nothing. */
int journal_cancel(struct task *task);

/* Ends whatever the record has under way. */
int journal_settle(struct task *task);
/* Leaves a task that has failed in a state of rest, and adds to its error. Always fails. */
int journal_after_failure(struct task *task);
int recover_run(struct task *task);

#endif
