#include "recovery.h"
#include "journal.h"
#include "verbs.h"

static const struct {
    const char *kind;
    int (*recover)(struct task *task);
} recoveries[] = {
    {"create", create_recover},         {"preview", preview_recover},
    {"rollback", rollback_recover},     {"finalize", finalize_recover},
    {"checkpoint", checkpoint_recover}, {"cleanup", cleanup_recover},
    {"touch-up", touchup_recover},      {"resolve", resolve_recover},
};

/* After one of these, trying again may be all that is needed. */
static bool is_transient(const dsh_error *err)
{
    return dsh_list_has(DSH_LIST("io", "no_space", "not_found", "git_error", "local_busy",
                                 "program_not_found", "project_root_missing", "not_git_repository",
                                 DSH_E_CANCELLED),
                        err->code);
}

static int end_journal(struct task *task)
{
    const char *kind = json_text(task_part(task, "journal"), "kind");
    int outcome = task_fail(task, "recovery_unsafe", "the journal is of an unknown kind");

    task->op->cancel = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(recoveries); i++)
        if (dsh_same(recoveries[i].kind, kind))
            outcome = task_open_local(task) < 0 ? -1 : recoveries[i].recover(task);
    if (outcome == 0)
        return 0;
    task_attempt(task, journal_unlock);
    if (is_transient(task->op->err) || state_of(task->record) == STATE_RECOVERY)
        return -1;
    return task_need_recovery(task);
}

/* A preview that Local has moved away from keeps its receipt, and frees the slot. */
static void detach_if_stale(struct task *task, const dsh_error *cause)
{
    if (!dsh_list_has(DSH_LIST("stale_local", "preview_modified"), cause->code) ||
        state_of(task->record) != STATE_PREVIEW)
        return;
    json_drop(task->op, task_part(task, "receipt"), "transient");
    task_enter(task, STATE_DETACHED);
    json_set(task->op, task->record, "problem", "%s", cause->message);
    task_attempt(task, task_save);
}

int recovery_settle(struct task *task)
{
    if (!record_is_unsettled(task->record))
        return 0;
    if (task_part(task, "journal") && end_journal(task) < 0)
        return -1;
    const char *before = dsh_json_string(task_part(task, "receipt"), "transient", NULL);

    if (!before || rollback_to(task, state_named(before)) == 0)
        return 0;
    detach_if_stale(task, task->op->err);
    return -1;
}

static int save_note(struct task *task)
{
    json_drop(task->op, task->record, task->note_key);
    if (task->note)
        json_put(task->op, task->record, task->note_key, cJSON_Duplicate(task->note, true));
    return task_save(task);
}

int recovery_after_failure(struct task *task)
{
    dsh_error *err = task->op->err;

    task->op->cancel = NULL;
    if (task->op->lock < 0 || !task->id || task_attempt(task, task_reload))
        return -1;
    bool was_unsettled = record_is_unsettled(task->record);
    const char *trouble = task_attempt(task, recovery_settle);

    if (trouble)
        return task_fail(task, err->code, "%s\nRecovery has not ended: %s", err->message, trouble);
    if (!task->record)
        return -1;
    if (task->note_key)
        task_attempt(task, save_note);
    else
        detach_if_stale(task, err);
    if (task->has_staged && !task_part(task, "receipt"))
        task_attempt(task, receipt_release);
    if (!was_unsettled)
        return -1;
    return task_fail(task, err->code, "%s\nNothing is half done: the worktree %s.", err->message,
                     state_meaning(state_of(task->record)));
}

/* What a preview has parked is the user's own, and git may hold none of it. */
static int keep_evidence(struct task *task)
{
    const cJSON *holders[] = {task_part(task, "receipt"), task_part(task, "journal")};

    for (size_t i = 0; i < G_N_ELEMENTS(holders); i++) {
        const cJSON *stored = dsh_json_get(holders[i], "swap");
        dsh_git_swap *swap = stored ? task_swap(task, stored) : NULL;

        if (stored && (!swap || salvage_parked(task, swap, true) < 0))
            return -1;
    }
    return journal_unlock(task);
}

static int abandon(struct task *task)
{
    bool has_local = !task_attempt(task, task_open_local);
    bool is_usable = has_local && !task_attempt(task, task_open_isolated);
    bool is_delivered = task_part(task, "proof");

    if (has_local && keep_evidence(task) < 0)
        return -1;
    if (is_usable)
        task_enter(task, is_delivered ? STATE_FINALIZED : STATE_WORKING);
    else
        task_enter(task, is_delivered ? STATE_DELIVERED : STATE_DISCARDED);
    json_drop(task->op, task->record, "expires_at");
    if (task_save(task) < 0)
        return -1;
    task_say(task, "Abandoned. Local is as it was%s.",
             is_usable ? ""
                       : dsh_op_printf(task->op, ", and so is anything at or beside %s",
                                       task_text(task, "managed_git_root")));
    if (has_local)
        task_attempt(task, receipt_release);
    return 0;
}

int recover_run(struct task *task)
{
    enum state state = state_of(task->record);
    bool is_stuck = verb_is_offered(VERB_RECOVER, state);

    if (task_flag(task, "abandon")) {
        if (!is_stuck && (state_is_closed(state) || !task_attempt(task, task_open_local)))
            return task_fail(task, "operation_not_allowed",
                             "worktree %.8s %s, so there is nothing to abandon", task->id,
                             state_meaning(state));
        return abandon(task);
    }
    if (state == STATE_RECOVERY && task_part(task, "journal")) {
        json_set(task->op, task->record, "phase", "%s", state_phase(STATE_MUTATING));
    } else if (state == STATE_RECOVERY) {
        if (task_folder_is_gone(task) ? task_open_local(task) : task_open_isolated(task))
            return -1;
        task_enter(task, task_delivery(task));
        if (task_save(task) < 0)
            return -1;
    }
    if (recovery_settle(task) < 0)
        return -1;
    if (state != STATE_DETACHED)
        task_say(task, is_stuck ? "Recovered." : "There is nothing left to recover.");
    return 0;
}
