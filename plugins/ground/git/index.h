/* Changing an index: aside, under git's own lock, and then in one rename. */
#ifndef GIT_INDEX_H
#define GIT_INDEX_H

#include "tree.h"

/* Gives each change's path its `after` in an index file. `flags` are a git call's. */
int index_apply(dsh_git_checkout *checkout, const char *index, const dsh_git_changes *changes,
                unsigned flags);
int index_draft(dsh_git_snapshot *snapshot, const char *tree, const char *path);

int index_lock(dsh_git_checkout *checkout, const char *owner);
int index_install(dsh_git_checkout *checkout);
int index_unlock(dsh_git_checkout *checkout, const char *owner);

#endif
