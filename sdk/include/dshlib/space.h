/* Shorthands for tools that work on the files of a space. */
#ifndef DSHLIB_SPACE_H
#define DSHLIB_SPACE_H

#include <dsh/spaces.h>
#include <dshlib/pipeline.h>

/* Claims the real path of `path`. One that is outside the space or protected denies the call. */
int dsh_call_claim_path(dsh_call *call, const dsh_spaces_v1 *spaces, const char *path,
                        dsh_access access, dsh_error *err);
/* A real path as results show it: relative, if it lies in the space. */
const char *dsh_call_shown_path(const dsh_call *call, const char *real);

/* Turns bytes into what may leave a tool: valid UTF-8 that has passed the filters. Returns 1 if
 * they redacted something. */
int dsh_make_showable(dsh_ctx *ctx, dsh_buf *text, dsh_error *err);

#endif
