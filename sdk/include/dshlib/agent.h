/* Shorthands for plugins that steer the agent or consult its user. */
#ifndef DSHLIB_AGENT_H
#define DSHLIB_AGENT_H

#include <dsh/agent.h>
#include <dsh/approvals.h>
#include <dshlib/session.h>

/* Sends the model a message from this row. It needs DSH_AGENT_V1. */
int dsh_agent_tell(dsh_ctx *ctx, dsh_session *session, dsh_delivery delivery, dsh_error *err,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);

/* A question with two options. */
typedef struct dsh_question {
    const char *header, *text;
    const char *detail; /* Markdown; may be NULL */
    const char *yes, *no;
    const char *intent; /* tells a front end what it is about; may be NULL */
} dsh_question;

/* [blocks] Returns 1 for `yes`, else 0, and appends any words of the user's own to `said`. It needs
 * DSH_ASKS_V1, and fails as that does. */
int dsh_ask_user(dsh_ctx *ctx, dsh_session *session, const dsh_question *question,
                 dsh_cancel *cancel, dsh_buf *said, dsh_error *err);

/* Whether compaction has run since the newest event of a type, so the model may have lost it. */
bool dsh_session_compacted_since(dsh_session *session, const char *type);

#endif
