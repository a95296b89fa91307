/* The files through which a change would make git run code. */
#ifndef SPACES_GIT_H
#define SPACES_GIT_H

#include <dshlib.h>

/* Adds the git directories of every repository that holds `root`, and the hooks and config files,
 * theirs or the user's, that lie in `root`. */
int git_add_paths(GPtrArray *paths, dsh_ctx *ctx, const char *root, dsh_error *err);

#endif
