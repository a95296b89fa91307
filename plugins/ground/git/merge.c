/* The three-way merge. Git does it, unless the two sides have changed different files. */
#include "tree.h"
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_MARKED_BYTES = 64 << 20
};

/* Whether two sets of changes can be joined without a look at any content. A file that both sides
 * removed may have been renamed by one, which is for git to find. */
static bool are_apart(dsh_op *op, const dsh_git_changes *ours, const dsh_git_changes *theirs)
{
    GHashTable *files = dsh_op_table(op), *folders = dsh_op_table(op);

    DSH_EACH(change, ours) {
        const char *path = change->path;

        g_hash_table_insert(files, (char *)path, change);
        while ((path = dsh_path_parent(op, path)) && g_hash_table_add(folders, (char *)path))
            continue;
    }
    DSH_EACH(change, theirs) {
        const dsh_git_change *same = g_hash_table_lookup(files, change->path);

        if (same && !(same->after.mode && dsh_git_same(same->after, change->after)))
            return false;
        if (g_hash_table_contains(folders, change->path))
            return false;
        for (const char *path = change->path; (path = dsh_path_parent(op, path));)
            if (g_hash_table_contains(files, path))
                return false;
    }
    return true;
}

/* Before 2.40, `git merge-tree` takes only commits. */
static const char *throwaway_commit(dsh_git_store *store, const char *tree, const char *parent)
{
    return dsh_git_line(dsh_git_run(
        store_of(store)->checkout,
        DSH_LIST("commit-tree", "--no-gpg-sign", "-m", "merge", tree, parent ? "-p" : NULL, parent),
        .env = DSH_LIST("GIT_AUTHOR_NAME=dshc", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=dshc",
                        "GIT_COMMITTER_EMAIL=")));
}

/* A path to the decrypted file, which is never on disk; "" if it is not one of git-crypt's. */
static const char *open_decrypted(dsh_git_store *store, const char *tree, const char *path)
{
    dsh_op *op = store->op;
    int *fd = dsh_op_new(op, int);
    dsh_git_leaf leaf;
    DSH_BUF(text);

    if (tree_find(store, tree, path, &leaf) < 0)
        return NULL;
    int is_encrypted = S_ISREG(leaf.mode) ? store_is_encrypted(store, leaf.id) : 0;

    if (is_encrypted <= 0 || store_blob(store, path, leaf.id, SIZE_MAX, &text) < 0)
        return is_encrypted ? NULL : "";
    *fd = memfd_create("decrypted", MFD_CLOEXEC);
    dsh_op_own(op, fd, (GDestroyNotify)dsh_fd_close);
    if (*fd >= 0 && dsh_fd_write(*fd, text.str) == 0)
        return dsh_op_printf(op, "/proc/%d/fd/%d", getpid(), *fd);
    dsh_error_errno(op->err, "cannot merge '%s'", path);
    return NULL;
}

/* Returns 1 if the file's text merges cleanly. `trees` are ours, the base and theirs. */
static int merge_decrypted(dsh_git_store *store, const char *const *trees, const char *path,
                           dsh_git_changes *merged)
{
    const struct store *last = store_of(store);
    const char *files[3];
    dsh_git_leaf leaf;

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (!(files[i] = open_decrypted(store, trees[i], path)) || !*files[i])
            return files[i] ? 0 : -1;
    const dsh_git_process *merge = dsh_git_run(
        last->checkout,
        DSH_LIST("-c", "merge.conflictStyle=merge", "merge-file", "-p", "-L", last->ours, "-L",
                 "base", "-L", last->theirs, files[0], files[1], files[2]),
        .flags = DSH_GIT_MAY_FAIL);

    /* The exit code counts the conflicts, up to 127. */
    if (!merge || merge->code > 127)
        return merge ? 0 : -1;
    if (tree_find(store, last->marked, path, &leaf) < 0 ||
        !(leaf.id = store_add_filtered(store, path, merge->out->str)))
        return -1;
    dsh_changes_add(merged, path, leaf, leaf);
    return merge->code == 0;
}

/* To git, a file of git-crypt's is binary, so any two changes of one are a conflict. */
static const char *merge_encrypted(dsh_git_store *store, const char *const *trees)
{
    dsh_git_changes *merged = dsh_changes_new(store->op);
    dsh_names *left = dsh_op_names(store->op);

    DSH_EACH(path, store->conflicts) {
        int is_clean = merge_decrypted(store, trees, *path, merged);

        if (is_clean < 0)
            return NULL;
        if (!is_clean)
            dsh_names_add(left, *path);
    }
    const char *tree = tree_patch(store, store_of(store)->marked, merged);

    if (!tree || (merged->len && !left->len))
        return tree;
    store_of(store)->marked = tree;
    store->conflicts = left;
    return dsh_op_fail_null(store->op, DSH_GIT_E_CONFLICT, "%s", dsh_names_line(store->op, left));
}

