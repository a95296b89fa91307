/* Which of a space's folders and files git ignores. Git is asked, in a repository or not. */
#ifndef CHECKPOINTS_IGNORE_H
#define CHECKPOINTS_IGNORE_H

#include "version.h"

/* Makes an empty repository in a folder, unless it has one, and returns its git directory. */
const char *repository_make(dsh_op *op, const char *folder);

/* The ignored ones among `paths`, as a set. A cache counts as ignored, and nothing does that is or
 * holds a tracked file. Where git fails or is missing, only the caches are. `has_rules` says that
 * the space has a .gitignore, and `spare` is a folder for repository_make. */
GHashTable *ignore_find(dsh_op *op, const char *root, const dsh_names *paths, bool has_rules,
                        const char *spare);

#endif
