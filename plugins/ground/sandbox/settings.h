/* Copies the harmless keys of the user's settings for package managers: which registry, and which
 * authorities, but no token and no password. */
#ifndef SANDBOX_SETTINGS_H
#define SANDBOX_SETTINGS_H

#include "base.h"

/* Which keys are copied, as patterns over SECTION.KEY. */
#define SETTINGS_NPM                                                                               \
    "^\\.((@[^:]+:)?registry|cafile|strict-ssl|save-(exact|prefix)|ignore-scripts|audit|fund|"     \
    "legacy-peer-deps|engine-strict|before|min-release-age|omit-lockfile-registry-resolved|fetch-" \
    ".*)$"
#define SETTINGS_PIP \
    "\\.((extra[-_])?index[-_]url|trusted[-_]host|cert|timeout|retries|require[-_]virtualenv)$"
#define SETTINGS_GO "^\\.GO(PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB|FLAGS|INSECURE|TOOLCHAIN)$"
#define SETTINGS_CARGO                                                                       \
    "^(source\\..*\\.(registry|replace-with)|registries\\..*\\.(index|protocol)|registry\\." \
    "default|"                                                                               \
    "http\\.(cainfo|timeout|multiplexing)|net\\.(retry|offline)|build\\.(jobs|rustflags)|"   \
    "target\\..*\\.(linker|rustflags)|(alias|profile)\\..*)$"

/* The space's cache. */
struct settings_target {
    int folder;
    const char *path;
};

/* Both write `name`, though empty if there is no such source. They fail with errno set. */
int settings_copy(const struct settings_target *target, const char *source, const char *keys,
                  const char *name);
/* Maven's. */
int settings_copy_mirrors(const struct settings_target *target, const char *source,
                          const char *name);
/* A text without the users, passwords and queries of its addresses, to be freed; or NULL. */
char *settings_strip_addresses(const char *text);
/* The value of a key outside any section, to be freed; or NULL. */
char *settings_value(const char *source, const char *key);

#endif
