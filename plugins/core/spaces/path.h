/* Real paths: absolute, without links, "." or "..". */
#ifndef SPACES_PATH_H
#define SPACES_PATH_H

#include <dshlib.h>

/* The real path of `path`, which is relative to `base`, absolute, or below "~/". It need not exist.
 * Free it with g_free. NULL, with errno set, if its links form a loop. */
char *path_resolve(const char *base, const char *path);

/* The same, and adds the place of each link on the way to `links`. */
char *path_trace(const char *base, const char *path, GPtrArray *links);

/* Opens a real path at or below `folder`. It fails with ELOOP rather than follow any link. */
int path_open_beneath(const char *folder, const char *real, int flags);

/* Whether a real path is `folder` or lies below it, also where the file system ignores case. */
bool path_covered(const char *real, const char *folder);

/* Whether any of `folders`, which may be NULL, covers it. */
bool paths_cover(const GPtrArray *folders, const char *real);

/* Whether git would take a folder for a repository's own, whatever its name. */
bool path_is_git_dir(const char *folder);
/* Whether a real path lies in such a folder below `root`, or would help to make one. */
bool path_shapes_git_dir(const char *root, const char *real);
/* Whether one of its names is .git, in any letter case. */
bool path_names_git(const char *path);

/* Adds a real path to a list, and returns it. A loop of links leads to nothing, and gives NULL. */
const char *paths_add(GPtrArray *paths, const char *base, const char *path);
/* Adds the files that the links in `folder` (or NULL) point to. A dotfile manager, or a hook
 * installer, keeps such files in a repository. */
void paths_add_linked(GPtrArray *paths, const char *folder);

#endif
