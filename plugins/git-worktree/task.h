/* One verb, applied to one record by one caller. */
#ifndef WORKTREE_TASK_H
#define WORKTREE_TASK_H

#include "plan.h"
#include "refs.h"
#include "registry.h"
#include "state.h"
#include <dshlib/disk.h>
#include <dshlib/space.h>

/* Lists of files in records and results end here; a count stands beside each. */
#define MAX_LISTED_FILES 500

struct task {
    dsh_op *op;
    /* Given by the caller. */
    const cJSON *config;
    dsh_session *session;       /* NULL for the user in a shell */
    const char *cwd;            /* where the caller stands */
    dsh_invocation *invocation; /* NULL unless it is a command */
    cJSON *args;

    cJSON *records; /* as last read */
    cJSON *record;  /* NULL if it has been forgotten */
    const char *id;
    dsh_git_checkout *local, *isolated; /* once opened */
    dsh_git_store *store;
    bool has_staged; /* it has written a preview's stage or refs */

    const char *note_key; /* see task_leave_note */
    const cJSON *note;

    cJSON *result;
    dsh_buf *said;
};

void task_init(struct task *task, dsh_ctx *ctx, dsh_cancel *cancel, dsh_error *err);
void task_clear(struct task *task);
#define TASK(name, ctx, cancel, err)          \
    DSH_CLEANUP(task_clear) struct task name; \
    task_init(&name, ctx, cancel, err)

#define task_fail(task, code, ...) dsh_op_fail((task)->op, code, __VA_ARGS__)
/* Adds a line to the message that the caller gets. */
void task_say(struct task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);
void task_progress(struct task *task, const char *text);
/* "1 file", "2 files". */
const char *task_count(struct task *task, size_t count, const char *noun);
/* Runs a step whose failure is no failure of the operation. Returns its message, or NULL. */
const char *task_attempt(struct task *task, int (*step)(struct task *task));

const char *task_text(const struct task *task, const char *key);
cJSON *task_part(const struct task *task, const char *key);
bool task_flag(const struct task *task, const char *argument);
/* The name of a ref of this worktree's. */
const char *task_ref(struct task *task, const char *name);

/* Has a member saved in the record, or dropped if it is NULL, although the task is about to fail.
 * Front ends then offer the way out. It lasts until the state changes. */
void task_leave_note(struct task *task, const char *key, const cJSON *note);

/* Takes the lock of a repository, which the task keeps. Returns 0 if that takes longer than
 * `patience_ms` (-1 for no limit), else 1. */
int task_lock(struct task *task, const char *common_dir, int64_t patience_ms);
/* Reads the record anew. Code: checkout_missing. */
int task_reload(struct task *task);
int task_save(struct task *task);
/* The delivery state, even while a phase hides it. */
enum state task_delivery(const struct task *task);
/* Sets the delivery state and its phase, and drops what that state does not keep. */
void task_enter(struct task *task, enum state state);
/* Saves the reason in `op->err` with the phase recovery_required. Always fails. */
int task_need_recovery(struct task *task);

/* Both check that the checkout is still the one in the record. Codes: checkout_mismatch, and
 * project_root_missing or checkout_missing. */
int task_open_local(struct task *task);
int task_open_isolated(struct task *task);
/* Local, found from a folder and not from the record. Code: not_git_repository. */
int task_find_local(struct task *task, const char *folder);
/* A swap in Local: an empty one, or the one that a record has stored. */
dsh_git_swap *task_swap(struct task *task, const cJSON *stored);
dsh_git_swap *task_swap_in(struct task *task, dsh_git_checkout *checkout, const cJSON *stored);
int task_remove_stage(struct task *task);
/* SHA-256 of HEAD, its ref, the index and the files. */
const char *snapshot_fingerprint(const dsh_git_snapshot *snapshot);
/* Whether nothing at all is where the worktree was. */
bool task_folder_is_gone(const struct task *task);
/* Code: project_acceptance_busy. */
int task_check_slot(struct task *task);

#endif
