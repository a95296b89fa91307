/* The small process that stays in a machine, and makes sockets there for dshc. */
#ifndef SANDBOX_NET_KEEPER_H
#define SANDBOX_NET_KEEPER_H

#include "../base.h"

struct keeper {
    dsh_child *child;
    pid_t pid;
    int namespaces[2]; /* as helpers/protocol.h orders them */
    size_t namespace_count;
    pthread_mutex_t lock; /* guards the channel */
    int channel;
};

/* [blocks] Starts one in a new machine or, unless `beside` is 0, in the machine of the keeper with
 * that pid. `wrapper` is a command that runs the words after it, or NULL. Code: wrapper_failed. */
struct keeper *keeper_start(const struct services *services, pid_t beside,
                            const char *const *wrapper, dsh_error *err);
void keeper_free(struct keeper *keeper);
/* Both return a descriptor, or -1. The second takes a path below /proc/PID. */
int keeper_socket(struct keeper *keeper, int domain, int type, int protocol);
int keeper_open(pid_t pid, const char *path);

#endif
