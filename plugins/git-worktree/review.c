/* What the task has changed, and the review that offers it to the user. */
#include "verbs.h"
#include <stdlib.h>

/* If the task has taken in Local's commits, or Local the task's, those are no part of the task. */
static const char *find_base(struct task *task, const char *ours, const char *theirs)
{
    const char *base = task_text(task, "base_oid");

    if (dsh_same(ours, base) || dsh_same(theirs, base))
        return base;
    const char *shared = git_line(
        git_run(&task->local, DSH_LIST("merge-base", ours, theirs), .flags = GIT_MAY_SAY_NO));

    if (!shared || (!dsh_same(shared, ours) && !dsh_same(shared, theirs)))
        return shared ? base : NULL;
    int follows = git_contains(&task->local, shared, base);

    return follows < 0 ? NULL : follows ? shared : base;
}

static int refuse_nested(struct task *task, const GPtrArray *paths)
{
    if (!paths->len)
        return 0;
    return task_fail(task, "nested_repository",
                     "the worktree has work in a submodule or an embedded repository, which cannot "
                     "be delivered: %s; undo it or move it out",
                     job_names(&task->job, paths));
}

int review_find_work(struct task *task, struct snapshot *isolated, const char *local_head,
                     struct work *work)
{
    *work = (struct work){isolated, find_base(task, local_head, isolated->head), NULL, NULL};
    work->base = store_tree_of(task->store, work->base_commit);
    work->changes = tree_diff(task->store, work->base, isolated->trees.files);
    return work->changes ? 0 : -1;
}

int review_scan(struct task *task, struct work *work)
{
    const char *head, *ref;

    if (task_open_isolated(task) < 0)
        return -1;
    struct snapshot *isolated = snapshot_begin(task->store, &task->isolated, false);

    if (!isolated || git_head(&task->local, &head, &ref) < 0 || !snapshot_end(isolated, NULL, NULL))
        return -1;
    return review_find_work(task, isolated, head, work);
}

/* Git runs in a submodule only if its config is in the repository, where no tool can write. */
static int holds_work(struct task *task, int top, const char *path)
{
    struct job *job = &task->job;
    struct checkout module = task->isolated;
    struct stat info;

    if (disk_stat(top, path, &info) < 0)
        return job_fail_errno(job, "cannot look at '%s'", path);
    if (!S_ISDIR(info.st_mode))
        return 0;
    const GPtrArray *names = disk_list(job, top, path);

    if (!names || !names->len)
        return names ? 0 : -1;
    module.top = job_printf(job, "%s/%s", task->isolated.top, path);
    module.git_dir = git_pointer(job, module.top, ".git");
    if (!module.git_dir || !dsh_path_within(module.git_dir, task->isolated.git_dir))
        return 1;
    if (git_run_filters_in(&module, task->local.top) < 0)
        return -1;
    struct snapshot *inner =
        snapshot_end(snapshot_begin(store_new(&module), &module, false), NULL, NULL);

    if (!inner)
        return -1;
    return !dsh_same(inner->trees.head, inner->trees.files) ||
           !dsh_same(inner->trees.head, inner->trees.index) || inner->nested->len;
}

int review_check_nested(struct task *task, const struct snapshot *isolated)
{
    GPtrArray *paths = job_list(&task->job);
    int top = disk_open(&task->job, task->isolated.top);
    const struct git_process *listing =
        top < 0 ? NULL : git_run(&task->isolated, DSH_LIST("ls-files", "-s", "-z"));

    if (!listing)
        return -1;
    dsh_str rest = listing->out->str;

    g_ptr_array_extend(paths, isolated->nested, NULL, NULL);
    for (const char *line; !isolated->nested->len && (line = git_next_field(&rest));) {
        const char *path = strchrnul(line, '\t') + 1;
        int found = g_str_has_prefix(line, "160000 ") ? holds_work(task, top, path) : 0;

        if (found < 0)
            return -1;
        if (found)
            g_ptr_array_add(paths, (char *)path);
    }
    return refuse_nested(task, paths);
}

/* A change that Local's HEAD has too was inherited from it. */
static int check_scope(struct task *task, const struct work *work)
{
    struct job *job = &task->job;
    GPtrArray *outside = job_list(job), *modules = job_list(job);
    const char *head, *ref, *tree = NULL;
    struct leaf inherited;

    EACH_ITEM(struct change, change, work->changes) {
        bool is_module =
            change->before.mode == MODE_SUBMODULE || change->after.mode == MODE_SUBMODULE;
        g_autofree char *path = g_build_filename(task->local.top, change->path, NULL);

        if (!is_module && dsh_path_within(path, task_text(task, "local_root")))
            continue;
        if (!tree && git_head(&task->local, &head, &ref) == 0)
            tree = store_tree_of(task->store, head);
        if (tree_find(task->store, tree, change->path, &inherited) < 0)
            return -1;
        if (!leaf_same(inherited, change->after))
            g_ptr_array_add(is_module ? modules : outside, (char *)change->path);
    }
    if (outside->len)
        return task_fail(
            task, "operation_not_allowed",
            "the task changes files outside its project: %s; undo that in the worktree",
            job_names(job, outside));
    return refuse_nested(task, modules);
}

