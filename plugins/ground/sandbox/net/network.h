/* All that crosses a machine's wall: the proxy, the ports that grants bring in, and those that the
 * user opens. The programs in a machine share it, so each has the hosts of all that are running. */
#ifndef SANDBOX_NET_NETWORK_H
#define SANDBOX_NET_NETWORK_H

#include "keeper.h"

enum {
    PROXY_PORT = 61080 /* above those that the kernel hands out */
};

/* A running program. It must stay as it is until it has left. */
struct guest {
    const cJSON *hosts;
    const dsh_machine_watcher *watcher;
};

/* `keeper` must outlive it. */
struct network *network_new(dsh_ctx *ctx, struct keeper *keeper, dsh_error *err);
void network_free(struct network *network);

int network_admit(struct network *network, const struct guest *guest, dsh_error *err);
/* Cuts the connections that only this guest's grants allowed. */
void network_dismiss(struct network *network, const struct guest *guest);

/* Makes a port of the machine answer on the real loopback, and returns its number there. That is
 * another one if the port is taken. */
int network_open(struct network *network, int port, dsh_error *err);
/* Its number on the real loopback, or 0. */
int network_opened(struct network *network, int port);
void network_close(struct network *network, int port);

#endif
