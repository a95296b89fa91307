/* The operations. Each runs under the repository's lock, on a record whose state allows it, and
 * makes every check before its first write. A `_recover` ends the journal of its operation. */
#ifndef WORKTREE_VERBS_H
#define WORKTREE_VERBS_H

#include "task.h"

/* create.c. `create_run` takes the lock itself. */
int create_run(struct task *task);
int next_run(struct task *task);
int create_recover(struct task *task);

/* review.c */
int ready_run(struct task *task);
int continue_run(struct task *task);
/* The task's side of the merge. */
struct work {
    dsh_git_snapshot *isolated;
    const char *base_commit, *base; /* the latter is its tree */
    dsh_git_changes *changes;       /* from `base` to the worktree's files */
};
int review_find_work(struct task *task, dsh_git_snapshot *isolated, const char *local_head,
                     struct work *work);
/* Scans the worktree, and Local only for its HEAD. */
int review_scan(struct task *task, struct work *work);
/* Whether the work is of a kind that can be delivered. */
int review_check_work(struct task *task, const struct work *work);
/* Checks the work, and puts a new review of it in the record, unsaved. */
int review_add(struct task *task, const struct work *work);
/* Fails if the record has a review, and it is of other work. Code: stale_isolated. */
int review_check_current(struct task *task, const dsh_git_snapshot *isolated);
/* The same, and a stale review is dropped. */
int review_require_current(struct task *task, const dsh_git_snapshot *isolated);
/* Code: nested_repository. */
int review_check_nested(struct task *task, const dsh_git_snapshot *isolated);
/* Names what differs from a tree that the worktree had earlier. */
const char *review_names_changed(struct task *task, const dsh_git_snapshot *isolated,
                                 const char *tree);
/* The changed files through which git would run something. */
dsh_names *review_find_sensitive(struct task *task, const dsh_git_changes *changes);

/* diff.c */
int diff_run(struct task *task);

/* preview.c */
int preflight_run(struct task *task);
int preview_run(struct task *task);
int preview_recover(struct task *task);
struct proposal {
    struct work work;
    dsh_git_snapshot *local;
    struct plan plan;
};
/* Scans both checkouts and merges. It writes nothing but objects. */
int preview_propose(struct task *task, struct proposal *proposal);
/* With `transient`, recovery takes the preview back unless it has been finalized. */
int preview_apply(struct task *task, const struct proposal *proposal, bool transient);

/* receipt.c */
struct receipt {
    struct plan plan;
    dsh_git_swap *swap;
    GHashTable *unwritten; /* touched paths whose files the preview left alone */
};
int receipt_issue(struct task *task, const struct proposal *proposal,
                  const struct receipt *receipt);
int receipt_load(struct task *task, struct receipt *receipt);
/* Local as it is now, which must be on the preview's branch. Code: stale_local. */
dsh_git_snapshot *receipt_observe(struct task *task, const struct receipt *receipt,
                                  bool with_flags);
/* The changes that are not to unwritten paths. */
dsh_git_changes *receipt_written(struct task *task, const struct receipt *receipt,
                                 const dsh_git_changes *changes);
/* Once the record has no receipt: removes its stage and its ref. */
int receipt_release(struct task *task);

/* rollback.c */
int rollback_run(struct task *task);
int rollback_to(struct task *task, enum state next);
int rollback_recover(struct task *task);

/* finalize.c */
int finalize_run(struct task *task);
int finish_run(struct task *task);
int finalize_recover(struct task *task);

/* checkpoint.c */
int checkpoint_run(struct task *task);
int checkpoint_recover(struct task *task);
/* Returns 1, with the first result, if the request has been served before. */
int checkpoint_replay(struct task *task);
const char *checkpoint_generation(struct task *task, const cJSON *record);

/* commit.c */
/* The request's message, or else `fallback`. Code: invalid_input. */
const char *commit_message(struct task *task, const char *fallback);
/* Runs pre-commit and commit-msg, and returns the message that they leave. Code: hook_failed. */
const char *commit_verify(struct task *task, dsh_git_snapshot *at, const char *tree,
                          const char *message);
const char *commit_create(const dsh_git_snapshot *at, const char *tree, const char *message,
                          bool may_sign);
/* Adds to a journal and begins it, then moves the snapshot's ref and gives its index a tree. */
int commit_land(struct task *task, cJSON *journal, dsh_git_snapshot *at, const char *commit,
                const char *index);
/* Returns 1 if the journal's commit has landed, and 0 if the journal has been cancelled. */
int commit_recover(struct task *task, dsh_git_checkout *checkout);

/* cleanup.c */
int cleanup_run(struct task *task);
int retain_run(struct task *task);
int discard_run(struct task *task);
int remove_run(struct task *task);
int cleanup_recover(struct task *task);
/* Enters the state, unsaved, in which a delivered worktree waits. */
void cleanup_schedule(struct task *task, const char *retention);
bool cleanup_is_due(const cJSON *record);
/* 1 if the delivered commit is in the history of Local's HEAD or of its branch, else 0. */
int cleanup_find_commit(struct task *task);
/* Cleans up if that is due. What stands in the way is noted in the record, and is no failure. */
void cleanup_if_due(struct task *task);

/* salvage.c: keeps, in HOME/salvage, files that git does not hold. */
int salvage_ignored(struct task *task, const dsh_git_snapshot *isolated);
/* A swap's parked files: the lossy ones, or all. */
int salvage_parked(struct task *task, dsh_git_swap *swap, bool all);

#endif
