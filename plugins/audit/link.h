/* One line of the chain: {"v":1,"seq":N,"prev":HASH,"type":TYPE,...,"hash":HASH}.
 * The hash is the SHA-256 of all bytes before ,"hash". */
#ifndef AUDIT_LINK_H
#define AUDIT_LINK_H

#include <dshlib.h>
#include <sodium.h>

enum {
    HEX_LENGTH = 64, /* of a hash, and of a public key */
    MAX_LINE_BYTES = 64 << 10,
    CHECKPOINT_EVERY = 256,
};

struct link {
    int64_t seq; /* from 1 */
    char prev[HEX_LENGTH + 1], hash[HEX_LENGTH + 1];
    bool is_checkpoint;
};

/* What the first line follows. */
struct link link_origin(void);
/* Appends the line, with its LF, that follows `last`, and makes `last` that line. `members` are
 * JSON members that start with "type". */
void link_write(dsh_buf *line, struct link *last, dsh_str members);
/* False if the line is not in the form above. */
bool link_parse(dsh_str line, struct link *link);
bool link_is_intact(dsh_str line, const struct link *link);

/* Appends the members of a checkpoint, which signs `last` and so every line before it. */
void checkpoint_write(dsh_buf *members, const struct link *last, const uint8_t *seed);
/* The key of a checkpoint's line, as quoted hex. */
dsh_str checkpoint_key(dsh_str line);
bool checkpoint_is_signed(dsh_str line, const struct link *link);

#endif
