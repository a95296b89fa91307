/* Keeps a command from leaving anything that git, or another program, would run later. What is
 * there when it starts is read-only to it, and what appears is disarmed. */
#ifndef SANDBOX_FENCE_H
#define SANDBOX_FENCE_H

#include "plan.h"

struct fence {
    GPtrArray *frozen;  /* the repositories that are to be read-only, and are not in the plan */
    GPtrArray *sockets; /* in the writable folders */
    dsh_buf record;     /* what a sweep must know, which is also on disk in case dshc dies */
    char *record_path;
    int record_fd;
};

/* [blocks] Sweeps for the commands that a crash cut short, and for those that run in or around
 * `root`. It and `watcher` may be NULL. Call it before a plan is built, which trusts what
 * it finds. */
void fence_catch_up(const struct services *services, const char *root,
                    const dsh_machine_watcher *watcher);
/* [blocks] It freezes in the plan what those repositories would run from their work trees. */
struct fence *fence_raise(const struct services *services, struct plan *plan, dsh_error *err);
/* [blocks] While the command runs. It also brings `sockets` up to date. */
void fence_sweep(struct fence *fence, const struct services *services,
                 const dsh_machine_watcher *watcher);
/* [blocks] Once the command has ended: a last sweep. It frees the fence. */
void fence_lower(struct fence *fence, const struct services *services,
                 const dsh_machine_watcher *watcher);

#endif
