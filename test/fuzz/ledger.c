/* Any bytes as a session's checkpoints, both as the ledger and as a pack: no path leaves the space,
 * and bytes are fetched whole or not at all. */
#include "checkpoints.h"
#include "fuzz.h"

static void save(const struct store *store, const char *name, dsh_str bytes)
{
    g_autofree char *path = g_build_filename(store->folder, name, NULL);

    g_assert(store_make_folder(store, NULL) == 0 &&
             g_file_set_contents_full(path, bytes.ptr, (gssize)bytes.len, G_FILE_SET_CONTENTS_NONE,
                                      0600, NULL));
}

static void check_change(const struct store *store, const struct change *change)
{
    g_autofree char *enclosed = g_strconcat("/", change->path, "/", NULL);
    DSH_BUF(bytes);

    g_assert(*change->path != '/' && !strstr(enclosed, "/../"));
    if (store_fetch(store, &change->before, &bytes))
        g_assert((int64_t)bytes.len == change->before.size);
}

void fuzz(dsh_str input)
{
    dsh_error err;
    DSH_OP(op, fuzz_host("[]"), NULL, &err);
    DSH_CLEANUP(store_clear) struct store store;
    struct changes *changes = dsh_op_vector(op, struct changes);
    struct ledger ledger;

    store_init(&store, fuzz_home(), "session", 1 << 20);
    save(&store, "ledger.jsonl", input);
    save(&store, "1.pack", input);
    if (ledger_load(&ledger, &store, op) < 0)
        return;
    DSH_EACH(record, ledger.live)
        changes_read(op, dsh_json_get(*record, "changes"), changes);
    DSH_EACH(change, changes)
        check_change(&store, change);
    changes_by_path(op, changes, dsh_op_table(op));
}
