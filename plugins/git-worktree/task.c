#include "task.h"
#include <errno.h>
#include <stdlib.h>

enum {
    LOCK_NOTICE_MS = 1000
};

void task_init(struct task *task, dsh_ctx *ctx, dsh_cancel *cancel, dsh_error *err)
{
    *task = (struct task){0};
    task->op = dsh_op_begin(ctx, cancel, err);
    task->args = dsh_op_json(task->op, cJSON_CreateObject());
    task->result = dsh_op_json(task->op, cJSON_CreateObject());
    task->said = dsh_op_buf(task->op);
}

void task_clear(struct task *task)
{
    dsh_op_end(task->op);
}

void task_say(struct task *task, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    dsh_buf_printf(task->said, "%s%s", task->said->len ? "\n" : "", line);
}

void task_progress(struct task *task, const char *text)
{
    if (task->invocation)
        dsh_invocation_progress(task->invocation, "%s…", text);
}

const char *task_count(struct task *task, size_t count, const char *noun)
{
    return dsh_op_printf(task->op, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *task_attempt(struct task *task, int (*step)(struct task *task))
{
    dsh_error *err = task->op->err, own = {0};

    task->op->err = &own;
    int outcome = step(task);

    task->op->err = err;
    return outcome < 0 ? dsh_op_copy(task->op, dsh_str_of(own.message)) : NULL;
}

const char *task_text(const struct task *task, const char *key)
{
    return json_text(task->record, key);
}

cJSON *task_part(const struct task *task, const char *key)
{
    return dsh_json_get(task->record, key);
}

bool task_flag(const struct task *task, const char *argument)
{
    return dsh_json_bool(task->args, argument, false);
}

const char *task_ref(struct task *task, const char *name)
{
    return dsh_op_printf(task->op, "refs/dshc/worktrees/%s/%s", task->id, name);
}

void task_leave_note(struct task *task, const char *key, const cJSON *note)
{
    task->note_key = key;
    task->note = note;
}

int task_lock(struct task *task, const char *common_dir, int64_t patience_ms)
{
    dsh_op *op = task->op;
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, common_dir, -1);
    const char *folder = dsh_op_printf(op, "%s/worktree-locks/%.24s", op->ctx->home, key);
    int taken = dsh_op_lock(op, folder, patience_ms < 0 ? LOCK_NOTICE_MS : patience_ms);

    if (taken || patience_ms >= 0)
        return taken;
    task_progress(task, "Waiting for another worktree operation in this repository");
    return dsh_op_lock(op, folder, -1);
}

int task_reload(struct task *task)
{
    if (!(task->records = registry_load(task->op)))
        return -1;
    task->record = registry_find(task->records, task->id);
    if (!task->record)
        return task_fail(task, "checkout_missing", "worktree %.8s is no longer on record",
                         task->id);
    return 0;
}

int task_save(struct task *task)
{
    return registry_save(task->op, task->record);
}

enum state task_delivery(const struct task *task)
{
    return state_named(task_text(task, "delivery"));
}

void task_enter(struct task *task, enum state state)
{
    dsh_op *op = task->op;

    json_set(op, task->record, "delivery", "%s", state_name(state));
    json_set(op, task->record, "phase", "%s", state_phase(state));
    json_drop(op, task->record, "journal");
    json_drop(op, task->record, "problem");
    json_drop(op, task->record, "touch_ups");
    json_drop(op, task->record, "conflict");
    if (state != STATE_PREVIEW && state != STATE_DETACHED)
        json_drop(op, task->record, "receipt");
    if (state == STATE_WORKING || state_is_closed(state))
        json_drop(op, task->record, "review");
    if (state_is_closed(state))
        json_drop(op, task->record, "expires_at");
}

int task_need_recovery(struct task *task)
{
    dsh_error *err = task->op->err;

    if (task->op->lock >= 0 && task_part(task, "revision") &&
        !state_is_closed(state_of(task->record))) {
        json_set(task->op, task->record, "phase", "%s", state_phase(STATE_RECOVERY));
        json_set(task->op, task->record, "problem", "%s", err->message);
        task_attempt(task, task_save);
    }
    return task_fail(task, err->code,
                     "%s. Nothing was deleted. Put that right and run `dshc worktree recover "
                     "%.8s`; or add --abandon to leave all files as they are",
                     err->message, task->id);
}

/* `found` is NULL, with errno set, if it could not be read. */
static int check_same(struct task *task, const char *what, const char *found, const char *expected)
{
    if (dsh_same(found, expected))
        return 0;
    if (!found && errno != ENOENT && errno != ENOTDIR && errno != EISDIR && errno != ELOOP)
        return dsh_op_fail_errno(task->op, "cannot check %s", what);
    dsh_error_set(task->op->err, "checkout_mismatch", "%s should be %s, but is %s", what, expected,
                  found ?: "missing");
    return task_need_recovery(task);
}

/* A project's folder may be missing for good reasons, such as a change of branch. */
static int check_real(struct task *task, const char *what, const char *key)
{
    const char *real = dsh_op_own(task->op, realpath(task_text(task, key), NULL), free);

    return !real && errno == ENOENT ? 0 : check_same(task, what, real, task_text(task, key));
}

int task_find_local(struct task *task, const char *folder)
{
    const dsh_git_v1 *git = task->op->ctx->service(task->op->ctx, DSH_GIT_V1);

    if (!(task->local = git->open(git, task->op, folder)))
        return -1;
    task->local->name = "Local";
    return 0;
}

int task_open_local(struct task *task)
{
    const char *top = task_text(task, "local_git_root");

    if (task->store)
        return 0;
    if (!g_file_test(top, G_FILE_TEST_IS_DIR))
        return task_fail(task, "project_root_missing",
                         "Local is no longer at %s; move it back, or close the record with `dshc "
                         "worktree recover %.8s --abandon`",
                         top, task->id);
    if (task_find_local(task, top) < 0 ||
        check_real(task, "the project's folder", "local_root") < 0 ||
        check_same(task, "the top of Local", task->local->top, top) < 0 ||
        check_same(task, "Local's git directory", task->local->git_dir,
                   task_text(task, "local_git_dir")) < 0 ||
        check_same(task, "the repository", task->local->common_dir,
                   task_text(task, "git_common_dir")) < 0)
        return -1;
    task->store = task->local->store(task->local);
    return 0;
}

bool task_folder_is_gone(const struct task *task)
{
    struct stat info;

    return lstat(task_text(task, "managed_git_root"), &info) < 0 && errno == ENOENT;
}

int task_open_isolated(struct task *task)
{
    dsh_op *op = task->op;
    const char *top = task_text(task, "managed_git_root"), *git_dir = task_text(task, "git_dir");

    if (task_open_local(task) < 0)
        return -1;
    if (task_folder_is_gone(task))
        return task_fail(task, "checkout_missing",
                         "the worktree's folder %s is gone; put it back, or close the record with "
                         "`dshc worktree discard %.8s`",
                         top, task->id);
    if (check_real(task, "the worktree's folder", "managed_git_root") < 0 ||
        check_real(task, "the worktree's project folder", "managed_root") < 0 ||
        check_same(task, "the worktree's git directory", dsh_git_pointer(op, top, ".git"),
                   git_dir) < 0 ||
        check_same(task, "the worktree's repository", dsh_git_pointer(op, git_dir, "commondir"),
                   task->local->common_dir) < 0 ||
        check_same(task, "git's note of the worktree", dsh_git_pointer(op, git_dir, "gitdir"),
                   dsh_op_printf(op, "%s/.git", top)) < 0)
        return -1;
    task->isolated = task->local->sibling(task->local, top, git_dir);
    task->isolated->name = "the worktree";

    return task->isolated->run_filters_in(task->isolated, task->local->top);
}

int task_check_slot(struct task *task)
{
    const char *root = task_text(task, "local_root");

    DSH_JSON_EACH(other, task->records) {
        const char *other_root = json_text(other, "local_root");

        if (other != task->record && record_holds_slot(other) &&
            dsh_same(json_text(other, "local_git_root"), task_text(task, "local_git_root")) &&
            (dsh_path_within(root, other_root) || dsh_path_within(other_root, root)))
            return task_fail(task, "project_acceptance_busy",
                             "worktree %s (session %s) has a preview in Local; finalize it or roll "
                             "it back first",
                             json_text(other, "checkout_id"), json_text(other, "owner_session_id"));
    }
    return 0;
}

dsh_git_swap *task_swap_in(struct task *task, dsh_git_checkout *checkout, const cJSON *stored)
{
    DSH_BUF(journal);

    if (stored)
        dsh_json_print(&journal, stored);
    return checkout->swap(checkout, checkout->git_dir, task->id, journal.str);
}

dsh_git_swap *task_swap(struct task *task, const cJSON *stored)
{
    return task_swap_in(task, task->local, stored);
}

int task_remove_stage(struct task *task)
{
    return task->local->remove_stage(task->local, task->local->git_dir, task->id);
}

const char *snapshot_fingerprint(const dsh_git_snapshot *snapshot)
{
    dsh_op *op = snapshot->store->op;
    const char *all = dsh_op_printf(op, "%s\n%s\n%s\n%s\n", snapshot->head, snapshot->ref,
                                    snapshot->trees.index, snapshot->trees.files);

    return dsh_op_own(op, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1), g_free);
}
