/* The user's named spaces, and the commands that keep and choose them. */
#ifndef SPACES_NAMED_H
#define SPACES_NAMED_H

#include <dshlib.h>

/* [start] */
int named_spaces_start(dsh_ctx *ctx, dsh_error *err);

#endif
