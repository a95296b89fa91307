/* The receipt of a preview: all that is needed to take it back or commit it, even after a restart,
 * a `git gc`, or the loss of the worktree. */
#include "verbs.h"

#define RECEIPT_REF "previews/receipt"

/* One ref keeps every tree alive. It names no commit, so it stays out of `git log --all`. */
static int pin(struct task *task, const struct proposal *proposal)
{
    const struct plan *plan = &proposal->plan;
    const struct entry trees[] = {
        {"base", {MODE_TREE, proposal->work.base}},
        {"head", {MODE_TREE, plan->local.head}},
        {"index", {MODE_TREE, plan->local.index}},
        {"local", {MODE_TREE, plan->local.files}},
        {"merged", {MODE_TREE, plan->merged}},
        {"isolated", {MODE_TREE, proposal->work.isolated->trees.files}},
    };
    GArray *entries = job_array(&task->job, sizeof *trees);
    const char *all =
        store_add_tree(task->store, g_array_append_vals(entries, trees, G_N_ELEMENTS(trees)));

    if (store_write(task->store, DSH_LIST(all)) < 0)
        return -1;
    return git_set_ref(&task->local, task_ref(task, RECEIPT_REF), all);
}

int receipt_issue(struct task *task, const struct proposal *proposal, const struct receipt *receipt)
{
    struct job *job = &task->job;
    const struct snapshot *local = proposal->local, *isolated = proposal->work.isolated;
    char id[DSH_UUID_SIZE];

    if (pin(task, proposal) < 0)
        return -1;
    dsh_uuid(id);
    json_set(job, task->record, "receipt",
             "{'preview_id':%s,'review_id':%s,'iteration':%ld,'base_oid':%s,'local_ref':%s,"
             "'local_head':%s,'local_fingerprint':%s,'head_tree':%s,'index_tree':%s,"
             "'local_tree':%s,'merged_tree':%s,'isolated_head':%s,'isolated_fingerprint':%s,"
             "'isolated_tree':%s}",
             id, json_text(task_part(task, "review"), "review_id"),
             dsh_json_int(task->record, "iteration", 1), proposal->work.base_commit,
             path_encode(job, local->ref), local->head, snapshot_fingerprint(local),
             local->trees.head, local->trees.index, local->trees.files, proposal->plan.merged,
             isolated->head, snapshot_fingerprint(isolated), isolated->trees.files);
    cJSON *stored = task_part(task, "receipt");
    cJSON *unwritten = cJSON_AddArrayToObject(stored, "unwritten");

    EACH_ITEM(struct change, change, receipt->plan.touched)
        if (g_hash_table_contains(receipt->unwritten, change->path))
            cJSON_AddItemToArray(unwritten, cJSON_CreateString(path_encode(job, change->path)));
    json_put(job, stored, "swap", swap_store(receipt->swap));
    return 0;
}

int receipt_load(struct task *task, struct receipt *receipt)
{
    const cJSON *stored = task_part(task, "receipt");
    struct plan *plan = &receipt->plan;

    if (task_open_local(task) < 0)
        return -1;
    plan->local = (struct layers){json_text(stored, "head_tree"), json_text(stored, "index_tree"),
                                  json_text(stored, "local_tree")};
    plan->merged = json_text(stored, "merged_tree");
    plan->touched = tree_diff(task->store, plan->local.files, plan->merged);
    receipt->unwritten = job_table(&task->job);
    DSH_JSON_EACH(path, dsh_json_get(stored, "unwritten"))
        g_hash_table_add(receipt->unwritten, (char *)path_decode(&task->job, path->valuestring));
    receipt->swap =
        plan->touched ? swap_load(&task->local, task->id, dsh_json_get(stored, "swap")) : NULL;
    return receipt->swap ? 0 : -1;
}

GArray *receipt_written(struct task *task, const struct receipt *receipt, const GArray *changes)
{
    GArray *written = changes_new(&task->job);

    if (!changes)
        return NULL;
    EACH_ITEM(struct change, change, changes)
        if (!g_hash_table_contains(receipt->unwritten, change->path))
            g_array_append_vals(written, change, 1);
    return written;
}

static int check_branch(struct task *task, const struct snapshot *now)
{
    const cJSON *stored = task_part(task, "receipt");
    const char *ref = path_decode(&task->job, json_text(stored, "local_ref"));
    const char *head = json_text(stored, "local_head");
    int follows = dsh_same(now->ref, ref) ? git_contains(&task->local, now->head, head) : 0;

    if (follows)
        return follows < 0 ? -1 : 0;
    return task_fail(task, "stale_local",
                     "the preview was made on %s at %.8s, but Local is now on %s at %.8s; go back "
                     "and try again, or keep Local as it is with `dshc worktree recover --abandon`",
                     ref, head, now->ref, now->head);
}

/* How the touched paths stand: as the preview left them, edited into files, or removed. */
struct sorting {
    GArray *known, *edited, *images;
    bool is_intact;
};

static int sort_touched(struct task *task, const struct receipt *receipt, struct sorting *sorting)
{
    const struct swap *swap = receipt->swap;
    GHashTable *changed = job_table(&task->job);
    struct leaf image;

    EACH_ITEM(struct move, move, swap->moves) {
        if (disk_image(&task->local, swap->top, move->path, &image) < 0)
            return -1;
        changes_add(sorting->images, move->path, (struct leaf){0}, image);
        if (leaf_same(image, move->images[AFTER]))
            continue;
        g_hash_table_add(changed, (char *)move->path);
        changes_add(image.mode ? sorting->edited : sorting->known, move->path, (struct leaf){0},
                    image);
    }
    EACH_ITEM(struct change, change, receipt->plan.touched)
        if (!g_hash_table_contains(changed, change->path))
            g_array_append_vals(sorting->known, change, 1);
    sorting->is_intact = !g_hash_table_size(changed);
    return 0;
}

/* While no previewed file has been edited, the others cannot matter, and are not scanned. */
struct snapshot *receipt_observe(struct task *task, const struct receipt *receipt, bool with_flags)
{
    struct job *job = &task->job;
    struct sorting sorting = {changes_new(job), changes_new(job), changes_new(job), false};

    if (task_check_slot(task) < 0 || git_check_idle(&task->local) < 0 ||
        sort_touched(task, receipt, &sorting) < 0)
        return NULL;
    struct snapshot *now = sorting.is_intact
                               ? snapshot_of_index(task->store, &task->local, with_flags)
                               : snapshot_end(snapshot_begin(task->store, &task->local, false),
                                              sorting.known, sorting.edited);

    if (!now && dsh_error_is(job->err, "unborn_head"))
        return job_fail_null(job, "stale_local",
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
    if (swap_remove_stage(&task->local, task->id) < 0)
        return -1;
    return git_drop_ref(&task->local, task_ref(task, RECEIPT_REF));
}
