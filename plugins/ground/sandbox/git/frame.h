/* What makes the private side a git directory that behaves as the real one: its folders, the way to
 * the real objects, and the user's settings. */
#ifndef SANDBOX_GIT_FRAME_H
#define SANDBOX_GIT_FRAME_H

#include "sides.h"

/* The real folders that are mounted, read-only, in the private side. It ends in NULL. */
extern const char *const frame_borrowed[];
/* The files of the real side that `frame_write` reads, besides git's config. */
void frame_stamp(const struct sides *sides, struct stamp *stamp);
/* Returns 1 if the `hidden` paths, which are relative to the top, differ from the last time. */
int frame_write(const struct sides *sides, const dsh_names *hidden);
/* Says what a command has left there that is not brought over. */
void frame_tell(const struct sides *sides);

#endif
