/* The receipt of a preview: all that is needed to take it back or commit it, even after a restart,
 * a `git gc`, or the loss of the worktree. */
#include "verbs.h"

/* One ref keeps every tree alive. It names no commit, so it stays out of `git log --all`. */
static int pin(struct task *task, const struct proposal *proposal)
{
    const struct plan *plan = &proposal->plan;
    const char *const trees[][2] = {
        {"base", proposal->work.base}, {"head", plan->local.head},
        {"index", plan->local.index},  {"local", plan->local.files},
        {"merged", plan->merged},      {"isolated", proposal->work.isolated->trees.files},
    };
    dsh_git_changes *entries = dsh_changes_new(task->op);

    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++)
        dsh_changes_add(entries, trees[i][0], (dsh_git_leaf){0},
                        (dsh_git_leaf){DSH_GIT_TREE, trees[i][1]});
    const char *all = task->store->patch(task->store, task->store->empty, entries);

    if (task->store->write(task->store, DSH_LIST(all)) < 0)
        return -1;
    return refs_set(task->local, task_ref(task, RECEIPT_REF), all);
}

int receipt_pin_touch_ups(struct task *task, const char *touched_up)
{
    dsh_git_store *store = task->store;
    dsh_git_change entry = {"touched-up", .after = {DSH_GIT_TREE, touched_up}};
    const char *ref = task_ref(task, RECEIPT_REF);
    const char *pinned =
        dsh_git_line(dsh_git_run(task->local, DSH_LIST("rev-parse", "--verify", ref)));
    const char *all = store->patch(store, pinned, &(dsh_git_changes){&entry, 1, 1});

    return !all || store->write(store, DSH_LIST(all)) < 0 ? -1 : refs_set(task->local, ref, all);
}

int receipt_issue(struct task *task, const struct proposal *proposal, const struct receipt *receipt)
{
    dsh_op *op = task->op;
    const dsh_git_snapshot *local = proposal->local, *isolated = proposal->work.isolated;
    char id[DSH_UUID_SIZE];

    if (pin(task, proposal) < 0)
        return -1;
    dsh_uuid(id);
    json_set(op, task->record, "receipt",
             "{'preview_id':%s,'local_ref':%s,'local_head':%s,'head_tree':%s,'index_tree':%s,"
             "'local_tree':%s,'merged_tree':%s,'isolated_fingerprint':%s,'isolated_tree':%s}",
             id, dsh_path_encode(op, local->ref), local->head, local->trees.head,
             local->trees.index, local->trees.files, proposal->plan.merged,
             snapshot_fingerprint(isolated), isolated->trees.files);
    cJSON *stored = task_part(task, "receipt");
    cJSON *unwritten = cJSON_AddArrayToObject(stored, "unwritten");

    DSH_EACH(change, receipt->plan.touched)
        if (g_hash_table_contains(receipt->unwritten, change->path))
            cJSON_AddItemToArray(unwritten, cJSON_CreateString(dsh_path_encode(op, change->path)));
    json_put(op, stored, "swap", swap_json(receipt->swap));
    return 0;
}

int receipt_load(struct task *task, struct receipt *receipt)
{
    const cJSON *stored = task_part(task, "receipt");
    struct plan *plan = &receipt->plan;

    if (task_open_local(task) < 0)
        return -1;
    plan->local = (dsh_git_layers){json_text(stored, "head_tree"), json_text(stored, "index_tree"),
                                   json_text(stored, "local_tree")};
    plan->merged = json_text(stored, "merged_tree");
    plan->touched = task->store->diff(task->store, plan->local.files, plan->merged);
    receipt->unwritten = dsh_op_table(task->op);
    DSH_JSON_EACH(path, dsh_json_get(stored, "unwritten"))
        g_hash_table_add(receipt->unwritten, (char *)dsh_path_decode(task->op, path->valuestring));
    receipt->swap = plan->touched ? task_swap(task, dsh_json_get(stored, "swap")) : NULL;
    return receipt->swap ? 0 : -1;
}

dsh_git_changes *receipt_written(struct task *task, const struct receipt *receipt,
                                 const dsh_git_changes *changes)
{
    dsh_git_changes *written = dsh_changes_new(task->op);

    if (!changes)
        return NULL;
    DSH_EACH(change, changes)
        if (!g_hash_table_contains(receipt->unwritten, change->path))
            DSH_PUSH(written, *change);
    return written;
}

static int check_branch(struct task *task, const dsh_git_snapshot *now)
{
    const cJSON *stored = task_part(task, "receipt");
    const char *ref = dsh_path_decode(task->op, json_text(stored, "local_ref"));
    const char *head = json_text(stored, "local_head");
    int follows = dsh_same(now->ref, ref) ? dsh_git_contains(task->local, now->head, head) : 0;

    if (follows)
        return follows < 0 ? -1 : 0;
    return task_fail(task, "stale_local",
                     "the preview was made on %s at %.8s, but Local is now on %s at %.8s; go back "
                     "and try again, or keep Local as it is with `dshc worktree recover --abandon`",
                     ref, head, now->ref, now->head);
}

/* How the touched paths stand: as the preview left them, edited into files, or removed. */
struct sorting {
    dsh_git_changes *known, *edited, *images;
    bool is_intact;
};

static int sort_touched(struct task *task, const struct receipt *receipt, struct sorting *sorting)
{
    dsh_git_swap *swap = receipt->swap;
    GHashTable *changed = dsh_op_table(task->op);
    dsh_git_leaf image;

    DSH_EACH(move, swap->moves) {
        if (task->local->image(task->local, swap->top, move->path, &image) < 0)
            return -1;
        dsh_changes_add(sorting->images, move->path, (dsh_git_leaf){0}, image);
        if (dsh_git_same(image, move->images[DSH_GIT_AFTER]))
            continue;
        g_hash_table_add(changed, (char *)move->path);
        dsh_changes_add(image.mode ? sorting->edited : sorting->known, move->path,
                        (dsh_git_leaf){0}, image);
    }
    DSH_EACH(change, receipt->plan.touched)
        if (!g_hash_table_contains(changed, change->path))
            DSH_PUSH(sorting->known, *change);
    sorting->is_intact = !g_hash_table_size(changed);
    return 0;
}

/* While no previewed file has been edited, the others cannot matter, and are not scanned. */
dsh_git_snapshot *receipt_observe(struct task *task, const struct receipt *receipt, bool with_flags)
{
    dsh_op *op = task->op;
    struct sorting sorting = {dsh_changes_new(op), dsh_changes_new(op), dsh_changes_new(op), false};

    if (task_check_slot(task) < 0 || task->local->check_idle(task->local) < 0 ||
        sort_touched(task, receipt, &sorting) < 0)
        return NULL;
    dsh_git_snapshot *now =
        sorting.is_intact ? task->local->read_index(task->local, task->store, NULL, with_flags)
                          : task->local->scan(task->local, task->store);

    if (now && !sorting.is_intact && now->end(now, sorting.known, sorting.edited) < 0)
        now = NULL;
    if (!now && dsh_error_is(op->err, "unborn_head"))
        return dsh_op_fail_null(op, "stale_local",
                                "Local is on a new, empty branch; go back and try again");
    if (!now || check_branch(task, now) < 0)
        return NULL;
    if (sorting.is_intact)
        now->trees.files = receipt->plan.merged;
    now->watched = sorting.images;
    return now;
}

int receipt_release(struct task *task)
{
    if (task_remove_stage(task) < 0)
        return -1;
    return refs_drop(task->local, task_ref(task, RECEIPT_REF));
}
