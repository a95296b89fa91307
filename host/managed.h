/* What the administrator's layer fixes. It is folded first, and the rest may only add to it. */
#ifndef HOST_MANAGED_H
#define HOST_MANAGED_H

#include "fold.h"

/* Fails unless only root can change the file or the way to it. */
int managed_check_owner(const char *path, dsh_error *err);
/* Locks the critical rows that the managed layer includes, and drops locked rows' settings. */
void managed_lock_rows(struct fold *fold);
/* The path to load in place of `path`, to be freed; or NULL. Both this and the next pass everything
 * when there is no managed layer. */
char *managed_allow_library(const struct fold *fold, const char *path, dsh_error *err);
int managed_check_plugin(const struct fold *fold, const struct spec *spec, const char *plugin,
                         dsh_error *err);

#endif
