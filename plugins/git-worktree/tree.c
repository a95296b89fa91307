#include "tree.h"
#include <stdlib.h>

GArray *changes_new(struct job *job)
{
    return job_array(job, sizeof(struct change));
}

void changes_add(GArray *changes, const char *path, struct leaf before, struct leaf after)
{
    g_array_append_vals(changes, &(struct change){path, before, after}, 1);
}

GPtrArray *changes_paths(struct job *job, const GArray *changes)
{
    GPtrArray *paths = job_list(job);

    EACH_ITEM(struct change, change, changes)
        g_ptr_array_add(paths, (char *)change->path);
    return paths;
}

const char *path_parent(struct job *job, const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? job_copy(job, (dsh_str){path, (size_t)(slash - path)}) : NULL;
}

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, ((const struct entry *)entry)->name);
}

static struct leaf child_of(const GArray *entries, const char *name)
{
    const struct entry *entry =
        entries->len ? bsearch(name, entries->data, entries->len, sizeof *entry, compare_name)
                     : NULL;

    return entry ? entry->leaf : (struct leaf){0};
}

static struct leaf as_file(struct leaf leaf)
{
    return leaf.mode == MODE_TREE ? (struct leaf){0} : leaf;
}

static const char *as_tree(const struct store *store, struct leaf leaf)
{
    return leaf.mode == MODE_TREE ? leaf.id : store->empty;
}

int tree_find(struct store *store, const char *tree, const char *path, struct leaf *found)
{
    const GArray *entries = store_tree(store, tree);
    const char *slash = strchrnul(path, '/');
    g_autofree char *name = g_strndup(path, (size_t)(slash - path));

    if (!entries)
        return -1;
    if (*slash)
        return tree_find(store, as_tree(store, child_of(entries, name)), slash + 1, found);
    *found = as_file(child_of(entries, name));
    return 0;
}

static int diff_below(struct store *store, const char *prefix, const char *before,
                      const char *after, GArray *changes)
{
    if (before && dsh_same(before, after))
        return 0;
    const GArray *olds = store_tree(store, before), *news = olds ? store_tree(store, after) : NULL;

    if (!news)
        return -1;
    for (guint i = 0, k = 0; i < olds->len || k < news->len;) {
        const struct entry *a = i < olds->len ? &g_array_index(olds, struct entry, i) : NULL;
        const struct entry *b = k < news->len ? &g_array_index(news, struct entry, k) : NULL;
        int order = a && b ? strcmp(a->name, b->name) : a ? -1 : 1;
        const char *name = order <= 0 ? g_array_index(olds, struct entry, i).name
                                      : g_array_index(news, struct entry, k).name;
        struct leaf old =
            order <= 0 ? g_array_index(olds, struct entry, i++).leaf : (struct leaf){0};
        struct leaf new =
            order >= 0 ? g_array_index(news, struct entry, k++).leaf : (struct leaf){0};

        if (leaf_same(old, new))
            continue;
        const char *path = job_printf(store->job, "%s%s%s", prefix, *prefix ? "/" : "", name);

        if (!leaf_same(as_file(old), as_file(new)))
            changes_add(changes, path, as_file(old), as_file(new));
        if (diff_below(store, path, as_tree(store, old), as_tree(store, new), changes) < 0)
            return -1;
    }
    return 0;
}

GArray *tree_diff(struct store *store, const char *before, const char *after)
{
    GArray *changes = changes_new(store->job);

    return diff_below(store, "", before, after, changes) < 0 ? NULL : changes;
}

/* What a patch does to one name in a tree. */
struct edit {
    const struct leaf *file; /* NULL if the name itself is not changed */
    GArray *below;           /* changes, with paths that start below the name */
};

static GHashTable *group_by_name(struct job *job, const GArray *changes)
{
    GHashTable *edits = job_table(job);

    EACH_ITEM(struct change, change, changes) {
        const char *slash = strchrnul(change->path, '/');
        const char *name = job_copy(job, (dsh_str){change->path, (size_t)(slash - change->path)});
        struct edit *edit = g_hash_table_lookup(edits, name);

        if (!edit)
            g_hash_table_insert(edits, (char *)name, edit = job_new(job, struct edit));
        if (*slash && !edit->below)
            edit->below = changes_new(job);
        if (*slash)
            changes_add(edit->below, slash + 1, change->before, change->after);
        else
            edit->file = &change->after;
    }
    return edits;
}

/* A file and a folder cannot share a name: whichever the patch puts there wins. */
static int apply_edit(struct store *store, const struct edit *edit, struct leaf *leaf)
{
    if (edit->file && (edit->file->mode || leaf->mode != MODE_TREE))
        *leaf = *edit->file;
    if (!edit->below)
        return 0;
    const char *folder = tree_patch(store, as_tree(store, *leaf), edit->below);

    if (!folder)
        return -1;
    *leaf = dsh_same(folder, store->empty) ? as_file(*leaf) : (struct leaf){MODE_TREE, folder};
    return 0;
}

