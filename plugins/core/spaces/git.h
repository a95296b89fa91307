/* The files through which a change would make git run code. */
#ifndef SPACES_GIT_H
#define SPACES_GIT_H

#include <dshlib.h>

/* For every repository that holds `root`: adds its git directories, and those of its hooks and
 * included config files that lie in `root`. */
void git_add_paths(GPtrArray *paths, const char *root);

#endif
