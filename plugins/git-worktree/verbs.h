/* The operations. Each runs under the repository's lock, on a record whose state allows it, and
 * makes every check before its first write. A `_recover` ends the journal of its operation. */
#ifndef WORKTREE_VERBS_H
#define WORKTREE_VERBS_H

#include "salvage.h"

/* The names on conflict markers. */
#define TASK_LABEL "the task"
#define LOCAL_LABEL "Local"

/* create.c. `create_run` takes the lock itself. */
int create_run(struct task *task);
int next_run(struct task *task);
int create_recover(struct task *task);

/* populate.c: both work on the open worktree. */
int populate_files(struct task *task);
/* Brings each submodule to its commit. One that Local cannot supply is named, and is no failure. */
int populate_modules(struct task *task);
/* In a submodule's git directory: the path of the repository that it was filled from. */
#define MODULE_SOURCE_FILE "dshc-source"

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
/* Appends the `files` of its result as text. */
void diff_write(const cJSON *files, dsh_buf *text);
/* Some changes as one patch, within the limit of a single file's. */
const char *diff_text(struct task *task, const dsh_git_changes *changes);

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

/* resolve.c */
int resolve_run(struct task *task);
int resolve_recover(struct task *task);
/* After the proposal's merge has met a conflict: fails with its lines. Code: apply_conflict. */
int resolve_refuse(struct task *task, const struct proposal *proposal);

/* receipt.c */
#define RECEIPT_REF "previews/receipt"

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
/* Keeps one more tree alive with it. */
int receipt_pin_touch_ups(struct task *task, const char *touched_up);
/* Once the record has no receipt: removes its stage and its ref. */
int receipt_release(struct task *task);

/* touchup.c */
/* Puts the present touch-ups in the record, unsaved. */
int touchup_note(struct task *task);
/* Amends the plan with them, if the request names them. Code: preview_modified. */
int touchup_accept(struct task *task, struct plan *plan, dsh_git_layers *now);
/* Merges them into the worktree, and salvages those that do not fit. */
int touchup_keep(struct task *task, const char *previewed, const char *touched_up);
int touchup_recover(struct task *task);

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
/* The message with LF line ends and no white space around it. Code: invalid_input. */
const char *commit_tidy(struct task *task, const char *message);
/* A commit by dshc itself, on the snapshot's HEAD, that only keeps a tree. */
const char *commit_keep(const dsh_git_snapshot *at, const char *tree, const char *message);
const char *commit_create(const dsh_git_snapshot *at, const char *tree, const char *message,
                          bool may_sign);
/* Adds to a journal and begins it, then moves the snapshot's ref and gives its index a tree. */
int commit_land(struct task *task, cJSON *journal, dsh_git_snapshot *at, const char *commit,
                const char *index);
/* Returns 1 if the journal's commit has landed, and 0 if the journal has been cancelled. */
int commit_recover(struct task *task, dsh_git_checkout *checkout);

/* hooks.c: runs pre-commit and commit-msg, and returns the message that they leave. Codes:
 * hook_failed, and confirmation_required if they cannot be confined. */
const char *hooks_verify(struct task *task, dsh_git_snapshot *at, const char *tree,
                         const char *message, bool confine);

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

/* remains.c: salvages all that exists only in the worktree. `isolated` is NULL if its folder is
 * gone. */
int remains_salvage(struct task *task, const dsh_git_snapshot *isolated, bool is_delivered);

#endif
