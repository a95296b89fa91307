/* Commands. One registration is a CLI subcommand, a slash command and a gateway call. */
#ifndef DSH_COMMANDS_H
#define DSH_COMMANDS_H

#include <dsh/sessions.h>

/* One use of a command. The caller fills it in. */
typedef struct dsh_invocation {
    dsh_str args;         /* a JSON object, which matches the schema by the time the command runs */
    dsh_session *session; /* the session that it is given in, open for writing, or NULL */
    const char *cwd;      /* where the user stands: the session's root, else the process's cwd */
    dsh_cancel *cancel;
    bool in_shell;   /* from the command line, so the command may use the standard streams */
    bool wants_json; /* --json was given */
    int exit_code;   /* a command may set it: it has a result, but the shell should see failure */
    void (*progress)(void *data, const char *text); /* shows a long step; may be NULL */
    void *progress_data;
} dsh_invocation;

enum {
    DSH_COMMAND_SHELL_ONLY = 1,     /* it owns the terminal or the process */
    DSH_COMMAND_NEEDS_SESSION = 2,  /* in a shell it takes --session ID */
    DSH_COMMAND_HIDDEN = 4,         /* for front ends; left out of help and completion */
    DSH_COMMAND_NEWEST_SESSION = 8, /* without --session, a shell takes the folder's newest */
};

/* Point, keyed by the command's name. */
#define DSH_COMMAND_V1 "dsh.command/1"
typedef struct dsh_command_v1 {
    const char *name; /* one or two words: "session list" */
    const char *summary;
    /* JSON Schema of an object, or NULL. The property `dry_run` is the option --dry-run. */
    const char *args_schema;
    /* The properties that bare words fill, in order. A last one that is an array takes the rest;
     * so does a last one whose name here ends in "...", as one string. */
    const char *const *positional;
    const char *const *short_options; /* "m=message" makes -m mean --message */
    uint32_t flags;
    /* [blocks] Appends one JSON value to `result`, or nothing if it has printed for itself. */
    int (*run)(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err);
    /* The result as plain text. Front ends make it inert. NULL shows its `message` member. */
    void (*render)(dsh_str result, dsh_buf *text);
} dsh_command_v1;

#define DSH_COMMANDS_V1 "dsh.commands/1"
typedef struct dsh_commands_v1 dsh_commands_v1;
struct dsh_commands_v1 {
    /* Appends [{name, summary, usage, args, positional, shell_only, needs_session, hidden}]. */
    void (*list)(const dsh_commands_v1 *self, dsh_buf *json);
    /* [blocks] Checks `call->args` and runs the command. `text` may be NULL. */
    int (*run)(const dsh_commands_v1 *self, const char *name, dsh_invocation *call, dsh_buf *result,
               dsh_buf *text, dsh_error *err);
    /* [blocks] The same for a typed line such as `/session rename ID new title`. */
    int (*run_line)(const dsh_commands_v1 *self, const char *line, dsh_invocation *call,
                    dsh_buf *result, dsh_buf *text, dsh_error *err);
};

#endif
