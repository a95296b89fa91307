#ifndef SANDBOX_GIT_STASH_H
#define SANDBOX_GIT_STASH_H

#include "sides.h"

#define STASH_LOG "logs/refs/stash"

/* Leaves all three sides with one list of stashes. One that a command has dropped is kept. */
int stash_sync(const struct sides *sides);

#endif
