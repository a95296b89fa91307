/* A new worktree at Local's HEAD, with a session of its own. */
#include "journal.h"
#include "place.h"
#include "verbs.h"
#include <dshlib/process.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SETUP_OUTPUT_BYTES = 2000
};

static const dsh_sessions_v1 *sessions_of(const struct task *task)
{
    return task->op->ctx->service(task->op->ctx, DSH_SESSIONS_V1);
}

static bool session_exists(const struct task *task, const char *id)
{
    const dsh_sessions_v1 *sessions = sessions_of(task);
    dsh_error why = {0};
    g_autoptr(dsh_session) session = sessions->open(sessions, id, false, &why);

    return session || !dsh_error_is(&why, "session_not_found");
}

static int make_session(struct task *task)
{
    const dsh_sessions_v1 *sessions = sessions_of(task);
    const char *id = task_text(task, "owner_session_id");
    int64_t depth = dsh_json_int(task->record, "delegation_depth", 0);
    DSH_BUF(options);

    if (session_exists(task, id))
        return 0;
    dsh_jsonf(&options, "{'id':%s,'cwd':%s", id, task_text(task, "managed_root"));
    if (depth)
        dsh_jsonf(&options, "'origin':'subagent','parentSession':%s,'delegationDepth':%ld",
                  task_text(task, "source_session_id"), depth);
    dsh_jsonf(&options, "}");
    g_autoptr(dsh_session) session = sessions->create(sessions, options.str, task->op->err);

    if (!session || dsh_session_log(session, task->op->err, DSH_EVENT_SESSION_PROJECT,
                                    "{'root':%s}", task_text(task, "local_root")) < 0)
        return -1;
    return session->sync(session, task->op->err);
}

/* Removes a worktree that git could not fill, as `git worktree add` does. Always fails. */
static int give_up(struct task *task)
{
    dsh_op *op = task->op;

    dsh_dir_remove(task->isolated->top, NULL);
    if (task_folder_is_gone(task))
        dsh_dir_remove(task->isolated->git_dir, NULL);
    rmdir(dsh_path_parent(op, task->isolated->git_dir));
    task->isolated = NULL;
    return -1;
}

/* Git keeps a worktree locked until it has set it up. */
static int adopt(struct task *task, bool is_fresh)
{
    dsh_op *op = task->op;
    const char *top = task_text(task, "managed_git_root"),
               *git_dir = dsh_git_pointer(op, top, ".git");

    if (!git_dir || dsh_git_note(op, git_dir, "locked"))
        return task_fail(task, "recovery_unsafe", "%s is not a whole worktree; remove it", top);
    json_set(op, task->record, "git_dir", "%s", git_dir);
    if (task_open_isolated(task) < 0)
        return -1;
    if (populate_files(task) < 0)
        return dsh_error_is(op->err, "recovery_unsafe") ? -1 : give_up(task);
    if (populate_modules(task) < 0)
        return -1;
    /* HEAD need not have the project's folder. */
    if (g_mkdir_with_parents(task_text(task, "managed_root"), ACCESSPERMS) < 0)
        return dsh_op_fail_errno(op, "cannot create '%s'", task_text(task, "managed_root"));
    json_set(op, task->record, "checked_out_at", "%ld", is_fresh ? dsh_unix_ms() : 0);
    if (make_session(task) < 0)
        return -1;
    task_enter(task, STATE_WORKING);
    return task_save(task);
}

/* A git that dies as it sets a worktree up can leave this file empty, and that stops every later
 * `git worktree` in the repository. */
static void clear_torn_note(struct task *task)
{
    const char *folder = dsh_op_printf(task->op, "%s/worktrees/%s", task->local->common_dir,
                                       basename(task_text(task, "managed_git_root")));

    if (dsh_same(dsh_git_note(task->op, folder, "commondir"), ""))
        unlink(dsh_op_printf(task->op, "%s/commondir", folder));
}

int create_recover(struct task *task)
{
    clear_torn_note(task);
    if (!task_folder_is_gone(task))
        return adopt(task, false);
    if (registry_forget(task->op, task->id) < 0)
        return -1;
    rmdir(dsh_path_parent(task->op, task_text(task, "managed_git_root")));
    task->record = NULL;
    return 0;
}

/* Makes the worktree at `top`, for a record that has all but its paths. */
static int add_worktree(struct task *task, const cJSON *draft, const char *top)
{
    dsh_op *op = task->op;
    const char *project =
        json_text(draft, "local_root") + strlen(json_text(draft, "local_git_root"));

    task->record = dsh_op_json(op, cJSON_Duplicate(draft, true));
    json_set(op, task->record, "managed_git_root", "%s", top);
    json_set(op, task->record, "managed_root", "%s", dsh_op_printf(op, "%s%s", top, project));
    if (task_save(task) < 0)
        return -1;
    task_progress(task, "Checking out the worktree");
    if (!dsh_git_run(task->local,
                     DSH_LIST("worktree", "add", "--quiet", "--no-checkout", "--detach", top,
                              task_text(task, "base_oid")),
                     .flags = DSH_GIT_WRITES))
        return -1;
    const char *git_dir = dsh_git_pointer(op, top, ".git");

    /* Git reports success even if it could not remove its lock. */
    if (git_dir)
        unlink(dsh_op_printf(op, "%s/locked", git_dir));
    return adopt(task, true);
}

