/* The end of a command's output, for people to watch. Any thread may use one. */
#ifndef TOOL_SHELL_TAIL_H
#define TOOL_SHELL_TAIL_H

#include <dshlib.h>

struct tail;

struct tail *tail_new(dsh_ctx *ctx);
/* Shows it as the call's live output, if anyone would see that, until it is freed. */
void tail_show_live(struct tail *tail, dsh_call *call);
void tail_add(struct tail *tail, dsh_str bytes);
/* Appends it, filtered. Until the command has `ended`, half a line waits, as it may be half a
 * secret. */
void tail_read(struct tail *tail, bool ended, dsh_buf *text);
void tail_free(struct tail *tail);

/* Appends output for a person. As on a terminal, what follows a carriage return takes the place of
 * its line, and the codes for colours do not show. */
void tail_add_as_seen(dsh_str output, dsh_buf *text);

#endif
