/* Reading events back. Indexed bytes never change, so the file is read without the lock. */
#include "log.h"
#include <errno.h>
#include <unistd.h>

enum {
    READ_AHEAD_BYTES = 64 * 1024
};

struct window {
    dsh_buf bytes;
    int64_t offset;
};

static void window_clear(struct window *window)
{
    dsh_buf_free(&window->bytes);
}

/* Needs the lock. */
static int64_t offset_of(const struct log *log, int64_t seq)
{
    if (seq >= log->places->len)
        return log->size;
    return g_array_index(log->places, struct place, seq).offset;
}

/* Reads ahead, but not past seq `end`. */
static int visit_one(struct log *log, struct window *window, int64_t seq, int64_t end,
                     dsh_event_visit *visit, void *data, dsh_error *err)
{
    pthread_mutex_lock(&log->lock);
    int64_t start = offset_of(log, seq), stop = offset_of(log, seq + 1);
    int64_t wanted = MAX(stop - start, MIN(offset_of(log, end) - start, READ_AHEAD_BYTES));

    pthread_mutex_unlock(&log->lock);
    if (start < window->offset || stop > window->offset + (int64_t)window->bytes.len) {
        dsh_buf_set_len(&window->bytes, 0);
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(log->read_fd, dsh_buf_reserve(&window->bytes, wanted), wanted, start));

        if (count < 0)
            return dsh_fail_errno(err, "cannot read the session log '%s'", log->table.path);
        if (count < stop - start)
            return dsh_fail(err, "session_damaged", "'%s' was cut short while it was open",
                            log->table.path);
        dsh_buf_set_len(&window->bytes, count);
        window->offset = start;
    }
    dsh_str rest = {window->bytes.ptr + (start - window->offset), stop - start}, line = rest;
    struct record record;

    dsh_text_next_line(&rest, &line);
    if (record_parse(line, &record, err) < 0)
        return dsh_fail_prefix(err, "'%s' was changed while it was open: ", log->table.path);
    return visit(data, &(dsh_event){record.type, seq, record.time, record.data, line}, err);
}

/* The first seq in [from, to) with one of the types, or `to`. */
static int64_t next_match(struct log *log, int64_t from, int64_t to, const char *const *types)
{
    DSH_LOCK(&log->lock);
    int64_t newest = -1;

    for (const char *const *name = types; *name; name++) {
        const struct event_type *type = g_hash_table_lookup(log->types_by_name, *name);

        newest = MAX(newest, type ? type->latest : -1);
    }
    for (; from < to && from <= newest; from++) {
        const struct event_type *type =
            log->types->pdata[g_array_index(log->places, struct place, from).type];

        if (dsh_list_has(types, type->name))
            return from;
    }
    return to;
}

int log_read(dsh_session *self, int64_t from, int64_t to, const char *const *types,
             dsh_event_visit *visit, void *data, dsh_error *err)
{
    struct log *log = (struct log *)self;
    DSH_CLEANUP(window_clear) struct window window = {0};
    int64_t count = self->next_seq(self);
    int result = 0;

    to = MIN(to, count);
    for (int64_t seq = MAX(from, 0); !result && seq < to; seq++) {
        if (types && (seq = next_match(log, seq, to, types)) == to)
            break;
        result = visit_one(log, &window, seq, types ? seq + 1 : to, visit, data, err);
    }
    return MIN(result, 0);
}

/* Returns the cursor's seq; or -1 at the end, with `*stale` set if the cursor was rewound. */
static int64_t history_peek(struct log *log, dsh_history_cursor *cursor, bool *stale)
{
    DSH_LOCK(&log->lock);

    *stale = cursor->rewrites != log->rewrites && cursor->index > 0;
    cursor->rewrites = log->rewrites;
    if (*stale)
        cursor->index = 0;
    if (*stale || cursor->index >= log->history->len)
        return -1;
    return g_array_index(log->history, int64_t, cursor->index);
}

int log_history(dsh_session *self, dsh_history_cursor *cursor, dsh_event_visit *visit, void *data,
                dsh_error *err)
{
    struct log *log = (struct log *)self;
    DSH_CLEANUP(window_clear) struct window window = {0};
    bool stale;

    for (int64_t seq; (seq = history_peek(log, cursor, &stale)) >= 0;) {
        int result = visit_one(log, &window, seq, DSH_SEQ_END, visit, data, err);

        if (result < 0)
            return -1;
        cursor->index++;
        if (result > 0)
            return 0;
    }
    return stale;
}

static int copy_data(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(data, event->data);
    return 0;
}

int64_t log_latest(dsh_session *self, const char *type, dsh_buf *data)
{
    struct log *log = (struct log *)self;

    pthread_mutex_lock(&log->lock);
    const struct event_type *known = g_hash_table_lookup(log->types_by_name, type);
    int64_t seq = known ? known->latest : -1;

    pthread_mutex_unlock(&log->lock);
    if (seq >= 0 && data && log_read(self, seq, seq + 1, NULL, copy_data, data, NULL) < 0)
        log->unreadable = true;
    return seq;
}
