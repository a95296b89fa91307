/* The servers that run: one for each space and program, lent to one call at a time. */
#ifndef LSP_POOL_H
#define LSP_POOL_H

#include "server.h"

struct pool;

/* Declare one with LEASE, which gives it back at the end of the scope. */
struct lease {
    struct slot *slot;
    struct server *server;
};

/* [start] Its servers end when the row unloads. */
struct pool *pool_new(dsh_ctx *ctx);
/* [blocks] Starts the server if it does not run. */
int pool_lend(struct pool *pool, const cJSON *kind, const char *root, dsh_cancel *cancel,
              struct lease *lease, dsh_error *err);
/* [blocks] Ends the servers of a space that no call is using. */
void pool_rest(struct pool *pool, const char *root);

void lease_end(struct lease *lease);
#define LEASE(name) DSH_CLEANUP(lease_end) struct lease name = {0}

#endif
