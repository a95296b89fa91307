/* Recorded changes as patches that are safe to show. */
#include "checkpoints.h"
#include <dshlib/diff.h>
#include <dshlib/space.h>

enum {
    MAX_TEXT_BYTES = 8 << 20,
};

static const struct room log_room = {20, 8 << 10, 24 << 10};

/* Returns why it cannot be shown, or NULL. The whole text is masked, so no cut can split
 * a secret. */
static const char *read_text(dsh_op *op, const struct store *store, const struct version *version,
                             dsh_buf *text)
{
    if (!version->mode || S_ISDIR(version->mode))
        return version->offset == NOT_KEPT ? "an ignored folder" : NULL;
    if (version->size > MAX_TEXT_BYTES)
        return "large";
    if (!store_fetch(store, version, text))
        return "not recorded";
    if (dsh_text_decode(text, 0, NULL) < 0 && memchr(text->ptr, '\0', text->len))
        return "binary";
    return dsh_make_showable(op->ctx, text, NULL) < 0 ? "withheld by a filter" : NULL;
}

/* Returns the length of its patch. */
static size_t write_change(dsh_op *op, const struct store *store, const struct change *change,
                           bool is_readable, size_t max_bytes, dsh_buf *json)
{
    const struct version *old = &change->before, *new = &change->after;
    DSH_BUF(before);
    DSH_BUF(after);
    DSH_BUF(patch);
    const char *note = is_repository(change->path) ? "a repository" : !is_readable ? "protected" : read_text(op, store, old, &before) ?: read_text(op, store, new, &after);
    dsh_diff_counts counts = {0};

    if (!note)
        counts =
            dsh_diff_unified(&patch, old->mode ? change->path : NULL,
                             new->mode ? change->path : NULL, before.str, after.str, max_bytes);
    if (!note && old->mode && new->mode && old->mode != new->mode)
        note = dsh_op_printf(op, "mode %o, was %o", new->mode, old->mode);
    if (!note && !patch.len)
        note = old->size || new->size ? "only masked values or the encoding differ" : "empty";
    dsh_jsonf(json, "{'path':%s,'status':%s,'note':%s,'added':%zu,'removed':%zu,'patch':%s}",
              change->path,
              !old->mode  ? "added"
              : new->mode ? "modified"
                          : "deleted",
              note, counts.added, counts.removed, patch.ptr);
    return patch.len;
}

/* A folder is shown by its files. */
static bool is_shown(const struct change *change)
{
    return S_ISREG(change->before.mode) || S_ISLNK(change->before.mode) ||
           S_ISREG(change->after.mode) || S_ISLNK(change->after.mode) ||
           change->before.offset == NOT_KEPT || change->after.offset == NOT_KEPT;
}

size_t patches_write(dsh_op *op, const struct store *store, dsh_session *session,
                     const struct changes *changes, struct room room, size_t *count, dsh_buf *json)
{
    const dsh_spaces_v1 *spaces = op->ctx->service(op->ctx, DSH_SPACES_V1);
    const char *root = session->root(session);
    GHashTable *by_path = dsh_op_table(op);
    const dsh_names *paths = changes_by_path(op, changes, by_path);
    size_t shown = 0, used = 0;

    DSH_EACH(path, paths) {
        const struct changes *own = g_hash_table_lookup(by_path, *path);

        DSH_EACH(change, own) {
            *count += is_shown(change);
            if (!is_shown(change) || shown == room.files || used >= room.bytes)
                continue;
            bool is_readable =
                spaces->check(spaces, session, root, dsh_op_printf(op, "%s/%s", root, *path),
                              DSH_ACCESS_READ, NULL) == 0;

            if (room.patch_bytes)
                used += write_change(op, store, change, is_readable, room.patch_bytes, json);
            else
                dsh_jsonf(json, "{'path':%s}", change->path);
            shown++;
        }
    }
    return *count - shown;
}

void patches_log(dsh_op *op, const struct store *store, const dsh_call *call, int64_t turn,
                 const struct changes *changes)
{
    size_t count = 0;
    DSH_BUF(data);

    dsh_jsonf(&data, "{'turn':%ld,'callId':%s,'files':[", turn, call->id);
    patches_write(op, store, call->session, changes, log_room, &count, &data);
    dsh_jsonf(&data, "],'count':%zu}", count);
    if (count)
        call->session->append(call->session, DSH_EVENT_FILE_CHANGED, data.str, NULL);
}
