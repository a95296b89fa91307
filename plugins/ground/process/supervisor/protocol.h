/* dshc-supervisor SOCKET PATH ARGV...
 *
 * It sends two ints on the socket: the errno of starting the program, or 0, and later its wait
 * status. It exits once the whole tree has ended, and ends the tree when the socket closes. */
#ifndef PROCESS_PROTOCOL_H
#define PROCESS_PROTOCOL_H

#include <signal.h>
#include <spawn.h>

enum {
    GRACE_MS = 500 /* between SIGTERM and SIGKILL */
};

/* A session of its own, with no signal blocked or ignored. */
static inline void spawn_attributes_init(posix_spawnattr_t *attributes)
{
    sigset_t none, all;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

#endif
