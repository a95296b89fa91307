/* Anthropic's Messages protocol. */
#ifndef MESSAGES_H
#define MESSAGES_H

#include <dshlib.h>
#include <dshlib/wire.h>

/* protocol.c */
extern const dsh_protocol messages_protocol;

/* encode.c */
void messages_write_user(const dsh_encoder *encoder, dsh_str blocks);
void messages_write_assistant(const dsh_encoder *encoder, dsh_str blocks);

/* events.c: one stream. */
struct events {
    GPtrArray *open; /* the blocks that have started and not stopped */
    cJSON *usage;    /* the newest count of each kind */
};

int events_take(dsh_attempt *attempt, dsh_str bytes, dsh_error *err);
int events_finish(dsh_attempt *attempt, dsh_error *err);
void events_clear(void *state);

#endif
