#ifndef SUBAGENTS_SUBAGENTS_H
#define SUBAGENTS_SUBAGENTS_H

#include <dsh/subagents.h>
#include <dshlib.h>

/* A subagent that is running in this process. It holds both sessions. */
struct child {
    dsh_session *parent, *session;
    char *description;
    bool background;
    bool ending; /* someone is recording its end */
};

struct subagents {
    dsh_subagents_v1 table;
    dsh_ctx *ctx;
    const dsh_agent_v1 *agent;
    int64_t max_depth, max_running;

    pthread_mutex_t admitting; /* held while a child is counted and gets its session */

    pthread_mutex_t lock; /* for the rest; never taken before a session's */
    pthread_cond_t child_ended;
    GSList *children;
    GSList *sleepers; /* struct sleeper */
};

/* A parent that has answered, and waits for news. */
struct sleeper {
    dsh_session *session;
    dsh_cancel *woken;
};

/* session.c: a new or existing session for the request, with the parent's model and rights. */
dsh_session *child_session_open(const struct subagents *subagents, dsh_session *parent,
                                const cJSON *request, dsh_error *err);
int64_t session_depth(dsh_session *session);

/* children.c */
dsh_session *child_start(const dsh_subagents_v1 *self, dsh_session *parent, dsh_str json,
                         dsh_error *err);
int child_wait(const dsh_subagents_v1 *self, dsh_session *session, dsh_cancel *cancel,
               dsh_buf *answer, dsh_error *err);
/* Records the end of a session whose agent has gone idle, if it is a child. */
void child_finish(struct subagents *subagents, dsh_session *session);
/* The retained sessions of `parent`'s running children, or of all children. */
GPtrArray *children_of(struct subagents *subagents, dsh_session *parent);
/* [blocks] Stops those whose id starts with `prefix`, and returns how many there were. */
size_t children_stop(struct subagents *subagents, dsh_session *parent, const char *prefix);
/* Needs the lock. */
void parent_wake(const struct subagents *subagents, dsh_session *parent);

/* parent.c */
extern const dsh_agent_hooks_v1 parent_hooks;
extern const dsh_session_listener_v1 parent_listener;
/* The newest state of each child that the session has had. One that a crash cut off is "lost". */
cJSON *parent_children(struct subagents *subagents, dsh_session *parent, dsh_error *err);

#endif
