/* A read-only mount does not close a Unix socket, so those of other programs are hidden. */
#ifndef SANDBOX_SOCKETS_H
#define SANDBOX_SOCKETS_H

#include "net/keeper.h"
#include "plan.h"

/* Hides each live socket that the plan shows and the keeper's machine has not made: those that the
 * host's network namespace knows, and those in `found`. `keeper` is NULL for a machine that has not
 * started. Returns false if the kernel cannot tell whose they are, and all were hidden. */
bool sockets_hide(struct plan *plan, const GPtrArray *found, struct keeper *keeper);

#endif
