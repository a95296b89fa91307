/* A conflict between the task and Local: showing it, and bringing Local's commits into the worktree
 * so that the agent can resolve it there. */
#include "journal.h"
#include "verbs.h"

enum {
    LINES_BYTES_IN_ERROR = 1000
};

int resolve_refuse(struct task *task, const struct proposal *proposal)
{
    dsh_op *op = task->op;
    dsh_git_store *store = task->store;
    const struct work *work = &proposal->work;
    const dsh_names *files = store->conflicts;
    const char *lines = dsh_git_conflict_lines(store, LOCAL_LABEL, TASK_LABEL);

    if (!lines)
        return -1;
    bool is_committed =
        !store->merge(store, work->base, proposal->local->trees.head, work->isolated->trees.files);
    cJSON *note = dsh_op_json(op, cJSON_CreateObject());
    dsh_str shown = dsh_text_head(dsh_str_of(lines), LINES_BYTES_IN_ERROR);

    json_put(op, note, "files", dsh_names_json(files, MAX_LISTED_FILES));
    json_set(op, note, "lines", "%s", lines);
    json_set(op, note, "committed", "%i", is_committed);
    task_leave_note(task, "conflict", note);
    return task_fail(task, "apply_conflict",
                     "Local and the task both changed %s; %s `dshc worktree resolve %.8s` to have "
                     "the agent merge the two\n%.*s%s",
                     dsh_names_line(op, files),
                     is_committed ? "run" : "undo your uncommitted change, or commit it and run",
                     task->id, DSH_STR_ARG(shown),
                     lines[shown.len] ? "\n[`dshc worktree status` shows the rest]" : "");
}

/* Submodules are moved afterwards, each by its own git. */
static dsh_git_changes *without_modules(dsh_op *op, const dsh_git_changes *changes)
{
    dsh_git_changes *files = dsh_changes_new(op);

    if (!changes)
        return NULL;
    DSH_EACH(change, changes) {
        dsh_git_change file = *change;

        if (file.before.mode == DSH_GIT_SUBMODULE)
            file.before = (dsh_git_leaf){0};
        if (file.after.mode == DSH_GIT_SUBMODULE)
            file.after = (dsh_git_leaf){0};
        if (file.before.mode || file.after.mode)
            DSH_PUSH(files, file);
    }
    return files;
}

static void make_module_folders(struct task *task, dsh_git_swap *swap,
                                const dsh_git_changes *changes)
{
    DSH_EACH(change, changes)
        for (const char *path = change->path; path && change->after.mode == DSH_GIT_SUBMODULE;
             path = dsh_path_parent(task->op, path))
            swap->add_folder(swap, DSH_GIT_AFTER, path, 0);
}

/* With the files in place: moves the worktree's HEAD to Local's commit, and stages the task. */
static int conclude(struct task *task, dsh_git_swap *swap)
{
    dsh_op *op = task->op;
    dsh_git_checkout *isolated = task->isolated;
    const cJSON *journal = task_part(task, "journal");
    const char *head = json_text(journal, "head");

    if (isolated->lock_index(isolated, task->id) < 0 ||
        !dsh_git_run(isolated,
                     DSH_LIST("update-ref", "--no-deref", "-m", "dshc resolve", "HEAD", head),
                     .flags = DSH_GIT_WRITES))
        return -1;
    dsh_git_snapshot *now = isolated->read_index(isolated, task->store, NULL, false);

    if (!now || now->draft_index(now, json_text(journal, "tree"), NULL) < 0 ||
        isolated->install_index(isolated) < 0 || journal_unlock(task) < 0 ||
        salvage_parked(task, swap, false) < 0 || populate_modules(task) < 0)
        return -1;
    json_set(op, task->record, "base_oid", "%s", head);
    json_put(op, task->record, "unresolved",
             cJSON_Duplicate(dsh_json_get(journal, "unresolved"), true));
    task_enter(task, STATE_WORKING);
    return task_save(task) < 0 ? -1 : isolated->remove_stage(isolated, isolated->git_dir, task->id);
}

int resolve_recover(struct task *task)
{
    const cJSON *stored = dsh_json_get(task_part(task, "journal"), "worktree_swap");
    dsh_git_swap *swap =
        task_open_isolated(task) < 0 ? NULL : task_swap_in(task, task->isolated, stored);

    return !swap || swap->settle(swap, DSH_GIT_AFTER) < 0 ? -1 : conclude(task, swap);
}

/* The task as it was stays reachable until the worktree is removed, and so does its next index. */
static int pin(struct task *task, const dsh_git_snapshot *isolated, const char *index)
{
    const char *commit = commit_keep(isolated, isolated->trees.files,
                                     "The task before Local's commits were brought in");
    const char *name =
        dsh_op_printf(task->op, "updates/%ld", dsh_json_int(task->record, "revision", 0));

    if (!commit || task->store->write(task->store, DSH_LIST(index)) < 0 ||
        refs_set(task->local, task_ref(task, name), commit) < 0)
        return -1;
    return refs_set(task->local, task_ref(task, "index"), index);
}

/* The task is staged, so that a file it has added by force stays in it. Markers are not. */
static const char *find_index(dsh_git_store *store, const char *merged, const char *head,
                              const dsh_names *conflicts)
{
    dsh_git_changes *marked = dsh_changes_new(store->op);

    DSH_EACH(path, conflicts)
        dsh_changes_add(marked, *path, (dsh_git_leaf){0}, (dsh_git_leaf){0});
    return store->take(store, merged, store->tree_of(store, head), marked);
}

