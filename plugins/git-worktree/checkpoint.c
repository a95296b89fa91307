/* Saving the work so far as a commit in the worktree. Delivery is still one commit. */
#include "journal.h"
#include "verbs.h"

static const char *digest(struct task *task, const char *text)
{
    return dsh_op_own(task->op, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1), g_free);
}

const char *checkpoint_generation(struct task *task, const cJSON *record)
{
    const cJSON *review = dsh_json_get(record, "review");

    return digest(task, dsh_op_printf(task->op, "%s %ld %s %s %d", json_text(review, "review_id"),
                                      dsh_json_int(record, "revision", 0),
                                      json_text(review, "fingerprint"),
                                      json_text(dsh_json_get(record, "receipt"), "preview_id"),
                                      cJSON_GetArraySize(dsh_json_get(record, "checkpoints"))));
}

static const char *request_digest(struct task *task)
{
    const cJSON *args = task->args;

    return digest(task, dsh_op_printf(task->op, "%s %ld %s %s", json_text(args, "review_id"),
                                      dsh_json_int(args, "revision", 0),
                                      json_text(args, "generation"), json_text(args, "message")));
}

static void announce(struct task *task, const cJSON *checkpoint)
{
    json_put(task->op, task->result, "checkpoint", cJSON_Duplicate(checkpoint, true));
    task_say(task, "Saved checkpoint %ld as %.8s in the worktree.",
             dsh_json_int(checkpoint, "number", 0), json_text(checkpoint, "commit"));
}

int checkpoint_replay(struct task *task)
{
    const char *id = dsh_json_string(task->args, "request_id", NULL);
    const cJSON *earlier = registry_newest(task_part(task, "checkpoints"), "request_id", id);

    if (!earlier)
        return 0;
    if (!dsh_same(json_text(earlier, "request"), request_digest(task)))
        return task_fail(task, "stale_target",
                         "that request id was used for another checkpoint; use a new one");
    announce(task, earlier);
    return 1;
}

static int conclude(struct task *task)
{
    const cJSON *checkpoint = dsh_json_get(task_part(task, "journal"), "checkpoint");
    const char *ref =
        dsh_op_printf(task->op, "checkpoints/%ld", dsh_json_int(checkpoint, "number", 0));

    if (refs_set(task->local, task_ref(task, ref), json_text(checkpoint, "commit")) < 0)
        return -1;
    cJSON_AddItemToArray(task_part(task, "checkpoints"), cJSON_Duplicate(checkpoint, true));
    task_enter(task, STATE_WORKING);
    announce(task, checkpoint);
    return task_save(task);
}

static int check_committable(struct task *task, const dsh_git_snapshot *isolated)
{
    if (review_require_current(task, isolated) < 0 ||
        task->isolated->check_idle(task->isolated) < 0 || review_check_nested(task, isolated) < 0)
        return -1;
    if (!dsh_same(isolated->ref, "HEAD"))
        return task_fail(task, "operation_not_allowed",
                         "the worktree is on the branch %s, which a checkpoint must not move; run "
                         "`git switch --detach` in it",
                         isolated->ref);
    if (dsh_same(isolated->trees.files, isolated->trees.head))
        return task_fail(task, "operation_not_allowed",
                         "the worktree has no changes since its last commit, so there is nothing "
                         "to save; change something first");
    return 0;
}

int checkpoint_run(struct task *task)
{
    const char *message = commit_message(task, "");
    cJSON *journal = journal_new(task, "checkpoint");

    if (!message || task_open_isolated(task) < 0)
        return -1;
    dsh_git_snapshot *isolated = dsh_git_scanned(task->isolated->scan(task->isolated, task->store));

    if (!isolated || check_committable(task, isolated) < 0)
        return -1;
    const char *commit = commit_create(isolated, isolated->trees.files, message, false);

    if (!commit || (task_part(task, "receipt") && rollback_to(task, STATE_READY) < 0))
        return -1;
    /* The rollback has moved touch-ups into the worktree. */
    if (task_part(task, "review") &&
        !dsh_same(json_text(task_part(task, "review"), "tree"), isolated->trees.files))
        return checkpoint_run(task);
    json_set(task->op, journal, "checkpoint",
             "{'number':%d,'commit':%s,'message':%s,'created_at':%ld,'request_id':%s,'request':%s}",
             cJSON_GetArraySize(task_part(task, "checkpoints")) + 1, commit, message, dsh_unix_ms(),
             dsh_json_string(task->args, "request_id", NULL), request_digest(task));
    if (commit_land(task, journal, isolated, commit, isolated->trees.files) < 0)
        return -1;
    return conclude(task);
}

int checkpoint_recover(struct task *task)
{
    int has_landed = task_open_isolated(task) < 0 ? -1 : commit_recover(task, task->isolated);

    return has_landed <= 0 ? has_landed : conclude(task);
}