static int add_in(struct task *task, const cJSON *draft, const char *container)
{
    const char *top =
        dsh_op_own(task->op, place_worktree(container, task->local->top, task->id), g_free);

    if (!top)
        return task_fail(task, "io", "no name is free in %s; try again", container);
    return add_worktree(task, draft, top);
}

static int add_anywhere(struct task *task, const cJSON *draft)
{
    dsh_op *op = task->op;
    g_autofree char *beside = place_beside(task->local->top, op->ctx->home);
    g_autofree char *in_home = place_in_home(task->local->top, op->ctx->home);

    if (beside && add_in(task, draft, beside) == 0)
        return 0;
    if (beside && (!dsh_error_is(op->err, "git_error") || !task_folder_is_gone(task) ||
                   create_recover(task) < 0))
        return -1;
    if (dsh_dir_make(in_home, op->err) < 0)
        return -1;
    g_autofree char *real = realpath(in_home, NULL);

    return add_in(task, draft, real ?: in_home);
}

static cJSON *draft_record(struct task *task, const char *project, const char *owner)
{
    dsh_op *op = task->op;
    dsh_git_checkout *local = task->local;
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, project, -1);
    const char *head, *ref;
    char id[DSH_UUID_SIZE];
    DSH_BUF(json);

    if (local->head(local, &head, &ref) < 0)
        return NULL;
    dsh_uuid(id);
    task->id = dsh_op_copy(op, dsh_str_of(id));
    dsh_jsonf(&json,
              "{'checkout_id':%s,'project_id':%.*s,'owner_session_id':%s,'local_root':%s,"
              "'local_git_root':%s,'local_git_dir':%s,'git_common_dir':%s,'base_oid':%s,"
              "'source_ref':%s,'iteration':1,'created_at':%ld,'phase':%s,'delivery':%s,"
              "'checkpoints':[],'journal':{'kind':'create'}}",
              id, 12, key, owner, project, local->top, local->git_dir, local->common_dir, head, ref,
              dsh_unix_ms(), state_phase(STATE_PREPARING), state_name(STATE_WORKING));
    return dsh_op_json(op, dsh_json_tree(json.str));
}

static void say_left_behind(struct task *task, const dsh_git_survey *survey)
{
    dsh_op *op = task->op;
    dsh_names *uncommitted = dsh_changes_paths(op, survey->staged), *ignored = dsh_op_names(op);
    GHashTable *staged = dsh_op_table(op);
    cJSON *left = cJSON_AddObjectToObject(task->result, "left_behind");

    DSH_EACH(change, survey->staged)
        g_hash_table_add(staged, (char *)change->path);
    DSH_EACH(change, survey->unstaged)
        if (!g_hash_table_contains(staged, change->path))
            dsh_names_add(uncommitted, change->path);
    dsh_names_extend(uncommitted, survey->nested);
    dsh_names_extend(uncommitted, survey->unmerged);
    for (size_t i = 0; i < survey->ignored->len; i++)
        if (g_str_has_suffix(survey->ignored->items[i], "/"))
            dsh_names_add(ignored, survey->ignored->items[i]);
    json_put(op, left, "uncommitted", dsh_names_json(uncommitted, MAX_LISTED_FILES));
    json_put(op, left, "ignored", dsh_names_json(ignored, MAX_LISTED_FILES));
    if (uncommitted->len)
        task_say(task, "Uncommitted work stays in Local: %s", dsh_names_line(op, uncommitted));
    if (ignored->len)
        task_say(task, "Ignored folders stay in Local: %s", dsh_names_line(op, ignored));
}

static bool keep_tail(void *data, G_GNUC_UNUSED int stream, dsh_str bytes)
{
    GString *tail = g_string_append_len(data, bytes.ptr, (gssize)bytes.len);

    if (tail->len > SETUP_OUTPUT_BYTES) {
        /* Whole lines only, since a filter cannot know half of a secret. */
        const char *cut = tail->str + tail->len - SETUP_OUTPUT_BYTES;

        g_string_erase(tail, 0, strchrnul(cut, '\n') - tail->str);
    }
    return true;
}

