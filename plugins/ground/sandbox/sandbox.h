#ifndef SANDBOX_SANDBOX_H
#define SANDBOX_SANDBOX_H

#include <dsh/git.h>
#include <dsh/http.h>
#include <dsh/machine.h>
#include <dsh/reach.h>
#include <dsh/sandbox.h>

/* What the two plugins declare alike. */
#define SANDBOX_SERVICES                                                        \
    .provides = DSH_LIST(DSH_SANDBOX_V1, DSH_MACHINE_V1),                       \
    .needs = DSH_LIST(DSH_PROCESS_V1, DSH_SPACES_V1, DSH_REACH_V1, DSH_GIT_V1), \
    .uses = DSH_LIST(DSH_SESSIONS_V1, DSH_HTTP_ROUTE_V1), .critical = true

/* [start] */
int sandbox_start(dsh_ctx *ctx, bool tries_bubblewrap, dsh_error *err);

#endif
