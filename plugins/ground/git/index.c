#include "index.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LOCK_FILE "index.lock"
#define LOCK_DRAFT "dshc-lock"
#define INDEX_DRAFT "dshc-index"
#define FULL_INDEX "-c", "index.sparse=false"

int index_apply(dsh_git_checkout *checkout, const char *index, const dsh_git_changes *changes,
                unsigned flags)
{
    DSH_BUF(removed);
    DSH_BUF(added);

    if (!changes->len)
        return 0;
    DSH_EACH(change, changes) {
        dsh_git_leaf after = change->after;
        dsh_buf *lines = after.mode ? &added : &removed;

        dsh_buf_printf(lines, "%o %s\t", after.mode, after.mode ? after.id : change->before.id);
        dsh_git_add_field(lines, change->path);
    }
    dsh_buf_add(&removed, added.str);
    /* In a sparse index, git 2.39 adds a second entry for a path below a folded folder. */
    return dsh_git_run(checkout, DSH_LIST(FULL_INDEX, "update-index", "-z", "--index-info"),
                       removed.str, index, .flags = flags)
               ? 0
               : -1;
}

/* Git clears the flags of an entry that it is given anew. */
static int restore_flag(dsh_git_snapshot *snapshot, const char *index,
                        const dsh_git_changes *changes, int flag, const char *option)
{
    DSH_BUF(paths);

    DSH_EACH(change, changes) {
        int flags = change->after.mode ? snapshot->flags(snapshot, change->path) : 0;

        if (flags < 0)
            return -1;
        if (flags & flag)
            dsh_git_add_field(&paths, change->path);
    }
    return !paths.len || dsh_git_run(snapshot->checkout,
                                     DSH_LIST(FULL_INDEX, "update-index", option, "-z", "--stdin"),
                                     paths.str, index, .flags = DSH_GIT_WRITES)
               ? 0
               : -1;
}

int index_draft(dsh_git_snapshot *snapshot, const char *tree, const char *path)
{
    dsh_git_checkout *checkout = snapshot->checkout;
    dsh_op *op = checkout->op;

    path = path ?: dsh_op_printf(op, "%s/" INDEX_DRAFT, checkout->git_dir);
    const char *folder = dsh_path_parent(op, path), *name = basename(path);
    const dsh_git_changes *changes = tree_diff(snapshot->store, snapshot->trees.index, tree);
    int source = dsh_disk_open(op, checkout->git_dir), target = dsh_disk_open(op, folder);

    if (!changes || source < 0 || target < 0)
        return -1;
    /* The copy keeps its time, without which git would miss an edit made in the same second. */
    if (dsh_disk_remove(target, name) < 0 ||
        dsh_disk_remove(target, dsh_op_printf(op, "%s.lock", name)) < 0 ||
        (dsh_disk_copy(source, "index", target, name) < 0 && errno != ENOENT))
        return dsh_op_fail_errno(op, "cannot write '%s'", path);
    if (index_apply(checkout, path, changes, DSH_GIT_WRITES) < 0 ||
        restore_flag(snapshot, path, changes, DSH_GIT_SKIP_WORKTREE, "--skip-worktree") < 0)
        return -1;
    return restore_flag(snapshot, path, changes, DSH_GIT_ASSUME_UNCHANGED, "--assume-unchanged");
}

static const char *mark_of(dsh_git_checkout *checkout, const char *owner)
{
    return dsh_op_printf(checkout->op, "held by dshc for worktree %s", owner);
}

static bool holds_lock(dsh_git_checkout *checkout, const char *owner)
{
    return dsh_same(dsh_git_note(checkout->op, checkout->git_dir, LOCK_FILE),
                    mark_of(checkout, owner));
}

/* The lock appears with its mark in it, so that recovery can always tell it from another's. */
int index_lock(dsh_git_checkout *checkout, const char *owner)
{
    dsh_op *op = checkout->op;
    int folder = dsh_disk_open(op, checkout->git_dir);

    if (folder < 0 || holds_lock(checkout, owner))
        return folder < 0 ? -1 : 0;
    DSH_FD(draft) = openat(folder, LOCK_DRAFT, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

    if (draft >= 0 && dsh_fd_write(draft, dsh_str_of(mark_of(checkout, owner))) == 0 &&
        dsh_disk_move(folder, LOCK_DRAFT, folder, LOCK_FILE) == 0)
        return 0;
    if (errno == EEXIST)
        return dsh_op_fail(op, "local_busy",
                           "another git command holds %s/" LOCK_FILE "; let it end, then try again",
                           checkout->git_dir);
    return dsh_op_fail_errno(op, "cannot lock the index in %s", checkout->git_dir);
}

int index_install(dsh_git_checkout *checkout)
{
    int folder = dsh_disk_open(checkout->op, checkout->git_dir);

    if (folder >= 0 && renameat(folder, INDEX_DRAFT, folder, "index") < 0)
        return dsh_op_fail_errno(checkout->op, "cannot replace the index in %s", checkout->git_dir);
    return folder < 0 ? -1 : 0;
}

int index_unlock(dsh_git_checkout *checkout, const char *owner)
{
    int folder = dsh_disk_open(checkout->op, checkout->git_dir);

    if (folder < 0)
        return -1;
    if (dsh_disk_remove(folder, LOCK_DRAFT) < 0 ||
        (holds_lock(checkout, owner) &&
         (dsh_disk_remove(folder, INDEX_DRAFT) < 0 || dsh_disk_remove(folder, LOCK_FILE) < 0)))
        return dsh_op_fail_errno(checkout->op, "cannot unlock the index in %s", checkout->git_dir);
    return 0;
}
