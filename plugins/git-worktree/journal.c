#include "journal.h"

cJSON *journal_new(struct task *task, const char *kind)
{
    cJSON *journal = dsh_op_json(task->op, cJSON_CreateObject());

    cJSON_AddStringToObject(journal, "kind", kind);
    return journal;
}

int journal_begin(struct task *task, const cJSON *journal)
{
    if (dsh_cancel_check(task->op->cancel, task->op->err) < 0)
        return -1;
    task->op->cancel = NULL;
    json_put(task->op, task->record, "journal", cJSON_Duplicate(journal, true));
    json_set(task->op, task->record, "phase", "%s", state_phase(STATE_MUTATING));
    return task_save(task);
}

int journal_unlock(struct task *task)
{
    if (task->store && task->local->unlock_index(task->local, task->id) < 0)
        return -1;
    return task->isolated ? task->isolated->unlock_index(task->isolated, task->id) : 0;
}

int journal_cancel(struct task *task)
{
    if (journal_unlock(task) < 0)
        return -1;
    task_enter(task, task_delivery(task));
    return task_save(task);
}

int journal_secure(struct task *task, dsh_git_snapshot *snapshot, const char *index)
{
    if (snapshot->checkout->lock_index(snapshot->checkout, task->id) == 0 &&
        snapshot->check_current(snapshot) == 0 &&
        (dsh_same(index, snapshot->trees.index) ||
         snapshot->draft_index(snapshot, index, NULL) == 0))
        return 0;
    task_attempt(task, journal_cancel);
    return -1;
}

int journal_release(struct task *task, const dsh_git_snapshot *snapshot, const char *index)
{
    if (!dsh_same(index, snapshot->trees.index) &&
        snapshot->checkout->install_index(snapshot->checkout) < 0)
        return -1;
    return snapshot->checkout->unlock_index(snapshot->checkout, task->id);
}
