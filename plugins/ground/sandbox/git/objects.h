#ifndef SANDBOX_GIT_OBJECTS_H
#define SANDBOX_GIT_OBJECTS_H

#include "sides.h"

/* Moves the private side's objects, those of LFS too, into the real repository. Each is named there
 * by the hash of what was really read. */
int objects_export(const struct sides *sides);

#endif
