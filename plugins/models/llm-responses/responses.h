/* OpenAI's Responses protocol, with nothing stored on the server. */
#ifndef RESPONSES_H
#define RESPONSES_H

#include <dshlib.h>
#include <dshlib/wire.h>

/* protocol.c */
extern const dsh_protocol responses_protocol;

/* encode.c */
void responses_write_user(const dsh_encoder *encoder, dsh_str blocks);
void responses_write_assistant(const dsh_encoder *encoder, dsh_str blocks);

/* events.c: one stream. */
struct events {
    int items_done;
    bool reasoning_lost;                    /* an item of it cannot be sent back */
    bool text_streamed, reasoning_streamed; /* since the last item of that kind ended */
};

int events_take(dsh_attempt *attempt, dsh_str bytes, dsh_error *err);

#endif
