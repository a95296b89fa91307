/* Server-sent events, from bytes that may be split anywhere. */
#ifndef CHAT_SSE_H
#define CHAT_SSE_H

#include <dshlib.h>

/* Start it zeroed, but for the first two members. */
struct sse {
    int (*on_event)(void *data, dsh_str event, dsh_error *err);
    void *data;

    dsh_buf line;  /* a line whose end has not come */
    dsh_buf event; /* the data lines so far */
    dsh_buf stray; /* lines that are no part of the format: the body of some other response */
    bool begun, after_cr;
};

/* Fails if `on_event` does, or with reply_too_large. */
int sse_feed(struct sse *sse, dsh_str bytes, dsh_error *err);
/* The body has ended properly, perhaps without a last blank line. */
int sse_finish(struct sse *sse, dsh_error *err);
void sse_clear(struct sse *sse);

#endif
