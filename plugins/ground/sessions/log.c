/* Appending to a log, and the index that follows it. */
#include "log.h"
#include <unistd.h>

/* Searches from the end, where most replacements are. */
static int64_t history_index(const struct log *log, int64_t seq)
{
    int64_t index = (int64_t)log->history->len - 1;

    while (index >= 0 && g_array_index(log->history, int64_t, index) != seq)
        index--;
    return index;
}

static int check_fits(const struct log *log, const struct record *record, dsh_error *err)
{
    int64_t first = record->first < 0 ? 0 : history_index(log, record->first);

    if (record->seq != log->places->len)
        return dsh_fail(err, "session_damaged", "seq %ld follows seq %ld", record->seq,
                        (int64_t)log->places->len - 1);
    if (record->first >= 0 && (first < 0 || history_index(log, record->last) < first))
        return dsh_fail(err, "session_damaged", "seq %ld to %ld is not a span of the history",
                        record->first, record->last);
    if (log->types->len > UINT16_MAX && !g_hash_table_contains(log->types_by_name, record->type))
        return dsh_fail(err, "session_damaged", "more than 65536 types of event");
    return 0;
}

static struct event_type *intern_type(struct log *log, const char *name)
{
    struct event_type *type = g_hash_table_lookup(log->types_by_name, name);

    if (!type) {
        type = g_malloc(sizeof *type + strlen(name) + 1);
        type->number = log->types->len;
        memcpy(type->name, name, strlen(name) + 1);
        g_ptr_array_add(log->types, type);
        g_hash_table_insert(log->types_by_name, type->name, type);
    }
    return type;
}

static void index_history(struct log *log, const struct record *record)
{
    int64_t place = log->history->len;

    if (record->first >= 0) {
        place = history_index(log, record->first);
        g_array_remove_range(log->history, place, history_index(log, record->last) - place + 1);
        log->rewrites++;
    }
    g_array_insert_val(log->history, place, record->seq);
}

int log_index(struct log *log, const struct record *record, size_t bytes, dsh_error *err)
{
    if (check_fits(log, record, err) < 0)
        return -1;
    struct event_type *type = intern_type(log, record->type);

    type->latest = record->seq;
    g_array_append_vals(log->places, &(struct place){log->size, type->number}, 1);
    log->size += (int64_t)bytes;
    log->lines++;
    if (record->in_history)
        index_history(log, record);
    if (dsh_same(record->type, DSH_EVENT_SESSION_SPACE)) {
        g_autofree char *root = dsh_json_unquote(dsh_json_member(record->data, "root"));

        log->root = root ? g_string_chunk_insert_const(log->strings, root) : log->root;
    }
    return 0;
}

void log_announce(struct log *log, const struct record *record, dsh_str line)
{
    dsh_ctx *ctx = log->store->ctx;
    g_autoptr(dsh_hooks) listeners = ctx->hooks(ctx, DSH_SESSION_LISTENER_V1, NULL);
    const dsh_event event = {record->type, record->seq, record->time, record->data, line};

    DSH_EACH_HOOK(hook, listeners) {
        const dsh_session_listener_v1 *listener = hook->table;

        if (listener->event)
            listener->event(hook->data, &log->table, &event);
    }
}

/* `latest` cannot report a failure, so its caller takes a limit that it cannot read for none. From
 * then on nothing is logged or synced, and so no step and no tool starts. */
static int check_readable(struct log *log, dsh_error *err)
{
    const struct log *owner = (struct log *)log->table.owner(&log->table);

    if (!log->unreadable && !owner->unreadable)
        return 0;
    return dsh_fail(err, "io",
                    "the session log '%s' cannot be read back; check the disk, and that nothing "
                    "else writes to it, then start dshc again",
                    (log->unreadable ? log : owner)->table.path);
}

int log_write(struct log *log, struct record *record, dsh_error *err)
{
    DSH_LOCK(&log->lock);
    DSH_BUF(line);

    if (log->write_fd < 0)
        return dsh_fail(err, "session_read_only", "session %s is open only for reading",
                        log->table.id);
    record->seq = log->places->len;
    if (check_readable(log, err) < 0 || check_fits(log, record, err) < 0 ||
        record_write(record, &line, err) < 0)
        return -1;
    if (dsh_fd_write(log->write_fd, line.str) < 0) {
        dsh_error_errno(err, "cannot write the session log '%s'", log->table.path);
        /* Nothing may follow half a line. The next process to open the log sets it aside. */
        if (ftruncate(log->write_fd, log->size) < 0)
            dsh_fd_close(&log->write_fd);
        return -1;
    }
    log_index(log, record, line.len, NULL);
    /* A turn is durable before anyone hears that it is done. */
    int result = dsh_same(record->type, DSH_EVENT_TURN_END) ? log->table.sync(&log->table, err) : 0;

    log_announce(log, record, (dsh_str){line.ptr, line.len - 1});
    return result;
}

static int append_record(dsh_session *self, const char *type, struct record *record, dsh_error *err)
{
    if (!*type || type[strspn(type, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/-_.")] ||
        g_strlcpy(record->type, type, sizeof record->type) > MAX_TYPE_BYTES)
        return dsh_fail(err, "invalid_value", "'%s' cannot be the type of an event", type);
    record->time = dsh_unix_ms();
    return log_write((struct log *)self, record, err);
}

int log_append(dsh_session *self, const char *type, dsh_str data, dsh_error *err)
{
    return append_record(self, type, &(struct record){.data = data, .first = -1}, err);
}

int log_append_message(dsh_session *self, const char *type, dsh_str data, int64_t first,
                       int64_t last, dsh_error *err)
{
    struct record record = {.data = data, .in_history = true, .first = first, .last = last};

    return append_record(self, type, &record, err);
}

/* Readers and listeners are not held up while the disk works. */
int log_sync(dsh_session *self, dsh_error *err)
{
    struct log *log = (struct log *)self;

    pthread_mutex_lock(&log->lock);
    int64_t size = log->size, synced = log->synced;

    pthread_mutex_unlock(&log->lock);
    if (check_readable(log, err) < 0)
        return -1;
    if (size == synced)
        return 0;
    if (fdatasync(log->read_fd) < 0)
        return dsh_fail_errno(err, "cannot sync the session log '%s'", self->path);
    if (!synced && dsh_dir_sync(log->store->dir, err) < 0)
        return -1;
    DSH_LOCK(&log->lock);

    log->synced = MAX(log->synced, size);
    return 0;
}

int64_t log_next_seq(dsh_session *self)
{
    struct log *log = (struct log *)self;
    DSH_LOCK(&log->lock);

    return log->places->len;
}

const char *log_root(dsh_session *self)
{
    struct log *log = (struct log *)self;
    DSH_LOCK(&log->lock);

    return log->root;
}

int log_set_root(dsh_session *self, const char *root, const char *space, dsh_error *err)
{
    DSH_BUF(data);

    dsh_jsonf(&data, "{'root':%s", root);
    if (space)
        dsh_jsonf(&data, "'space':%s", space);
    dsh_jsonf(&data, "}");
    if (log_append(self, DSH_EVENT_SESSION_SPACE, data.str, err) < 0)
        return -1;
    directory_note_root(((struct log *)self)->store, self->id, root);
    return 0;
}
