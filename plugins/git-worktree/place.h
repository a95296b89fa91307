/* Where worktrees go. Every result is the caller's to free. */
#ifndef WORKTREE_PLACE_H
#define WORKTREE_PLACE_H

#include <dshlib/text.h>

/* The top folder of every worktree ends in this. */
#define WORKTREE_SUFFIX "--worktree"
#define QUARANTINE_PREFIX ".dshc-cleanup--"

/* The folder beside a repository that holds its worktrees; NULL if that cannot be used. */
char *place_beside(const char *top, const char *home);
/* The folder in the home that stands in for it. */
char *place_in_home(const char *top, const char *home);
/* A free path in such a folder, with as few digits of the id as will do; NULL if there is none. */
char *place_worktree(const char *container, const char *top, const char *id);

#endif
