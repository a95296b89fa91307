#ifndef TOOL_SHELL_SHELL_H
#define TOOL_SHELL_SHELL_H

#include "capture.h"
#include "tail.h"
#include "witness.h"
#include <dsh/approvals.h>
#include <dsh/reach.h>
#include <dsh/sandbox.h>
#include <dshlib/process.h>

struct shell {
    dsh_ctx *ctx;
    const dsh_process_v1 *process;
    const dsh_sandbox_v1 *sandbox;
    const dsh_permissions_v1 *permissions;
    dsh_settings *settings;
    struct jobs *jobs;
};

/* launch.c: what `bash` and `run_command` share. */

/* For `prepare`: settles how the call will be confined, and notes that for the rules. */
int launch_prepare(const struct shell *shell, dsh_call *call, bool escalate, dsh_error *err);
/* Starts the call's program in the space, confined as was settled, which it notes in `witness`. */
dsh_child *launch_start(const struct shell *shell, dsh_call *call, dsh_process_spec spec,
                        struct witness *witness, dsh_error *err);
/* [blocks] Runs it to its end, or to `max_bytes` of output, and appends the tool's value. */
int launch_run(const struct shell *shell, dsh_call *call, dsh_process_spec spec, size_t max_bytes,
               dsh_buf *value, dsh_error *err);

/* outcome.c: how a command ended. */

/* Adds the members for it to an open object. */
void outcome_write(const dsh_exit *exit, struct witness *witness, dsh_str output, dsh_buf *json);
/* Appends a few words, such as "exited with code 1", for an object that has those members. */
void outcome_describe(const cJSON *value, dsh_buf *text);
bool outcome_is_failure(const cJSON *value);
void outcome_render(dsh_str value, dsh_buf *text);
extern const char outcome_schema[];

/* warm.c: [start] */
void warm_start(const struct shell *shell);

/* face.c: [start] */
int faces_add(dsh_ctx *ctx, dsh_error *err);

extern const dsh_tool bash_tool, run_command_tool;
extern const dsh_command_v1 allow_command;
bool run_command_is_on(const struct shell *shell);

#endif
