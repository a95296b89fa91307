/* The programs and settings that every space may read: the system's, and the user's toolchains. */
#ifndef SPACES_TOOLCHAINS_H
#define SPACES_TOOLCHAINS_H

#include <dshlib.h>

/* Both end in NULL. A path is absolute or below "~/", and need not exist. */
extern const char *const system_paths[];
/* Where the user's toolchains and package managers keep what later builds will run. */
extern const char *const store_paths[];

/* A real path, and the links through which it was found. */
struct traced {
    char *real;
    GPtrArray *links;
};

/* [start] Freed when the row unloads. */
struct toolchains *toolchains_new(dsh_ctx *ctx);
/* The folders of PATH, what their toolchains need beside them, and the user's authorities, each a
 * struct traced. The array is shared, so only read it and unref it. */
GPtrArray *toolchains_get(struct toolchains *toolchains);

#endif
