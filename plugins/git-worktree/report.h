/* What a caller is told: the state, what was done, and what can be done next. */
#ifndef WORKTREE_REPORT_H
#define WORKTREE_REPORT_H

#include "task.h"

int status_run(struct task *task);
int list_run(struct task *task);
/* Completes the task's result. A command's has `actions`; a tool's has none of the user's verbs. */
void report_write(struct task *task, enum verb verb, dsh_buf *json);
/* The commands that come next for a record, one a line. */
const char *report_next_steps(struct task *task, const cJSON *record);

#endif
