/* Operations on whole trees. Each costs what differs, and takes NULL for an earlier failure. */
#ifndef WORKTREE_TREE_H
#define WORKTREE_TREE_H

#include "store.h"

/* A file, link or submodule that differs. Folders have no changes of their own. */
struct change {
    const char *path;
    struct leaf before, after;
};

GArray *changes_new(struct job *job);
void changes_add(GArray *changes, const char *path, struct leaf before, struct leaf after);
GPtrArray *changes_paths(struct job *job, const GArray *changes);

/* What is at a path; nothing, if that is a folder. */
int tree_find(struct store *store, const char *tree, const char *path, struct leaf *found);
GArray *tree_diff(struct store *store, const char *before, const char *after);
/* The tree in which each change's path is its `after`. */
const char *tree_patch(struct store *store, const char *tree, const GArray *changes);
/* `tree`, with the paths of `changes` as `source` has them. */
const char *tree_take(struct store *store, const char *tree, const char *source,
                      const GArray *changes);
/* Git's three-way merge. Code: TREE_CONFLICT, with the paths in `store->conflicts`. */
const char *tree_merge(struct store *store, const char *base, const char *ours, const char *theirs);
#define TREE_CONFLICT "conflict"

/* The folder that holds a relative path; NULL at the top. */
const char *path_parent(struct job *job, const char *path);

#endif
