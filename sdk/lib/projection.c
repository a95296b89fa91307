/* Per-session state that catches up with the log whenever it is used. */
#include <dshlib/row.h>
#include <dshlib/session.h>
#include <dshlib/wait.h>

struct dsh_projection {
    const dsh_projection_type *type;
    pthread_mutex_t lock;
    GHashTable *slots; /* by session handle */
};

struct slot {
    const dsh_projection_type *type;
    pthread_mutex_t lock;
    int64_t next_seq;
    max_align_t state[];
};

static void slot_free(void *data)
{
    struct slot *slot = data;

    if (slot->type->clear)
        slot->type->clear(slot->state);
    g_free(slot);
}

static void projection_forget(void *data, dsh_session *session)
{
    dsh_projection *projection = data;
    void *slot = NULL;

    pthread_mutex_lock(&projection->lock);
    g_hash_table_steal_extended(projection->slots, session, NULL, &slot);
    pthread_mutex_unlock(&projection->lock);
    if (slot)
        slot_free(slot);
}

static void projection_free(void *data)
{
    dsh_projection *projection = data;

    g_hash_table_unref(projection->slots);
    g_free(projection);
}

dsh_projection *dsh_projection_new(dsh_ctx *ctx, const dsh_projection_type *type)
{
    static const dsh_session_listener_v1 listener = {.closed = projection_forget};
    dsh_projection *projection = g_new(dsh_projection, 1);

    *projection = (dsh_projection){.type = type,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .slots = g_hash_table_new_full(NULL, NULL, NULL, slot_free)};
    ctx->defer(ctx, projection_free, projection);
    dsh_ctx_listen(ctx, DSH_SESSION_LISTENER_V1, &listener, projection);
    return projection;
}

static struct slot *projection_slot(dsh_projection *projection, dsh_session *session)
{
    DSH_LOCK(&projection->lock);
    struct slot *slot = g_hash_table_lookup(projection->slots, session);

    if (!slot) {
        slot = g_malloc0(sizeof *slot + projection->type->size);
        slot->type = projection->type;
        pthread_mutex_init(&slot->lock, NULL);
        g_hash_table_insert(projection->slots, session, slot);
    }
    return slot;
}

static int slot_apply(void *data, const dsh_event *event, dsh_error *err)
{
    struct slot *slot = data;

    if (slot->type->apply(slot->state, event, err) < 0)
        return -1;
    slot->next_seq = event->seq + 1;
    return 0;
}

void *dsh_projection_lock(dsh_projection *projection, dsh_session *session, dsh_error *err)
{
    struct slot *slot = projection_slot(projection, session);

    pthread_mutex_lock(&slot->lock);
    int64_t end = session->next_seq(session);

    if (slot->type->apply && session->read(session, slot->next_seq, end, slot->type->events,
                                           slot_apply, slot, err) < 0) {
        pthread_mutex_unlock(&slot->lock);
        return NULL;
    }
    slot->next_seq = end;
    return slot->state;
}

void dsh_projection_unlock(void *state_variable)
{
    char *state;

    memcpy(&state, state_variable, sizeof state);
    if (state)
        pthread_mutex_unlock(&((struct slot *)(state - offsetof(struct slot, state)))->lock);
}
