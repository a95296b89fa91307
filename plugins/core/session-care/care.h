#ifndef SESSION_CARE_CARE_H
#define SESSION_CARE_CARE_H

#include <dsh/transcript.h>
#include <dshlib.h>

struct care {
    dsh_ctx *ctx;
    const dsh_sessions_v1 *sessions;
    const dsh_transcript_v1 *transcript;
    pthread_mutex_t index_lock;
};

struct query {
    const char *text; /* NULL lists without searching */
    const char *root; /* NULL for any */
    bool archived;    /* those that are, in place of those that are not */
    bool all;         /* archived or not, and subagents too */
    bool purge;       /* merge the index, in which the words of deleted sessions linger */
    int64_t limit;    /* 0 for none */
};

/* index.c: [blocks] Brings the index up to date, and appends {sessions: [summary], more}. */
int index_query(struct care *care, const struct query *query, dsh_invocation *call, dsh_buf *json,
                dsh_error *err);

/* export.c: writes the transcript as Markdown, an entry at a time. */
int export_markdown(const struct care *care, dsh_session *session, int fd, dsh_error *err);

/* render.c */
void render_list(dsh_str result, dsh_buf *text);
void render_show(dsh_str result, dsh_buf *text);

#endif
