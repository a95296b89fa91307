/* Whether bubblewrap works here, and what to do if it does not. */
#ifndef SANDBOX_PROBE_H
#define SANDBOX_PROBE_H

#include "machine.h"

/* [blocks] Unless `afresh`, an earlier success on this system is enough. */
int probe_bubblewrap(const struct services *services, struct machines *machines, const char *root,
                     bool afresh, dsh_error *err);
/* To be freed. */
char *probe_fix(const struct services *services);

#endif
