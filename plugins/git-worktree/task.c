#include "task.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

enum {
    LOCK_POLL_MS = 5,
    LOCK_NOTICE_MS = 1000,
};

void task_init(struct task *task, dsh_ctx *ctx, dsh_cancel *cancel, dsh_error *err)
{
    *task = (struct task){0};
    job_init(&task->job, ctx, cancel, err);
    task->args = job_json(&task->job, cJSON_CreateObject());
    task->result = job_json(&task->job, cJSON_CreateObject());
    task->said = job_buf(&task->job);
}

void task_clear(struct task *task)
{
    job_clear(&task->job);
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
    return job_printf(&task->job, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *task_attempt(struct task *task, int (*step)(struct task *task))
{
    dsh_error *err = task->job.err, own = {0};

    task->job.err = &own;
    int outcome = step(task);

    task->job.err = err;
    return outcome < 0 ? job_copy(&task->job, dsh_str_of(own.message)) : NULL;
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
    return job_printf(&task->job, "refs/dshc/worktrees/%s/%s", task->id, name);
}

static int wait_for_lock(struct task *task, int lock, int64_t patience_ms)
{
    struct job *job = &task->job;

    for (int64_t waited = 0; flock(lock, LOCK_EX | LOCK_NB) < 0; waited += LOCK_POLL_MS) {
        if (errno != EWOULDBLOCK)
            return job_fail_errno(job, "cannot lock the repository's worktrees");
        if (patience_ms >= 0 && waited >= patience_ms)
            return 0;
        if (waited == LOCK_NOTICE_MS)
            task_progress(task, "Waiting for another worktree operation in this repository");
        if (dsh_wait_fd(-1, 0, LOCK_POLL_MS, job->cancel, job->err) < 0)
            return -1;
    }
    return 1;
}

/* The lock is a folder, which also holds the temporary files of whoever has it. */
int task_lock(struct task *task, const char *common_dir, int64_t patience_ms)
{
    struct job *job = &task->job;
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, common_dir, -1);
    const char *folder = job_printf(job, "%s/worktree-locks/%.24s", job->ctx->home, key);

    if (dsh_dir_make(folder, job->err) < 0)
        return -1;
    DSH_FD(lock) = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (lock < 0)
        return job_fail_errno(job, "cannot open '%s'", folder);
    int taken = wait_for_lock(task, lock, patience_ms);
    const GPtrArray *left = taken > 0 ? disk_list(job, lock, ".") : NULL;

    if (!left)
        return taken ? -1 : 0;
    for (guint i = 0; i < left->len; i++)
        disk_remove(lock, left->pdata[i]);
    job->scratch = folder;
    job->lock = lock;
    lock = -1;
    return 1;
}

int task_reload(struct task *task)
{
    if (!(task->records = registry_load(&task->job)))
        return -1;
    task->record = registry_find(task->records, task->id);
    if (!task->record)
        return task_fail(task, "checkout_missing", "worktree %.8s is no longer on record",
                         task->id);
    return 0;
}

int task_save(struct task *task)
{
    return registry_save(&task->job, task->record);
}

void task_enter(struct task *task, enum state state)
{
    struct job *job = &task->job;

    json_set(job, task->record, "delivery", "%s", state_name(state));
    json_set(job, task->record, "phase", "%s", state_phase(state));
    json_drop(job, task->record, "journal");
    json_drop(job, task->record, "problem");
    if (state != STATE_PREVIEW && state != STATE_DETACHED)
        json_drop(job, task->record, "receipt");
    if (state == STATE_WORKING || state_is_closed(state))
        json_drop(job, task->record, "review");
    if (state_is_closed(state))
        json_drop(job, task->record, "expires_at");
}

int task_need_recovery(struct task *task)
{
    dsh_error *err = task->job.err;

    if (task->job.lock >= 0 && task_part(task, "revision") &&
        !state_is_closed(state_of(task->record))) {
        json_set(&task->job, task->record, "phase", "%s", state_phase(STATE_RECOVERY));
        json_set(&task->job, task->record, "problem", "%s", err->message);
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
        return job_fail_errno(&task->job, "cannot check %s", what);
    dsh_error_set(task->job.err, "checkout_mismatch", "%s should be %s, but is %s", what, expected,
                  found ?: "missing");
    return task_need_recovery(task);
}

/* A project's folder may be missing for good reasons, such as a change of branch. */
static int check_real(struct task *task, const char *what, const char *key)
{
    const char *real = job_own(&task->job, realpath(task_text(task, key), NULL), free);

    return !real && errno == ENOENT ? 0 : check_same(task, what, real, task_text(task, key));
}

int task_open_local(struct task *task)
{
    const char *top = task_text(task, "local_git_root");
    struct checkout *local = &task->local;

    if (task->store)
        return 0;
    if (!g_file_test(top, G_FILE_TEST_IS_DIR))
        return task_fail(task, "project_root_missing",
                         "Local is no longer at %s; move it back, or close the record with `dshc "
                         "worktree recover %.8s --abandon`",
                         top, task->id);
    if (git_open(local, &task->job, top) < 0 ||
        check_real(task, "the project's folder", "local_root") < 0 ||
        check_same(task, "the top of Local", local->top, top) < 0 ||
        check_same(task, "Local's git directory", local->git_dir,
                   task_text(task, "local_git_dir")) < 0 ||
        check_same(task, "the repository", local->common_dir, task_text(task, "git_common_dir")) <
            0)
        return -1;
    task->store = store_new(local);
    return 0;
}

bool task_folder_is_gone(const struct task *task)
{
    struct stat info;

    return lstat(task_text(task, "managed_git_root"), &info) < 0 && errno == ENOENT;
}

int task_open_isolated(struct task *task)
{
    struct job *job = &task->job;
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
        check_same(task, "the worktree's git directory", git_pointer(job, top, ".git"), git_dir) <
            0 ||
        check_same(task, "the worktree's repository", git_pointer(job, git_dir, "commondir"),
                   task->local.common_dir) < 0 ||
        check_same(task, "git's note of the worktree", git_pointer(job, git_dir, "gitdir"),
                   job_printf(job, "%s/.git", top)) < 0)
        return -1;
    task->isolated = task->local;
    task->isolated.name = "the worktree";
    task->isolated.top = top;
    task->isolated.git_dir = git_dir;
    return git_run_filters_in(&task->isolated, task->local.top);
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
