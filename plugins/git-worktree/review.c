/* What the task has changed, and the review that offers it to the user. */
#include "verbs.h"
#include <dshlib/guarded.h>
#include <stdlib.h>

/* If the task has taken in Local's commits, or Local the task's, those are no part of the task. */
static const char *find_base(struct task *task, const char *ours, const char *theirs)
{
    const char *base = task_text(task, "base_oid");

    if (dsh_same(ours, base) || dsh_same(theirs, base))
        return base;
    const char *shared = dsh_git_line(dsh_git_run(task->local, DSH_LIST("merge-base", ours, theirs),
                                                  .flags = DSH_GIT_MAY_SAY_NO));

    if (!shared || (!dsh_same(shared, ours) && !dsh_same(shared, theirs)))
        return shared ? base : NULL;
    int follows = dsh_git_contains(task->local, shared, base);

    return follows < 0 ? NULL : follows ? shared : base;
}

static int refuse_nested(struct task *task, const dsh_names *paths)
{
    if (!paths->len)
        return 0;
    return task_fail(task, "nested_repository",
                     "the worktree has work in a submodule or an embedded repository, which cannot "
                     "be delivered: %s; undo it or move it out",
                     dsh_names_line(task->op, paths));
}

int review_find_work(struct task *task, dsh_git_snapshot *isolated, const char *local_head,
                     struct work *work)
{
    *work = (struct work){isolated, find_base(task, local_head, isolated->head), NULL, NULL};
    work->base = task->store->tree_of(task->store, work->base_commit);
    work->changes = task->store->diff(task->store, work->base, isolated->trees.files);
    return work->changes ? 0 : -1;
}

int review_scan(struct task *task, struct work *work)
{
    const char *head, *ref;

    if (task_open_isolated(task) < 0)
        return -1;
    dsh_git_snapshot *isolated = task->isolated->scan(task->isolated, task->store);

    if (!isolated || task->local->head(task->local, &head, &ref) < 0 || !dsh_git_scanned(isolated))
        return -1;
    return review_find_work(task, isolated, head, work);
}

/* Git runs in a submodule only if its config is in the repository, where no tool can write. */
static int holds_work(struct task *task, int top, const char *path)
{
    dsh_op *op = task->op;

    struct stat info;

    if (dsh_disk_stat(top, path, &info) < 0)
        return dsh_op_fail_errno(op, "cannot look at '%s'", path);
    if (!S_ISDIR(info.st_mode))
        return 0;
    const dsh_names *names = dsh_disk_list(op, top, path);

    if (!names || !names->len)
        return names ? 0 : -1;
    const char *folder = dsh_op_printf(op, "%s/%s", task->isolated->top, path);
    dsh_git_checkout *module =
        task->isolated->sibling(task->isolated, folder, dsh_git_pointer(op, folder, ".git"));

    if (!module->git_dir || !dsh_path_within(module->git_dir, task->isolated->git_dir))
        return 1;
    if (module->run_filters_in(module, task->local->top) < 0)
        return -1;
    dsh_git_snapshot *inner = dsh_git_scanned(module->scan(module, module->store(module)));

    if (!inner)
        return -1;
    return !dsh_same(inner->trees.head, inner->trees.files) ||
           !dsh_same(inner->trees.head, inner->trees.index) || inner->nested->len;
}

int review_check_nested(struct task *task, const dsh_git_snapshot *isolated)
{
    dsh_names *paths = dsh_op_names(task->op);
    int top = dsh_disk_open(task->op, task->isolated->top);
    const dsh_git_process *listing =
        top < 0 ? NULL : dsh_git_run(task->isolated, DSH_LIST("ls-files", "-s", "-z"));

    if (!listing)
        return -1;
    dsh_str rest = listing->out->str;

    dsh_names_extend(paths, isolated->nested);
    for (const char *line; !isolated->nested->len && (line = dsh_git_next_field(&rest));) {
        const char *path = strchrnul(line, '\t') + 1;
        int found = g_str_has_prefix(line, "160000 ") ? holds_work(task, top, path) : 0;

        if (found < 0)
            return -1;
        if (found)
            dsh_names_add(paths, path);
    }
    return refuse_nested(task, paths);
}

