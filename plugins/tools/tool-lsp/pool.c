#include "pool.h"
#include <stdatomic.h>

enum {
    MAX_SERVERS = 6,
    LOOK_MS = 5,
};

struct slot {
    atomic_bool lent; /* while it is set, `server` is the borrower's alone */
    struct server *server;
    char *root, *name;
    int64_t used_at;
};

struct pool {
    dsh_ctx *ctx;
    pthread_mutex_t lock;
    struct slot slots[MAX_SERVERS];
};

static void pool_free(void *data)
{
    struct pool *pool = data;

    for (struct slot *slot = pool->slots; slot < pool->slots + MAX_SERVERS; slot++) {
        g_clear_pointer(&slot->server, server_free);
        g_free(slot->root);
        g_free(slot->name);
    }
}

struct pool *pool_new(dsh_ctx *ctx)
{
    struct pool *pool = dsh_ctx_alloc(ctx, sizeof *pool);

    pool->ctx = ctx;
    ctx->defer(ctx, pool_free, pool);
    return pool;
}

/* The server's own slot, or else the one that has been idle longest. NULL if it must wait. */
static struct slot *take_slot(struct pool *pool, const char *root, const char *name, bool *is_own)
{
    DSH_LOCK(&pool->lock);
    struct slot *taken = NULL;

    *is_own = false;
    for (struct slot *slot = pool->slots; slot < pool->slots + MAX_SERVERS && !*is_own; slot++) {
        *is_own = dsh_same(slot->root, root) && dsh_same(slot->name, name);
        if (*is_own || (!slot->lent && (!taken || slot->used_at < taken->used_at)))
            taken = slot;
    }
    if (!taken || atomic_exchange(&taken->lent, true))
        return NULL;
    g_free(taken->root);
    g_free(taken->name);
    taken->root = g_strdup(root);
    taken->name = g_strdup(name);
    taken->used_at = dsh_clock_ms();
    return taken;
}

int pool_lend(struct pool *pool, const cJSON *kind, const char *root, dsh_cancel *cancel,
              struct lease *lease, dsh_error *err)
{
    bool is_own;

    while (!(lease->slot = take_slot(pool, root, dsh_json_string(kind, "name", ""), &is_own)))
        if (dsh_wait_fd(-1, 0, LOOK_MS, cancel, err) < 0)
            return -1;
    struct slot *slot = lease->slot;

    if (slot->server && (!is_own || server_has_ended(slot->server)))
        g_clear_pointer(&slot->server, server_free);
    if (!slot->server)
        slot->server = server_start(pool->ctx, kind, root, err);
    lease->server = slot->server;
    return lease->server ? 0 : -1;
}

static bool take_if_idle(struct pool *pool, struct slot *slot, const char *root)
{
    DSH_LOCK(&pool->lock);

    return dsh_same(slot->root, root) && !atomic_exchange(&slot->lent, true);
}

void pool_rest(struct pool *pool, const char *root)
{
    for (struct slot *slot = pool->slots; slot < pool->slots + MAX_SERVERS; slot++) {
        if (take_if_idle(pool, slot, root)) {
            g_clear_pointer(&slot->server, server_free);
            slot->lent = false;
        }
    }
}

void lease_end(struct lease *lease)
{
    if (lease->slot)
        lease->slot->lent = false;
}
