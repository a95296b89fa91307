/* The programs and settings that every space may read: the system's, and the user's toolchains. */
#ifndef SPACES_TOOLCHAINS_H
#define SPACES_TOOLCHAINS_H

#include <dshlib.h>

/* Both end in NULL. A path is absolute or below "~/", and need not exist. */
extern const char *const system_paths[];
/* Where the user's toolchains and package managers keep what later builds will run. */
extern const char *const store_paths[];

/* The folders of PATH, what their toolchains need beside them, and the user's authorities. The
 * paths are absolute, and may lead through links. */
GPtrArray *toolchains_find(void);

#endif
