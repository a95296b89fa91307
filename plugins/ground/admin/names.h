#ifndef ADMIN_NAMES_H
#define ADMIN_NAMES_H

#include <dshlib.h>

/* Adds a problem for each name, in a row's `for` or a `commands` patch, that no installed plugin
 * offers. `tree` is the host's description, with every row mounted. */
void names_check(dsh_ctx *ctx, const cJSON *tree, cJSON *problems);

#endif
