/* Accepting a preview as one commit that holds the task and nothing else. */
#include "journal.h"
#include "verbs.h"

static int check_on_branch(struct task *task, const dsh_git_snapshot *local)
{
    if (!dsh_same(local->ref, "HEAD"))
        return 0;
    return task_fail(task, "operation_not_allowed",
                     "Local's HEAD is detached, so a commit would be on no branch; switch to a "
                     "branch first, with any preview rolled back");
}

static const char *choose_message(struct task *task)
{
    return commit_message(task, json_text(task_part(task, "review"), "suggested_commit_message"));
}

/* `commit` is NULL if the task left nothing to commit. */
static cJSON *draft_journal(struct task *task, const dsh_git_snapshot *now, const char *commit,
                            const dsh_git_changes *committed)
{
    dsh_op *op = task->op;
    const cJSON *receipt = task_part(task, "receipt"), *review = task_part(task, "review");
    cJSON *journal = journal_new(task, "finalize");

    json_set(op, journal, "retention", "%s", dsh_json_string(task->args, "retention", "cleanup"));
    json_set(op, journal, "proof",
             "{'branch':%s,'head_before':%s,'head_after':%s,'commit':%s,'delivered_at':%ld,"
             "'review_id':%s,'summary':%s,'validation_status':%s,'isolated_fingerprint':%s,"
             "'isolated_tree':%s,'file_count':%zu}",
             now->ref, now->head, commit ?: now->head, commit, dsh_unix_ms(),
             json_text(review, "review_id"), json_text(review, "summary"),
             json_text(review, "validation_status"), json_text(receipt, "isolated_fingerprint"),
             json_text(receipt, "isolated_tree"), (size_t)committed->len);
    json_put(op, dsh_json_get(journal, "proof"), "files",
             dsh_names_json(dsh_changes_paths(op, committed), MAX_LISTED_FILES));
    return journal;
}

static int conclude(struct task *task, dsh_git_swap *swap, const cJSON *journal)
{
    const cJSON *proof = dsh_json_get(journal, "proof");
    const char *branch = json_text(proof, "branch");

    if (salvage_parked(task, swap, false) < 0)
        return -1;
    json_put(task->op, task->record, "proof", cJSON_Duplicate(proof, true));
    cleanup_schedule(task, json_text(journal, "retention"));
    if (task_save(task) < 0)
        return -1;
    if (*json_text(proof, "commit"))
        task_say(task, "Committed %s as %.8s on %s.",
                 task_count(task, dsh_json_int(proof, "file_count", 0), "file"),
                 json_text(proof, "commit"),
                 g_str_has_prefix(branch, "refs/heads/") ? branch + strlen("refs/heads/") : branch);
    else
        task_say(task, "The task left nothing to commit.");
    task_attempt(task, task_remove_stage);
    return 0;
}

static int commit_preview(struct task *task, const char *message, bool confine_hooks)
{
    struct receipt receipt;
    dsh_git_layers target;
    dsh_git_snapshot *now =
        receipt_load(task, &receipt) < 0 ? NULL : receipt_observe(task, &receipt, true);

    if (!now || check_on_branch(task, now) < 0)
        return -1;
    dsh_git_layers layers = now->trees;

    if (touchup_accept(task, &receipt.plan, &layers) < 0 ||
        plan_commit(task->store, &receipt.plan, layers, &target) < 0)
        return -1;
    const dsh_git_changes *committed = task->store->diff(task->store, now->trees.head, target.head);
    const char *commit = NULL;

    if (!committed)
        return -1;
    if (committed->len && !task_flag(task, "no_verify"))
        message = hooks_verify(task, now, target.head, message, confine_hooks);
    if (committed->len && (!message || !(commit = commit_create(now, target.head, message, true))))
        return -1;
    cJSON *journal = draft_journal(task, now, commit, committed);

    if (commit && commit_land(task, journal, now, commit, target.index) < 0)
        return -1;
    return conclude(task, receipt.swap, journal);
}

static int finalize(struct task *task, bool confine_hooks)
{
    dsh_cancel *cancel = task->op->cancel;
    const char *message = choose_message(task);

    if (!message || commit_preview(task, message, confine_hooks) < 0)
        return -1;
    task->op->cancel = cancel;
    cleanup_if_due(task);
    return 0;
}

int finalize_run(struct task *task)
{
    return finalize(task, false);
}

int finish_run(struct task *task)
{
    dsh_cancel *cancel = task->op->cancel;
    struct proposal proposal;
    dsh_git_layers target;

    if (task_part(task, "receipt"))
        return finalize(task, !task_flag(task, "confirm"));
    if (!choose_message(task) || preview_propose(task, &proposal) < 0 ||
        check_on_branch(task, proposal.local) < 0)
        return -1;
    const struct plan *plan = &proposal.plan;
    const dsh_git_layers previewed = {plan->local.head, plan->local.index, plan->merged};

    if (plan_commit(task->store, plan, previewed, &target) < 0 ||
        preview_apply(task, &proposal, true) < 0)
        return -1;
    task->op->cancel = cancel;
    return finalize(task, !task_flag(task, "confirm"));
}

int finalize_recover(struct task *task)
{
    int has_landed = commit_recover(task, task->local);

    if (has_landed <= 0)
        return has_landed;
    dsh_git_swap *swap = task_swap(task, dsh_json_get(task_part(task, "receipt"), "swap"));

    return swap ? conclude(task, swap, task_part(task, "journal")) : -1;
}
