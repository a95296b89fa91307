/* A side's refs as plain data: a table from a ref's name to its object's id. "HEAD" is in it too,
 * and its value may be a branch's name. The stash is not. */
#ifndef SANDBOX_GIT_TIPS_H
#define SANDBOX_GIT_TIPS_H

#include "sides.h"

/* Of the private side or the base. What is malformed is left out. */
GHashTable *tips_read(const struct sides *sides, int side);
/* The first starts the listing that the second reads. `elsewhere` gets the branches that another
 * worktree has checked out. */
dsh_git_process *tips_start_real(const struct sides *sides);
GHashTable *tips_read_real(const struct sides *sides, dsh_git_process *listing,
                           GHashTable *elsewhere);
/* Takes a side from `old` to `tips`, and spares what a running command has changed besides. */
int tips_write(const struct sides *sides, int side, GHashTable *old, GHashTable *tips);
/* The names that any of the tables has, sorted. The list of tables ends in NULL. */
dsh_names *tips_names(dsh_op *op, GHashTable *const *tables);

#endif