/* A change that Local's HEAD has too was inherited from it. */
static int check_scope(struct task *task, const struct work *work)
{
    dsh_op *op = task->op;
    dsh_names *outside = dsh_op_names(op), *modules = dsh_op_names(op);
    const char *head, *ref, *tree = NULL;
    dsh_git_leaf inherited;

    DSH_EACH(change, work->changes) {
        bool is_module =
            change->before.mode == DSH_GIT_SUBMODULE || change->after.mode == DSH_GIT_SUBMODULE;
        g_autofree char *path = g_build_filename(task->local->top, change->path, NULL);

        if (!is_module && dsh_path_within(path, task_text(task, "local_root")))
            continue;
        if (!tree && task->local->head(task->local, &head, &ref) == 0)
            tree = task->store->tree_of(task->store, head);
        if (task->store->find(task->store, tree, change->path, &inherited) < 0)
            return -1;
        if (!dsh_git_same(inherited, change->after))
            dsh_names_add(is_module ? modules : outside, change->path);
    }
    if (outside->len)
        return task_fail(
            task, "operation_not_allowed",
            "the task changes files outside its project: %s; undo that in the worktree",
            dsh_names_line(op, outside));
    return refuse_nested(task, modules);
}

/* The real paths of the hooks folder and of what its hooks link to. */
static dsh_names *find_hooks(struct task *task)
{
    dsh_names *paths = dsh_op_names(task->op);
    const char *folder = task->local->hooks_dir;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    dsh_names_add(paths, dsh_op_own(task->op, realpath(folder, NULL), free) ?: (char *)folder);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *hook = g_build_filename(folder, name, NULL);
        char *real = g_file_test(hook, G_FILE_TEST_IS_SYMLINK) ? realpath(hook, NULL) : NULL;

        if (real)
            dsh_names_add(paths, dsh_op_own(task->op, real, free));
    }
    return paths;
}

/* Adds each word of a filter's or a driver's command, as a path in Local. */
static void add_drivers(struct task *task, dsh_names *paths)
{
    const dsh_names *settings =
        task->local->config(task->local, "^(filter\\..*\\.(clean|smudge|process)|merge\\..*\\."
                                         "driver|diff\\..*\\.(command|textconv))$");

    for (size_t i = 1; settings && i < settings->len; i += 2) {
        g_auto(GStrv) words = NULL;

        g_shell_parse_argv(settings->items[i], NULL, &words, NULL);
        for (char **word = words; word && *word; word++) {
            char *path =
                dsh_op_own(task->op, g_canonicalize_filename(*word, task->local->top), g_free);

            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                dsh_names_add(paths, path);
        }
    }
}

dsh_names *review_find_sensitive(struct task *task, const dsh_git_changes *changes)
{
    dsh_names *hooks = find_hooks(task), *found = dsh_op_names(task->op);

    add_drivers(task, hooks);
    DSH_EACH(change, changes) {
        g_autofree char *path = g_build_filename(task->local->top, change->path, NULL);
        bool is_sensitive =
            dsh_list_has(DSH_LIST(".gitattributes", ".lfsconfig"), basename(path)) ||
            dsh_path_is_guarded(change->path);

        for (size_t i = 0; i < hooks->len; i++)
            is_sensitive |=
                dsh_path_within(path, hooks->items[i]) || dsh_path_within(hooks->items[i], path);
        if (is_sensitive)
            dsh_names_add(found, change->path);
    }
    return found;
}

