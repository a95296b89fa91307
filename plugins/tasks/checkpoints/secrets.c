/* A diff is shown long after its change, when the space's secrets may be other ones. So each record
 * of a change also keeps the files that held secrets then, and masking is shown those first. */
#include "checkpoints.h"
#include <dsh/masking.h>

static void note_if_wanted(struct keeper *keeper, const dsh_hooks *readers, const char *path)
{
    DSH_EACH_HOOK(hook, readers)
        if (((const dsh_secret_reader_v1 *)hook->table)->wants(hook->data, path))
            g_hash_table_add(keeper->secret_files, g_strdup(path));
}

void secrets_note(struct keeper *keeper, dsh_op *op, const struct changes *found)
{
    g_autoptr(dsh_hooks) readers = op->ctx->hooks(op->ctx, DSH_SECRET_READER_V1, NULL);
    GHashTableIter each;
    void *value;
    DSH_BUF(path);

    if (found) {
        DSH_EACH(change, found)
            note_if_wanted(keeper, readers, change->path);
        return;
    }
    for (g_hash_table_iter_init(&each, keeper->mirror->folders);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const struct folder *folder = value;

        dsh_buf_set_len(&path, 0);
        if (!dsh_same(folder->path, "."))
            dsh_buf_printf(&path, "%s/", folder->path);
        size_t start = path.len;

        DSH_EACH(entry, folder) {
            dsh_buf_set_len(&path, start);
            dsh_buf_puts(&path, entry->name);
            note_if_wanted(keeper, readers, path.ptr);
        }
    }
}

struct changes *secrets_keep(struct keeper *keeper, dsh_op *op, const char *root, int64_t turn)
{
    const dsh_spaces_v1 *spaces = op->ctx->service(op->ctx, DSH_SPACES_V1);
    struct changes *kept = dsh_op_vector(op, struct changes);
    int folder = dsh_disk_open(op, root);
    GHashTableIter each;
    struct stat info;
    void *path;

    /* Before the first command there is no list of the space's files. */
    g_hash_table_add(keeper->secret_files, g_strdup(".env"));
    g_hash_table_add(keeper->secret_files, g_strdup(".env.local"));
    for (g_hash_table_iter_init(&each, keeper->secret_files);
         g_hash_table_iter_next(&each, &path, NULL);) {
        DSH_SECRET(bytes);

        if (dsh_disk_stat(folder, path, &info) < 0 || !S_ISREG(info.st_mode) ||
            spaces->check(spaces, NULL, root, dsh_op_printf(op, "%s/%s", root, (char *)path),
                          DSH_ACCESS_READ, NULL) < 0)
            continue;
        struct version version = version_read(folder, path, &info, &bytes);

        store_keep(&keeper->store, turn, &version, bytes.str);
        DSH_PUSH(kept, (struct change){dsh_op_copy(op, dsh_str_of(path)), .before = version});
    }
    return kept;
}

static void show_to_reader(const dsh_hook *hook, const struct store *store, const char *path,
                           const struct version *version, GHashTable *shown)
{
    const dsh_secret_reader_v1 *reader = hook->table;
    DSH_SECRET(bytes);

    if (!S_ISREG(version->mode) || g_hash_table_contains(shown, version->hash) ||
        !reader->wants(hook->data, path) || !store_fetch(store, version, &bytes))
        return;
    reader->read(hook->data, bytes.str);
    g_hash_table_add(shown, (void *)version->hash);
}

void secrets_recall_changes(dsh_op *op, const struct store *store, const struct changes *changes)
{
    g_autoptr(dsh_hooks) readers = op->ctx->hooks(op->ctx, DSH_SECRET_READER_V1, NULL);

    DSH_EACH_HOOK(hook, readers) {
        g_autoptr(GHashTable) shown = g_hash_table_new(g_int64_hash, g_int64_equal);

        DSH_EACH(change, changes) {
            show_to_reader(hook, store, change->path, &change->before, shown);
            show_to_reader(hook, store, change->path, &change->after, shown);
        }
    }
}

void secrets_recall(dsh_op *op, const struct store *store, const struct ledger *ledger)
{
    struct changes *changes = dsh_op_vector(op, struct changes);

    DSH_JSON_EACH(record, ledger->records) {
        changes_read(op, dsh_json_get(record, "changes"), changes);
        changes_read(op, dsh_json_get(record, "secret_files"), changes);
    }
    secrets_recall_changes(op, store, changes);
}
