/* Touch-ups: the user's edits of previewed lines. A commit takes them once the user has seen them,
 * and a rollback moves them to the worktree. */
#include "journal.h"
#include "verbs.h"
#include <unistd.h>

enum {
    ID_DIGITS = 8,
    PATCH_BYTES_IN_ERROR = 1200,
};

/* {id, files, patch}, or NULL with the error set. */
static cJSON *describe(struct task *task, const char *previewed, const char *touched_up)
{
    dsh_op *op = task->op;
    const dsh_git_changes *changes = task->store->diff(task->store, previewed, touched_up);
    const char *patch = changes ? diff_text(task, changes) : NULL;
    cJSON *note = dsh_op_json(op, cJSON_CreateObject());

    if (!patch)
        return NULL;
    json_set(op, note, "id", "%.*s", ID_DIGITS, touched_up);
    json_set(op, note, "files", "%s", dsh_names_line(op, dsh_changes_paths(op, changes)));
    json_set(op, note, "patch", "%s", patch);
    return note;
}

/* With nothing of the task left, they are no touch-ups. */
static const char *find_for_commit(struct task *task, const struct plan *plan, const char *files)
{
    const char *touched_up = plan_touch_up(task->store, plan, files, true);

    return dsh_same(touched_up, plan->local.files) ? plan->merged : touched_up;
}

int touchup_note(struct task *task)
{
    struct receipt receipt;
    const dsh_git_snapshot *now =
        receipt_load(task, &receipt) < 0 ? NULL : receipt_observe(task, &receipt, false);
    const char *touched_up = now ? find_for_commit(task, &receipt.plan, now->trees.files) : NULL;

    json_drop(task->op, task->record, "touch_ups");
    if (!touched_up || dsh_same(touched_up, receipt.plan.merged))
        return touched_up ? 0 : -1;
    const cJSON *note = describe(task, receipt.plan.merged, touched_up);

    if (note)
        json_put(task->op, task->record, "touch_ups", cJSON_Duplicate(note, true));
    return note ? 0 : -1;
}

static int refuse_unseen(struct task *task, cJSON *note)
{
    const char *patch = json_text(note, "patch");

    task_leave_note(task, "touch_ups", note);
    if (strlen(patch) > PATCH_BYTES_IN_ERROR)
        return task_fail(task, "preview_modified",
                         "you have touched up the preview of %s; `dshc worktree status %.8s` shows "
                         "the touch-ups, and how to commit them",
                         json_text(note, "files"), task->id);
    return task_fail(task, "preview_modified",
                     "you have touched up the preview; to commit these lines too, run `dshc "
                     "worktree finalize %.8s --touch-ups %s`:\n%s",
                     task->id, json_text(note, "id"), patch);
}

int touchup_accept(struct task *task, struct plan *plan, dsh_git_layers *now)
{
    const char *touched_up = find_for_commit(task, plan, now->files);
    const char *seen = dsh_json_string(task->args, "touch_ups", NULL);

    if (!touched_up)
        return -1;
    if (dsh_same(touched_up, plan->merged)) {
        if (seen)
            task_leave_note(task, "touch_ups", NULL);
        return seen ? task_fail(
                          task, "stale_target",
                          "those touch-ups are no longer in Local; finalize without --touch-ups")
                    : 0;
    }
    cJSON *note = describe(task, plan->merged, touched_up);

    if (!note)
        return -1;
    if (!dsh_same(seen, json_text(note, "id")))
        return refuse_unseen(task, note);
    task_say(task, "Took your touch-ups of %s.", json_text(note, "files"));
    return plan_amend(task->store, plan, touched_up, now);
}

static int salvage_touch_ups(struct task *task, const dsh_git_changes *changes)
{
    struct salvage salvage = salvage_new(task, "-touch-ups");
    int top = dsh_disk_open(task->op, task->local->top);

    DSH_EACH(change, changes) {
        if (top < 0 || salvage_file(&salvage, top, change->path, change->path) < 0)
            return -1;
        dsh_names_add(salvage.kept, change->path);
    }
    return salvage_end(&salvage, "the touched-up files that do not fit the worktree");
}

