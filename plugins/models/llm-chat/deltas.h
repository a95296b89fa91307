/* Turns the events of one stream into a reply. */
#ifndef CHAT_DELTAS_H
#define CHAT_DELTAS_H

#include "chat.h"

/* Start it zeroed, but for the first two members. */
struct deltas {
    const struct chat *chat;
    dsh_llm_stream *stream;

    size_t progress; /* grows with each delta that carries something */
    bool finished;   /* a finish reason has come */
    bool done;       /* [DONE] has come */

    GPtrArray *calls;
    size_t call_bytes;

    /* The last event that held only prose: the bytes around its string, and who took that. */
    dsh_buf before, after;
    void (*take_prose)(dsh_llm_stream *stream, dsh_str delta);
};

/* `data` is the deltas. */
int deltas_take(void *data, dsh_str event, dsh_error *err);
/* Hands over the calls. Fails unless the stream said that it was complete. */
int deltas_finish(struct deltas *deltas, dsh_error *err);
void deltas_clear(struct deltas *deltas);

#endif
