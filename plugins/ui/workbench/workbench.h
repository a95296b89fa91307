/* What an interactive front end needs to know and do, as hidden commands. The terminal, the web
 * page and the mobile protocol all call these, and so hold no logic of their own. */
#ifndef WORKBENCH_WORKBENCH_H
#define WORKBENCH_WORKBENCH_H

#include <dsh/transcript.h>
#include <dshlib.h>

#define IN_SESSION (DSH_COMMAND_HIDDEN | DSH_COMMAND_NEEDS_SESSION)

/* Each takes the row's context as its data. */
extern const dsh_command_v1 state_command, complete_command, trajectory_command;

/* watch.c: [start] */
int watch_start(dsh_ctx *ctx, dsh_error *err);

#endif