/* A file that `resolve` has marked must not be delivered with its markers. */
static int check_resolved(struct task *task, const dsh_git_snapshot *isolated)
{
    dsh_op *op = task->op;
    dsh_names *marked = dsh_op_names(op);

    DSH_JSON_EACH(stored, task_part(task, "unresolved")) {
        const char *path = dsh_path_decode(op, stored->valuestring);
        dsh_git_leaf leaf;
        DSH_BUF(text);

        if (task->store->find(task->store, isolated->trees.files, path, &leaf) < 0 ||
            (S_ISREG(leaf.mode) &&
             task->store->blob(task->store, path, leaf.id, SIZE_MAX, &text) < 0))
            return -1;
        if (strstr(text.ptr, "<<<<<<< " TASK_LABEL) || strstr(text.ptr, ">>>>>>> " LOCAL_LABEL))
            dsh_names_add(marked, path);
    }
    if (marked->len)
        return task_fail(task, "apply_conflict",
                         "the worktree still has conflict markers in %s; resolve them there first",
                         dsh_names_line(op, marked));
    return 0;
}

int review_check_work(struct task *task, const struct work *work)
{
    if (task->isolated->check_idle(task->isolated) < 0 ||
        review_check_nested(task, work->isolated) < 0)
        return -1;
    return check_resolved(task, work->isolated) < 0 ? -1 : check_scope(task, work);
}

int review_add(struct task *task, const struct work *work)
{
    const char *const *reported =
        DSH_LIST("summary", "details", "validation_status", "validation_summary", "tests",
                 "suggested_commit_message");
    dsh_op *op = task->op;
    const dsh_git_snapshot *isolated = work->isolated;
    char id[DSH_UUID_SIZE];

    if (review_check_work(task, work) < 0)
        return -1;
    dsh_uuid(id);
    json_set(op, task->record, "review",
             "{'review_id':%s,'created_at':%ld,'fingerprint':%s,'tree':%s,'file_count':%zu,"
             "'summary':'','validation_status':'not_run','tests':[]}",
             id, dsh_unix_ms(), snapshot_fingerprint(isolated), isolated->trees.files,
             (size_t)work->changes->len);
    cJSON *review = task_part(task, "review");

    DSH_JSON_EACH(member, task->args)
        if (dsh_list_has(reported, member->string))
            json_put(op, review, member->string, cJSON_Duplicate(member, true));
    json_put(op, review, "changed_files",
             dsh_names_json(dsh_changes_paths(op, work->changes), MAX_LISTED_FILES));
    json_put(op, review, "sensitive_files",
             dsh_names_json(review_find_sensitive(task, work->changes), MAX_LISTED_FILES));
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
        json_set(task->op, task->args, "suggested_commit_message", "%s", message);
    if (task_open_isolated(task) < 0)
        return -1;
    /* Until a new worktree's index has been written again, every scan reads all of its files. */
    if (!dsh_git_run(
            task->isolated,
            DSH_LIST("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"),
            .flags = DSH_GIT_MAY_FAIL | DSH_GIT_WRITES) ||
        review_scan(task, &work) < 0 || review_add(task, &work) < 0 ||
        task->store->write(task->store, DSH_LIST(work.isolated->trees.files)) < 0)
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

const char *review_names_changed(struct task *task, const dsh_git_snapshot *isolated,
                                 const char *tree)
{
    const dsh_git_changes *changes = task->store->diff(task->store, tree, isolated->trees.files);

    if (changes && changes->len)
        return dsh_names_line(task->op, dsh_changes_paths(task->op, changes));
    return changes ? "its HEAD or its index" : "some of its files";
}

int review_check_current(struct task *task, const dsh_git_snapshot *isolated)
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

int review_require_current(struct task *task, const dsh_git_snapshot *isolated)
{
    if (review_check_current(task, isolated) == 0)
        return 0;
    if (dsh_error_is(task->op->err, "stale_isolated") && state_of(task->record) == STATE_READY)
        task_attempt(task, continue_run);
    return -1;
}
