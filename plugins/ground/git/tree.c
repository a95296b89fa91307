#include "tree.h"
#include <stdlib.h>

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, ((const struct entry *)entry)->name);
}

static dsh_git_leaf child_of(const struct entries *entries, const char *name)
{
    const struct entry *entry =
        entries->len ? bsearch(name, entries->items, entries->len, sizeof *entry, compare_name)
                     : NULL;

    return entry ? entry->leaf : (dsh_git_leaf){0};
}

static dsh_git_leaf as_file(dsh_git_leaf leaf)
{
    return leaf.mode == DSH_GIT_TREE ? (dsh_git_leaf){0} : leaf;
}

static const char *as_tree(dsh_git_store *store, dsh_git_leaf leaf)
{
    return leaf.mode == DSH_GIT_TREE ? leaf.id : store->empty;
}

int tree_find(dsh_git_store *store, const char *tree, const char *path, dsh_git_leaf *found)
{
    const struct entries *entries = store_tree(store, tree);
    const char *slash = strchrnul(path, '/');
    g_autofree char *name = g_strndup(path, (size_t)(slash - path));

    if (!entries)
        return -1;
    if (*slash)
        return tree_find(store, as_tree(store, child_of(entries, name)), slash + 1, found);
    *found = as_file(child_of(entries, name));
    return 0;
}

static int diff_below(dsh_git_store *store, const char *prefix, const char *before,
                      const char *after, dsh_git_changes *changes)
{
    if (before && dsh_same(before, after))
        return 0;
    const struct entries *olds = store_tree(store, before),
                         *news = olds ? store_tree(store, after) : NULL;

    if (!news)
        return -1;
    for (size_t i = 0, k = 0; i < olds->len || k < news->len;) {
        const struct entry *a = i < olds->len ? &olds->items[i] : NULL;
        const struct entry *b = k < news->len ? &news->items[k] : NULL;
        int order = a && b ? strcmp(a->name, b->name) : a ? -1 : 1;
        const char *name = order <= 0 ? olds->items[i].name : news->items[k].name;
        dsh_git_leaf old = order <= 0 ? olds->items[i++].leaf : (dsh_git_leaf){0};
        dsh_git_leaf new = order >= 0 ? news->items[k++].leaf : (dsh_git_leaf){0};

        if (dsh_git_same(old, new))
            continue;
        const char *path = dsh_op_printf(store->op, "%s%s%s", prefix, *prefix ? "/" : "", name);

        if (!dsh_git_same(as_file(old), as_file(new)))
            dsh_changes_add(changes, path, as_file(old), as_file(new));
        if (diff_below(store, path, as_tree(store, old), as_tree(store, new), changes) < 0)
            return -1;
    }
    return 0;
}

dsh_git_changes *tree_diff(dsh_git_store *store, const char *before, const char *after)
{
    dsh_git_changes *changes = dsh_changes_new(store->op);

    return diff_below(store, "", before, after, changes) < 0 ? NULL : changes;
}

/* What a patch does to one name in a tree. */
struct edit {
    const dsh_git_leaf *file; /* NULL if the name itself is not changed */
    dsh_git_changes *below;   /* changes, with paths that start below the name */
};

static GHashTable *group_by_name(dsh_op *op, const dsh_git_changes *changes)
{
    GHashTable *edits = dsh_op_table(op);

    DSH_EACH(change, changes) {
        const char *slash = strchrnul(change->path, '/');
        const char *name = dsh_op_copy(op, (dsh_str){change->path, (size_t)(slash - change->path)});
        struct edit *edit = g_hash_table_lookup(edits, name);

        if (!edit)
            g_hash_table_insert(edits, (char *)name, edit = dsh_op_new(op, struct edit));
        if (*slash && !edit->below)
            edit->below = dsh_changes_new(op);
        if (*slash)
            dsh_changes_add(edit->below, slash + 1, change->before, change->after);
        else
            edit->file = &change->after;
    }
    return edits;
}

/* A file and a folder cannot share a name: whichever the patch puts there wins. */
static int apply_edit(dsh_git_store *store, const struct edit *edit, dsh_git_leaf *leaf)
{
    if (edit->file && (edit->file->mode || leaf->mode != DSH_GIT_TREE))
        *leaf = *edit->file;
    if (!edit->below)
        return 0;
    const char *folder = tree_patch(store, as_tree(store, *leaf), edit->below);

    if (!folder)
        return -1;
    *leaf = dsh_same(folder, store->empty) ? as_file(*leaf) : (dsh_git_leaf){DSH_GIT_TREE, folder};
    return 0;
}

const char *tree_patch(dsh_git_store *store, const char *tree, const dsh_git_changes *changes)
{
    if (!changes || !changes->len)
        return changes ? tree : NULL;
    const struct entries *olds = store_tree(store, tree);

    if (!olds)
        return NULL;
    GHashTable *edits = group_by_name(store->op, changes);
    struct entries *news = dsh_op_vector(store->op, struct entries);
    GHashTableIter each;
    void *name, *edit;

    DSH_EACH(entry, olds)
        if (!g_hash_table_contains(edits, entry->name))
            DSH_PUSH(news, *entry);
    for (g_hash_table_iter_init(&each, edits); g_hash_table_iter_next(&each, &name, &edit);) {
        struct entry entry = {name, child_of(olds, name)};

        if (apply_edit(store, edit, &entry.leaf) < 0)
            return NULL;
        if (entry.leaf.mode)
            DSH_PUSH(news, entry);
    }
    return store_add_tree(store, news);
}

const char *tree_take(dsh_git_store *store, const char *tree, const char *source,
                      const dsh_git_changes *changes)
{
    dsh_git_changes *taken = dsh_changes_new(store->op);
    dsh_git_leaf leaf;

    if (!changes)
        return NULL;
    DSH_EACH(change, changes) {
        if (tree_find(store, source, change->path, &leaf) < 0)
            return NULL;
        dsh_changes_add(taken, change->path, (dsh_git_leaf){0}, leaf);
    }
    return tree_patch(store, tree, taken);
}
