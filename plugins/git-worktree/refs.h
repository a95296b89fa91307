/* The engine's own refs, below refs/dshc/. Each function clears a lock that a crashed git left. */
#ifndef WORKTREE_REFS_H
#define WORKTREE_REFS_H

#include <dshlib/git.h>

int refs_set(dsh_git_checkout *checkout, const char *ref, const char *id);
int refs_drop(dsh_git_checkout *checkout, const char *ref);
int refs_drop_below(dsh_git_checkout *checkout, const char *prefix);

#endif
