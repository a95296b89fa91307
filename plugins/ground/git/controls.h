/* The files through which a change would make git run a program. */
#ifndef GIT_CONTROLS_H
#define GIT_CONTROLS_H

#include "call.h"

/* What git has said of each config file, kept for as long as the file's bytes stay the same. */
struct config_cache {
    pthread_mutex_t lock;
    GHashTable *by_path;
};

/* [start] */
void config_cache_init(struct config_cache *cache, dsh_ctx *ctx);
dsh_git_controls *controls_find(struct config_cache *cache, dsh_git_checkout *place);

#endif
