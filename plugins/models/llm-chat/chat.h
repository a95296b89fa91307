/* The chat-completions protocol. Each file calls only what stands below it here. */
#ifndef CHAT_H
#define CHAT_H

#include <dshlib.h>
#include <dshlib/wire.h>

/* protocol.c */
extern const dsh_protocol chat_protocol;

/* encode.c */
void chat_write_user(const dsh_encoder *encoder, dsh_str blocks);
void chat_write_assistant(const dsh_encoder *encoder, dsh_str blocks);

/* Watches a reply's text for DeepSeek's own call syntax. Start it zeroed. */
struct markup {
    dsh_buf line;
    bool fenced, found;
};

/* One stream. */
struct deltas {
    GPtrArray *calls;
    cJSON *members;              /* of the message itself, which the server wants back */
    const char *reasoning_field; /* where the reasoning came; static */
    struct markup markup;

    /* The last event that held only prose: the bytes around its string, and whether it was text. */
    dsh_buf before, after;
    bool frames_text;
};

/* deltas.c */
int deltas_take(dsh_attempt *attempt, dsh_str event, dsh_error *err);
int deltas_finish(dsh_attempt *attempt, dsh_error *err);
void deltas_clear(void *state);

/* calls.c */
int calls_take(dsh_attempt *attempt, const cJSON *fragment, dsh_error *err);
/* Returns how many there were. */
int calls_hand_over(dsh_attempt *attempt);

/* details.c: keeps the members of a delta that go back with the message. Returns 1 if it
 * had any. */
int details_take(dsh_attempt *attempt, const cJSON *delta, dsh_error *err);
void details_hand_over(dsh_attempt *attempt);

/* markup.c */
void markup_feed(struct markup *markup, dsh_str text);
/* Whether the text that has been fed holds a call. */
bool markup_finish(struct markup *markup);

/* A string member that is not empty, or NULL. */
static inline const char *non_empty(const cJSON *object, const char *key)
{
    const char *text = dsh_json_string(object, key, "");

    return *text ? text : NULL;
}

#endif
