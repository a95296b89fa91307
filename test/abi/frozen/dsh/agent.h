/* The agent loop. A turn is a run of steps; a step is one reply and the calls that it makes. */
#ifndef DSH_AGENT_H
#define DSH_AGENT_H

#include <dsh/llm.h>

typedef enum dsh_delivery {
    DSH_QUEUE,  /* starts a turn of its own, after those that are waiting */
    DSH_STEER,  /* joins the running turn at its next step, or starts one */
    DSH_INJECT, /* joins the next step whenever that comes, and starts nothing */
} dsh_delivery;

/* Every session given here must be open for writing. */
#define DSH_AGENT_V1 "dsh.agent/1"
typedef struct dsh_agent_v1 dsh_agent_v1;
struct dsh_agent_v1 {
    /* `message` is {content: [block], source?: {kind, ...}}; the kind defaults to "user". It passes
     * the filters, is logged in the inbox, and wakes the agent on a thread of its own. */
    int (*send)(const dsh_agent_v1 *self, dsh_session *session, dsh_str message,
                dsh_delivery delivery, dsh_error *err);
    /* Ends the running turn, if there is one. The inbox waits for the next `send`. */
    bool (*cancel)(const dsh_agent_v1 *self, dsh_session *session);
    bool (*running)(const dsh_agent_v1 *self, dsh_session *session);
    /* [blocks] Waits until the agent is idle and its log durable; if `cancel` fires, it cancels the
     * turn first. Appends the last reply's text, and fails unless the last turn completed. */
    int (*wait)(const dsh_agent_v1 *self, dsh_session *session, dsh_cancel *cancel, dsh_buf *answer,
                dsh_error *err);
    /* Appends [{id, placement: "queued"|"steering"|"context", message}]. */
    int (*inbox)(const dsh_agent_v1 *self, dsh_session *session, dsh_buf *json, dsh_error *err);
    /* `action` is "edit" (with `text`), "remove" or "steer". Code: not_pending. */
    int (*edit_inbox)(const dsh_agent_v1 *self, dsh_session *session, const char *id,
                      const char *action, const char *text, dsh_error *err);
};

/* The turn as hooks see it. Borrowed until the callback returns. */
typedef struct dsh_turn {
    dsh_session *session;
    int64_t turn, step;
    const dsh_model *model;
    dsh_str system, tools; /* as the next request carries them */
    dsh_cancel *cancel;
    int64_t tokens; /* an estimate of the next request's size, without the reply */
} dsh_turn;

/* Point, without keys. Any function may be NULL. All but the first run on the agent's thread. */
#define DSH_AGENT_HOOKS_V1 "dsh.agent-hooks/1"
typedef struct dsh_agent_hooks_v1 {
    /* A user's text is being sent: append further blocks (attachments) to the open JSON array. */
    int (*expand)(void *data, dsh_session *session, const char *text, dsh_buf *blocks,
                  dsh_error *err);
    /* The most steps that a turn may take, or 0 for no opinion. The lowest wins. */
    int64_t (*max_steps)(void *data, dsh_session *session);
    /* [blocks] The step's messages are logged and the request is next. It may rewrite the history.
     * Failing ends the turn as blocked. */
    int (*before_request)(void *data, const dsh_turn *turn, dsh_error *err);
    /* [blocks] The request failed. Returns true if it changed something and wants another try. */
    bool (*request_failed)(void *data, const dsh_turn *turn, const dsh_error *failure);
    /* [blocks] The model has answered. To take another step, inject a message and return true. */
    bool (*stopping)(void *data, const dsh_turn *turn);
    /* The agent woke, or went idle, and may have changed again since. `failure` is NULL unless its
     * last turn did not complete. */
    void (*state_changed)(void *data, dsh_session *session, bool running, const dsh_error *failure);
    /* [blocks] The turn's end is logged. `failure` is NULL if it completed. To start another turn
     * then, inject a message and return true: unlike a queued message, that yields to a cancel. */
    bool (*ended)(void *data, const dsh_turn *turn, const dsh_error *failure);
} dsh_agent_hooks_v1;

#endif
