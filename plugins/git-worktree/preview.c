/* Putting the task's changes in Local's files, unstaged and so that they can be taken back. */
#include "journal.h"
#include "verbs.h"

enum {
    MANY_FILES = 500
};

static int scan_both(struct task *task, struct proposal *proposal)
{
    if (task_check_slot(task) < 0 || task_open_isolated(task) < 0 ||
        task->local->check_idle(task->local) < 0)
        return -1;
    dsh_git_snapshot *isolated = task->isolated->scan(task->isolated, task->store);

    proposal->local = isolated ? task->local->scan(task->local, task->store) : NULL;
    if (!proposal->local || !dsh_git_scanned(isolated) || !dsh_git_scanned(proposal->local))
        return -1;
    return review_find_work(task, isolated, proposal->local->head, &proposal->work);
}

static int merge(struct task *task, struct proposal *proposal)
{
    if (plan_preview(task->store, proposal->work.base, proposal->local->trees,
                     proposal->work.isolated->trees.files, &proposal->plan) == 0)
        return 0;
    return dsh_error_is(task->op->err, DSH_GIT_E_CONFLICT) ? resolve_refuse(task, proposal) : -1;
}

int preview_propose(struct task *task, struct proposal *proposal)
{
    if (scan_both(task, proposal) < 0 ||
        review_require_current(task, proposal->work.isolated) < 0 ||
        (!task_part(task, "review") && review_add(task, &proposal->work) < 0) ||
        merge(task, proposal) < 0)
        return -1;
    const dsh_names *sensitive = review_find_sensitive(task, proposal->plan.touched);

    if (sensitive->len && !task_flag(task, "confirm"))
        return task_fail(task, "confirmation_required",
                         "the task changes files that git or other programs run unasked: %s; read "
                         "them with `dshc worktree diff %.8s`, then add --confirm",
                         dsh_names_line(task->op, sensitive), task->id);
    return 0;
}

/* The task's paths that Local has already, uncommitted. A commit of the task omits them. */
static dsh_names *find_held(struct task *task, const struct proposal *proposal)
{
    dsh_names *held = dsh_op_names(task->op);
    const struct plan *plan = &proposal->plan;
    dsh_git_leaf committed, now, merged;

    DSH_EACH(change, proposal->work.changes) {
        if (task->store->find(task->store, plan->local.head, change->path, &committed) < 0 ||
            task->store->find(task->store, plan->local.files, change->path, &now) < 0 ||
            task->store->find(task->store, plan->merged, change->path, &merged) < 0)
            return NULL;
        if (dsh_git_same(now, merged) && !dsh_git_same(now, committed))
            dsh_names_add(held, change->path);
    }
    return held;
}

static int describe(struct task *task, const struct proposal *proposal)
{
    dsh_op *op = task->op;
    const dsh_git_changes *touched = proposal->plan.touched;
    const dsh_names *held = find_held(task, proposal);

    if (!held)
        return -1;
    json_put(op, task->result, "files",
             dsh_names_json(dsh_changes_paths(op, touched), MAX_LISTED_FILES));
    json_set(op, task->result, "file_count", "%zu", (size_t)touched->len);
    json_put(op, task->result, "held_files", dsh_names_json(held, MAX_LISTED_FILES));
    if (held->len)
        task_say(task, "Local has these changes already, uncommitted, so the commit omits them: %s",
                 dsh_names_line(op, held));
    return 0;
}

/* Two kinds of touched path get no write: a file that the task untracks but keeps, and one that a
 * sparse checkout leaves out. */
static GHashTable *find_unwritten(struct task *task, const struct proposal *proposal)
{
    dsh_op *op = task->op;
    GHashTable *unwritten = dsh_op_table(op);
    int local = dsh_disk_open(op, task->local->top),
        isolated = dsh_disk_open(op, task->isolated->top);
    struct stat ours, theirs = {0};
    dsh_git_leaf in_task;

    if (local < 0 || isolated < 0)
        return NULL;
    DSH_EACH(change, proposal->plan.touched) {
        if (!change->before.mode)
            continue;
        if (dsh_disk_stat(local, change->path, &ours) < 0 ||
            (!change->after.mode && dsh_disk_stat(isolated, change->path, &theirs) < 0)) {
            dsh_error_errno(op->err, "cannot look at '%s'", change->path);
            return NULL;
        }
        int flags = ours.st_mode ? 0 : proposal->local->flags(proposal->local, change->path);

        if (flags < 0 || task->store->find(task->store, proposal->work.isolated->trees.files,
                                           change->path, &in_task) < 0)
            return NULL;
        bool is_kept =
            !change->after.mode && !in_task.mode && theirs.st_mode && !S_ISDIR(theirs.st_mode);

        if (is_kept || flags & DSH_GIT_SKIP_WORKTREE)
            g_hash_table_add(unwritten, (char *)change->path);
    }
    return unwritten;
}

