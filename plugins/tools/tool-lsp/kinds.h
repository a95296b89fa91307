/* Which server is set up for a space and a file: one that a layer names, or a known one on PATH. */
#ifndef LSP_KINDS_H
#define LSP_KINDS_H

#include <dshlib.h>

struct kinds {
    dsh_ctx *ctx;
    const cJSON *named;
    bool detects;
};

/* Without a sandbox, no server counts as set up. */
bool kinds_can_run(const struct kinds *kinds);
/* The server for a file, or with `path` NULL any of the space; NULL if there is none. It is an
 * entry of the config's `servers` with its `name`, and with `command` as an absolute path. */
cJSON *kinds_find(const struct kinds *kinds, const char *root, const char *path);
/* The protocol's name for the language of a file; NULL if the server does not take it. */
const char *kind_language(const cJSON *kind, const char *path);

#endif
