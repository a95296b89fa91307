/* A plan as mounts, in two parts. The *view* opens what may be seen. Bubblewrap builds it, and it
 * is kept for as long as it stays the same. The *steps* close what is protected in it. They are
 * taken anew for each command, since a mount falls off when its file is replaced. */
#ifndef SANDBOX_MOUNTS_H
#define SANDBOX_MOUNTS_H

#include "git/mirror.h"
#include "plan.h"

struct mounts {
    GPtrArray *view;  /* bubblewrap's options */
    dsh_buf identity; /* of the view: those, and the inodes that they name */
    dsh_buf steps;    /* as helpers/protocol.h has them */
    GHashTable
        *held; /* the inode of each path of the plan that a step closes; 0 if it was missing */
};

#define MOUNTS(name) DSH_CLEANUP(mounts_clear) struct mounts name = {0}
/* `temp` becomes /tmp. `frozen` has further read-only paths, and `mirror` may be NULL. */
void mounts_build(struct mounts *mounts, struct plan *plan, const char *temp,
                  const GPtrArray *frozen, const struct mirror *mirror);
void mounts_clear(struct mounts *mounts);
/* A path that has been replaced or has appeared, and so has no mount on it; or NULL. */
const char *mounts_fallen(const struct mounts *mounts);

#endif