/* The worktree's files with each touch-up that fits them. The others are added to `left`. */
static const char *merge_each(dsh_git_store *store, const char *previewed,
                              const dsh_git_changes *touch_ups, const char *files,
                              dsh_git_changes *left)
{
    DSH_EACH(change, touch_ups) {
        const dsh_git_changes one = {change, 1, 1};
        const char *merged =
            store->merge(store, previewed, files, store->patch(store, previewed, &one));

        if (!merged && !dsh_error_is(store->op->err, DSH_GIT_E_CONFLICT))
            return NULL;
        if (!merged)
            DSH_PUSH(left, *change);
        files = merged ?: files;
    }
    return files;
}

/* The user made these changes, so a review that was current stays so. */
static int renew_review(struct task *task, const dsh_git_snapshot *before)
{
    cJSON *review = task_part(task, "review");

    if (!dsh_same(json_text(review, "fingerprint"), snapshot_fingerprint(before)))
        return 0;
    const dsh_git_snapshot *now =
        dsh_git_scanned(task->isolated->scan(task->isolated, task->store));

    if (!now || task->store->write(task->store, DSH_LIST(now->trees.files)) < 0)
        return -1;
    json_set(task->op, review, "fingerprint", "%s", snapshot_fingerprint(now));
    json_set(task->op, review, "tree", "%s", now->trees.files);
    return 0;
}

static int write_to_worktree(struct task *task, dsh_git_snapshot *isolated, const char *files)
{
    cJSON *journal = journal_new(task, "touch-up");
    dsh_git_swap *swap = task_swap_in(task, task->isolated, NULL);

    if (!swap ||
        swap->build(swap, isolated, task->store->diff(task->store, isolated->trees.files, files),
                    files, NULL, NULL) < 0)
        return -1;
    json_put(task->op, journal, "worktree_swap", swap_json(swap));
    /* The other copy of these edits is about to go. */
    if (syncfs(swap->stage) < 0)
        return dsh_op_fail_errno(task->op, "cannot sync '%s'", task->isolated->top);
    if (journal_begin(task, journal) < 0 || swap->run(swap) < 0 ||
        salvage_parked(task, swap, false) < 0 || renew_review(task, isolated) < 0 ||
        journal_cancel(task) < 0)
        return -1;
    return task->isolated->remove_stage(task->isolated, task->isolated->git_dir, task->id);
}

int touchup_keep(struct task *task, const char *previewed, const char *touched_up)
{
    dsh_op *op = task->op;
    const dsh_git_changes *touch_ups = task->store->diff(task->store, previewed, touched_up);
    dsh_git_changes *left = dsh_changes_new(op);

    if (!touch_ups || !touch_ups->len)
        return touch_ups ? 0 : -1;
    if (task_folder_is_gone(task) || state_of(task->record) == STATE_RECOVERY)
        return salvage_touch_ups(task, touch_ups);
    dsh_git_snapshot *isolated =
        task_open_isolated(task) < 0
            ? NULL
            : dsh_git_scanned(task->isolated->scan(task->isolated, task->store));
    const char *files =
        isolated ? merge_each(task->store, previewed, touch_ups, isolated->trees.files, left)
                 : NULL;

    if (!files || salvage_touch_ups(task, left) < 0 ||
        (!dsh_same(files, isolated->trees.files) && write_to_worktree(task, isolated, files) < 0))
        return -1;
    if (left->len < touch_ups->len)
        task_say(task, "Your touch-ups of %s are now in the worktree.",
                 task_count(task, touch_ups->len - left->len, "file"));
    return 0;
}

int touchup_recover(struct task *task)
{
    const cJSON *stored = dsh_json_get(task_part(task, "journal"), "worktree_swap");
    dsh_git_swap *swap =
        task_open_isolated(task) < 0 ? NULL : task_swap_in(task, task->isolated, stored);

    if (!swap || swap->settle(swap, DSH_GIT_BEFORE) < 0 || journal_cancel(task) < 0)
        return -1;
    return task->isolated->remove_stage(task->isolated, task->isolated->git_dir, task->id);
}
