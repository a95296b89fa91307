/* Removing a worktree: after delivery, or because the user does not want it. */
#include "journal.h"
#include "place.h"
#include "verbs.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define HOUR_MS (3600 * (int64_t)1000)

/* Device, inode and birth time; "" if nothing is there, and NULL if that is not known. */
static const char *identify(dsh_op *op, const char *path)
{
    struct statx info = {0};

    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_INO | STATX_BTIME, &info) ==
        0)
        return dsh_op_printf(op, "%o %u:%u %llu %lld.%09u", info.stx_mode & S_IFMT,
                             info.stx_dev_major, info.stx_dev_minor, info.stx_ino,
                             info.stx_btime.tv_sec, info.stx_btime.tv_nsec);
    if (errno != ENOENT)
        dsh_error_errno(op->err, "cannot look at '%s'", path);
    return errno == ENOENT ? "" : NULL;
}

/* A program that still runs in the folder may be about to end. */
static int remove_patiently(struct task *task, const char *path)
{
    static const int pauses_ms[] = {100, 300, 800};
    int parent = dsh_disk_open(task->op, dsh_path_parent(task->op, path));

    for (size_t tries = 0; parent >= 0 && dsh_disk_remove(parent, basename(path)) < 0; tries++) {
        if ((errno != EBUSY && errno != ENOTEMPTY) || tries == G_N_ELEMENTS(pauses_ms))
            return dsh_op_fail_errno(task->op, "cannot remove '%s'", path);
        dsh_wait_fd(-1, 0, pauses_ms[tries], NULL, NULL);
    }
    return parent < 0 ? -1 : 0;
}

/* `git worktree prune` would take the user's other worktrees too, if their disks are away. */
static int unregister(struct task *task)
{
    dsh_op *op = task->op;
    const char *git_dir = task_text(task, "git_dir");
    const char *home = dsh_op_printf(op, "%s/worktrees", task->local->common_dir);
    const char *points_at = dsh_git_pointer(op, git_dir, "gitdir");

    /* If it points at a checkout that exists, the user has moved the worktree, and it is theirs. */
    if (points_at || !dsh_same(dsh_path_parent(op, git_dir), home) || access(git_dir, F_OK) < 0)
        return 0;
    if (remove_patiently(task, git_dir) < 0)
        return -1;
    rmdir(home);
    return 0;
}

static int close_record(struct task *task)
{
    dsh_op *op = task->op;

    if (unregister(task) < 0 || task_remove_stage(task) < 0 ||
        refs_drop_below(task->local, task_ref(task, "")) < 0)
        return -1;
    rmdir(dsh_path_parent(op, task_text(task, "managed_git_root")));
    task_enter(task, task_part(task, "proof") ? STATE_DELIVERED : STATE_DISCARDED);
    return task_save(task);
}

static int empty_quarantine(struct task *task)
{
    const cJSON *journal = task_part(task, "journal");
    const char *path = json_text(journal, "quarantine"), *found = identify(task->op, path);

    if (!found)
        return -1;
    if (*found && !dsh_same(found, json_text(journal, "identity")))
        return task_fail(task, "recovery_unsafe",
                         "%s is not the folder that was being removed; move it away", path);
    if ((*found && remove_patiently(task, path) < 0) || close_record(task) < 0)
        return -1;
    task_say(task, "Removed the worktree's folder.");
    return 0;
}

/* One rename takes the folder out of use; only what that rename moved is ever deleted. */
static int remove_folder(struct task *task)
{
    dsh_op *op = task->op;
    const char *top = task->isolated->top, *identity = identify(op, top);
    const char *quarantine =
        dsh_op_printf(op, "%s/" QUARANTINE_PREFIX "%s--%ld", dsh_path_parent(op, top), task->id,
                      dsh_json_int(task->record, "revision", 0));
    cJSON *journal = journal_new(task, "cleanup");

    if (!identity)
        return -1;
    json_set(op, journal, "quarantine", "%s", quarantine);
    json_set(op, journal, "identity", "%s", identity);
    if (journal_begin(task, journal) < 0)
        return -1;
    if (rename(top, quarantine) < 0)
        return dsh_op_fail_errno(op, "cannot move '%s' aside", top);
    return empty_quarantine(task);
}

