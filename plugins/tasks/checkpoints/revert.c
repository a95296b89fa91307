/* Plans the way back from some changes: a three-way merge of each file as the change left it, as it
 * is now, and as it was. Bytes that the store cannot keep for a redo are never replaced. */
#include "checkpoints.h"
#include "ignore.h"
#include <dshlib/space.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    FILES_SYNCED_SINGLY = 50,
    LINES_BYTES_IN_ERROR = 1200,
};

enum outcome {
    FAILED = -1,
    FITS,
    CONFLICT,
    NOT_RECORDED,
};

struct plan {
    struct revert *revert;
    dsh_op *op;
    dsh_git_checkout *space;
    dsh_git_store *merger; /* NULL until a file needs a merge */
    dsh_git_changes *files;
    GHashTable *pruned; /* the folders that are to go, if they are empty */
    dsh_names *conflicts;
    dsh_buf *lines; /* of those */
};

/* A version with its bytes at hand. */
struct content {
    struct version version;
    dsh_buf bytes;
};

static void content_clear(struct content *content)
{
    dsh_buf_free(&content->bytes);
}

#define CONTENT(name) DSH_CLEANUP(content_clear) struct content name = {.bytes.str = {"", 0}}

static struct version as_file(struct version version)
{
    return S_ISDIR(version.mode) ? (struct version){0} : version;
}

static struct version as_folder(struct version version)
{
    return S_ISDIR(version.mode) ? version : (struct version){0};
}

/* The merge is the worktrees' own, in a repository made for it. */
static const char *tree_of(struct plan *plan, const char *path, dsh_str bytes)
{
    dsh_op *op = plan->op;
    const dsh_git_v1 *git = op->ctx->service(op->ctx, DSH_GIT_V1);

    if (!plan->merger) {
        dsh_git_checkout *scratch =
            repository_make(op, op->scratch) ? git->at(git, op, op->scratch) : NULL;

        if (!scratch)
            return NULL;
        plan->merger = scratch->store(scratch);
    }
    dsh_git_change file = {path,
                           .after = {DSH_GIT_FILE, plan->merger->add_blob(plan->merger, bytes)}};

    return file.after.id ? plan->merger->patch(plan->merger, plan->merger->empty,
                                               &(dsh_git_changes){&file, 1, 1})
                         : NULL;
}

static bool convert(dsh_buf *bytes, const char *from, const char *to)
{
    gsize length;
    g_autofree char *converted =
        g_convert(bytes->ptr, (gssize)bytes->len, to, from, NULL, &length, NULL);

    if (!converted)
        return false;
    dsh_buf_set_len(bytes, 0);
    dsh_buf_add(bytes, (dsh_str){converted, length});
    return true;
}

static enum outcome merge_bytes(struct plan *plan, const struct change *change, struct content *now)
{
    const struct store *store = plan->revert->store;
    const char *path = change->path;
    dsh_git_leaf leaf;
    DSH_BUF(left);
    DSH_BUF(earlier);

    if (!store_fetch(store, &change->after, &left) ||
        !store_fetch(store, &change->before, &earlier))
        return NOT_RECORDED;
    /* Git takes UTF-16 for binary, so that is merged as UTF-8, with its BOM as a character. */
    const char *utf16 = dsh_text_utf16(now->bytes.str);

    if (!dsh_same(utf16, dsh_text_utf16(left.str)) || !dsh_same(utf16, dsh_text_utf16(earlier.str)))
        utf16 = NULL;
    if (utf16 && !(convert(&left, utf16, "UTF-8") && convert(&earlier, utf16, "UTF-8") &&
                   convert(&now->bytes, utf16, "UTF-8")))
        return CONFLICT;
    const char *base = tree_of(plan, path, left.str), *ours = tree_of(plan, path, now->bytes.str),
               *theirs = tree_of(plan, path, earlier.str);
    dsh_git_store *merger = plan->merger;
    const char *merged = merger ? merger->merge(merger, base, ours, theirs) : NULL;

    if (!merged) {
        const char *lines = dsh_error_is(plan->op->err, DSH_GIT_E_CONFLICT)
                                ? dsh_git_conflict_lines(merger, "now", "before")
                                : NULL;

        if (lines)
            dsh_buf_printf(plan->lines, "\n%s", lines);
        return lines ? CONFLICT : FAILED;
    }
    dsh_buf_set_len(&now->bytes, 0);
    if (merger->find(merger, merged, path, &leaf) < 0 ||
        merger->blob(merger, NULL, leaf.id, SIZE_MAX, &now->bytes) < 0)
        return FAILED;
    if (utf16 && !convert(&now->bytes, "UTF-8", utf16))
        return CONFLICT;
    now->version = version_of(now->version.mode, now->bytes.str);
    return FITS;
}

