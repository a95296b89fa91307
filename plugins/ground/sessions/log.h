/* An open session. It keeps eight bytes for each event, and reads the events from the file. */
#ifndef SESSIONS_LOG_H
#define SESSIONS_LOG_H

#include "record.h"

struct store {
    dsh_sessions_v1 table;
    dsh_ctx *ctx;
    const char *dir;
    pthread_mutex_t lock; /* for `open` and each log's `references`; never held with a log's */
    GHashTable *open;     /* id -> struct log */
};

struct event_type {
    int64_t latest; /* seq */
    guint number;
    char name[];
};

struct place {
    uint64_t offset : 48;
    uint64_t type : 16;
};

struct log {
    dsh_session table;
    struct store *store;
    unsigned references;
    dsh_session *_Atomic owner; /* retained; NULL if it is its own */
    _Atomic bool unreadable;    /* `latest` has failed to give an event's data */

    pthread_mutex_t lock; /* for the rest; recursive, as listeners may read */
    int read_fd;
    int write_fd; /* -1 unless this process holds the lock */
    int64_t size; /* of the whole lines that are indexed */
    int64_t synced;
    int64_t lines;
    dsh_buf header;
    GArray *places; /* by seq */
    GPtrArray *types;
    GHashTable *types_by_name;
    GArray *history; /* seqs */
    uint64_t rewrites;
    const char *root;
    GStringChunk *strings;
};

/* handle.c */
struct log *log_new(struct store *store, const char *id);

/* log.c */
/* Appends a record, and gives it its seq. */
int log_write(struct log *log, struct record *record, dsh_error *err);
/* Takes in the line at `log->size`, which is `bytes` long with its LF. Needs the lock. */
int log_index(struct log *log, const struct record *record, size_t bytes, dsh_error *err);
void log_announce(struct log *log, const struct record *record, dsh_str line);
/* These are members of the handle's table. */
int log_append(dsh_session *self, const char *type, dsh_str data, dsh_error *err);
int log_append_message(dsh_session *self, const char *type, dsh_str data, int64_t first,
                       int64_t last, dsh_error *err);
int log_sync(dsh_session *self, dsh_error *err);
int64_t log_next_seq(dsh_session *self);
const char *log_root(dsh_session *self);
int log_set_root(dsh_session *self, const char *root, const char *space, dsh_error *err);

/* read.c */
int log_read(dsh_session *self, int64_t from, int64_t to, const char *const *types,
             dsh_event_visit *visit, void *data, dsh_error *err);
int log_history(dsh_session *self, dsh_history_cursor *cursor, dsh_event_visit *visit, void *data,
                dsh_error *err);
int64_t log_latest(dsh_session *self, const char *type, dsh_buf *data);

/* load.c */
/* Opens and indexes the file if that is still to do. To write, it also locks and repairs it. */
int log_load(struct log *log, bool write, dsh_error *err);
int log_follow(dsh_session *self, dsh_error *err);
/* Checks a header line. */
cJSON *header_parse(dsh_str line, dsh_error *err);

/* repair.c */
int log_repair(dsh_session *self, dsh_error *err);

/* directory.c */
char *directory_path(const struct store *store, const char *id, const char *suffix);
/* The whole id, to be freed. */
char *directory_resolve(const struct store *store, const char *prefix, dsh_error *err);
void directory_list(const dsh_sessions_v1 *self, dsh_buf *json);
bool directory_newest(const dsh_sessions_v1 *self, const char *root, dsh_buf *id);
void directory_note_root(const struct store *store, const char *id, const char *root);
int directory_remove(const dsh_sessions_v1 *self, const char *prefix, dsh_error *err);

/* salvage.c */
extern const dsh_command_v1 repair_command;

#endif
