#ifndef WORKFLOWS_WORKFLOWS_H
#define WORKFLOWS_WORKFLOWS_H

#include <dsh/spaces.h>
#include <dsh/subagents.h>
#include <dshlib.h>

struct workflows {
    dsh_ctx *ctx;
    dsh_projection *states;
};

/* library.c: {workflows: {NAME: definition}, problems: [text]}, for a session or a folder. */
cJSON *library_read(dsh_ctx *ctx, dsh_session *session, const char *root);

/* run.c: [blocks] Runs a workflow, and appends {name, results: [{phase, agent, session_id, answer,
 * checkout_id?}]}. With the name and input of the session's unfinished run, or with no name, it
 * goes on with that run. `invocation` gets progress, and may be NULL. */
int workflow_run(dsh_ctx *ctx, dsh_session *session, const char *name, const char *input,
                 dsh_cancel *cancel, dsh_invocation *invocation, dsh_buf *json, dsh_error *err);
/* Appends such a result as text. */
void workflow_render(dsh_str json, dsh_buf *text);

#endif
