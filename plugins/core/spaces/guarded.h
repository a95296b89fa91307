/* Where a space has the files of dshlib/guarded.h. */
#ifndef SPACES_GUARDED_H
#define SPACES_GUARDED_H

#include <dshlib.h>

/* Adds those at the top of a folder, which need not exist. Where a program's own folder exists,
 * all of that is added instead. */
void guarded_add_paths(GPtrArray *paths, const char *folder);
/* Whether a real path is one of them, in `root` or in any folder below. */
bool guarded_covers(const char *root, const char *real);

#endif
