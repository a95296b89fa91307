#include "branch.h"
#include <dshlib/space.h>
#include <fcntl.h>
#include <unistd.h>

#define UNMERGED "unmerged"

void branch_clear(struct branch *branch)
{
    g_free(branch->ref);
    g_free(branch->head);
    if (branch->has_index)
        dsh_fd_close(&branch->index);
    *branch = (struct branch){0};
}

static const dsh_git_v1 *git_of(dsh_op *op)
{
    return op->ctx->service(op->ctx, DSH_GIT_V1);
}

/* "" if there is no such ref. */
static const char *read_ref(dsh_git_checkout *checkout, const char *ref)
{
    return dsh_git_line(
        dsh_git_run(checkout, DSH_LIST("rev-parse", "--verify", "--quiet", "--end-of-options", ref),
                    .flags = DSH_GIT_MAY_SAY_NO | DSH_GIT_OFFLINE));
}

static void look_at_head(struct branch *branch, dsh_git_checkout *checkout, const char *git_dir)
{
    dsh_op *op = checkout->op;
    const char *common = dsh_git_pointer(op, git_dir, "commondir") ?: git_dir;
    const char *head = dsh_git_note(op, git_dir, "HEAD") ?: "", *ref = "HEAD";
    bool was_packed =
        dsh_file_changed(dsh_op_printf(op, "%s/packed-refs", common), &branch->packed_stamp);

    if (g_str_has_prefix(head, "ref: ")) {
        ref = head + strlen("ref: ");
        head = dsh_git_note(op, common, ref);
    }
    if (!head && !was_packed && dsh_same(ref, branch->ref))
        return;
    head = head ?: branch->packed_stamp.inode ? read_ref(checkout, "HEAD") : NULL;
    g_free(branch->ref);
    g_free(branch->head);
    branch->ref = g_strdup(ref);
    branch->head = g_strdup(head ?: "");
}

/* The entries of an index, by path. */
static GHashTable *read_entries(dsh_git_process *listing)
{
    if (!dsh_git_finish(listing))
        return NULL;
    GHashTable *entries = dsh_op_table(listing->op);
    dsh_str rest = listing->out->str;

    /* A line is "MODE ID STAGE", a tab and the path. */
    for (const char *line, *tab; (line = dsh_git_next_field(&rest)) && (tab = strchr(line, '\t'));)
        g_hash_table_insert(
            entries, (char *)tab + 1,
            tab[-1] == '0'
                ? (char *)dsh_op_copy(listing->op, (dsh_str){line, (size_t)(tab - line - 2)})
                : UNMERGED);
    return entries;
}

static dsh_git_process *list_index(dsh_git_checkout *checkout, const char *index)
{
    return dsh_git_start(checkout, DSH_LIST("ls-files", "-s", "-z"), .index = index,
                         .flags = DSH_GIT_OFFLINE);
}

static void write_staged(dsh_git_checkout *checkout, const struct branch *then, dsh_buf *staged)
{
    dsh_op *op = checkout->op;
    dsh_git_process *old =
        then->has_index
            ? list_index(checkout, dsh_op_printf(op, "/proc/%d/fd/%d", getpid(), then->index))
            : NULL;
    dsh_git_process *new = list_index(checkout, NULL);
    GHashTable *before = then->has_index ? read_entries(old) : dsh_op_table(op),
               *after = read_entries(new);
    GHashTableIter each;
    void *path, *entry;

    if (!before || !after)
        return;
    for (g_hash_table_iter_init(&each, after); g_hash_table_iter_next(&each, &path, &entry);) {
        const char *earlier = g_hash_table_lookup(before, path) ?: "";

        if (!dsh_same(earlier, entry))
            dsh_jsonf(staged, "[%s,%s,%s]", dsh_path_encode(op, path), earlier, (char *)entry);
        g_hash_table_remove(before, path);
    }
    for (g_hash_table_iter_init(&each, before); g_hash_table_iter_next(&each, &path, &entry);)
        dsh_jsonf(staged, "[%s,%s,'']", dsh_path_encode(op, path), (char *)entry);
}

