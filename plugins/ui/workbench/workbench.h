/* What an interactive front end needs to know and do, as commands. The terminal, the web page, the
 * desktop window and the editor protocol all call these, and so hold no logic of their own.
 * docs/view.md describes them. */
#ifndef WORKBENCH_WORKBENCH_H
#define WORKBENCH_WORKBENCH_H

#include <dsh/transcript.h>
#include <dshlib.h>

#define IN_SESSION (DSH_COMMAND_HIDDEN | DSH_COMMAND_NEEDS_SESSION)

#define TEXT(name, what) "\"" name "\": {\"type\": \"string\", \"description\": \"" what "\"}"
#define NUMBER(name, what) "\"" name "\": {\"type\": \"integer\", \"description\": \"" what "\"}"
#define FLAG(name, what) "\"" name "\": {\"type\": \"boolean\", \"description\": \"" what "\"}"

/* Each takes the row's context as its data. */
extern const dsh_command_v1 state_command, complete_command, trajectory_command;

/* direct.c: the calls that a person makes. */
struct direct;

/* [start] NULL if it fails. */
struct direct *direct_start(dsh_ctx *ctx, dsh_error *err);
/* [blocks] Runs a command that counts as approved, and leaves its outcome in `request`. */
int direct_run(struct direct *direct, const dsh_invocation *call, const char *command,
               dsh_tool_request *request, dsh_error *err);
/* Starts a `!command`, whose outcome the model sees with the next message. */
int direct_begin_shell(struct direct *direct, dsh_session *session, const char *command,
                       dsh_error *err);
/* Starts a line of the dock and returns 1, or adds `confirm` to an open object if its program is
 * not allowed. */
int direct_begin_dock(struct direct *direct, dsh_session *session, const char *line,
                      dsh_buf *result, dsh_error *err);

/* menus.c. These append the items for a result of `model list`, and the member `menus` for the
 * parts of a state. */
void menu_of_models(const cJSON *list, bool for_defaults, dsh_buf *json);
void menus_write(const cJSON *parts, bool for_defaults, dsh_buf *json);

/* [start] Each adds the commands of the file that it is named after. */
int moves_start(dsh_ctx *ctx, dsh_error *err);
int reports_start(dsh_ctx *ctx, dsh_error *err);
int review_start(dsh_ctx *ctx, struct direct *direct, dsh_error *err);
int submit_start(dsh_ctx *ctx, struct direct *direct, dsh_error *err);
int typing_start(dsh_ctx *ctx, dsh_error *err);
int undo_start(dsh_ctx *ctx, dsh_error *err);
int watch_start(dsh_ctx *ctx, dsh_error *err);
int worktrees_start(dsh_ctx *ctx, dsh_error *err);

#endif