/* `isolated` is NULL if the folder is gone already. */
static int remove_worktree(struct task *task, const dsh_git_snapshot *isolated, bool is_delivered)
{
    if (remains_salvage(task, isolated, is_delivered) < 0)
        return -1;
    return isolated ? remove_folder(task) : close_record(task);
}

int cleanup_recover(struct task *task)
{
    const char *found = identify(task->op, task_text(task, "managed_git_root"));

    if (!found)
        return -1;
    /* A folder that was not moved may have been worked in since, so it is checked anew. */
    if (dsh_same(found, json_text(task_part(task, "journal"), "identity")))
        return journal_cancel(task);
    return empty_quarantine(task);
}

static dsh_git_snapshot *scan_for_removal(struct task *task)
{
    if (task_open_isolated(task) < 0)
        return NULL;
    if (dsh_git_note(task->op, task->isolated->git_dir, "locked"))
        return dsh_op_fail_null(task->op, "operation_not_allowed",
                                "the worktree is locked; run `git worktree unlock %s`",
                                task->isolated->top);
    return dsh_git_scanned(task->isolated->scan(task->isolated, task->store));
}

static int check_still_delivered(struct task *task)
{
    const cJSON *proof = task_part(task, "proof");
    int is_there = cleanup_find_commit(task);

    if (is_there)
        return is_there < 0 ? -1 : 0;
    return task_fail(task, "stale_local",
                     "the delivered commit %.8s has left Local's history, so the worktree may be "
                     "the only copy; bring it back, or run `dshc worktree discard %.8s --force`",
                     json_text(proof, "commit"), task->id);
}

int cleanup_find_commit(struct task *task)
{
    const cJSON *proof = task_part(task, "proof");
    const char *commit = json_text(proof, "commit");
    int in_head = *commit ? dsh_git_contains(task->local, "HEAD", commit) : 1;

    return in_head ?: dsh_git_contains(task->local, json_text(proof, "branch"), commit);
}

int cleanup_run(struct task *task)
{
    const cJSON *proof = task_part(task, "proof");

    if (task_open_local(task) < 0 || check_still_delivered(task) < 0)
        return -1;
    if (task_folder_is_gone(task))
        return remove_worktree(task, NULL, true);
    task_progress(task, "Removing the worktree");
    /* Git does not sync a commit, and the other copy of the work is about to go. */
    int repository = dsh_disk_open(task->op, task->local->common_dir);

    if (repository < 0 || syncfs(repository) < 0)
        return dsh_op_fail_errno(task->op, "cannot sync '%s'", task->local->common_dir);
    const dsh_git_snapshot *isolated = scan_for_removal(task);

    if (!isolated || review_check_nested(task, isolated) < 0)
        return -1;
    if (!dsh_same(snapshot_fingerprint(isolated), json_text(proof, "isolated_fingerprint")))
        return task_fail(task, "stale_isolated",
                         "the worktree has changed since its delivery (%s); take what you need "
                         "from it, then run `dshc worktree discard %.8s --force`",
                         review_names_changed(task, isolated, json_text(proof, "isolated_tree")),
                         task->id);
    return remove_worktree(task, isolated, true);
}

void cleanup_schedule(struct task *task, const char *retention)
{
    int64_t hours = dsh_same(retention, "retain_24h")  ? 24
                    : dsh_same(retention, "retain_3d") ? 72
                                                       : 0;

    task_enter(task, dsh_same(retention, "cleanup") ? STATE_FINALIZED : STATE_RETAINED);
    json_set(task->op, task->record, "retention", "%s", retention);
    json_drop(task->op, task->record, "expires_at");
    if (!dsh_same(retention, "retain_manual"))
        json_set(task->op, task->record, "expires_at", "%ld", dsh_unix_ms() + hours * HOUR_MS);
}

