/* Writing events, reading messages, and state that a plugin keeps for each session. */
#ifndef DSHLIB_SESSION_H
#define DSHLIB_SESSION_H

#include <dsh/plugin.h>
#include <dsh/sessions.h>
#include <dshlib/json.h>

static inline void dsh_session_release(dsh_session *session)
{
    session->release(session);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dsh_session, dsh_session_release)

/* Appends an event whose data is a dsh_jsonf template. */
int dsh_session_log(dsh_session *session, dsh_error *err, const char *type, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define dsh_session_log(session, err, type, ...) \
    (DSH_JSON_CHECK_ARGS(__VA_ARGS__), dsh_session_log(session, err, type, __VA_ARGS__))
/* The data of the newest event of a type; NULL if there is none, or no session. */
cJSON *dsh_session_latest(dsh_session *session, const char *type);

/* The same from the session's owner, for settings that subagents share. */
cJSON *dsh_session_setting(dsh_session *session, const char *type);
/* Logs a session/notice, which people see and the model does not. `level` is "info", "warning" or
 * "error". */
void dsh_session_notice(dsh_session *session, const char *level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The `turn` in the newest event of a type, or 0. */
int64_t dsh_session_turn(dsh_session *session, const char *type);
/* The folder that a session is listed under, to be freed: its root, or the checkout that its
 * worktree was made from. */
char *dsh_session_project(dsh_session *session);

/* Visits the whole history. */
int dsh_session_history(dsh_session *session, dsh_event_visit *visit, void *data, dsh_error *err);

/* Whether the event took the place of others in the history. */
bool dsh_event_replaces(const dsh_event *event);
/* The message in a user/message, assistant/message or tool/result event. */
dsh_str dsh_event_message(const dsh_event *event);
/* Appends the text blocks of a message or a reply, tool results included, a line apart. */
void dsh_message_text(const cJSON *message, dsh_buf *text);
/* Whether a model of that row wrote the reply. */
bool dsh_message_is_from(dsh_str reply, const char *row);
/* Whether a block of it carries a provider's opaque data. */
bool dsh_message_has_opaque(dsh_str message);
/* All the tokens of a request, by its `usage`, whether or not the cache had them. */
int64_t dsh_usage_input(dsh_str usage);
/* A guess at the tokens of text, and of a message with its images. */
int64_t dsh_text_tokens(dsh_str text);
int64_t dsh_message_tokens(dsh_str message);
/* Appends a user message, with a new id, of one text block. `plugin` is NULL if a person
 * wrote it. */
void dsh_message_write(dsh_buf *json, dsh_str text, const char *plugin);
/* Appends the message that answers a call. */
void dsh_message_write_result(dsh_buf *json, const char *call_id, dsh_str text, bool is_error);
/* A result that also shows an image, given as its attachment in JSON, or an array of them. */
void dsh_message_write_image_result(dsh_buf *json, const char *call_id, dsh_str text,
                                    dsh_str attachment);

/* State for each open session, folded from its log. Must outlive the row. */
typedef struct dsh_projection_type {
    size_t size;                /* the state starts as this many zero bytes */
    const char *const *events;  /* the types that `apply` gets; NULL for all */
    dsh_event_visit *apply;     /* gets the state as its data; NULL if nothing is folded */
    void (*clear)(void *state); /* frees what the state points to; may be NULL */
} dsh_projection_type;

typedef struct dsh_projection dsh_projection;

/* [start] States are freed when their session closes or the row unloads. */
dsh_projection *dsh_projection_new(dsh_ctx *ctx, const dsh_projection_type *type);
/* The state, brought up to date and locked until dsh_projection_unlock; NULL if the log cannot be
 * read. Never call it from a session listener. */
void *dsh_projection_lock(dsh_projection *projection, dsh_session *session, dsh_error *err);
void dsh_projection_unlock(void *state_variable);

/* Declares `name` as the locked state, or NULL, until the end of the scope. */
#define DSH_PROJECT(type, name, projection, session, err) \
    DSH_CLEANUP(dsh_projection_unlock) type *name = dsh_projection_lock(projection, session, err)

#endif
