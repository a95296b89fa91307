/* Taking a preview back, while keeping all that the user has done since. */
#include "journal.h"
#include "verbs.h"

static int conclude(struct task *task, const struct receipt *receipt, dsh_git_swap *swap)
{
    if (salvage_parked(task, receipt->swap, false) < 0 || salvage_parked(task, swap, false) < 0)
        return -1;
    task_enter(task, state_named(json_text(task_part(task, "journal"), "then")));
    if (task_save(task) < 0)
        return -1;
    task_say(task, "Took the preview back out of %s in Local.",
             task_count(task, swap->moves->len, "file"));
    task_attempt(task, receipt_release);
    return 0;
}

int rollback_to(struct task *task, enum state next)
{
    struct receipt receipt;
    dsh_git_layers target;
    dsh_git_snapshot *now =
        receipt_load(task, &receipt) < 0 ? NULL : receipt_observe(task, &receipt, false);

    if (!now)
        return -1;
    dsh_git_layers layers = now->trees;
    const char *previewed = receipt.plan.merged,
               *touched_up = plan_touch_up(task->store, &receipt.plan, layers.files, false);

    if (plan_amend(task->store, &receipt.plan, touched_up, &layers) < 0 ||
        plan_rollback(task->store, &receipt.plan, layers, &target) < 0)
        return -1;
    const dsh_git_changes *changes = receipt_written(
        task, &receipt, task->store->diff(task->store, now->trees.files, target.files));
    dsh_git_swap *swap = changes ? task_swap(task, NULL) : NULL;
    cJSON *journal = journal_new(task, "rollback");

    if (!swap ||
        swap->build(swap, now, changes, target.files, receipt.swap, receipt.plan.local.files) < 0)
        return -1;
    if (!dsh_same(touched_up, previewed)) {
        if (touchup_keep(task, previewed, touched_up) < 0 ||
            receipt_pin_touch_ups(task, touched_up) < 0)
            return -1;
        json_set(task->op, journal, "touched_up_tree", "%s", touched_up);
    }
    json_set(task->op, journal, "then", "%s", state_name(next));
    json_put(task->op, journal, "swap", swap_json(swap));
    if (!dsh_same(target.index, now->trees.index))
        json_set(task->op, journal, "index_tree", "%s", target.index);
    if (journal_begin(task, journal) < 0 || journal_secure(task, now, target.index) < 0 ||
        swap->run(swap) < 0 || journal_release(task, now, target.index) < 0)
        return -1;
    return conclude(task, &receipt, swap);
}

int rollback_run(struct task *task)
{
    return rollback_to(task, task_flag(task, "resume") ? STATE_WORKING : STATE_READY);
}

/* The tree is worked out anew, as the index may have changed, and `git gc` may have run. */
static int recover_index(struct task *task, struct receipt *receipt, const char *planned)
{
    dsh_git_snapshot *now = task->local->read_index(task->local, task->store, NULL, false);
    dsh_git_layers target;

    if (!now || dsh_same(now->trees.index, planned))
        return now ? 0 : -1;
    const char *files =
        dsh_json_string(task_part(task, "journal"), "touched_up_tree", receipt->plan.merged);
    dsh_git_layers layers = {now->trees.head, now->trees.index, files};

    if (plan_amend(task->store, &receipt->plan, files, &layers) < 0 ||
        plan_rollback(task->store, &receipt->plan, layers, &target) < 0 ||
        now->draft_index(now, target.index, NULL) < 0)
        return -1;
    return task->local->install_index(task->local);
}

int rollback_recover(struct task *task)
{
    const cJSON *journal = task_part(task, "journal");
    const char *index = dsh_json_string(journal, "index_tree", NULL);
    dsh_git_swap *swap = task_swap(task, dsh_json_get(journal, "swap"));
    struct receipt receipt;

    if (!swap || receipt_load(task, &receipt) < 0 ||
        task->local->lock_index(task->local, task->id) < 0 ||
        swap->settle(swap, DSH_GIT_AFTER) < 0 ||
        (index && recover_index(task, &receipt, index) < 0) ||
        task->local->unlock_index(task->local, task->id) < 0)
        return -1;
    return conclude(task, &receipt, swap);
}