/* Returns the changes to write. */
static const dsh_git_changes *start_receipt(struct task *task, const struct proposal *proposal,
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
    const dsh_git_changes *written = start_receipt(task, proposal, &receipt);

    return written ? task->local->check_swap(task->local, proposal->local, written) : -1;
}

static int report_blocked(struct task *task)
{
    dsh_op *op = task->op;
    bool is_conflict = task->note;

    if (dsh_error_is(op->err, DSH_E_CANCELLED))
        return -1;
    json_set(op, task->result, "status", "%s", is_conflict ? "conflict" : "blocked");
    json_set(op, task->result, "reason", "%s", op->err->code);
    if (is_conflict) {
        json_put(op, task->result, "files",
                 cJSON_Duplicate(dsh_json_get(task->note, "files"), true));
        json_put(op, task->record, "conflict", cJSON_Duplicate(task->note, true));
    }
    task_say(task, "A preview would be refused: %s", op->err->message);
    task->invocation->exit_code = 1;
    return 0;
}

int preflight_run(struct task *task)
{
    dsh_op *op = task->op;
    struct proposal proposal;

    json_drop(op, task->record, "conflict");
    if (check_preview(task, &proposal) < 0)
        return report_blocked(task);
    const dsh_git_changes *touched = proposal.plan.touched;
    const dsh_names *sensitive = review_find_sensitive(task, touched);
    bool has_advanced = !dsh_same(proposal.local->head, task_text(task, "base_oid"));

    json_set(op, task->result, "status", "%s",
             !touched->len  ? "already_in_local"
             : has_advanced ? "local_advanced"
                            : "ready");
    json_put(op, task->result, "sensitive_files", dsh_names_json(sensitive, MAX_LISTED_FILES));
    if (touched->len)
        task_say(task, "%sA preview would change %s without conflict: %s",
                 has_advanced ? "Local has new commits. " : "",
                 task_count(task, touched->len, "file"),
                 dsh_names_line(op, dsh_changes_paths(op, touched)));
    else
        task_say(task, "Local already has all of the task.");
    if (sensitive->len)
        task_say(task, "It needs --confirm, since git or other programs run these unasked: %s",
                 dsh_names_line(op, sensitive));
    return describe(task, &proposal);
}

int preview_apply(struct task *task, const struct proposal *proposal, bool transient)
{
    dsh_git_snapshot *local = proposal->local;
    struct receipt receipt;
    const dsh_git_changes *written = start_receipt(task, proposal, &receipt);

    if (!written || describe(task, proposal) < 0)
        return -1;
    if (written->len >= MANY_FILES)
        task_progress(task, dsh_op_printf(task->op, "Writing %zu files", written->len));
    task->has_staged = true;
    if (task_remove_stage(task) < 0 || !(receipt.swap = task_swap(task, NULL)) ||
        receipt.swap->build(receipt.swap, local, written, receipt.plan.merged, NULL, NULL) < 0 ||
        receipt_issue(task, proposal, &receipt) < 0)
        return -1;
    if (transient)
        json_set(task->op, task_part(task, "receipt"), "transient", "%s",
                 task_text(task, "delivery"));
    if (journal_begin(task, journal_new(task, "preview")) < 0 ||
        journal_secure(task, local, local->trees.index) < 0 ||
        receipt.swap->run(receipt.swap) < 0 || journal_release(task, local, local->trees.index) < 0)
        return -1;
    task_enter(task, STATE_PREVIEW);
    return task_save(task);
}

int preview_run(struct task *task)
{
    struct proposal proposal;

    if (preview_propose(task, &proposal) < 0 || preview_apply(task, &proposal, false) < 0)
        return -1;
    const dsh_git_changes *touched = proposal.plan.touched;

    if (touched->len)
        task_say(task, "Changed %s in Local, unstaged: %s", task_count(task, touched->len, "file"),
                 dsh_names_line(task->op, dsh_changes_paths(task->op, touched)));
    else
        task_say(task, "Local already has all of the task, so nothing was written.");
    return 0;
}

int preview_recover(struct task *task)
{
    dsh_git_swap *swap = task_swap(task, dsh_json_get(task_part(task, "receipt"), "swap"));

    if (!swap || swap->settle(swap, DSH_GIT_BEFORE) < 0 || journal_cancel(task) < 0)
        return -1;
    task_attempt(task, receipt_release);
    return 0;
}