static int run_setup(struct task *task)
{
    dsh_op *op = task->op;
    const dsh_process_v1 *processes = op->ctx->service(op->ctx, DSH_PROCESS_V1);
    const dsh_process_spec spec = {
        .argv = DSH_LIST("/bin/sh", "-c", json_text(task->config, "setup")),
        .env = DSH_LIST(dsh_op_printf(op, "DSHC_LOCAL_ROOT=%s", task_text(task, "local_root"))),
        .cwd = task_text(task, "managed_root"),
        .flags = DSH_PROCESS_STDOUT | DSH_PROCESS_MERGE | DSH_PROCESS_INHERIT_ENV,
        .timeout_ms = dsh_json_int(task->config, "setup_timeout_ms", 0),
    };
    g_autoptr(dsh_child) child = processes->start(processes, &spec, op->err);
    g_autoptr(GString) tail = g_string_new(NULL);
    dsh_exit exit;

    if (!child ||
        child->finish(child, dsh_str_of(""), keep_tail, tail, op->cancel, &exit, op->err) < 0)
        return -1;
    if (exit.timed_out)
        return task_fail(task, "timeout", "it ran past setup_timeout_ms\n%s",
                         g_strstrip(tail->str));
    return exit.code
               ? task_fail(task, "failed", "exit code %d\n%s", exit.code, g_strstrip(tail->str))
               : 0;
}

static void announce(struct task *task, const dsh_git_survey *survey)
{
    task_say(task, "Created worktree %.8s at %s, from commit %.8s.", task->id,
             task_text(task, "managed_root"), task_text(task, "base_oid"));
    say_left_behind(task, survey);
    if (!*json_text(task->config, "setup"))
        return;
    /* It can take minutes, and touches nothing that another operation needs. */
    dsh_op_unlock(task->op);
    task_progress(task, "Running the setup command");
    const char *trouble = task_attempt(task, run_setup);

    json_set(task->op, task->result, "setup", "%s", trouble ? "failed" : "passed");
    if (trouble)
        task_say(task, "The worktree is usable, but its setup command failed: %s", trouble);
}

/* With `top` at NULL, the place is chosen. Local is surveyed while git checks out. */
static int materialize(struct task *task, const cJSON *draft, const char *top)
{
    dsh_git_survey *survey = task->local->survey(task->local, true);

    if (!survey || (top ? add_worktree(task, draft, top) : add_anywhere(task, draft)) < 0 ||
        survey->end(survey) < 0)
        return -1;
    announce(task, survey);
    return 0;
}

static int check_unbound(struct task *task, const char *owner)
{
    const cJSON *here = registry_newest(task->records, "managed_git_root", task->local->top);

    if (here)
        return task_fail(task, "target_already_bound",
                         "this is already worktree %.8s; create another from Local",
                         json_text(here, "checkout_id"));
    if (session_exists(task, owner))
        return task_fail(task, "target_already_bound",
                         "session %.8s exists, and a session's folder is fixed; leave out --owner",
                         owner);
    return 0;
}

static int note_source(struct task *task, cJSON *draft)
{
    g_autoptr(cJSON) header = task->session ? dsh_json_tree(task->session->header) : NULL;

    if (task_flag(task, "subagent") && !header)
        return task_fail(task, "session_not_found", "a subagent needs a parent; add --session ID");
    if (header)
        json_set(task->op, draft, "source_session_id", "%s", task->session->id);
    if (task_flag(task, "subagent"))
        json_set(task->op, draft, "delegation_depth", "%ld",
                 dsh_json_int(header, "delegationDepth", 0) + 1);
    return 0;
}

int create_run(struct task *task)
{
    const char *project = dsh_op_own(task->op, realpath(task->cwd, NULL), free);
    char fresh[DSH_UUID_SIZE];

    dsh_uuid(fresh);
    const char *owner = dsh_json_string(task->args, "owner", fresh);

    if (!project)
        return task_fail(task, "project_root_missing", "the folder %s is gone", task->cwd);
    if (task_find_local(task, project) < 0 || check_unbound(task, owner) < 0 ||
        task_lock(task, task->local->common_dir, -1) < 0)
        return -1;
    if (!dsh_path_within(project, task->local->top) || !g_utf8_validate(project, -1, NULL))
        return task_fail(task, "project_mismatch", "%s cannot be a project; go to %s", project,
                         task->local->top);
    task->store = task->local->store(task->local);
    cJSON *draft = draft_record(task, project, owner);

    return !draft || note_source(task, draft) < 0 ? -1 : materialize(task, draft, NULL);
}

int next_run(struct task *task)
{
    const cJSON *last = task->record;
    const char *top = json_text(last, "managed_git_root");
    const char *container = dsh_path_parent(task->op, top);
    g_autofree char *real = realpath(container, NULL);

    if (task_open_local(task) < 0)
        return -1;
    if (!task_folder_is_gone(task) || (real && !dsh_same(real, container)))
        return task_fail(task, "operation_not_allowed",
                         "something else is at %s; move it away, then try again", top);
    cJSON *draft =
        draft_record(task, task_text(task, "local_root"), task_text(task, "owner_session_id"));

    if (!draft)
        return -1;
    json_set(task->op, draft, "predecessor_checkout_id", "%s", json_text(last, "checkout_id"));
    json_set(task->op, draft, "iteration", "%ld", dsh_json_int(last, "iteration", 1) + 1);
    DSH_JSON_EACH(member, last)
        if (dsh_list_has(DSH_LIST("source_session_id", "delegation_depth"), member->string))
            json_put(task->op, draft, member->string, cJSON_Duplicate(member, true));
    return materialize(task, draft, top);
}
