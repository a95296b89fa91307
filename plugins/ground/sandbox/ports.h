#ifndef SANDBOX_PORTS_H
#define SANDBOX_PORTS_H

#include "machine.h"

/* [start] Adds the commands that list and open the ports of a session's machine. */
int ports_start(const struct services *services, struct machines *machines, dsh_error *err);

#endif