static const char *merge_in_git(dsh_git_store *store, const char *base, const char *ours,
                                const char *theirs)
{
    const char *const *trees = DSH_LIST(ours, base, theirs);

    if (store_write(store, trees) < 0 || !(base = throwaway_commit(store, base, NULL)) ||
        !(ours = throwaway_commit(store, ours, base)) ||
        !(theirs = throwaway_commit(store, theirs, base)))
        return NULL;
    const dsh_git_process *merge =
        dsh_git_run(store_of(store)->checkout,
                    DSH_LIST("-c", "merge.directoryRenames=false", "-c", "merge.renormalize=false",
                             "-c", "merge.conflictStyle=merge", "merge-tree", "--write-tree", "-z",
                             "--name-only", "--no-messages", ours, theirs),
                    .flags = DSH_GIT_MAY_SAY_NO);

    if (!merge)
        return NULL;
    dsh_str rest = merge->out->str;
    const char *merged = dsh_git_next_field(&rest);
    g_autofree char *our_mark = g_strconcat("~", ours, NULL);
    g_autofree char *their_mark = g_strconcat("~", theirs, NULL);

    /* Git 2.39 can exit with 0 after it has failed to write a merged file. */
    if (!merged || strstr(merge->err->ptr, "error: "))
        return dsh_op_fail_null(store->op, "git_error", "git merge-tree failed: %s",
                                dsh_git_complaint(merge));
    if (merge->code == 0)
        return merged;
    store_of(store)->marked = merged;
    store_of(store)->ours = ours;
    store_of(store)->theirs = theirs;
    store->conflicts = dsh_op_names(store->op);
    for (const char *path; (path = dsh_git_next_field(&rest)) && *path;) {
        /* A file that is in the way of a folder is listed under a name of git's making. */
        const char *end = strstr(path, our_mark) ?: strstr(path, their_mark) ?: strchr(path, '\0');

        dsh_names_add(store->conflicts,
                      dsh_op_copy(store->op, (dsh_str){path, (size_t)(end - path)}));
    }
    return merge_encrypted(store, trees);
}

const char *tree_merge(dsh_git_store *store, const char *base, const char *ours, const char *theirs)
{
    if (!base || !ours || !theirs)
        return NULL;
    if (dsh_same(base, ours))
        return theirs;
    if (dsh_same(base, theirs) || dsh_same(ours, theirs))
        return ours;
    const dsh_git_changes *our_changes = tree_diff(store, base, ours);
    const dsh_git_changes *their_changes = our_changes ? tree_diff(store, base, theirs) : NULL;

    if (!their_changes)
        return NULL;
    if (are_apart(store->op, our_changes, their_changes))
        return tree_patch(store, ours, their_changes);
    return merge_in_git(store, base, ours, theirs);
}

/* Adds a change for the file, if it is text with markers. */
static int relabel(dsh_git_store *store, const char *path, const char *ours, const char *theirs,
                   dsh_git_changes *changes)
{
    const struct store *last = store_of(store);
    dsh_git_leaf leaf;
    DSH_BUF(bytes);

    if (tree_find(store, last->marked, path, &leaf) < 0 ||
        (S_ISREG(leaf.mode) && store_blob(store, path, leaf.id, MAX_MARKED_BYTES, &bytes) < 0))
        return -1;
    if (strlen(bytes.ptr) < bytes.len || !strstr(bytes.ptr, last->ours))
        return 0;
    g_autoptr(GString) text = g_string_new(bytes.ptr);

    g_string_replace(text, last->ours, ours, 0);
    g_string_replace(text, last->theirs, theirs, 0);
    dsh_str marked = {text->str, text->len};
    int is_encrypted = store_is_encrypted(store, leaf.id);
    const char *id = is_encrypted < 0 ? NULL
                     : is_encrypted   ? store_add_filtered(store, path, marked)
                                      : store_add_blob(store, marked);

    dsh_changes_add(changes, path, leaf, (dsh_git_leaf){leaf.mode, id});
    return id ? 0 : -1;
}

const char *tree_marked(dsh_git_store *store, const char *ours, const char *theirs)
{
    dsh_git_changes *changes = dsh_changes_new(store->op);

    if (!store->conflicts)
        return dsh_op_fail_null(store->op, "git_error", "no merge has failed");
    DSH_EACH(path, store->conflicts)
        if (relabel(store, *path, ours, theirs, changes) < 0)
            return NULL;
    return tree_patch(store, store_of(store)->marked, changes);
}
