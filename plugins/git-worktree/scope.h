/* Which records a caller sees, which one a request means, and whether the caller may act on it. */
#ifndef WORKTREE_SCOPE_H
#define WORKTREE_SCOPE_H

#include "task.h"

/* The records that the caller may see, oldest first. */
GPtrArray *scope_visible(struct task *task);
/* Sets the task's record and id. Codes: target_unselected, checkout_missing, project_mismatch,
 * project_not_found, not_owner. */
int scope_select(struct task *task, enum verb verb);
bool scope_may_act(struct task *task, const cJSON *record, enum verb verb);
/* Whether a later iteration has taken its place. */
bool scope_is_superseded(const struct task *task, const cJSON *record);

#endif