void branch_look(struct branch *branch, dsh_op *op, const char *root, dsh_buf *move)
{
    g_autofree char *top = dsh_git_top(root);

    if (!top) {
        branch_clear(branch);
        return;
    }
    dsh_git_checkout *checkout = git_of(op)->at(git_of(op), op, top);
    const char *git_dir = dsh_git_pointer(op, top, ".git") ?: dsh_op_printf(op, "%s/.git", top);
    const char *index = dsh_op_printf(op, "%s/index", git_dir);
    g_autofree char *ref = g_strdup(branch->ref), *head = g_strdup(branch->head);
    DSH_BUF(staged);

    look_at_head(branch, checkout, git_dir);
    if (dsh_file_changed(index, &branch->index_stamp)) {
        if (move && ref)
            write_staged(checkout, branch, &staged);
        if (branch->has_index)
            dsh_fd_close(&branch->index);
        branch->index = open(index, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        branch->has_index = branch->index >= 0;
    }
    if (!move || !ref ||
        (!staged.len && dsh_same(ref, branch->ref) && dsh_same(head, branch->head)))
        return;
    dsh_jsonf(move, "{'from':{'ref':%s,'head':%s},'to':{'ref':%s,'head':%s},'staged':[",
              dsh_path_encode(op, ref), head, dsh_path_encode(op, branch->ref), branch->head);
    dsh_buf_printf(move, "%s]}", staged.ptr);
}

struct position {
    const char *ref, *head;
};

static struct position position_of(dsh_op *op, const cJSON *move, const char *side)
{
    const cJSON *stored = dsh_json_get(move, side);

    return (struct position){dsh_path_decode(op, dsh_json_string(stored, "ref", "")),
                             dsh_json_string(stored, "head", "")};
}

static bool same_position(struct position a, struct position b)
{
    return dsh_same(a.ref, b.ref) && dsh_same(a.head, b.head);
}

static struct position position_now(dsh_op *op, const char *root)
{
    DSH_CLEANUP(branch_clear) struct branch now = {0};

    branch_look(&now, op, root, NULL);
    return (struct position){dsh_op_copy(op, dsh_str_of(now.ref)),
                             dsh_op_copy(op, dsh_str_of(now.head))};
}

static const char *part_of(const cJSON *staged, int index)
{
    return cJSON_GetStringValue(cJSON_GetArrayItem(staged, index)) ?: "";
}

/* Adds the reverse of all that the moves have staged. Returns what stands in the way, or NULL. */
static const char *reverse_staged(dsh_git_checkout *checkout, const cJSON *moves, cJSON *reverse)
{
    dsh_op *op = checkout->op;
    GHashTable *now = read_entries(list_index(checkout, NULL));
    GHashTable *first = dsh_op_table(op), *last = dsh_op_table(op);
    GHashTableIter each;
    void *path, *before;

    if (!now)
        return op->err->message;
    DSH_JSON_EACH(move, moves) {
        DSH_JSON_EACH(staged, dsh_json_get(move, "staged")) {
            if (!g_hash_table_contains(first, part_of(staged, 0)))
                g_hash_table_insert(first, (char *)part_of(staged, 0), (char *)part_of(staged, 1));
            g_hash_table_insert(last, (char *)part_of(staged, 0), (char *)part_of(staged, 2));
        }
    }
    for (g_hash_table_iter_init(&each, first); g_hash_table_iter_next(&each, &path, &before);) {
        const char *after = g_hash_table_lookup(last, path), *name = dsh_path_decode(op, path);
        const char *entry = g_hash_table_lookup(now, name) ?: "";

        if (dsh_same(before, after) || dsh_same(before, entry))
            continue;
        if (!dsh_same(entry, after) || dsh_same(before, UNMERGED))
            return dsh_op_printf(op, "%s has been staged or merged since", name);
        cJSON_AddItemToArray(reverse, cJSON_CreateStringArray(DSH_LIST(path, after, before), 3));
    }
    return NULL;
}

/* Returns what keeps HEAD from going from `now` to `wanted`, or NULL. */
static const char *check_way_back(dsh_git_checkout *checkout, struct position now,
                                  struct position wanted)
{
    if (!*wanted.head || !*now.head)
        return "the first commit cannot be taken back";
    if (!dsh_git_run(checkout, DSH_LIST("cat-file", "-e", wanted.head), .flags = DSH_GIT_OFFLINE))
        return "git no longer has the earlier commit";
    if (!dsh_same(now.ref, wanted.ref))
        return dsh_same(wanted.ref, "HEAD") || dsh_same(read_ref(checkout, wanted.ref), wanted.head)
                   ? NULL
                   : "the earlier branch has moved";
    const char *all = dsh_git_line(
        dsh_git_run(checkout, DSH_LIST("rev-list", "--count", now.head, "--not", wanted.head)));
    const char *unpushed = dsh_git_line(dsh_git_run(
        checkout, DSH_LIST("rev-list", "--count", now.head, "--not", wanted.head, "--remotes")));

    return all && dsh_same(all, unpushed) ? NULL : "a remote has some of the commits";
}

cJSON *branch_plan_return(dsh_op *op, const char *root, const cJSON *moves, const char **why)
{
    const cJSON *first = NULL, *last = NULL;

    *why = NULL;
    if (!moves->child)
        return NULL;
    DSH_JSON_EACH(move, moves) {
        if (same_position(position_of(op, move, "from"), position_of(op, move, "to")))
            continue;
        if (last && !same_position(position_of(op, last, "to"), position_of(op, move, "from")))
            *why = "something else moved the branch meanwhile";
        first = first ?: move;
        last = move;
    }
    dsh_git_checkout *checkout = git_of(op)->open(git_of(op), op, root);
    struct position now = position_now(op, root),
                    wanted = first ? position_of(op, first, "from") : now;
    cJSON *back = dsh_op_json(op, cJSON_CreateObject()),
          *staged = cJSON_AddArrayToObject(back, "staged");

    if (!checkout || checkout->check_idle(checkout) < 0)
        *why = op->err->message;
    if (!*why && !same_position(now, position_of(op, last ?: moves->child->prev, "to")) &&
        !same_position(now, wanted))
        *why = "the branch has moved since";
    if (!*why && !last && !same_position(now, position_of(op, moves->child, "from")))
        *why = "the branch has moved since";
    *why = *why ?: reverse_staged(checkout, moves, staged);
    if (!*why && (!same_position(now, wanted) || !*now.head))
        *why = check_way_back(checkout, now, wanted);
    if (*why || (same_position(now, wanted) && !staged->child)) {
        *why = *why ? dsh_op_copy(op, dsh_str_of(*why)) : NULL;
        return NULL;
    }
    for (int side = 0; side < 2; side++) {
        cJSON *position = cJSON_AddObjectToObject(back, side ? "to" : "from");

        cJSON_AddStringToObject(position, "ref", dsh_path_encode(op, side ? wanted.ref : now.ref));
        cJSON_AddStringToObject(position, "head", side ? wanted.head : now.head);
    }
    return back;
}

static int move_head(dsh_git_checkout *checkout, struct position from, struct position to)
{
    const char *const *args =
        dsh_same(from.ref, to.ref) ? DSH_LIST("update-ref", "--create-reflog", "-m", "dshc undo",
                                              "--no-deref", to.ref, to.head, from.head)
        : dsh_same(to.ref, "HEAD")
            ? DSH_LIST("update-ref", "-m", "dshc undo", "--no-deref", "HEAD", to.head)
            : DSH_LIST("symbolic-ref", "-m", "dshc undo", "HEAD", to.ref);

    return dsh_git_run(checkout, args, .flags = DSH_GIT_WRITES) ? 0 : -1;
}

static dsh_git_leaf leaf_of(const char *entry)
{
    char *id;
    unsigned mode = (unsigned)g_ascii_strtoull(entry, &id, 8);

    return mode ? (dsh_git_leaf){mode, id + 1} : (dsh_git_leaf){0};
}

static int move_index(dsh_git_checkout *checkout, const cJSON *move)
{
    dsh_op *op = checkout->op;
    dsh_git_store *store = checkout->store(checkout);
    dsh_git_snapshot *now = checkout->read_index(checkout, store, NULL, false);
    dsh_git_changes *changes = dsh_changes_new(op);
    dsh_git_leaf entry;

    if (!now)
        return -1;
    DSH_JSON_EACH(staged, dsh_json_get(move, "staged")) {
        const char *path = dsh_path_decode(op, part_of(staged, 0));

        if (store->find(store, now->trees.index, path, &entry) < 0)
            return -1;
        if (dsh_git_same(entry, leaf_of(part_of(staged, 1))))
            dsh_changes_add(changes, path, entry, leaf_of(part_of(staged, 2)));
    }
    if (!changes->len)
        return 0;
    const char *tree = store->patch(store, now->trees.index, changes);

    return !tree || now->draft_index(now, tree, NULL) < 0 ? -1 : checkout->install_index(checkout);
}

int branch_move(dsh_op *op, const char *root, const cJSON *move, const char *owner)
{
    dsh_git_checkout *checkout = git_of(op)->open(git_of(op), op, root);
    struct position from = position_of(op, move, "from"), to = position_of(op, move, "to");

    if (!checkout || checkout->lock_index(checkout, owner) < 0)
        return -1;
    struct position now = position_now(op, root);
    int outcome = 0;

    if (same_position(now, from) && !same_position(from, to))
        outcome = move_head(checkout, from, to);
    if (outcome == 0 && (same_position(now, from) || same_position(now, to)))
        outcome = move_index(checkout, move);
    return checkout->unlock_index(checkout, owner) < 0 ? -1 : outcome;
}
