/* Ending the operations that a failure or a crash has cut short. */
#ifndef WORKTREE_RECOVERY_H
#define WORKTREE_RECOVERY_H

#include "task.h"

/* Ends whatever the record has under way. */
int recovery_settle(struct task *task);
/* Leaves a task that has failed in a state of rest, and adds to its error. Always fails. */
int recovery_after_failure(struct task *task);
int recover_run(struct task *task);

#endif
