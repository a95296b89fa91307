/* Helpers for a protocol that writes our messages in its own form. Strings are copied as they are
 * written, never decoded, so a resumed session gives the same bytes, and gives them quickly. */
#ifndef DSHLIB_WIRE_H
#define DSHLIB_WIRE_H

#include <dshlib/provider.h>

#define DSH_EACH_BLOCK(walk, blocks) \
    for (dsh_json_walk walk = {.rest = (blocks)}; dsh_json_next(&walk);)

bool dsh_block_is(dsh_str block, const char *type);
bool dsh_blocks_have(dsh_str blocks, const char *type);

/* Starts the next item of the array of messages. */
void dsh_wire_begin(dsh_buf *out);
/* The newest item, if it starts with those bytes; else nothing. */
dsh_str dsh_wire_last(const dsh_buf *out, const char *start);
/* Takes the newest item off, with what dsh_wire_begin wrote before it. */
void dsh_wire_drop_last(dsh_buf *out);
/* Opens an item that starts as `start` does and ends in an array, for the caller to add to and to
 * close with "]}". If the newest item is such a one, that is opened again. */
void dsh_wire_join(dsh_buf *out, const char *start);

/* Appends one string: the text of the blocks of a type. Text has a stand-in for each image. Returns
 * false if there was nothing, and `fallback` took its place. */
bool dsh_wire_joined(dsh_buf *out, dsh_str blocks, const char *type, const char *fallback);
/* Whether there is an image among the blocks, and the model can see it. */
bool dsh_wire_shows_images(const dsh_encoder *encoder, dsh_str blocks);
/* Appends a part for each image, and each text that is not blank; `fallback` if there is none. */
void dsh_wire_parts(const dsh_encoder *encoder, dsh_str blocks, const char *fallback);
/* Whether a JSON string holds more than white space. */
bool dsh_wire_has_text(dsh_str string);

/* What dsh_attempt_keep was given for a block; nothing if another server gave it. */
dsh_str dsh_wire_opaque(const dsh_encoder *encoder, dsh_str block);
/* Appends bytes that are left out of later requests if the server refuses its opaque data, as it
 * may once the history before them has changed. The JSON must be valid with and without them. */
void dsh_wire_optional(dsh_buf *out, dsh_str bytes);

/* A call that no server refuses, since one that did would refuse every later request too. */
typedef struct dsh_wire_call {
    char *id, *name;
    char *arguments; /* a JSON object */
} dsh_wire_call;

dsh_wire_call dsh_wire_call_of(dsh_str block);
void dsh_wire_call_clear(dsh_wire_call *call);
/* Letters and digits that stand for a call's id, for a server that would not take the id itself. */
char *dsh_wire_alias(const char *id, size_t length);

#endif
