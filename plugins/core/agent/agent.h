#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include <dsh/agent.h>
#include <dsh/prompt.h>
#include <dshlib.h>

struct last_tools {
    pthread_mutex_t lock;
    char *list; /* a GRefString, or NULL */
};

struct agent {
    dsh_agent_v1 table;
    dsh_ctx *ctx;
    const dsh_llm_v1 *llm;
    const dsh_tools_v1 *tools;
    const dsh_prompt_v1 *prompt;
    int64_t max_steps;
    dsh_projection *seats; /* of struct seat */
    dsh_projection *inboxes;
    dsh_projection *wires; /* of struct wire */
    struct last_tools *last_tools;
    dsh_workers workers;
};

/* Whether the agent is at work in a session. Its lock is taken before the inbox's, and since it
 * folds no events, taking it cannot fail. */
struct seat {
    dsh_cancel *cancel; /* of the running turn */
    dsh_cancel *idle;   /* NULL while idle; fires when the agent becomes so */
    bool woken;         /* a message has come since the turn began or was cancelled */
    dsh_buf answer;
    dsh_error failure; /* of the last turn; the code is empty if it completed */
};

/* The history in the provider's form. Each step adds only what is new. */
struct wire {
    dsh_buf encoded;
    dsh_model model; /* for which it is encoded */
    dsh_history_cursor cursor;
    GQueue unanswered; /* call ids */
    struct size {
        int64_t guess;      /* of the history's tokens */
        int64_t reported;   /* the provider's count of the last request that is still a prefix */
        int64_t guess_then; /* of that request's history */
        int64_t newest_seq;
    } size;
    double density; /* reported tokens for each guessed one; it outlasts a rewrite */
};

/* inbox.c */
extern const dsh_projection_type inbox_type;
int inbox_add(const struct agent *agent, dsh_session *session, dsh_str message,
              dsh_delivery delivery, dsh_error *err);
bool inbox_has(const struct agent *agent, dsh_session *session, dsh_delivery delivery);
/* Moves the steering and context into the history; at a turn's start, one queued message too. */
int inbox_claim(const struct agent *agent, dsh_session *session, bool starts_turn, dsh_error *err);
int inbox_list(const dsh_agent_v1 *self, dsh_session *session, dsh_buf *json, dsh_error *err);
int inbox_edit(const struct agent *agent, dsh_session *session, const char *id, const char *action,
               const char *text, dsh_error *err);

/* message.c */
/* Appends the message as it is to be logged: expanded, filtered, and with an id. */
int message_prepare(const struct agent *agent, dsh_session *session, dsh_str given,
                    dsh_buf *message, dsh_error *err);
/* Gives the session a title from this message, if it has none and a person wrote the message. */
int message_set_title(dsh_session *session, const char *message, dsh_error *err);

/* wire.c */
extern const dsh_projection_type wire_type;
int wire_update(struct wire *wire, const dsh_llm_v1 *llm, const dsh_model *model,
                dsh_session *session, dsh_error *err);
/* The tokens of a request with this history, and `fixed` more for its prompt and tools. */
int64_t wire_tokens(struct wire *wire, int64_t fixed);

/* lull.c: a turn's thread for the hooks of dsh/lull.h. Each does nothing with NULL. */
struct lull *lull_new(dsh_ctx *ctx);
void lull_free(struct lull *lull);
/* They enclose a wait for the model. The second [blocks] until the hooks have returned. */
void lull_begin(struct lull *lull, const dsh_turn *turn);
int lull_end(struct lull *lull, dsh_error *err);

/* turn.c: [blocks] Appends the last reply's text, and fails unless the turn completed. Returns 1 if
 * a hook wants another turn. */
int turn_run(const struct agent *agent, dsh_session *session, dsh_cancel *cancel, dsh_buf *answer,
             dsh_error *err);

/* reply.c: [blocks] Logs a reply, and runs its calls if it is whole. Returns how many it made. */
int reply_act(const struct agent *agent, const dsh_turn *turn, dsh_str json, bool interrupted,
              dsh_buf *answer, dsh_error *err);

/* rewind.c */
extern const dsh_command_v1 rewind_command;

#endif
