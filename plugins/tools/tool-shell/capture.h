/* A command's output, in bounded memory, until it is filtered and shown. It has no lock. */
#ifndef TOOL_SHELL_CAPTURE_H
#define TOOL_SHELL_CAPTURE_H

#include <dshlib.h>

enum {
    CAPTURE_MARGIN_BYTES = 16 << 10 /* more than the longest secret, which is a private key */
};

/* Start it zeroed. */
struct capture {
    dsh_buf head, tail; /* raw and unread */
    size_t dropped;     /* between the two */
    dsh_buf before;     /* the end of what was read, in which a secret may have begun */
};

void capture_add(struct capture *capture, dsh_str bytes);
/* Appends what is unread, filtered. Until the command has `ended`, half a line waits. */
int capture_take(struct capture *capture, dsh_ctx *ctx, bool ended, dsh_buf *text, dsh_error *err);
void capture_clear(struct capture *capture);
/* The length up to the last line break. */
size_t capture_whole_lines(dsh_str bytes);

/* Adds the members `output`, `truncated` and `spill_path?` to an open object. A long text keeps its
 * start and end there, and in a session goes to a file. */
void capture_write(dsh_ctx *ctx, dsh_session *session, dsh_str text, bool stopped, dsh_buf *json);

#endif