/* Takes one change back out of a file's content. */
static enum outcome step_back(struct plan *plan, const struct change *change, struct content *now)
{
    struct version before = as_file(change->before), after = as_file(change->after);
    uint32_t mode =
        now->version.mode == after.mode || !S_ISREG(now->version.mode) || !S_ISREG(before.mode)
            ? before.mode
            : now->version.mode;
    bool keeps_bytes =
        version_same_bytes(&before, &after) || version_same_bytes(&before, &now->version);

    if (keeps_bytes && (now->version.mode & S_IFMT) != (before.mode & S_IFMT))
        return FITS;
    if (!keeps_bytes &&
        (before.offset == NOT_KEPT || after.offset == NOT_KEPT || now->version.offset == NOT_KEPT))
        return NOT_RECORDED;
    if (!keeps_bytes && version_same_bytes(&after, &now->version)) {
        dsh_buf_set_len(&now->bytes, 0);
        now->version = before;
        if (before.mode && !store_fetch(plan->revert->store, &before, &now->bytes))
            return NOT_RECORDED;
    } else if (!keeps_bytes) {
        enum outcome merged =
            S_ISREG(before.mode) && S_ISREG(after.mode) && S_ISREG(now->version.mode)
                ? merge_bytes(plan, change, now)
                : CONFLICT;

        if (merged != FITS)
            return merged;
    }
    now->version.mode = mode;
    return FITS;
}

static int stage_file(struct plan *plan, const char *path, const char *slot,
                      const struct content *content, const struct stat *replaced)
{
    int stage = plan->revert->swap->stage;

    if (S_ISLNK(content->version.mode))
        return symlinkat(content->bytes.ptr, stage, slot);
    DSH_FD(fd) = openat(stage, slot, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0 || dsh_fd_write(fd, content->bytes.str) < 0)
        return -1;
    /* Only root may give a file away, and for others it is theirs already. */
    if (S_ISREG(replaced->st_mode) && fchown(fd, replaced->st_uid, replaced->st_gid) < 0 &&
        errno == EIO)
        return -1;
    DSH_FD(old) = S_ISREG(replaced->st_mode)
                      ? dsh_disk_open_at(plan->revert->swap->top, path, O_RDONLY | O_NONBLOCK)
                      : -1;

    /* A label that only the system may set is no reason to refuse. */
    if (old >= 0 && dsh_fd_copy_attributes(old, fd) < 0 && errno == ENOSPC)
        return -1;
    if (fchmod(fd, content->version.mode & ALLPERMS) < 0)
        return -1;
    return plan->files->len < FILES_SYNCED_SINGLY ? fsync(fd) : 0;
}

static enum outcome plan_file(struct plan *plan, const char *path, const struct changes *changes)
{
    struct revert *revert = plan->revert;
    int top = revert->swap->top;
    int64_t turn = latest_turn(revert->session);
    dsh_git_leaf image;
    struct stat info;
    CONTENT(now);
    DSH_BUF(old_bytes);

    /* The image comes first, so that the swap refuses any edit that the merge has not seen. */
    if (plan->space->image(plan->space, top, path, &image) < 0 ||
        dsh_disk_stat(top, path, &info) < 0)
        return NOT_RECORDED;
    struct version old = now.version = as_file(version_read(top, path, &info, &old_bytes));

    dsh_buf_add(&now.bytes, old_bytes.str);
    for (size_t i = changes->len; i--;) {
        enum outcome outcome = step_back(plan, &changes->items[i], &now);

        if (outcome != FITS)
            return outcome;
    }
    if (version_same(&old, &now.version))
        return FITS;
    if (store_keep(revert->store, turn, &old, old_bytes.str) < 0 ||
        store_keep(revert->store, turn, &now.version, now.bytes.str) < 0)
        return dsh_op_fail_errno(plan->op, "cannot write in '%s'", revert->store->folder);
    if (old.offset == NOT_KEPT || now.version.offset == NOT_KEPT)
        return NOT_RECORDED;
    const char *slot = dsh_op_printf(plan->op, "new-%zu", plan->files->len);

    if (now.version.mode && stage_file(plan, path, slot, &now, &info) < 0)
        return dsh_op_fail_errno(plan->op, "cannot write '%s'", path);
    dsh_changes_add(plan->files, path, image, (dsh_git_leaf){now.version.mode, slot});
    DSH_PUSH(revert->made, (struct change){path, old, .after = now.version});
    return FITS;
}

static enum outcome plan_folder(struct plan *plan, const char *path, const struct changes *changes)
{
    dsh_git_swap *swap = plan->revert->swap;
    struct stat info;

    if (dsh_disk_stat(swap->top, path, &info) < 0)
        return NOT_RECORDED;
    struct version old = as_folder((struct version){.mode = info.st_mode}), now = old;

