/* Holds a file against the list. `shown` is its name in messages. Code: protected_path. */
#ifndef SPACES_JUDGE_H
#define SPACES_JUDGE_H

#include "list.h"
#include <sys/stat.h>

/* By its real path, and by the name that it was asked for by. */
int judge_path(const struct list *list, const char *real, const char *shown, dsh_access access,
               dsh_error *err);
/* By its other hard links. This searches the protected folders, if it has any. */
int judge_links(const struct list *list, const struct stat *file, const char *shown,
                dsh_error *err);

#endif
