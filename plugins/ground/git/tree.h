/* Operations on whole trees. */
#ifndef GIT_TREE_H
#define GIT_TREE_H

#include "store.h"

int tree_find(dsh_git_store *store, const char *tree, const char *path, dsh_git_leaf *found);
dsh_git_changes *tree_diff(dsh_git_store *store, const char *before, const char *after);
const char *tree_patch(dsh_git_store *store, const char *tree, const dsh_git_changes *changes);
const char *tree_take(dsh_git_store *store, const char *tree, const char *source,
                      const dsh_git_changes *changes);

/* merge.c */
const char *tree_merge(dsh_git_store *store, const char *base, const char *ours,
                       const char *theirs);
const char *tree_marked(dsh_git_store *store, const char *ours, const char *theirs);

#endif
