#ifndef SANDBOX_GIT_INDEX_H
#define SANDBOX_GIT_INDEX_H

#include "sides.h"

struct index_export {
    const dsh_buf *own;
    const char *path;                /* of a copy of `own`; NULL if that has not changed */
    dsh_git_process *before, *after; /* the listings; NULL if one could not start */
};

/* Starts to read what has changed, which needs none of the new objects. */
struct index_export index_export_begin(const struct sides *sides);
/* Has git make in the real index the changes that commands have made to the private one. The file
 * itself never crosses: it could hold paths such as .git/hooks/x, or hide a change
 * from `status`. */
int index_export_end(const struct sides *sides, const struct index_export *export);
/* Gives the private side a copy of the real index, if that has changed or `afresh`. In the copy,
 * git leaves the `hidden` paths alone, which it would otherwise take for deleted. */
int index_import(const struct sides *sides, const dsh_names *hidden, bool afresh);

#endif
