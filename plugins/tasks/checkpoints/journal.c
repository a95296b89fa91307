/* Making an undo one step that no crash can split.
 *
 * The journal, HOME/checkpoints/undoing/ID, is saved before the first rename. The undo has happened
 * once its record is in the ledger: until then recovery goes back, and from then on forward. */
#include "checkpoints.h"
#include <dshlib/turns.h>
#include <errno.h>
#include <unistd.h>

#define JOURNALS "checkpoints/undoing"

enum {
    JOURNAL_FORMAT = 1,
    MAX_JOURNAL_BYTES = 1 << 30,
    /* A git that has outlived a killed dshc holds the lock until it ends. */
    RECOVERY_PATIENCE_MS = 2000,
};

int journal_lock(dsh_op *op, const struct store *store, int64_t patience_ms)
{
    return dsh_op_lock(op, dsh_op_printf(op, "%s/scratch", store->folder), patience_ms);
}

static dsh_git_checkout *space_at(dsh_op *op, const char *root)
{
    const dsh_git_v1 *git = op->ctx->service(op->ctx, DSH_GIT_V1);
    dsh_git_checkout *space = git->at(git, op, root);

    space->name = "the space";
    return space;
}

dsh_git_swap *journal_open_swap(dsh_op *op, const struct store *store, const char *root,
                                dsh_str stored)
{
    dsh_git_checkout *space = space_at(op, root);

    return space->swap(space, store->folder, basename(store->folder), stored);
}

void journal_drop_stage(dsh_op *op, const struct store *store, const char *root)
{
    dsh_error *err = op->err;
    dsh_git_checkout *space = space_at(op, root);

    op->err = NULL;
    space->remove_stage(space, store->folder, basename(store->folder));
    op->err = err;
}

static const char *path_of(dsh_op *op, const char *session_id)
{
    return dsh_op_printf(op, "%s/" JOURNALS "/%s", op->ctx->home, session_id);
}

static const char *id_of(const cJSON *record)
{
    return dsh_json_string(record, "undo", dsh_json_string(record, "redo", NULL));
}

/* Nothing is said if a turn has begun since, as one can if recovery had to wait. */
static int tell_session(dsh_op *op, dsh_session *session, const cJSON *record)
{
    const cJSON *mark = dsh_json_get(record, "mark");
    const char *told = dsh_json_string(record, "tell", NULL);

    if (latest_turn(session) != dsh_json_int(record, "latest_turn", 0))
        return 0;
    if (mark &&
        dsh_session_log(session, op->err, DSH_EVENT_TURN_UNDONE, "{'turn':%ld,'note':%s}",
                        dsh_json_int(mark, "turn", 0), dsh_json_string(mark, "note", "")) < 0)
        return -1;
    if (told && dsh_agent_tell(op->ctx, session, DSH_INJECT, op->err, "%s", told) < 0)
        return -1;
    dsh_session_notice(session, "info", "%s", dsh_json_string(record, "notice", ""));
    return session->sync(session, op->err);
}

static int close_journal(dsh_op *op, const struct store *store, const char *session_id,
                         const char *root)
{
    const char *path = path_of(op, session_id);

    if (unlink(path) < 0 && errno != ENOENT)
        return dsh_op_fail_errno(op, "cannot remove '%s'", path);
    if (dsh_dir_sync(dsh_path_parent(op, path), op->err) < 0)
        return -1;
    journal_drop_stage(op, store, root);
    return 0;
}

static int go_forward(dsh_op *op, const struct store *store, dsh_session *session,
                      const cJSON *record)
{
    const char *root = dsh_path_decode(op, dsh_json_string(record, "root", ""));
    const cJSON *move = dsh_json_get(record, "git");

    if (store_sync(store, op->err) < 0 || (move && branch_move(op, root, move, session->id) < 0) ||
        tell_session(op, session, record) < 0)
        return -1;
    return close_journal(op, store, session->id, root);
}

