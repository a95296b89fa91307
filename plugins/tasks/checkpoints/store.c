#include "store.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define LEDGER "ledger.jsonl"

enum {
    LEDGER_FORMAT = 1,
    MAX_LEDGER_BYTES = 1 << 30,
};

static char *store_folder(const char *home, const char *session_id)
{
    return g_strdup_printf("%s/sessions/%s.checkpoints", home, session_id);
}

static guint hash_of(const void *version)
{
    return (guint)((const struct version *)version)->hash[0];
}

static gboolean have_same_bytes(const void *a, const void *b)
{
    return version_same_bytes(a, b);
}

void store_init(struct store *store, const char *home, const char *session_id, int64_t max_bytes)
{
    *store = (struct store){store_folder(home, session_id), max_bytes, .pack = -1, .ledger = -1,
                            .known = g_hash_table_new_full(hash_of, have_same_bytes, g_free, NULL)};
}

void store_clear(struct store *store)
{
    if (!store->folder)
        return;
    g_free(store->folder);
    dsh_fd_close(&store->pack);
    dsh_fd_close(&store->ledger);
    g_hash_table_unref(store->known);
}

/* It is not synced: a call should not wait for the disk, and store_sync makes up for it. */
int store_make_folder(const struct store *store, dsh_error *err)
{
    return g_mkdir_with_parents(store->folder, 0700) < 0
               ? dsh_fail_errno(err, "cannot create '%s'", store->folder)
               : 0;
}

static char *pack_path(const struct store *store, int64_t turn)
{
    return g_strdup_printf("%s/%ld.pack", store->folder, turn);
}

/* Counts the packs' bytes, and returns the oldest turn that has one. */
static int64_t measure(struct store *store)
{
    g_autoptr(GDir) listing = g_dir_open(store->folder, 0, NULL);
    int64_t oldest = INT64_MAX;

    store->used = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(store->folder, name, NULL);
        struct stat info;

        if (!g_str_has_suffix(name, ".pack") || stat(path, &info) < 0)
            continue;
        store->used += info.st_size;
        oldest = MIN(oldest, g_ascii_strtoll(name, NULL, 10));
    }
    return oldest;
}

static bool open_pack(struct store *store, int64_t turn)
{
    if (store->pack >= 0 && store->pack_turn == turn)
        return true;
    g_autofree char *path = pack_path(store, turn);

    dsh_fd_close(&store->pack);
    g_hash_table_remove_all(store->known);
    store_make_folder(store, NULL);
    measure(store);
    store->pack = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    store->pack_turn = turn;
    return store->pack >= 0;
}

static bool make_room(struct store *store, int64_t size)
{
    while (size <= store->max_bytes && store->used + size > store->max_bytes) {
        int64_t oldest = measure(store);
        g_autofree char *path = pack_path(store, oldest);

        if (oldest >= store->pack_turn || unlink(path) < 0)
            return false;
        measure(store);
    }
    return size <= store->max_bytes;
}

int store_keep(struct store *store, int64_t turn, struct version *version, dsh_str bytes)
{
    if (!version->mode || S_ISDIR(version->mode) || version->offset == NOT_KEPT)
        return 0;
    version->pack = (int32_t)turn;
    version->offset = NOT_KEPT;
    if (!open_pack(store, turn))
        return -1;
    const struct version *known = g_hash_table_lookup(store->known, version);

    if (known)
        version->offset = known->offset;
    if (known || !make_room(store, version->size))
        return 0;
    off_t end = lseek(store->pack, 0, SEEK_END);

    if (end < 0 || dsh_fd_write(store->pack, bytes) < 0)
        return -1;
    version->offset = end;
    store->used += version->size;
    g_hash_table_add(store->known, g_memdup2(version, sizeof *version));
    return 0;
}

bool store_fetch(const struct store *store, const struct version *version, dsh_buf *bytes)
{
    g_autofree char *path = pack_path(store, version->pack);
    DSH_FD(pack) = open(path, O_RDONLY | O_CLOEXEC);

    return version_fetch(version, pack, bytes);
}

int store_sync(const struct store *store, dsh_error *err)
{
    g_autofree char *parent = g_path_get_dirname(store->folder);

    if ((store->pack >= 0 && fdatasync(store->pack) < 0) ||
        (store->ledger >= 0 && fdatasync(store->ledger) < 0))
        return dsh_fail_errno(err, "cannot sync '%s'", store->folder);
    return dsh_dir_sync(store->folder, err) < 0 ? -1 : dsh_dir_sync(parent, err);
}

/* A record starts with a line break, which parts it from one that a crash has torn. */
int store_append(struct store *store, dsh_str record, dsh_error *err)
{
    g_autofree char *path = g_build_filename(store->folder, LEDGER, NULL);
    DSH_BUF(line);

    if (store->ledger < 0) {
        if (store_make_folder(store, err) < 0)
            return -1;
        store->ledger = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        if (store->ledger >= 0 && lseek(store->ledger, 0, SEEK_END) == 0)
            dsh_jsonf(&line, "{'version':%d}", LEDGER_FORMAT);
    }
    dsh_buf_putc(&line, '\n');
    dsh_buf_add(&line, record);
    if (store->ledger < 0 || dsh_fd_write(store->ledger, line.str) < 0)
        return dsh_fail_errno(err, "cannot write '%s'", path);
    return 0;
}

cJSON *store_read(const struct store *store, dsh_op *op)
{
    const char *path = dsh_op_printf(op, "%s/" LEDGER, store->folder);
    cJSON *records = dsh_op_json(op, cJSON_CreateArray());
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC);
    DSH_BUF(text);

    if (fd < 0 ? errno != ENOENT : dsh_fd_read(fd, MAX_LEDGER_BYTES, &text) < 0) {
        dsh_error_errno(op->err, "cannot read '%s'", path);
        return NULL;
    }
    for (dsh_str rest = text.str, line; dsh_text_next_line(&rest, &line);)
        cJSON_AddItemToArray(records, dsh_json_parse(line, NULL));
    if (dsh_json_int(records->child, "version", LEDGER_FORMAT) != LEDGER_FORMAT)
        return dsh_op_fail_null(
            op, "unknown_format",
            "%s has a format that this version of dshc does not know; use a later one", path);
    return records;
}
