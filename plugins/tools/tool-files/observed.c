#include "observed.h"
#include <inttypes.h>
#include <xxhash.h>

struct observed {
    GHashTable *hashes; /* by real path; NULL until there is one */
};

struct hash {
    char hex[17];
};

/* It has to notice another writer's change, not withstand a forger. */
static struct hash hash_of(dsh_str bytes)
{
    struct hash hash;

    snprintf(hash.hex, sizeof hash.hex, "%016" PRIx64, XXH3_64bits(bytes.ptr, bytes.len));
    return hash;
}

static int observed_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct observed *observed = state;
    char *path = dsh_json_unquote(dsh_json_member(event->data, "path"));

    if (!observed->hashes)
        observed->hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (path)
        g_hash_table_insert(observed->hashes, path,
                            dsh_json_unquote(dsh_json_member(event->data, "hash")));
    return 0;
}

static void observed_clear(void *state)
{
    struct observed *observed = state;

    g_clear_pointer(&observed->hashes, g_hash_table_unref);
}

dsh_projection *observed_new(dsh_ctx *ctx)
{
    static const char *const events[] = {DSH_EVENT_FILE_OBSERVED, NULL};
    static const dsh_projection_type type = {sizeof(struct observed), events, observed_apply,
                                             observed_clear};

    return dsh_projection_new(ctx, &type);
}

int observed_record(dsh_call *call, const char *real, dsh_str bytes, dsh_error *err)
{
    if (!call->session)
        return 0;
    struct hash hash = hash_of(bytes);

    return dsh_session_log(call->session, err, DSH_EVENT_FILE_OBSERVED, "{'path':%s,'hash':%s}",
                           real, hash.hex);
}

int observed_check(const struct files *files, dsh_call *call, const struct text_file *file,
                   dsh_error *err)
{
    if (!call->session || !file->bytes.len)
        return 0;
    DSH_PROJECT(struct observed, observed, files->observed, call->session, err);

    if (!observed)
        return -1;
    g_autofree char *logged_path = g_utf8_make_valid(file->real.ptr, -1);
    const char *seen = observed->hashes ? g_hash_table_lookup(observed->hashes, logged_path) : NULL;
    const char *shown = dsh_call_shown_path(call, file->real.ptr);
    struct hash now = hash_of(file->bytes.str);

    if (!seen)
        return dsh_fail(err, "not_read", "read '%s' with read_file before changing it", shown);
    if (!dsh_same(seen, now.hex))
        return dsh_fail(err, "file_changed", "'%s' has changed since it was read; read it again",
                        shown);
    return 0;
}
