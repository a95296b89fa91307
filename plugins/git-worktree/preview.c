/* Putting the task's changes in Local's files, unstaged and so that they can be taken back. */
#include "journal.h"
#include "verbs.h"

enum {
    MANY_FILES = 500
};

static int scan_both(struct task *task, struct proposal *proposal)
{
    if (task_check_slot(task) < 0 || task_open_isolated(task) < 0 ||
        git_check_idle(&task->local) < 0)
        return -1;
    struct snapshot *isolated = snapshot_begin(task->store, &task->isolated, false);

    proposal->local = isolated ? snapshot_begin(task->store, &task->local, false) : NULL;
    if (!proposal->local || !snapshot_end(isolated, NULL, NULL) ||
        !snapshot_end(proposal->local, NULL, NULL))
        return -1;
    return review_find_work(task, isolated, proposal->local->head, &proposal->work);
}

static int merge(struct task *task, struct proposal *proposal)
{
    return plan_preview(task->store, proposal->work.base, proposal->local->trees,
                        proposal->work.isolated->trees.files, &proposal->plan);
}

int preview_propose(struct task *task, struct proposal *proposal)
{
    if (scan_both(task, proposal) < 0 ||
        review_require_current(task, proposal->work.isolated) < 0 ||
        (!task_part(task, "review") && review_add(task, &proposal->work) < 0) ||
        merge(task, proposal) < 0)
        return -1;
    const GPtrArray *sensitive = review_find_sensitive(task, proposal->plan.touched);

    if (sensitive->len && !task_flag(task, "confirm"))
        return task_fail(task, "confirmation_required",
                         "the task changes files through which git runs commands: %s; read them "
                         "with `dshc worktree diff %.8s`, then add --confirm",
                         job_names(&task->job, sensitive), task->id);
    return 0;
}

/* The task's paths that Local has already, uncommitted. A commit of the task omits them. */
static GPtrArray *find_held(struct task *task, const struct proposal *proposal)
{
    GPtrArray *held = job_list(&task->job);
    const struct plan *plan = &proposal->plan;
    struct leaf committed, now, merged;

    EACH_ITEM(struct change, change, proposal->work.changes) {
        if (tree_find(task->store, plan->local.head, change->path, &committed) < 0 ||
            tree_find(task->store, plan->local.files, change->path, &now) < 0 ||
            tree_find(task->store, plan->merged, change->path, &merged) < 0)
            return NULL;
        if (leaf_same(now, merged) && !leaf_same(now, committed))
            g_ptr_array_add(held, (char *)change->path);
    }
    return held;
}

static int describe(struct task *task, const struct proposal *proposal)
{
    struct job *job = &task->job;
    const GArray *touched = proposal->plan.touched;
    const GPtrArray *held = find_held(task, proposal);

    if (!held)
        return -1;
    json_put(job, task->result, "files", json_names(changes_paths(job, touched), MAX_LISTED_FILES));
    json_set(job, task->result, "file_count", "%zu", (size_t)touched->len);
    json_put(job, task->result, "held_files", json_names(held, MAX_LISTED_FILES));
    if (held->len)
        task_say(task, "Local has these changes already, uncommitted, so the commit omits them: %s",
                 job_names(job, held));
    return 0;
}

/* Two kinds of touched path get no write: a file that the task untracks but keeps, and one that a
 * sparse checkout leaves out. */
static GHashTable *find_unwritten(struct task *task, const struct proposal *proposal)
{
    struct job *job = &task->job;
    GHashTable *unwritten = job_table(job);
    int local = disk_open(job, task->local.top), isolated = disk_open(job, task->isolated.top);
    struct stat ours, theirs = {0};
    struct leaf in_task;

    if (local < 0 || isolated < 0)
        return NULL;
    EACH_ITEM(struct change, change, proposal->plan.touched) {
        if (!change->before.mode)
            continue;
        if (disk_stat(local, change->path, &ours) < 0 ||
            (!change->after.mode && disk_stat(isolated, change->path, &theirs) < 0)) {
            dsh_error_errno(job->err, "cannot look at '%s'", change->path);
            return NULL;
        }
        int flags = ours.st_mode ? 0 : snapshot_flags(proposal->local, change->path);

        if (flags < 0 || tree_find(task->store, proposal->work.isolated->trees.files, change->path,
                                   &in_task) < 0)
            return NULL;
        bool is_kept =
            !change->after.mode && !in_task.mode && theirs.st_mode && !S_ISDIR(theirs.st_mode);

        if (is_kept || flags & FLAG_SKIP_WORKTREE)
            g_hash_table_add(unwritten, (char *)change->path);
    }
    return unwritten;
}

