/* What the files of the hooks plugin share. Each calls only what stands below it here. */
#ifndef HOOKS_H
#define HOOKS_H

#include <dsh/moments.h>
#include <dshlib.h>

/* One of the user's commands. */
struct hook {
    const char *event, *command;
    GRegex *matcher; /* NULL matches everything */
    int64_t timeout_ms;
};

/* What a row remembers of an open session. */
struct progress {
    bool started;
    int64_t compacted_at; /* the seq of the last compaction that SessionStart has heard of */
    int64_t held_turn;    /* the last turn that a Stop hook kept going */
    char *halt;           /* why the running turn must end, or NULL */
};

struct hooks {
    dsh_ctx *ctx;
    GArray *all;         /* of struct hook */
    const char *project; /* the only folder in which they run, or NULL */
    dsh_projection *progress;
    pthread_mutex_t lock; /* guards the next two */
    pthread_t notifier;   /* the newest, which joins the one before it */
    bool has_notifier;
};

/* Something that hooks may want to hear of. */
struct occasion {
    const char *event;
    const char *const *names; /* what a matcher is tried on; NULL if the event has no matchers */
    dsh_session *session;     /* may be NULL */
    const char *root;         /* NULL for the session's */
    dsh_cancel *cancel;
    const cJSON *tool_input; /* before a tool; else NULL */
};

/* What the hooks of an occasion said, together. The texts have passed the filters. */
struct answer {
    dsh_verdict verdict; /* abstain, ask a person, or deny */
    bool halts;          /* one said "continue": false */
    dsh_buf reason, context;
};

#define ANSWER(name) \
    DSH_CLEANUP(answer_clear) struct answer name = {.reason.str = {"", 0}, .context.str = {"", 0}}

/* calls.c */
extern const dsh_tool_hooks call_hooks;

/* turns.c */
extern const dsh_agent_hooks_v1 turn_hooks;
extern const dsh_moments_v1 moment_hooks;
/* Ends the running turn before its next request. */
void turn_halt(const struct hooks *hooks, dsh_session *session, const char *reason);

/* dialect.c */
/* Claude Code's name for a tool, or the tool's own. */
const char *dialect_name(const char *tool);
/* A call's arguments under Claude Code's names as well as their own. There is one object for each
 * replacement of an edit, and one for any other call. */
cJSON *dialect_inputs(dsh_call *call);

/* run.c */
void answer_clear(struct answer *answer);
bool hooks_want(const struct hooks *hooks, const struct occasion *occasion);
/* [blocks] Runs the hooks that match, in order. The event's own members of their input are a
 * dsh_jsonf template of an object. */
void hooks_run(const struct hooks *hooks, const struct occasion *occasion, struct answer *answer,
               const char *format, ...) G_GNUC_PRINTF(4, 5);

#endif
