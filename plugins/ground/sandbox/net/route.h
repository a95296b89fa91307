/* The way from the proxy to a granted host: straight there, or through the user's own proxy. */
#ifndef SANDBOX_NET_ROUTE_H
#define SANDBOX_NET_ROUTE_H

#include "wire.h"

struct route {
    int fd;
    bool to_proxy;    /* which wants a request's whole URL */
    dsh_buf header;   /* and this line in it, if any */
    dsh_buf received; /* from the far end, already */
};

#define ROUTE(name)          \
    DSH_CLEANUP(route_clear) \
    struct route name = {-1, .header.str = {"", 0}, .received.str = {"", 0}}
void route_clear(struct route *route);
/* [blocks] `match` says how the host is granted. A `tunnel` carries any bytes, and is never
 * `to_proxy`. Code: DSH_E_DENIED for an address that may not be dialled. */
int route_open(struct route *route, dsh_ctx *ctx, const dsh_host *host, dsh_host_match match,
               bool tunnel, dsh_cancel *cancel, dsh_error *err);

#endif
