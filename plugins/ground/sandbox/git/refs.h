/* Brings refs and HEAD over, by compare-and-swap, and loses no commit. */
#ifndef SANDBOX_GIT_REFS_H
#define SANDBOX_GIT_REFS_H

#include "sides.h"

/* Leaves all three sides alike. `own`, `base` and `real` are from tips.h. It fails if a change had
 * to stay on the private side, having done the rest. */
int refs_sync(const struct sides *sides, GHashTable *own, GHashTable *base, dsh_git_process *real);
/* Keeps an object under refs/dshc/`why`/, and returns that ref. */
const char *refs_keep(const struct sides *sides, const char *why, const char *name, const char *id);
/* Fails unless the real repository has all that an object refers to. */
int refs_check_whole(const struct sides *sides, const char *id);

#endif
