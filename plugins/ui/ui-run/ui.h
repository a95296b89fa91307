#ifndef UI_RUN_UI_H
#define UI_RUN_UI_H

#include <dsh/agent.h>
#include <dsh/approvals.h>
#include <dshlib.h>
#include <stdatomic.h>

/* terms.c */
struct terms {
    int64_t max_steps; /* 0 for no limit */
    cJSON *schema;     /* of the answer, or NULL */
    int64_t steps, step_start;
    int corrections;
};

/* wants.c */
struct wants {
    dsh_buf flags;
    dsh_buf reserved; /* the calls that no flag answers for */
    bool leaves_sandbox;
};

/* One `run` or `call`. What is not atomic is set before any turn starts. */
struct ui {
    dsh_ctx *ctx;
    const dsh_commands_v1 *commands;
    const dsh_sessions_v1 *sessions;
    const dsh_asks_v1 *asks;

    atomic_bool active; /* one of our commands is running */
    bool yes;
    bool can_prompt;
    pthread_mutex_t prompt_lock; /* for the terminal, and the one below */
    struct wants wants;

    _Atomic(dsh_session *) session; /* of the run, while its turns last */
    struct terms terms;
    dsh_hooks *held_view;
    dsh_view_watch *watch;
    bool json, streams;
    bool mid_line;  /* for the watch's sink, */
    dsh_buf denied; /* as are these items of a JSON array */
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

/* terms.c */
extern const dsh_agent_hooks_v1 terms_hooks;
/* Reads the options, and adds what the model must know of them to the prompt. */
int terms_read(struct terms *terms, const cJSON *args, dsh_buf *prompt, dsh_error *err);
/* Appends the JSON in an answer, if it matches the schema. Code: invalid_answer. */
int terms_check_answer(const struct terms *terms, dsh_str answer, dsh_buf *json, dsh_error *err);

/* wants.c */
/* Notes the request of an approval that nobody gave. */
void wants_add(struct wants *wants, const cJSON *request, bool has_yes);
/* Fails, with what would have helped, if there was any. */
int wants_fail(const struct wants *wants, dsh_error *err);

/* result.c */
struct result {
    dsh_buf answer; /* JSON if there is a schema */
    cJSON *usage_before;
    int64_t first_turn;
};

void result_begin(struct result *result, const struct ui *ui, dsh_session *session);
/* `session` and `failure` may be NULL. */
void result_print(const struct result *result, const struct ui *ui, dsh_session *session,
                  const dsh_error *failure);
void result_clear(struct result *result);

/* input.c */
/* [blocks] Appends the standard input, decoded. */
int input_read_all(dsh_cancel *cancel, dsh_buf *text, dsh_error *err);
/* Tells the user, and returns true, if input is waiting. It takes none, as a shell loop may
 * own it. */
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
