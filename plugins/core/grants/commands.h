#ifndef GRANTS_COMMANDS_H
#define GRANTS_COMMANDS_H

#include "ledger.h"

/* [start] Adds the commands through which the user lists, gives and takes back grants. */
int grant_commands_start(struct ledger *ledger, dsh_error *err);

#endif
