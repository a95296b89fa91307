/* The handle of an open session: its table of functions, and who holds it. */
#include "log.h"
#include <stdatomic.h>
#include <sys/file.h>

static void log_free(struct log *log)
{
    dsh_fd_close(&log->read_fd);
    dsh_fd_close(&log->write_fd);
    dsh_buf_free(&log->header);
    g_array_unref(log->places);
    g_hash_table_unref(log->types_by_name);
    g_ptr_array_unref(log->types);
    g_array_unref(log->history);
    g_string_chunk_free(log->strings);
    g_free((char *)log->table.id);
    g_free((char *)log->table.path);
    g_free(log);
}

static dsh_session *log_retain(dsh_session *self)
{
    struct log *log = (struct log *)self;
    DSH_LOCK(&log->store->lock);

    log->references++;
    return self;
}

/* True for the last reference. The file's lock goes before anyone can open the id anew. */
static bool drop_reference(struct log *log)
{
    DSH_LOCK(&log->store->lock);

    if (--log->references)
        return false;
    g_hash_table_remove(log->store->open, log->table.id);
    /* Closing is not enough while a child process, between its fork and exec, has a copy. */
    if (log->write_fd >= 0)
        flock(log->write_fd, LOCK_UN);
    return true;
}

static void log_release(dsh_session *self)
{
    struct log *log = (struct log *)self;
    dsh_ctx *ctx = log->store->ctx;

    if (!drop_reference(log))
        return;
    g_autoptr(dsh_hooks) listeners = ctx->hooks(ctx, DSH_SESSION_LISTENER_V1, NULL);

    DSH_EACH_HOOK(hook, listeners) {
        const dsh_session_listener_v1 *listener = hook->table;

        if (listener->closed)
            listener->closed(hook->data, self);
    }
    if (log->owner)
        log_release(log->owner);
    log_free(log);
}

static dsh_session *log_owner(dsh_session *self)
{
    dsh_session *owner = ((struct log *)self)->owner;

    return owner ?: self;
}

static void log_set_owner(dsh_session *self, dsh_session *parent)
{
    dsh_session *owner = log_retain(log_owner(parent)), *none = NULL;

    if (owner == self ||
        !atomic_compare_exchange_strong(&((struct log *)self)->owner, &none, owner))
        log_release(owner);
}

struct log *log_new(struct store *store, const char *id)
{
    struct log *log = g_new(struct log, 1);

    *log = (struct log){
        .table = {.id = g_strdup(id),
                  .path = directory_path(store, id, ".jsonl"),
                  .append = log_append,
                  .append_message = log_append_message,
                  .sync = log_sync,
                  .repair = log_repair,
                  .next_seq = log_next_seq,
                  .read = log_read,
                  .history = log_history,
                  .latest = log_latest,
                  .follow = log_follow,
                  .root = log_root,
                  .set_root = log_set_root,
                  .retain = log_retain,
                  .release = log_release,
                  .owner = log_owner,
                  .set_owner = log_set_owner},
        .store = store,
        .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
        .read_fd = -1,
        .write_fd = -1,
        .places = g_array_new(false, false, sizeof(struct place)),
        .types = g_ptr_array_new_with_free_func(g_free),
        .types_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .history = g_array_new(false, false, sizeof(int64_t)),
        .strings = g_string_chunk_new(128),
    };
    return log;
}