static int bring_in(struct task *task, dsh_git_snapshot *isolated, const char *head,
                    const char *merged, const dsh_names *conflicts)
{
    dsh_op *op = task->op;
    const dsh_git_changes *changes = task->store->diff(task->store, isolated->trees.files, merged);
    dsh_git_swap *swap = changes ? task_swap_in(task, task->isolated, NULL) : NULL;
    cJSON *journal = journal_new(task, "resolve"),
          *unresolved = cJSON_AddArrayToObject(journal, "unresolved");

    const char *index = find_index(task->store, merged, head, conflicts);

    if (!swap || !index ||
        swap->build(swap, isolated, without_modules(op, changes), merged, NULL, NULL) < 0 ||
        pin(task, isolated, index) < 0)
        return -1;
    make_module_folders(task, swap, changes);
    DSH_EACH(path, conflicts)
        cJSON_AddItemToArray(unresolved, cJSON_CreateString(dsh_path_encode(op, *path)));
    json_set(op, journal, "head", "%s", head);
    json_set(op, journal, "tree", "%s", index);
    json_put(op, journal, "worktree_swap", swap_json(swap));
    if (journal_begin(task, journal) < 0 ||
        journal_secure(task, isolated, isolated->trees.index) < 0 || swap->run(swap) < 0)
        return -1;
    return conclude(task, swap);
}

/* In a shell the turn is a `dshc run`, which shows its progress and asks for approvals. */
static int run_agent(struct task *task)
{
    dsh_op *op = task->op;
    DSH_ACQUIRE(dsh_commands_v1, commands, op->ctx, DSH_COMMANDS_V1);
    dsh_invocation run = *task->invocation;
    DSH_BUF(args);
    DSH_BUF(result);

    dsh_jsonf(&args, "{'session':%s,'prompt':%s,'yes':%i}", task_text(task, "owner_session_id"),
              json_text(task->result, "request"), task_flag(task, "yes"));
    run.args = args.str;
    run.session = NULL;
    task_progress(task, dsh_op_printf(op, "%s\nThe agent is resolving them", task->said->ptr));
    dsh_buf_set_len(task->said, 0);
    if (commands->run(commands, "run", &run, &result, NULL, op->err) < 0 || task_reload(task) < 0)
        return -1;
    /* It has shown the worktree's state and the next steps. */
    if (!run.wants_json)
        task->record = NULL;
    return 0;
}

static int wake_agent(struct task *task)
{
    dsh_op *op = task->op;
    const dsh_sessions_v1 *sessions = op->ctx->service(op->ctx, DSH_SESSIONS_V1);
    DSH_ACQUIRE(dsh_agent_v1, agent, op->ctx, DSH_AGENT_V1);
    g_autoptr(dsh_session) owner =
        agent ? sessions->open(sessions, task_text(task, "owner_session_id"), true, op->err) : NULL;
    DSH_BUF(message);

    if (!owner)
        return agent ? -1 : task_fail(task, DSH_E_CONFIG, "the row 'agent' is not running");
    dsh_jsonf(&message, "{'content':[{'type':'text','text':%s}]}",
              json_text(task->result, "request"));
    if (agent->send(agent, owner, message.str, DSH_QUEUE, op->err) < 0)
        return -1;
    task_say(task, "The agent is resolving them in session %.8s.", owner->id);
    return 0;
}

static void hand_over(struct task *task, const dsh_names *conflicts, const char *lines)
{
    dsh_op *op = task->op;

    task_say(task, "Conflicts are marked in %s.", dsh_names_line(op, conflicts));
    json_set(op, task->result, "request", "%s",
             dsh_op_printf(
                 op,
                 "My new commits are now in this worktree, and conflict with your work. Resolve "
                 "each conflict so that both intents hold, remove the markers, validate, and call "
                 "worktree_ready_for_review. No git command is needed to finish the merge.\n\n%s",
                 lines));
    if (task_flag(task, "no_agent"))
        return;
    /* The agent's own calls take the lock. */
    dsh_op_unlock(op);
    const char *trouble = task_attempt(task, task->invocation->in_shell ? run_agent : wake_agent);

    if (trouble) {
        task_say(task, "The agent has not resolved them: %s", trouble);
        task->invocation->exit_code = 1;
    }
}

int resolve_run(struct task *task)
{
    dsh_op *op = task->op;
    const char *head, *ref, *lines = "";
    struct work work;

    if (review_scan(task, &work) < 0 || review_check_work(task, &work) < 0 ||
        task->local->head(task->local, &head, &ref) < 0)
        return -1;
    if (dsh_same(head, work.base_commit))
        return task_fail(task, "operation_not_allowed",
                         "the worktree has all of Local's commits; commit in Local first what it "
                         "should take in");
    dsh_git_store *store = task->store;
    const char *merged =
        store->merge(store, work.base, work.isolated->trees.files, store->tree_of(store, head));
    const dsh_names *conflicts = merged ? dsh_op_names(op) : store->conflicts;

    if (!merged && (!dsh_error_is(op->err, DSH_GIT_E_CONFLICT) ||
                    !(merged = store->marked(store, TASK_LABEL, LOCAL_LABEL)) ||
                    !(lines = dsh_git_conflict_lines(store, TASK_LABEL, LOCAL_LABEL))))
        return -1;
    task_say(task, "The worktree now has Local's commits up to %.8s.", head);
    if (bring_in(task, work.isolated, head, merged, conflicts) < 0)
        return -1;
    json_put(op, task->result, "files", dsh_names_json(conflicts, MAX_LISTED_FILES));
    if (conflicts->len)
        hand_over(task, conflicts, lines);
    return 0;
}