const char *tree_patch(struct store *store, const char *tree, const GArray *changes)
{
    if (!changes || !changes->len)
        return changes ? tree : NULL;
    const GArray *olds = store_tree(store, tree);

    if (!olds)
        return NULL;
    GHashTable *edits = group_by_name(store->job, changes);
    GArray *news = job_array(store->job, sizeof(struct entry));
    GHashTableIter each;
    void *name, *edit;

    EACH_ITEM(struct entry, entry, olds)
        if (!g_hash_table_contains(edits, entry->name))
            g_array_append_vals(news, entry, 1);
    for (g_hash_table_iter_init(&each, edits); g_hash_table_iter_next(&each, &name, &edit);) {
        struct entry entry = {name, child_of(olds, name)};

        if (apply_edit(store, edit, &entry.leaf) < 0)
            return NULL;
        if (entry.leaf.mode)
            g_array_append_val(news, entry);
    }
    return store_add_tree(store, news);
}

const char *tree_take(struct store *store, const char *tree, const char *source,
                      const GArray *changes)
{
    GArray *taken = changes_new(store->job);
    struct leaf leaf;

    if (!changes)
        return NULL;
    EACH_ITEM(struct change, change, changes) {
        if (tree_find(store, source, change->path, &leaf) < 0)
            return NULL;
        changes_add(taken, change->path, (struct leaf){0}, leaf);
    }
    return tree_patch(store, tree, taken);
}

/* Whether two sets of changes can be joined without a look at any content. A file that both sides
 * removed may have been renamed by one, which is for git to find. */
static bool are_apart(struct job *job, const GArray *ours, const GArray *theirs)
{
    GHashTable *files = job_table(job), *folders = job_table(job);

    EACH_ITEM(struct change, change, ours) {
        const char *path = change->path;

        g_hash_table_insert(files, (char *)path, change);
        while ((path = path_parent(job, path)) && g_hash_table_add(folders, (char *)path))
            continue;
    }
    EACH_ITEM(struct change, change, theirs) {
        const struct change *same = g_hash_table_lookup(files, change->path);

        if (same && !(same->after.mode && leaf_same(same->after, change->after)))
            return false;
        if (g_hash_table_contains(folders, change->path))
            return false;
        for (const char *path = change->path; (path = path_parent(job, path));)
            if (g_hash_table_contains(files, path))
                return false;
    }
    return true;
}

/* Before 2.40, `git merge-tree` takes only commits. */
static const char *throwaway_commit(struct store *store, const char *tree, const char *parent)
{
    return git_line(git_run(
        store->checkout,
        DSH_LIST("commit-tree", "--no-gpg-sign", "-m", "merge", tree, parent ? "-p" : NULL, parent),
        .env = DSH_LIST("GIT_AUTHOR_NAME=dshc", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=dshc",
                        "GIT_COMMITTER_EMAIL=")));
}

static const char *merge_in_git(struct store *store, const char *base, const char *ours,
                                const char *theirs)
{
    if (store_write(store, DSH_LIST(base, ours, theirs)) < 0 ||
        !(base = throwaway_commit(store, base, NULL)) ||
        !(ours = throwaway_commit(store, ours, base)) ||
        !(theirs = throwaway_commit(store, theirs, base)))
        return NULL;
    const struct git_process *merge = git_run(
        store->checkout,
        DSH_LIST("-c", "merge.directoryRenames=false", "-c", "merge.renormalize=false",
                 "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs),
        .flags = GIT_MAY_SAY_NO);

    if (!merge)
        return NULL;
    dsh_str rest = merge->out->str;
    const char *merged = git_next_field(&rest);
    g_autofree char *our_mark = g_strconcat("~", ours, NULL);
    g_autofree char *their_mark = g_strconcat("~", theirs, NULL);

    /* Git 2.39 can exit with 0 after it has failed to write a merged file. */
    if (!merged || strstr(merge->err->ptr, "error: "))
        return job_fail_null(store->job, "git_error", "git merge-tree failed: %s",
                             git_complaint(merge));
    if (merge->code == 0)
        return merged;
    store->conflicts = job_list(store->job);
    for (const char *path; (path = git_next_field(&rest)) && *path;) {
        /* A file that is in the way of a folder is listed under a name of git's making. */
        const char *end = strstr(path, our_mark) ?: strstr(path, their_mark) ?: strchr(path, '\0');

        g_ptr_array_add(store->conflicts,
                        (char *)job_copy(store->job, (dsh_str){path, (size_t)(end - path)}));
    }
    return job_fail_null(store->job, TREE_CONFLICT, "%s", job_names(store->job, store->conflicts));
}

const char *tree_merge(struct store *store, const char *base, const char *ours, const char *theirs)
{
    if (!base || !ours || !theirs)
        return NULL;
    if (dsh_same(base, ours))
        return theirs;
    if (dsh_same(base, theirs) || dsh_same(ours, theirs))
        return ours;
    const GArray *our_changes = tree_diff(store, base, ours);
    const GArray *their_changes = our_changes ? tree_diff(store, base, theirs) : NULL;

    if (!their_changes)
        return NULL;
    if (are_apart(store->job, our_changes, their_changes))
        return tree_patch(store, ours, their_changes);
    return merge_in_git(store, base, ours, theirs);
}
