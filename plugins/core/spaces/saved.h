/* The grants in spaces.json: those at its top hold everywhere, and `by_space` has each space's. */
#ifndef SPACES_SAVED_H
#define SPACES_SAVED_H

#include <dshlib.h>

/* As `saved` and `save` of dsh.reach/1. */
int saved_write(dsh_settings *settings, const char *root, dsh_buf *json, dsh_error *err);
int saved_change(dsh_ctx *ctx, const char *root, const char *key, const char *value, bool kept,
                 dsh_error *err);

#endif