/* Returns the changes to write. */
static const GArray *start_receipt(struct task *task, const struct proposal *proposal,
                                   struct receipt *receipt)
{
    *receipt = (struct receipt){proposal->plan, NULL, find_unwritten(task, proposal)};
    return receipt->unwritten ? receipt_written(task, receipt, receipt->plan.touched) : NULL;
}

static int check_preview(struct task *task, struct proposal *proposal)
{
    struct receipt receipt;

    if (scan_both(task, proposal) < 0 || review_check_current(task, proposal->work.isolated) < 0 ||
        (!task_part(task, "review") && review_check_work(task, &proposal->work) < 0) ||
        merge(task, proposal) < 0)
        return -1;
    const GArray *written = start_receipt(task, proposal, &receipt);

    return written ? swap_check(proposal->local, written) : -1;
}

static int report_blocked(struct task *task)
{
    struct job *job = &task->job;
    bool is_conflict = dsh_error_is(job->err, "apply_conflict");

    if (dsh_error_is(job->err, DSH_E_CANCELLED))
        return -1;
    json_set(job, task->result, "status", "%s", is_conflict ? "conflict" : "blocked");
    json_set(job, task->result, "reason", "%s", job->err->code);
    if (is_conflict)
        json_put(job, task->result, "files", json_names(task->store->conflicts, MAX_LISTED_FILES));
    task_say(task, "A preview would be refused: %s", job->err->message);
    task->invocation->exit_code = 1;
    return 0;
}

int preflight_run(struct task *task)
{
    struct job *job = &task->job;
    struct proposal proposal;

    if (check_preview(task, &proposal) < 0)
        return report_blocked(task);
    const GArray *touched = proposal.plan.touched;
    const GPtrArray *sensitive = review_find_sensitive(task, touched);
    bool has_advanced = !dsh_same(proposal.local->head, task_text(task, "base_oid"));

    json_set(job, task->result, "status", "%s",
             !touched->len  ? "already_in_local"
             : has_advanced ? "local_advanced"
                            : "ready");
    json_put(job, task->result, "sensitive_files", json_names(sensitive, MAX_LISTED_FILES));
    if (touched->len)
        task_say(task, "%sA preview would change %s without conflict: %s",
                 has_advanced ? "Local has new commits. " : "",
                 task_count(task, touched->len, "file"),
                 job_names(job, changes_paths(job, touched)));
    else
        task_say(task, "Local already has all of the task.");
    if (sensitive->len)
        task_say(task, "It needs --confirm, since git runs commands through: %s",
                 job_names(job, sensitive));
    return describe(task, &proposal);
}

int preview_apply(struct task *task, const struct proposal *proposal, bool transient)
{
    struct snapshot *local = proposal->local;
    struct receipt receipt;
    const GArray *written = start_receipt(task, proposal, &receipt);

    if (!written || describe(task, proposal) < 0)
        return -1;
    if (written->len >= MANY_FILES)
        task_progress(task, job_printf(&task->job, "Writing %u files", written->len));
    task->has_staged = true;
    if (swap_remove_stage(&task->local, task->id) < 0 ||
        !(receipt.swap = swap_new(&task->local, task->id)) ||
        swap_build(receipt.swap, local, written, receipt.plan.merged, NULL) < 0 ||
        receipt_issue(task, proposal, &receipt) < 0)
        return -1;
    if (transient)
        json_set(&task->job, task_part(task, "receipt"), "transient", "%s",
                 task_text(task, "delivery"));
    if (journal_begin(task, journal_new(task, "preview")) < 0 ||
        journal_secure(task, local, local->trees.index) < 0 || swap_run(receipt.swap) < 0 ||
        journal_release(task, local, local->trees.index) < 0)
        return -1;
    task_enter(task, STATE_PREVIEW);
    return task_save(task);
}

int preview_run(struct task *task)
{
    struct proposal proposal;

    if (preview_propose(task, &proposal) < 0 || preview_apply(task, &proposal, false) < 0)
        return -1;
    const GArray *touched = proposal.plan.touched;

    if (touched->len)
        task_say(task, "Changed %s in Local, unstaged: %s", task_count(task, touched->len, "file"),
                 job_names(&task->job, changes_paths(&task->job, touched)));
    else
        task_say(task, "Local already has all of the task, so nothing was written.");
    return 0;
}

int preview_recover(struct task *task)
{
    const struct swap *swap =
        swap_load(&task->local, task->id, dsh_json_get(task_part(task, "receipt"), "swap"));

    if (!swap || swap_settle(swap, BEFORE) < 0 || journal_cancel(task) < 0)
        return -1;
    task_attempt(task, receipt_release);
    return 0;
}
