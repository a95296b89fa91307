/* Feeds a sink from the local chain, so that nothing is lost while its collector is down. */
#include "audit.h"
#include "reader.h"
#include <poll.h>
#include <sys/eventfd.h>

enum {
    BATCH_RECORDS = 500,
    GATHER_MS = 250,
    RETRY_MS = 15000,
    EXIT_BUDGET_MS = 5000,
};

struct forwarder {
    struct audit *audit;
    dsh_ctx *owner;
    dsh_audit_send *send;
    void *data;
    const char *place_path;
    int wake;
    pthread_t thread;
    int64_t deadline_ms; /* once the row is stopping */
};

/* The last record that the collector has. The file position only saves reading up to it. */
struct place {
    int64_t seq, inode, offset;
    char hash[HEX_LENGTH + 1];
};

/* Without a readable place everything is sent again, which loses nothing. */
static struct place load_place(const char *path)
{
    DSH_BUF(text);

    dsh_file_read_text(path, MAX_LINE_BYTES, &text, NULL);
    g_autoptr(cJSON) tree = dsh_json_parse(text.str, NULL);
    struct place place = {dsh_json_int(tree, "seq", 0), dsh_json_int(tree, "inode", 0),
                          dsh_json_int(tree, "offset", 0), ""};

    g_strlcpy(place.hash, dsh_json_string(tree, "hash", ""), sizeof place.hash);
    return place;
}

static int save_place(const char *path, const struct place *place, dsh_error *err)
{
    DSH_BUF(text);

    dsh_jsonf(&text, "{'v':1,'seq':%ld,'hash':%s,'inode':%ld,'offset':%ld}", place->seq,
              place->hash, place->inode, place->offset);
    return dsh_file_save(path, text.str, err);
}

/* Collects the records after `place`, and moves it. Returns 1 if the chain does not go through
 * that place: it has been cut or begun again, and the collector must see the new one. */
static int collect(const char *path, struct place *place, GStringChunk *storage, GArray *records,
                   dsh_error *err)
{
    DSH_CLEANUP(reader_close) struct reader reader;
    struct link link;
    dsh_str line;
    int more = 0;

    if (reader_open(&reader, path, place->seq, err) < 0 ||
        reader_resume(&reader, place->inode, place->offset, err) < 0)
        return -1;
    bool reached = !place->seq || reader.end;

    while (records->len < BATCH_RECORDS && (more = reader_next(&reader, &line, err)) > 0) {
        if (!link_parse(line, &link) || dsh_json_check(line, NULL) < 0)
            continue;
        if (!reached && !dsh_same(link.prev, place->hash)) {
            reached = dsh_same(link.hash, place->hash);
            continue;
        }
        if (!records->len && place->seq && link.seq <= place->seq)
            return 1;
        reached = true;
        line.ptr = g_string_chunk_insert_len(storage, line.ptr, (gssize)line.len);
        g_array_append_val(records, line);
        *place = (struct place){link.seq, reader.inode, reader.end, ""};
        memcpy(place->hash, link.hash, sizeof place->hash);
    }
    return more < 0 ? -1 : !reached;
}

/* Returns 1 if it sent a batch, and 0 if there was nothing to send. */
static int send_batch(const struct forwarder *forwarder, dsh_error *err)
{
    const char *path = forwarder->audit->chain.path;
    g_autoptr(GStringChunk) storage = g_string_chunk_new(MAX_LINE_BYTES);
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(dsh_str));
    DSH_FD(lock) = dsh_file_lock(forwarder->place_path, err);
    struct place place = load_place(forwarder->place_path);
    int result = lock < 0 ? -1 : collect(path, &place, storage, records, err);

    if (result > 0) {
        place = (struct place){0};
        result = collect(path, &place, storage, records, err);
    }
    if (result < 0 || !records->len)
        return result;
    if (forwarder->send(forwarder->data, (dsh_str *)records->data, records->len, err) < 0)
        return -1;
    return save_place(forwarder->place_path, &place, err) < 0 ? -1 : 1;
}

static bool is_stopping(const struct forwarder *forwarder)
{
    return forwarder->owner->stopping->fired(forwarder->owner->stopping);
}

static int drain(struct forwarder *forwarder, dsh_error *err)
{
    int sent;

    while ((sent = send_batch(forwarder, err)) > 0) {
        if (!forwarder->deadline_ms && is_stopping(forwarder))
            forwarder->deadline_ms = dsh_clock_ms() + EXIT_BUDGET_MS;
        if (forwarder->deadline_ms && dsh_clock_ms() > forwarder->deadline_ms)
            return dsh_fail(err, "timeout", "there are too many to send at exit");
    }
    return sent;
}

static void report_outage(const struct forwarder *forwarder, const dsh_error *err)
{
    dsh_ctx_notice(forwarder->owner, "row '%s' will send its audit records later: %s",
                   forwarder->owner->row, err->message);
}

/* Returns non-NULL if the collector is down. */
static void *forward_thread(void *data)
{
    struct forwarder *forwarder = data;
    dsh_cancel *stopping = forwarder->owner->stopping;
    bool down = false;
    eventfd_t ignored;
    dsh_error err;

    do {
        eventfd_read(forwarder->wake, &ignored);
        bool was_down = down;

        down = drain(forwarder, &err) < 0;
        if (down && !was_down)
            report_outage(forwarder, &err);
        if (down && is_stopping(forwarder))
            return forwarder;
    } while ((down || dsh_wait_fd(forwarder->wake, POLLIN, -1, stopping, NULL) > 0) &&
             dsh_wait_fd(-1, 0, down ? RETRY_MS : GATHER_MS, stopping, NULL) == 0);
    return NULL;
}

/* No call is running by now, so this last round leaves the collector with a signed head. */
static void forward_stop(void *data)
{
    struct forwarder *forwarder = data;
    struct audit *audit = forwarder->audit;
    void *down;
    dsh_error err;

    pthread_join(forwarder->thread, &down);
    if (chain_seal(&audit->chain, &err) < 0 || (!down && drain(forwarder, &err) < 0))
        report_outage(forwarder, &err);
    DSH_LOCK(&audit->lock);

    audit->forwarders = g_slist_remove(audit->forwarders, forwarder);
    dsh_fd_close(&forwarder->wake);
}

int forward_start(const dsh_audit_v1 *self, dsh_ctx *owner, dsh_audit_send *send, void *data,
                  dsh_error *err)
{
    struct audit *audit = (struct audit *)self;
    struct forwarder *forwarder = dsh_ctx_alloc(owner, sizeof *forwarder);
    g_autofree char *folder = g_path_get_dirname(audit->chain.path);

    *forwarder = (struct forwarder){
        .audit = audit,
        .owner = owner,
        .send = send,
        .data = data,
        .place_path = dsh_ctx_printf(owner, "%s/sent-%s.json", folder, owner->row),
        .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
    };
    if (forwarder->wake < 0)
        return dsh_fail_errno(err, "cannot make a descriptor");
    if (dsh_thread_start(&forwarder->thread, forward_thread, forwarder, err) < 0) {
        dsh_fd_close(&forwarder->wake);
        return -1;
    }
    owner->defer(owner, forward_stop, forwarder);
    DSH_LOCK(&audit->lock);

    audit->forwarders = g_slist_prepend(audit->forwarders, forwarder);
    return 0;
}

void forward_wake(struct audit *audit)
{
    DSH_LOCK(&audit->lock);

    for (const GSList *item = audit->forwarders; item; item = item->next)
        eventfd_write(((struct forwarder *)item->data)->wake, 1);
}
