/* The allow-list: what may be reached beyond the root, before the protected paths are taken out. */
#ifndef SPACES_ALLOWED_H
#define SPACES_ALLOWED_H

#include "place.h"
#include "toolchains.h"
#include <dsh/reach.h>

/* Every path in it is real. */
struct allowed {
    struct place place;
    char *user_home;
    char *cache;       /* the space's own, which its worktrees share */
    GPtrArray *system; /* readable, apart from a home directory that lies in one of them */
    GPtrArray *shown, *writable;
    GPtrArray *fixed;   /* never writable */
    GPtrArray *granted; /* those of `shown` that a grant named */
    GPtrArray *links;   /* the symlinks through which the above are known */
    cJSON *hosts;
};

#define ALLOWED(name) DSH_CLEANUP(allowed_clear) struct allowed name = {0}
/* `more` is further grants, or empty. */
void allowed_build(struct allowed *allowed, dsh_ctx *ctx, struct toolchains *toolchains,
                   dsh_session *session, const char *root, dsh_str more);
void allowed_clear(struct allowed *allowed);
bool allowed_covers(const struct allowed *allowed, const char *real, dsh_access access);

#endif
