/* Commands run git on a private git directory, which is mounted over the real one and borrows its
 * objects. Around each command, only data crosses between the two: objects, refs, HEAD, the stash,
 * the index's entries and the state of a merge. So no command reaches the real config and hooks, or
 * can destroy a commit. The private side is shared by all commands in one checkout, and lasts. */
#ifndef SANDBOX_GIT_MIRROR_H
#define SANDBOX_GIT_MIRROR_H

#include "../plan.h"

struct mirror {
    char *top, *git_dir, *common_dir;
    char *folder;        /* of its state */
    char *own;           /* the private git directory */
    GPtrArray *hidden;   /* the paths in the checkout that commands cannot read */
    GPtrArray *borrowed; /* pairs: a name in the git directory, and the real folder to mount there,
                            or "" */
};

/* [blocks] Brings the private side up to date, and shows in the plan what else git must read. NULL
 * if the space has no repository that it may change. */
struct mirror *mirror_open(const struct services *services, struct plan *plan,
                           const dsh_machine_watcher *watcher);
/* [blocks] Brings over what commands have done. */
void mirror_export(const struct mirror *mirror, const struct services *services,
                   const struct plan *plan, const dsh_machine_watcher *watcher);
void mirror_free(struct mirror *mirror);

#endif
