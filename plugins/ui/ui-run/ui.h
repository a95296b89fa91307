#ifndef UI_RUN_UI_H
#define UI_RUN_UI_H

#include <dsh/agent.h>
#include <dsh/approvals.h>
#include <dshlib.h>
#include <stdatomic.h>

/* One `run` or `call`. What is not atomic is set before any turn starts. */
struct ui {
    dsh_ctx *ctx;
    const dsh_commands_v1 *commands;
    const dsh_sessions_v1 *sessions;
    const dsh_asks_v1 *asks;

    atomic_bool active; /* one of our commands is running */
    bool yes;
    bool can_prompt;
    atomic_bool went_unanswered;
    pthread_mutex_t prompt_lock;

    _Atomic(dsh_session *) logged; /* whose events are printed */
    dsh_hooks *held_view;
    dsh_view_watch *watch;
    bool json, streams;
    bool mid_line; /* for the watch's sink */
};

/* prompt.c */
extern const dsh_attendant_v1 terminal_attendant;
/* Makes this front end the one that answers. `stdin_is_data` if a pipe there is the prompt. */
void prompt_begin(struct ui *ui, bool yes, bool stdin_is_data);

/* progress.c */
extern const dsh_session_listener_v1 progress_listener;
int progress_begin(struct ui *ui, dsh_session *session, dsh_error *err);
void progress_end(struct ui *ui);
/* Prints a line on stderr, inert, and in a style such as "2" (dim) if that is a terminal. */
void progress_print(const char *style, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* input.c */
/* [blocks] Appends the standard input, decoded. */
int input_read_all(dsh_cancel *cancel, dsh_buf *text, dsh_error *err);
/* Tells the user, and returns true, if input is waiting. It takes none, as a shell loop may own it.
 */
bool input_mention_unread(void);

/* grants.c: the flags that `run` and `call` share. `session` may be NULL. */
#define GRANT_PROPERTIES \
    DSH_JSON( \
    "allow_host": {"type": "array", "items": {"type": "string"}, \
        "description": "Let commands reach this host, or localhost:PORT"}, \
    "allow_read": {"type": "array", "items": {"type": "string"}, \
        "description": "Let tools read this path outside the space"}, \
    "allow_write": {"type": "array", "items": {"type": "string"}, \
        "description": "Let tools write this path outside the space"})
int grants_apply(const struct ui *ui, const dsh_invocation *call, dsh_session *session,
                 dsh_error *err);

extern const dsh_command_v1 run_command, call_command;

#endif
