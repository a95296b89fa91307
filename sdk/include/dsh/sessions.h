/* Sessions: append-only logs of events. The log is the truth; all else is rebuilt from it. */
#ifndef DSH_SESSIONS_H
#define DSH_SESSIONS_H

#include <dsh/base.h>
#include <dsh/events.h>

/* Borrowed until the callback returns. */
typedef struct dsh_event {
    const char *type;
    int64_t seq;  /* gapless, from 0 */
    int64_t time; /* Unix milliseconds */
    dsh_str data; /* a JSON object */
    dsh_str line; /* the whole record, as logged */
} dsh_event;

/* Returns 0 to go on, 1 to stop, or fails. */
typedef int dsh_event_visit(void *data, const dsh_event *event, dsh_error *err);

/* A reader's place in the history. Start it zeroed. */
typedef struct dsh_history_cursor {
    uint64_t rewrites; /* how many replacements the reader has seen */
    size_t index;
} dsh_history_cursor;

#define DSH_SEQ_END INT64_MAX

/* Counted. Everyone in a process who opens one id shares one handle. */
typedef struct dsh_session dsh_session;
struct dsh_session {
    const char *id;
    const char *path; /* of the log */
    dsh_str header;   /* {version, id, createdAt, cwd, delegationDepth, parentSession?, ...} */

    /* Writes one event, or nothing at all. Text from outside the model must have passed the
     * filters (dsh/filter.h). It survives the process at once, and a power cut after `sync`,
     * which turn/end implies. */
    int (*append)(dsh_session *self, const char *type, dsh_str data, dsh_error *err);
    /* The same for an event that joins the history, which is what the model sees: user/message,
     * assistant/message or tool/result. With `first` at -1 it goes at the end; otherwise it takes
     * the place of the history's events from seq `first` through seq `last`. */
    int (*append_message)(dsh_session *self, const char *type, dsh_str data, int64_t first,
                          int64_t last, dsh_error *err);
    int (*sync)(dsh_session *self, dsh_error *err);
    /* Ends a turn that was left open: each call without a result gets one, and nothing reruns. */
    int (*repair)(dsh_session *self, dsh_error *err);

    int64_t (*next_seq)(dsh_session *self);
    /* Visits the events with from <= seq < to, and only the listed types if `types` is given.
     * No lock is held during a visit. */
    int (*read)(dsh_session *self, int64_t from, int64_t to, const char *const *types,
                dsh_event_visit *visit, void *data, dsh_error *err);
    /* Visits the history from `cursor` on, and advances it. If a replacement has made the cursor
     * stale, it rewinds it, visits nothing and returns 1: drop what you built, and call again. */
    int (*history)(dsh_session *self, dsh_history_cursor *cursor, dsh_event_visit *visit,
                   void *data, dsh_error *err);
    /* The seq of the newest event of a type, or -1. Appends its data, if `data` is given. */
    int64_t (*latest)(dsh_session *self, const char *type, dsh_buf *data);
    /* Takes in, and announces, what another process has appended to a log opened for reading. */
    int (*follow)(dsh_session *self, dsh_error *err);

    /* The folder that the session works in. A returned path lives as long as the handle. */
    const char *(*root)(dsh_session *self);
    /* Logs session/space {root, space?}. */
    int (*set_root)(dsh_session *self, const char *root, const char *space, dsh_error *err);

    dsh_session *(*retain)(dsh_session *self);
    void (*release)(dsh_session *self);

    /* The session that this one works for: itself, unless it is a subagent. Keep rights, grants and
     * budgets in the owner's log, and no subagent can have more. It lives as long as
     * this handle. */
    dsh_session *(*owner)(dsh_session *self);
    /* Makes `parent`'s owner this handle's too. Only the first call counts. */
    void (*set_owner)(dsh_session *self, dsh_session *parent);
};

#define DSH_SESSIONS_V1 "dsh.sessions/1"
typedef struct dsh_sessions_v1 dsh_sessions_v1;
struct dsh_sessions_v1 {
    /* `options` is {cwd, id?, parentSession?, origin?, delegationDepth?}. Open for writing. */
    dsh_session *(*create)(const dsh_sessions_v1 *self, dsh_str options, dsh_error *err);
    /* `id` may be a unique prefix. Opening for writing takes the lock, which is held until the
     * last release, and repairs what a crash left. Codes: session_not_found, session_busy,
     * session_damaged. */
    dsh_session *(*open)(const dsh_sessions_v1 *self, const char *id, bool write, dsh_error *err);
    /* A new session that starts with the events of `source` before seq `end`, cut back to the last
     * turn boundary. `options` is as for `create`; cwd and parentSession default to
     * the source's. */
    dsh_session *(*fork)(const dsh_sessions_v1 *self, dsh_session *source, int64_t end,
                         dsh_str options, dsh_error *err);
    /* Appends [{id, updatedAt, bytes}], newest first. It opens no log. */
    void (*list)(const dsh_sessions_v1 *self, dsh_buf *json);
    /* Appends the id of the newest session that a user started in `root`, if there is one. */
    bool (*newest)(const dsh_sessions_v1 *self, const char *root, dsh_buf *id);
    /* Deletes a log, damaged or not, unless it is open. */
    int (*remove)(const dsh_sessions_v1 *self, const char *id, dsh_error *err);
};

/* Point, without keys. Either function may be NULL. */
#define DSH_SESSION_LISTENER_V1 "dsh.session-listener/1"
typedef struct dsh_session_listener_v1 {
    /* In seq order, on the appending thread and under the session's lock. It may read this
     * session, but must not append, block, or call the agent. */
    void (*event)(void *data, dsh_session *session, const dsh_event *event);
    /* The last reference is gone: drop whatever you keep for this handle. */
    void (*closed)(void *data, dsh_session *session);
} dsh_session_listener_v1;

#endif
