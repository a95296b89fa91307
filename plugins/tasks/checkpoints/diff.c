/* `diff`: what the agent has changed, without the user's edits in between. */
#include "checkpoints.h"
#include <dshlib/diff.h>
#include <dshlib/space.h>

enum {
    MAX_FILES = 200,
    MAX_PATCH_BYTES = 100 << 10,
    MAX_TOTAL_BYTES = 1 << 20,
    MAX_TEXT_BYTES = 8 << 20,
};

/* Returns why it cannot be shown, or NULL. The whole text is masked, so no cut can split a secret.
 */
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
                           bool is_readable, dsh_buf *json)
{
    const struct version *old = &change->before, *new = &change->after;
    DSH_BUF(before);
    DSH_BUF(after);
    DSH_BUF(patch);
    const char *note = is_repository(change->path) ? "a repository" : !is_readable ? "protected" : read_text(op, store, old, &before) ?: read_text(op, store, new, &after);
    dsh_diff_counts counts = {0};

    if (!note)
        counts = dsh_diff_unified(&patch, old->mode ? change->path : NULL,
                                  new->mode ? change->path : NULL, before.str, after.str,
                                  MAX_PATCH_BYTES);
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

/* Returns how many are left out. */
static size_t write_files(dsh_op *op, const struct store *store, dsh_session *session,
                          const struct changes *changes, size_t *count, dsh_buf *json)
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
            if (!is_shown(change) || shown == MAX_FILES || used >= MAX_TOTAL_BYTES)
                continue;
            bool is_readable =
                spaces->check(spaces, session, root, dsh_op_printf(op, "%s/%s", root, *path),
                              DSH_ACCESS_READ, NULL) == 0;

            used += write_change(op, store, change, is_readable, json);
            shown++;
        }
    }
    return *count - shown;
}

static int diff_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct checkpoints *checkpoints = data;
    dsh_session *session = call->session->owner(call->session);
    int64_t turn = dsh_json_count(call->args, "turn");
    DSH_OP(op, checkpoints->ctx, call->cancel, err);
    KEEPER(keeper, checkpoints, session);
    struct changes *changes = dsh_op_vector(op, struct changes);
    struct ledger ledger;
    size_t count = 0;

    if (turn > latest_turn(session))
        return dsh_fail(err, DSH_E_USAGE, "session %.8s has no turn %ld; its last is %ld",
                        session->id, turn, latest_turn(session));
    record_jobs(checkpoints, keeper, session);
    if (ledger_load(&ledger, &keeper->store, op) < 0)
        return -1;
    secrets_recall(op, &keeper->store, &ledger);
    DSH_EACH(record, ledger.live)
        if (!turn || dsh_json_int(*record, "turn", 0) == turn)
            changes_read(op, dsh_json_get(*record, "changes"), changes);
    dsh_jsonf(result, "{'files':[");
    size_t left_out = write_files(op, &keeper->store, session, changes, &count, result);

    dsh_jsonf(result, "],'file_count':%zu,'truncated':%i", count, left_out > 0);
    if (left_out)
        return dsh_result_end(result, "%zu more not shown; --turn N shows one turn.", left_out);
    return dsh_result_end(result, "%s",
                          count  ? ""
                          : turn ? "No change of that turn stands."
                                 : "No change of this session stands.");
}

static void diff_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(file, dsh_json_get(tree, "files")) {
        if (dsh_json_string(file, "note", NULL))
            dsh_buf_printf(text, "%s: %s (%s)\n", dsh_json_string(file, "path", ""),
                           dsh_json_string(file, "status", ""), dsh_json_string(file, "note", ""));
        dsh_buf_puts(text, dsh_json_string(file, "patch", ""));
    }
    dsh_buf_puts(text, dsh_json_string(tree, "message", ""));
}

static const char diff_args[] =
    DSH_JSON({"type": "object", "properties": {
    "turn": {"type": "integer", "minimum": 1, "description": "Only this turn"}}});

const dsh_command_v1 diff_command = {
    .name = "diff",
    .summary = "Show what the session, or one turn, has changed",
    .args_schema = diff_args,
    .flags = DSH_COMMAND_NEEDS_SESSION | DSH_COMMAND_NEWEST_SESSION,
    .run = diff_run,
    .render = diff_render,
};