int journal_settle(dsh_op *op, struct store *store, dsh_session *session)
{
    const char *path = path_of(op, session->id);
    DSH_BUF(text);

    if (access(path, F_OK) < 0)
        return 0;
    const cJSON *journal = dsh_file_read_text(path, MAX_JOURNAL_BYTES, &text, op->err) < 0
                               ? NULL
                               : dsh_op_json(op, dsh_json_parse(text.str, op->err));
    const cJSON *records = journal ? store_read(store, op) : NULL;

    if (!records)
        return -1;
    if (dsh_json_int(journal, "version", 0) != JOURNAL_FORMAT)
        return dsh_op_fail(
            op, "unknown_format",
            "%s has a format that this version of dshc does not know; use a later one", path);
    const char *root = dsh_path_decode(op, dsh_json_string(journal, "root", ""));
    dsh_git_swap *swap = journal_open_swap(op, store, root, dsh_json_member(text.str, "swap"));

    DSH_JSON_EACH(record, records)
        if (dsh_same(id_of(record), dsh_json_string(journal, "id", "")))
            return go_forward(op, store, session, record);
    return !swap || swap->settle(swap, DSH_GIT_BEFORE) < 0
               ? -1
               : close_journal(op, store, session->id, root);
}

static int write_all(const struct revert *revert, const cJSON *tree, dsh_str record)
{
    dsh_op *op = revert->op;
    DSH_BUF(journal);

    dsh_jsonf(&journal, "{'version':%d,'id':%s,'root':%s,'swap':", JOURNAL_FORMAT, id_of(tree),
              dsh_path_encode(op, revert->root));
    revert->swap->journal(revert->swap, &journal);
    dsh_jsonf(&journal, "}");
    if (store_sync(revert->store, op->err) < 0 ||
        dsh_file_save(path_of(op, revert->session->id), journal.str, op->err) < 0 ||
        revert->swap->run(revert->swap) < 0)
        return -1;
    return store_append(revert->store, record, op->err);
}

int journal_carry_out(const struct revert *revert, dsh_str record)
{
    dsh_op *op = revert->op;
    const cJSON *tree = dsh_op_json(op, dsh_json_tree(record));

    op->cancel = NULL;
    if (write_all(revert, tree, record) == 0)
        return go_forward(op, revert->store, revert->session, tree) < 0
                   ? dsh_fail_prefix(
                         op->err,
                         "the files are changed, and dshc will do the rest when it next starts: ")
                   : 0;
    dsh_error cause = *op->err;

    if (journal_settle(op, revert->store, revert->session) < 0)
        return dsh_op_fail(op, cause.code, "%s. dshc will put the files back when it next starts",
                           cause.message);
    journal_drop_stage(op, revert->store, revert->root);
    return dsh_op_fail(op, cause.code, "%s. Nothing was changed", cause.message);
}

static void settle_one(dsh_ctx *ctx, const char *id)
{
    const dsh_sessions_v1 *sessions = ctx->service(ctx, DSH_SESSIONS_V1);
    dsh_error err;
    g_autoptr(dsh_session) session = sessions->open(sessions, id, true, &err);
    DSH_CLEANUP(store_clear) struct store store;
    DSH_OP(op, ctx, NULL, &err);

    store_init(&store, ctx->home, id, 0);
    if (!session && dsh_error_is(&err, "session_not_found"))
        unlink(path_of(op, id));
    if (!session || journal_lock(op, &store, RECOVERY_PATIENCE_MS) <= 0)
        return;
    if (journal_settle(op, &store, session) < 0)
        dsh_ctx_notice(ctx, "an undo in session %.8s was cut short, and cannot be ended: %s", id,
                       err.message);
    else
        dsh_ctx_notice(ctx, "an undo in session %.8s was cut short; nothing is half done now", id);
}

void journal_settle_all(dsh_ctx *ctx)
{
    g_autofree char *folder = g_build_filename(ctx->home, JOURNALS, NULL);

    if (access(folder, F_OK) < 0)
        return;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_uuid_string_is_valid(name))
            settle_one(ctx, name);
}
