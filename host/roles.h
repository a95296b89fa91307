/* The roles that layers give to commands. A row's `for` can name a role, and the host acts
 * on two. */
#ifndef HOST_ROLES_H
#define HOST_ROLES_H

#include "fold.h"

#define ROLE_DEFAULT "default" /* it runs if the command line names none; one command has it */
#define ROLE_MENDING "mending" /* it runs on whatever is left of a broken tree */

struct role {
    char *command, *name;
    char *origin; /* FILE:LINE */
    bool shipped;
};

GPtrArray *roles_new(void);
/* Takes in a `commands` patch. Roles are only added, so no layer can unmount a row this way. */
void roles_add(struct fold *fold, const struct layer *layer, const char *where,
               const cJSON *commands);

/* With `name` at NULL, whether the command has any role. */
bool roles_has(const struct fold *fold, const char *command, const char *name);
/* Borrowed from the fold. NULL if there is none. */
const char *roles_default_command(const struct fold *fold);
/* Whether a row is mounted for a command. NULL stands for every command. */
bool roles_mount(const struct fold *fold, const struct spec *spec, const char *command);

#endif
