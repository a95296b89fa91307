#include "engine.h"
#include "recovery.h"
#include "report.h"
#include "scope.h"
#include "verbs.h"

enum {
    SWEEP_EVERY_MS = 15 * 60 * 1000,
    /* A git that has outlived a killed dshc holds the lock until it ends. */
    RECOVERY_PATIENCE_MS = 2000,
    STATUS_PATIENCE_MS = 2000,
};

static int (*const operations[VERB_COUNT])(struct task *task) = {
    [VERB_PREVIEW] = preview_run,     [VERB_FINALIZE] = finalize_run,
    [VERB_ROLLBACK] = rollback_run,   [VERB_DIFF] = diff_run,
    [VERB_READY] = ready_run,         [VERB_FINISH] = finish_run,
    [VERB_PREFLIGHT] = preflight_run, [VERB_CHECKPOINT] = checkpoint_run,
    [VERB_CONTINUE] = continue_run,   [VERB_RECOVER] = recover_run,
    [VERB_CLEANUP] = cleanup_run,     [VERB_RETAIN] = retain_run,
    [VERB_NEXT] = next_run,           [VERB_DISCARD] = discard_run,
    [VERB_REMOVE] = remove_run,       [VERB_STATUS] = status_run,
    [VERB_LIST] = list_run,           [VERB_CREATE] = create_run,
    [VERB_RESOLVE] = resolve_run,
};

static void tend_record(struct engine *engine, const cJSON *record, dsh_cancel *cancel,
                        int64_t patience_ms, bool sweep)
{
    dsh_error err;
    TASK(task, engine->ctx, cancel, &err);

    task.id = json_text(record, "checkout_id");
    if (task_lock(&task, json_text(record, "git_common_dir"), patience_ms) <= 0 ||
        task_reload(&task) < 0)
        return;
    if (record_is_unsettled(task.record) && recovery_settle(&task) == 0)
        dsh_ctx_notice(engine->ctx, "an operation on worktree %.8s was cut short; it now %s",
                       task.id,
                       task.record ? state_meaning(state_of(task.record)) : "does not exist");
    task.op->cancel = cancel;
    if (sweep && task.record)
        cleanup_if_due(&task);
}

void engine_tend(struct engine *engine, dsh_cancel *cancel, int64_t patience_ms, bool sweep)
{
    dsh_error err;
    TASK(task, engine->ctx, cancel, &err);

    DSH_JSON_EACH(record, registry_load(task.op))
        if (record_is_unsettled(record) || (sweep && cleanup_is_due(record)))
            tend_record(engine, record, cancel, record_is_unsettled(record) ? patience_ms : 0,
                        sweep);
}

static void *keep(void *data)
{
    struct engine *engine = data;
    dsh_cancel *stopping = engine->ctx->stopping;

    do
        engine_tend(engine, stopping, 0, true);
    while (dsh_wait_fd(-1, 0, SWEEP_EVERY_MS, stopping, NULL) == 0);
    return NULL;
}

void engine_start_keeper(struct engine *engine)
{
    DSH_LOCK(&engine->lock);

    if (!engine->has_keeper)
        engine->has_keeper = dsh_thread_start(&engine->keeper, keep, engine, NULL) == 0;
}

void engine_stop(void *data)
{
    struct engine *engine = data;

    if (engine->has_keeper)
        pthread_join(engine->keeper, NULL);
    dsh_buf_free(&engine->text);
    cJSON_Delete(engine->records);
}

/* A request may say what it was made for, and is then refused if that has changed. */
static int check_current(struct task *task)
{
    int64_t revision = dsh_json_int(task->record, "revision", 0);
    const char *review = json_text(task_part(task, "review"), "review_id");
    const char *generation = checkpoint_generation(task, task->record);

    if (dsh_json_int(task->args, "revision", revision) == revision &&
        dsh_same(dsh_json_string(task->args, "review_id", review), review) &&
        dsh_same(dsh_json_string(task->args, "generation", generation), generation))
        return 0;
    return task_fail(task, "stale_target",
                     "worktree %.8s has changed since that request was made; look at `dshc "
                     "worktree status %.8s` and ask again",
                     task->id, task->id);
}

static int check_state(struct task *task, enum verb verb)
{
    bool needs_preview = verb == VERB_ROLLBACK || verb == VERB_FINALIZE;
    enum state state = state_of(task->record);

    if (verb_is_allowed(verb, task->record))
        return 0;
    return task_fail(
        task,
        needs_preview && state != STATE_RECOVERY ? "preview_not_active" : "operation_not_allowed",
        "worktree %.8s %s, so `%s` does not apply%s%s\n%s", task->id, state_meaning(state),
        verb_name(verb), task_part(task, "problem") ? ": " : ".", task_text(task, "problem"),
        task->invocation ? report_next_steps(task, task->record) : state_instruction(state));
}

/* A status can be asked for during a long operation. That of a preview waits a little, since it
 * needs the lock to find touch-ups, and two panes often ask at once. */
static int64_t patience_for(const struct task *task, enum verb verb)
{
    if (verb != VERB_STATUS)
        return -1;
    return task_part(task, "receipt") ? STATUS_PATIENCE_MS : 0;
}

static int run_on_record(struct task *task, enum verb verb)
{
    if (scope_select(task, verb) < 0 ||
        task_lock(task, task_text(task, "git_common_dir"), patience_for(task, verb)) < 0 ||
        task_reload(task) < 0)
        return -1;
    dsh_cancel *cancel = task->op->cancel;

    if (verb != VERB_STATUS && verb != VERB_RECOVER &&
        (recovery_settle(task) < 0 || (!task->record && task_reload(task) < 0)))
        return -1;
    task->op->cancel = cancel;
    int replayed = verb == VERB_CHECKPOINT ? checkpoint_replay(task) : 0;

    if (replayed)
        return replayed < 0 ? -1 : 0;
    if (check_current(task) < 0 || check_state(task, verb) < 0)
        return -1;
    return operations[verb](task) < 0 ? recovery_after_failure(task) : 0;
}

int engine_perform(struct engine *engine, struct task *task, enum verb verb, dsh_buf *result)
{
    bool is_brief = task->invocation && task->invocation->in_shell;

    task->config = engine->config;
    engine_tend(engine, task->op->cancel, RECOVERY_PATIENCE_MS, is_brief);
    if (!(task->records = registry_load(task->op)))
        return -1;
    if (verb == VERB_CREATE || verb == VERB_LIST) {
        if (operations[verb](task) < 0)
            return recovery_after_failure(task);
    } else if (run_on_record(task, verb) < 0) {
        return -1;
    }
    report_write(task, verb, result);
    if (!is_brief && task_part(task, "expires_at"))
        engine_start_keeper(engine);
    return 0;
}
