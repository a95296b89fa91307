/* What approvals need to know of the preset auto. */
#ifndef APPROVALS_AUTO_H
#define APPROVALS_AUTO_H

#include <dsh/reach.h>
#include <dshlib.h>

/* A file that the call would write and other programs run unasked, from its report; or NULL. */
const char *auto_guarded_file(dsh_ctx *ctx, const dsh_call *call, const cJSON *report);
/* Both need a call in a session. The second chooses it for that session and for its space. */
bool auto_is_allowed(dsh_ctx *ctx, const dsh_call *call);
int auto_choose(dsh_ctx *ctx, const dsh_call *call, dsh_error *err);

#endif
