#ifndef SANDBOX_GIT_INDEX_H
#define SANDBOX_GIT_INDEX_H

#include "sides.h"

/* Has git make in the real index the changes that commands have made to the private one. The file
 * itself never crosses: it could hold paths such as .git/hooks/x, or hide a change from `status`.
 */
int index_export(const struct sides *sides);
/* Gives the private side a copy of the real index, if that has changed or `afresh`. In the copy,
 * git leaves the `hidden` paths alone, which it would otherwise take for deleted. */
int index_import(const struct sides *sides, const dsh_names *hidden, bool afresh);

#endif
