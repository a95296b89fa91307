/* The HTTP proxy, for one connection from a command. */
#ifndef SANDBOX_NET_PROXY_H
#define SANDBOX_NET_PROXY_H

#include "route.h"

struct proxy_gate {
    /* [blocks] How a host is granted. If it is not, `err` says how to ask for it. */
    dsh_host_match (*admit)(void *data, const dsh_host *host, dsh_error *err);
    /* Why the connection was refused, which a client seldom shows. */
    void (*refused)(void *data, const char *why);
    void *data;
};

/* [blocks] Until the connection ends, or `cancel` fires. */
void proxy_serve(dsh_ctx *ctx, int client, const struct proxy_gate *gate, dsh_cancel *cancel);

#endif