bool cleanup_is_due(const cJSON *record)
{
    return verb_is_allowed(VERB_CLEANUP, record) &&
           dsh_json_int(record, "expires_at", INT64_MAX) <= dsh_unix_ms();
}

void cleanup_if_due(struct task *task)
{
    const char *trouble = cleanup_is_due(task->record) ? task_attempt(task, cleanup_run) : NULL;

    if (!trouble || task_attempt(task, task_reload))
        return;
    if (dsh_cancel_check(task->op->cancel, NULL) < 0 || !cleanup_is_due(task->record)) {
        task_say(task, "Cleanup has not ended: %s", trouble);
        return;
    }
    json_drop(task->op, task->record, "expires_at");
    json_set(task->op, task->record, "problem", "%s", trouble);
    task_attempt(task, task_save);
}

int retain_run(struct task *task)
{
    const char *retention = dsh_json_string(task->args, "retention", NULL);

    if (!retention)
        return task_fail(task, "invalid_input",
                         "say for how long: retain_24h, retain_3d, retain_manual or cleanup");
    cleanup_schedule(task, retention);
    if (task_save(task) < 0)
        return -1;
    cleanup_if_due(task);
    return 0;
}

static int refuse_discard(struct task *task, const char *what)
{
    return task_fail(task, "dirty_confirmation_required",
                     "the worktree has work that is not delivered (%s); add --force to move it to "
                     "the salvage folder",
                     what);
}

/* `isolated` is NULL if the folder is gone; its commits may still be in the repository. */
static int check_disposable(struct task *task, const dsh_git_snapshot *isolated)
{
    const char *base = task_text(task, "base_oid");
    const char *head =
        isolated ? isolated->head : dsh_git_note(task->op, task_text(task, "git_dir"), "HEAD");

    if (isolated && review_check_nested(task, isolated) < 0)
        return dsh_error_is(task->op->err, "nested_repository")
                   ? refuse_discard(task, "in a submodule or an embedded repository")
                   : -1;
    if (isolated && (!dsh_same(isolated->trees.files, isolated->trees.head) ||
                     !dsh_same(isolated->trees.index, isolated->trees.head)))
        return refuse_discard(task, review_names_changed(task, isolated, isolated->trees.head));
    if (task_part(task, "receipt") && !isolated)
        return refuse_discard(task, "the preview is its only copy");
    if (cJSON_GetArraySize(task_part(task, "checkpoints")))
        return refuse_discard(task, "checkpoints");
    if (!head || dsh_same(head, base))
        return 0;
    int is_shared = dsh_git_contains(task->local, "HEAD", head);

    if (is_shared)
        return is_shared < 0 ? -1 : 0;
    return refuse_discard(task, dsh_op_printf(task->op, "commits up to %.8s", head));
}

int discard_run(struct task *task)
{
    bool is_forced = task_flag(task, "force"), is_gone = task_folder_is_gone(task);

    if (task_part(task, "proof") && !is_forced)
        return cleanup_run(task);
    if (task_open_local(task) < 0)
        return -1;
    const dsh_git_snapshot *isolated = is_gone ? NULL : scan_for_removal(task);

    if ((!is_gone && !isolated) || (!is_forced && check_disposable(task, isolated) < 0) ||
        (task_part(task, "receipt") && rollback_to(task, STATE_READY) < 0))
        return -1;
    task_progress(task, "Removing the worktree");
    return remove_worktree(task, isolated, false);
}

int remove_run(struct task *task)
{
    if (!state_is_closed(state_of(task->record)))
        return discard_run(task);
    const char *owner = task_text(task, "owner_session_id");

    /* An earlier iteration that stayed would become the session's worktree again. */
    DSH_JSON_EACH(record, task->records) {
        if (dsh_same(json_text(record, "owner_session_id"), owner) &&
            registry_forget(task->op, json_text(record, "checkout_id")) < 0)
            return -1;
        if (record == task->record)
            break;
    }
    task->record = NULL;
    task_say(task, "Worktree %.8s is no longer on record.", task->id);
    return 0;
}