/* The real paths of the hooks folder and of what its hooks link to. */
static GPtrArray *find_hooks(struct task *task)
{
    GPtrArray *paths = job_list(&task->job);
    const char *folder = task->local.hooks_dir;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    g_ptr_array_add(paths, job_own(&task->job, realpath(folder, NULL), free) ?: (char *)folder);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *hook = g_build_filename(folder, name, NULL);
        char *real = g_file_test(hook, G_FILE_TEST_IS_SYMLINK) ? realpath(hook, NULL) : NULL;

        if (real)
            g_ptr_array_add(paths, job_own(&task->job, real, free));
    }
    return paths;
}

GPtrArray *review_find_sensitive(struct task *task, const GArray *changes)
{
    /* Besides git's own files, those that the common hook managers take their commands from. */
    const char *const *names = DSH_LIST(".gitattributes", ".lfsconfig", ".pre-commit-config.yaml",
                                        "lefthook.yml", ".lefthook.yml");
    const GPtrArray *hooks = find_hooks(task);
    GPtrArray *found = job_list(&task->job);

    EACH_ITEM(struct change, change, changes) {
        g_autofree char *path = g_build_filename(task->local.top, change->path, NULL);
        bool is_sensitive = dsh_list_has(names, basename(path)) ||
                            strstr(path + strlen(task->local.top), "/.husky/");

        for (guint i = 0; i < hooks->len; i++)
            is_sensitive |=
                dsh_path_within(path, hooks->pdata[i]) || dsh_path_within(hooks->pdata[i], path);
        if (is_sensitive)
            g_ptr_array_add(found, (char *)change->path);
    }
    return found;
}

int review_check_work(struct task *task, const struct work *work)
{
    if (git_check_idle(&task->isolated) < 0 || review_check_nested(task, work->isolated) < 0)
        return -1;
    return check_scope(task, work);
}

int review_add(struct task *task, const struct work *work)
{
    const char *const *reported =
        DSH_LIST("summary", "details", "validation_status", "validation_summary", "tests",
                 "suggested_commit_message");
    struct job *job = &task->job;
    const struct snapshot *isolated = work->isolated;
    char id[DSH_UUID_SIZE];

    if (review_check_work(task, work) < 0)
        return -1;
    dsh_uuid(id);
    json_set(job, task->record, "review",
             "{'review_id':%s,'created_at':%ld,'fingerprint':%s,'tree':%s,'file_count':%zu,"
             "'summary':'','validation_status':'not_run','tests':[]}",
             id, dsh_unix_ms(), snapshot_fingerprint(isolated), isolated->trees.files,
             (size_t)work->changes->len);
    cJSON *review = task_part(task, "review");

    DSH_JSON_EACH(member, task->args)
        if (dsh_list_has(reported, member->string))
            json_put(job, review, member->string, cJSON_Duplicate(member, true));
    json_put(job, review, "changed_files",
             json_names(changes_paths(job, work->changes), MAX_LISTED_FILES));
    json_put(job, review, "sensitive_files",
             json_names(review_find_sensitive(task, work->changes), MAX_LISTED_FILES));
    return 0;
}

int ready_run(struct task *task)
{
    const char *suggested = dsh_json_string(task->args, "suggested_commit_message", NULL);
    const char *message = dsh_json_string(task->args, "message", suggested);
    struct work work;

    if (message && !(message = commit_message(task, message)))
        return -1;
    if (message)
        json_set(&task->job, task->args, "suggested_commit_message", "%s", message);
    if (task_open_isolated(task) < 0)
        return -1;
    /* Until a new worktree's index has been written again, every scan reads all of its files. */
    if (!git_run(&task->isolated,
                 DSH_LIST("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"),
                 .flags = GIT_MAY_FAIL | GIT_WRITES) ||
        review_scan(task, &work) < 0 || review_add(task, &work) < 0 ||
        store_write(task->store, DSH_LIST(work.isolated->trees.files)) < 0)
        return -1;
    task_enter(task, STATE_READY);
    return task_save(task);
}

int continue_run(struct task *task)
{
    if (state_of(task->record) == STATE_WORKING)
        return 0;
    task_enter(task, STATE_WORKING);
    task_say(task, "The review is dropped.");
    return task_save(task);
}

const char *review_names_changed(struct task *task, const struct snapshot *isolated,
                                 const char *tree)
{
    const GArray *changes = tree_diff(task->store, tree, isolated->trees.files);

    if (changes && changes->len)
        return job_names(&task->job, changes_paths(&task->job, changes));
    return changes ? "its HEAD or its index" : "some of its files";
}

int review_check_current(struct task *task, const struct snapshot *isolated)
{
    const cJSON *review = task_part(task, "review");

    if (!review)
        return 0;
    if (dsh_same(json_text(review, "fingerprint"), snapshot_fingerprint(isolated)))
        return refuse_nested(task, isolated->nested);
    return task_fail(task, "stale_isolated",
                     "the worktree has changed since its review (%s); ask for a new review, or run "
                     "`dshc worktree ready %.8s`",
                     review_names_changed(task, isolated, json_text(review, "tree")), task->id);
}

int review_require_current(struct task *task, const struct snapshot *isolated)
{
    if (review_check_current(task, isolated) == 0)
        return 0;
    if (dsh_error_is(task->job.err, "stale_isolated") && state_of(task->record) == STATE_READY)
        task_attempt(task, continue_run);
    return -1;
}
