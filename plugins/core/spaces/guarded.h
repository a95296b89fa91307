/* Where a space has the files of dshlib/guarded.h. */
#ifndef SPACES_GUARDED_H
#define SPACES_GUARDED_H

#include <dshlib.h>

/* Adds those at the top of a folder, and what they link to. Where a program's own folder is
 * present, all of that is added. */
void guarded_add_paths(GPtrArray *present, GPtrArray *absent, const char *folder);
/* Whether a real path is one of them, in `root` or in any folder below. */
bool guarded_covers(const char *root, const char *real);

#endif
