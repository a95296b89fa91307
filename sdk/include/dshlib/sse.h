/* Server-sent events, from bytes that may be split anywhere. */
#ifndef DSHLIB_SSE_H
#define DSHLIB_SSE_H

#include <dshlib/text.h>

/* Start it zeroed, but for the first two members. */
typedef struct dsh_sse {
    int (*on_event)(void *data, dsh_str event, dsh_error *err);
    void *data;

    dsh_buf line;  /* a line whose end has not come */
    dsh_buf event; /* the data lines so far */
    dsh_buf stray; /* lines that are no part of the format: the body of some other response */
    dsh_buf id;    /* of the last whole event, from which a stream can be resumed */
    dsh_buf next_id;
    int64_t retry_ms; /* how long the server wants us to wait before that; 0 if it has not said */
    bool begun, after_cr;
} dsh_sse;

/* Fails if `on_event` does, or with reply_too_large. */
int dsh_sse_feed(dsh_sse *sse, dsh_str bytes, dsh_error *err);
/* The body has ended properly, perhaps without a last blank line. */
int dsh_sse_finish(dsh_sse *sse, dsh_error *err);
void dsh_sse_clear(dsh_sse *sse);

#endif
