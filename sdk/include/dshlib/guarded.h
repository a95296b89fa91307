/* The files that other programs run without asking: hook managers, editors and other agents. */
#ifndef DSHLIB_GUARDED_H
#define DSHLIB_GUARDED_H

#include <stdbool.h>

typedef struct dsh_guarded {
    const char *name;         /* below the top of a project */
    const char *const *files; /* if it is a folder that also has harmless ones; ends in NULL */
} dsh_guarded;

/* It ends with one that has no name. */
extern const dsh_guarded dsh_guarded_files[];

/* Whether any part of a path has one of those names, in any letter case. */
bool dsh_path_is_guarded(const char *path);

#endif
