/* Has the secrets in a project's .env files masked, and those in settings files that were granted.
 * A value stays masked after its file has changed. */
#ifndef SPACES_SECRETS_H
#define SPACES_SECRETS_H

#include <dshlib.h>

/* [start] Freed when the row unloads. */
struct secrets *secrets_new(dsh_ctx *ctx);
/* .env, .env.local, prod.env, .envrc or .npmrc, but not .env.example and its like. */
bool secrets_is_env_name(const char *name);
/* Takes in a file, if its name says that it holds secrets and it has changed since the
 * last time. */
void secrets_learn(struct secrets *secrets, const char *path);
/* The same for the usual .env files directly in a folder, and its repository's config. */
void secrets_learn_folder(struct secrets *secrets, const char *folder);

#endif
