/* Background commands. Each belongs to a session, and ends with the row at the latest. */
#ifndef TOOL_SHELL_JOBS_H
#define TOOL_SHELL_JOBS_H

#include "shell.h"

/* [start] Stops every job when the row unloads. */
struct jobs *jobs_new(dsh_ctx *ctx);
/* Starts the call's program, and appends {job_id, status}. */
int jobs_launch(const struct shell *shell, dsh_call *call, const char *command,
                dsh_process_spec spec, dsh_buf *value, dsh_error *err);

/* Appends {jobs: [{job_id, status, command, started_at, ...}]}. `session` may be NULL. */
void jobs_list(struct jobs *jobs, dsh_session *session, dsh_buf *json);
/* [blocks] Waits up to `wait_ms` for the job's end, and appends its state and unread output. */
int jobs_read(struct jobs *jobs, dsh_session *session, const char *id, int64_t wait_ms,
              dsh_cancel *cancel, dsh_buf *json, dsh_error *err);
/* [blocks] Ends a job's tree, and appends its state. Code, as for `jobs_read`: job_not_found. */
int jobs_kill(struct jobs *jobs, dsh_session *session, const char *id, dsh_buf *json,
              dsh_error *err);

/* Takes the jobs as its data. */
extern const dsh_panel_v1 jobs_panel;

/* [start] job-tools.c: adds the tools and commands for jobs. */
int job_tools_start(dsh_ctx *ctx, struct jobs *jobs, dsh_error *err);

#endif
