#include "index.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LOCK_FILE "index.lock"
#define LOCK_DRAFT "dshc-lock"
#define INDEX_DRAFT "dshc-index"
#define FULL_INDEX "-c", "index.sparse=false"

int index_apply(const struct checkout *checkout, const char *index, const GArray *changes,
                unsigned flags)
{
    DSH_BUF(removed);
    DSH_BUF(added);

    if (!changes->len)
        return 0;
    EACH_ITEM(struct change, change, changes) {
        struct leaf after = change->after;
        dsh_buf *lines = after.mode ? &added : &removed;

        dsh_buf_printf(lines, "%o %s\t", after.mode, after.mode ? after.id : change->before.id);
        git_add_field(lines, change->path);
    }
    dsh_buf_add(&removed, added.str);
    /* In a sparse index, git 2.39 adds a second entry for a path below a folded folder. */
    return git_run(checkout, DSH_LIST(FULL_INDEX, "update-index", "-z", "--index-info"),
                   removed.str, index, .flags = flags)
               ? 0
               : -1;
}

/* Git clears the flags of an entry that it is given anew. */
static int restore_flag(struct snapshot *snapshot, const char *index, const GArray *changes,
                        int flag, const char *option)
{
    DSH_BUF(paths);

    EACH_ITEM(struct change, change, changes) {
        int flags = change->after.mode ? snapshot_flags(snapshot, change->path) : 0;

        if (flags < 0)
            return -1;
        if (flags & flag)
            git_add_field(&paths, change->path);
    }
    return !paths.len || git_run(snapshot->checkout,
                                 DSH_LIST(FULL_INDEX, "update-index", option, "-z", "--stdin"),
                                 paths.str, index, .flags = GIT_WRITES)
               ? 0
               : -1;
}

int index_draft(struct snapshot *snapshot, const char *tree, const char *folder, const char *name)
{
    const struct checkout *checkout = snapshot->checkout;
    struct job *job = checkout->job;
    const char *path = job_printf(job, "%s/%s", folder, name);
    const GArray *changes = tree_diff(snapshot->store, snapshot->trees.index, tree);
    int source = disk_open(job, checkout->git_dir), target = disk_open(job, folder);

    if (!changes || source < 0 || target < 0)
        return -1;
    /* The copy keeps its time, without which git would miss an edit made in the same second. */
    if (disk_remove(target, name) < 0 ||
        disk_remove(target, job_printf(job, "%s.lock", name)) < 0 ||
        (disk_copy(source, "index", target, name) < 0 && errno != ENOENT))
        return job_fail_errno(job, "cannot write '%s'", path);
    if (index_apply(checkout, path, changes, GIT_WRITES) < 0 ||
        restore_flag(snapshot, path, changes, FLAG_SKIP_WORKTREE, "--skip-worktree") < 0)
        return -1;
    return restore_flag(snapshot, path, changes, FLAG_ASSUME_UNCHANGED, "--assume-unchanged");
}

static const char *mark_of(const struct checkout *checkout, const char *owner)
{
    return job_printf(checkout->job, "held by dshc for worktree %s", owner);
}

static bool holds_lock(const struct checkout *checkout, const char *owner)
{
    return dsh_same(git_note(checkout->job, checkout->git_dir, LOCK_FILE),
                    mark_of(checkout, owner));
}

/* The lock appears with its mark in it, so that recovery can always tell it from another's. */
int index_lock(const struct checkout *checkout, const char *owner)
{
    struct job *job = checkout->job;
    int folder = disk_open(job, checkout->git_dir);

    if (folder < 0 || holds_lock(checkout, owner))
        return folder < 0 ? -1 : 0;
    DSH_FD(draft) = openat(folder, LOCK_DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

    if (draft >= 0 && dsh_fd_write(draft, dsh_str_of(mark_of(checkout, owner))) == 0 &&
        disk_move(folder, LOCK_DRAFT, folder, LOCK_FILE) == 0)
        return 0;
    if (errno == EEXIST)
        return job_fail(job, "local_busy",
                        "another git command holds %s/" LOCK_FILE "; let it end, then try again",
                        checkout->git_dir);
    return job_fail_errno(job, "cannot lock the index in %s", checkout->git_dir);
}

int index_prepare(struct snapshot *snapshot, const char *tree)
{
    return index_draft(snapshot, tree, snapshot->checkout->git_dir, INDEX_DRAFT);
}

int index_install(const struct checkout *checkout)
{
    int folder = disk_open(checkout->job, checkout->git_dir);

    if (folder >= 0 && renameat(folder, INDEX_DRAFT, folder, "index") < 0)
        return job_fail_errno(checkout->job, "cannot replace the index in %s", checkout->git_dir);
    return folder < 0 ? -1 : 0;
}

int index_unlock(const struct checkout *checkout, const char *owner)
{
    int folder = disk_open(checkout->job, checkout->git_dir);

    if (folder < 0)
        return -1;
    if (disk_remove(folder, LOCK_DRAFT) < 0 ||
        (holds_lock(checkout, owner) &&
         (disk_remove(folder, INDEX_DRAFT) < 0 || disk_remove(folder, LOCK_FILE) < 0)))
        return job_fail_errno(checkout->job, "cannot unlock the index in %s", checkout->git_dir);
    return 0;
}