    for (size_t i = changes->len; i--;) {
        struct version before = as_folder(changes->items[i].before),
                       after = as_folder(changes->items[i].after);

        if (before.offset == NOT_KEPT || after.offset == NOT_KEPT)
            return !before.mode && !old.mode ? FITS : NOT_RECORDED;
        if (now.mode == after.mode || (now.mode && after.mode && !before.mode))
            now = before;
    }
    if (old.mode == now.mode)
        return FITS;
    if (old.mode)
        swap->add_folder(swap, DSH_GIT_BEFORE, path, old.mode & ALLPERMS);
    if (now.mode)
        swap->add_folder(swap, DSH_GIT_AFTER, path, now.mode & ALLPERMS);
    g_hash_table_insert(plan->pruned, (char *)path, now.mode ? NULL : plan);
    DSH_PUSH(plan->revert->made, (struct change){path, old, .after = now});
    return FITS;
}

/* The folders above a change stay, or are made, unless they have a plan of their own. One that was
 * to go stays if something is to be put in it. */
static int keep_parents(struct plan *plan)
{
    dsh_git_swap *swap = plan->revert->swap;
    struct stat info;

    DSH_EACH(change, plan->revert->made) {
        for (const char *path = change->path; (path = dsh_path_parent(plan->op, path));) {
            if (g_hash_table_contains(plan->pruned, path) &&
                !(change->after.mode && g_hash_table_lookup(plan->pruned, path)))
                continue;
            if (dsh_disk_stat(swap->top, path, &info) < 0)
                return dsh_op_fail_errno(plan->op, "cannot look at '%s'", path);
            if (S_ISDIR(info.st_mode))
                swap->add_folder(swap, DSH_GIT_BEFORE, path, info.st_mode & ALLPERMS);
            swap->add_folder(swap, DSH_GIT_AFTER, path, 0);
            g_hash_table_insert(plan->pruned, (char *)path, NULL);
        }
    }
    return 0;
}

static void name_unrestored(const struct plan *plan, const char *path, const char *reason)
{
    dsh_names_add(plan->revert->unrestored, dsh_op_printf(plan->op, "%s (%s)", path, reason));
}

static int plan_path(struct plan *plan, const char *path, const struct changes *changes)
{
    const struct revert *revert = plan->revert;
    dsh_op *op = plan->op;
    const dsh_spaces_v1 *spaces = op->ctx->service(op->ctx, DSH_SPACES_V1);

    if (!changes->len)
        return 0;
    if (spaces->check(spaces, revert->session, revert->root,
                      dsh_op_printf(op, "%s/%s", revert->root, path), DSH_ACCESS_WRITE, NULL) < 0) {
        name_unrestored(plan, path, is_repository(path) ? "a repository" : "protected");
        return 0;
    }
    enum outcome file = plan_file(plan, path, changes);

    if (file == FITS && plan_folder(plan, path, changes) == NOT_RECORDED)
        name_unrestored(plan, dsh_op_printf(op, "%s/", path), "an ignored folder");
    else if (file == NOT_RECORDED)
        name_unrestored(plan, path, "too large, unreadable, or no longer in the store");
    else if (file == CONFLICT && revert->skips_conflicts)
        name_unrestored(plan, path, "changed since");
    else if (file == CONFLICT)
        dsh_names_add(plan->conflicts, path);
    return file == FAILED ? -1 : dsh_cancel_check(op->cancel, op->err);
}

int revert_plan(struct revert *revert, const struct changes *changes)
{
    dsh_op *op = revert->op;
    const dsh_git_v1 *git = op->ctx->service(op->ctx, DSH_GIT_V1);
    struct plan plan = {revert,
                        op,
                        git->at(git, op, revert->root),
                        NULL,
                        dsh_changes_new(op),
                        dsh_op_table(op),
                        dsh_op_names(op),
                        dsh_op_buf(op)};
    GHashTable *by_path = dsh_op_table(op);
    const dsh_names *paths =
        changes_by_path(op, moved_spare(op, revert->store, changes, revert->unrestored), by_path);

    revert->made = dsh_op_vector(op, struct changes);
    journal_drop_stage(op, revert->store, revert->root);
    if (!(revert->swap = journal_open_swap(op, revert->store, revert->root, dsh_str_of(""))))
        return -1;
    DSH_EACH(path, paths)
        if (plan_path(&plan, *path, g_hash_table_lookup(by_path, *path)) < 0)
            return -1;
    if (plan.conflicts->len) {
        if (dsh_make_showable(op->ctx, plan.lines, NULL) < 0)
            dsh_buf_set_len(plan.lines, 0);
        return dsh_op_fail(
            op, "undo_conflict",
            "later edits overlap the changes to %s, so nothing was written; take those edits back, "
            "or add --skip-conflicts to leave these files as they are%.*s",
            dsh_names_line(op, plan.conflicts),
            DSH_STR_ARG(dsh_text_head(plan.lines->str, LINES_BYTES_IN_ERROR)));
    }
    if (plan.files->len >= FILES_SYNCED_SINGLY && syncfs(revert->swap->stage) < 0)
        return dsh_op_fail_errno(op, "cannot sync '%s'", revert->root);
    return keep_parents(&plan) < 0 ? -1 : revert->swap->adopt(revert->swap, plan.files);
}
