/* The private machines: each a /tmp and, under bubblewrap, a network namespace and its views. */
#ifndef SANDBOX_MACHINE_H
#define SANDBOX_MACHINE_H

#include "mounts.h"
#include "net/network.h"

struct machine {
    char *key;
    char *temp;
    int users; /* under the lock of the machines */

    pthread_mutex_t lock; /* guards the rest. Once set, the next two last while it has users. */
    struct keeper *keeper;
    struct network *network;
    GQueue views;
    char *sign; /* tells other processes where the keeper is */
};

/* [start] They end with the row. A session's namespaces end when it closes; its /tmp stays. */
struct machines *machines_new(const struct services *services);
/* A session's machine or, without one, the root's. A `closed` one is apart, and has no network. */
struct machine *machines_take(struct machines *machines, dsh_session *session, const char *root,
                              bool closed, dsh_error *err);
/* NULL unless that session's machine runs in this process. */
struct machine *machines_find(struct machines *machines, const char *session_id);
/* One that belongs to nobody and has no /tmp, and ends when it is given back. */
struct machine *machine_new_bare(void);
void machines_give_back(struct machines *machines, struct machine *machine);
/* The pid of the keeper of a session's machine, in whichever process; 0 if there is none. */
pid_t machines_locate(const dsh_ctx *ctx, const char *session_id);

/* NULL until it has started. */
struct keeper *machine_keeper(struct machine *machine);
/* [blocks] Starts the namespaces if need be, and returns a descriptor of the view's mounts. With
 * `afresh` it uses no view that it has kept. Code: wrapper_failed. */
int machine_view(struct machine *machine, const struct services *services, const char *root,
                 const struct mounts *mounts, bool afresh, dsh_error *err);
/* [blocks] Starts a program there, on its own copy of the view, with the steps taken. */
dsh_child *machine_spawn(const struct machine *machine, const struct services *services, int view,
                         const struct mounts *mounts, const dsh_process_spec *spec, dsh_error *err);

#endif
