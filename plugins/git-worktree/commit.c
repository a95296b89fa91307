/* Making a commit, and moving a ref and an index to it as one step that a crash cannot split. */
#include "index.h"
#include "journal.h"
#include "verbs.h"
#include <unistd.h>

enum {
    MAX_MESSAGE_BYTES = 1 << 20
};

static const char *tidy(struct task *task, const char *message)
{
    GString *text = g_string_new(message);

    g_string_replace(text, "\r\n", "\n", 0);
    char *tidied = job_own(&task->job, g_string_free(text, false), g_free);

    if (!*g_strstrip(tidied))
        return job_fail_null(&task->job, "invalid_input",
                             "the commit message is empty; give one with -m MESSAGE");
    return tidied;
}

const char *commit_message(struct task *task, const char *fallback)
{
    return tidy(task, dsh_json_string(task->args, "message", fallback));
}

static bool has_hook(struct task *task, const char *name)
{
    return access(job_printf(&task->job, "%s/%s", task->local.hooks_dir, name), X_OK) == 0;
}

static int run_hook(struct task *task, const char *name, const char *index, const char *argument)
{
    if (!has_hook(task, name))
        return 0;
    task_progress(task, job_printf(&task->job, "Running the %s hook", name));
    const struct git_process *hook =
        git_run(&task->local, DSH_LIST("hook", "run", name, "--", argument), .index = index,
                .flags = GIT_SEES_HOOKS | GIT_SUPERVISED | GIT_MAY_FAIL);

    if (hook && hook->code)
        return task_fail(task, "hook_failed",
                         "the %s hook refused the commit; have the task fixed, or add --no-verify:"
                         "\n%s",
                         name, git_complaint(hook));
    return hook ? 0 : -1;
}

/* What a hook stages could hold the user's other work, so it is never committed. */
static int check_index_kept(struct task *task, const char *index, const char *tree)
{
    const char *left = git_line(git_run(&task->local, DSH_LIST("write-tree"), .index = index));
    const GArray *changes = left ? tree_diff(task->store, tree, left) : NULL;

    if (!changes || !changes->len)
        return changes ? 0 : -1;
    return task_fail(task, "hook_failed",
                     "a hook staged changes to %s, which are no part of the reviewed task; make "
                     "them in the worktree, or add --no-verify",
                     job_names(&task->job, changes_paths(&task->job, changes)));
}

const char *commit_verify(struct task *task, struct snapshot *at, const char *tree,
                          const char *message)
{
    struct job *job = &task->job;

    if (!has_hook(task, "pre-commit") && !has_hook(task, "commit-msg"))
        return message;
    const char *index = job_scratch_file(job), *file = job_scratch_file(job);
    dsh_buf *edited = job_buf(job);

    if (index_draft(at, tree, job->scratch, basename(index)) < 0 ||
        dsh_file_save(file, dsh_str_of(job_printf(job, "%s\n", message)), job->err) < 0 ||
        run_hook(task, "pre-commit", index, NULL) < 0 ||
        run_hook(task, "commit-msg", index, file) < 0 || check_index_kept(task, index, tree) < 0 ||
        dsh_file_read_text(file, MAX_MESSAGE_BYTES, edited, job->err) < 0)
        return NULL;
    return tidy(task, edited->ptr);
}

const char *commit_create(const struct snapshot *at, const char *tree, const char *message,
                          bool may_sign)
{
    const struct checkout *checkout = at->checkout;
    /* `git commit-tree` does not read this setting itself. */
    const char *signs =
        may_sign ? git_line(git_run(checkout, DSH_LIST("config", "--bool", "commit.gpgSign"),
                                    .flags = GIT_MAY_SAY_NO))
                 : "false";

    if (!signs || store_write(at->store, DSH_LIST(tree)) < 0)
        return NULL;
    return git_line(
        git_run(checkout,
                DSH_LIST("commit-tree", dsh_same(signs, "true") ? "-S" : "--no-gpg-sign", "-p",
                         at->head, tree),
                .input = dsh_str_of(job_printf(checkout->job, "%s\n", message))));
}

static const char *read_ref(const struct checkout *checkout, const char *ref)
{
    return git_line(git_run(checkout, DSH_LIST("rev-parse", "--verify", "--quiet", ref),
                            .flags = GIT_MAY_SAY_NO));
}

int commit_land(struct task *task, cJSON *journal, struct snapshot *at, const char *commit,
                const char *index)
{
    struct job *job = &task->job;
    const char *reason =
        job_printf(job, "commit (dshc %s): worktree %.8s", json_text(journal, "kind"), task->id);

    json_set(job, journal, "ref", "%s", path_encode(job, at->ref));
    json_set(job, journal, "parent", "%s", at->head);
    json_set(job, journal, "commit", "%s", commit);
    json_set(job, journal, "index_tree", "%s", index);
    if (journal_begin(task, journal) < 0 || journal_secure(task, at, index) < 0 ||
        !git_run(at->checkout, DSH_LIST("update-ref", "-m", reason, at->ref, commit, at->head),
                 .flags = GIT_WRITES))
        return -1;
    return journal_release(task, at, index);
}

/* The tree is worked out anew, as the index may have changed, and `git gc` may have run. */
static int recover_index(struct task *task, const struct checkout *checkout, const char *ref)
{
    const cJSON *journal = task_part(task, "journal");
    const char *planned = json_text(journal, "index_tree");
    struct snapshot *now = snapshot_of_index(task->store, checkout, false);

    if (!now || !dsh_same(now->ref, ref) || dsh_same(now->trees.index, planned))
        return now ? 0 : -1;
    const char *tree = store_tree_of(task->store, json_text(journal, "commit"));

    if (checkout == &task->local)
        tree = tree_merge(task->store, store_tree_of(task->store, json_text(journal, "parent")),
                          tree, now->trees.index);
    if (!tree && dsh_error_is(task->job.err, TREE_CONFLICT))
        return task_fail(
            task, "recovery_unsafe",
            "the task is committed, but what is staged in %s overlaps it; unstage that",
            job_names(&task->job, task->store->conflicts));
    return !tree || index_prepare(now, tree) < 0 ? -1 : index_install(checkout);
}

int commit_recover(struct task *task, const struct checkout *checkout)
{
    const cJSON *journal = task_part(task, "journal");
    const char *ref = path_decode(&task->job, json_text(journal, "ref"));
    const char *parent = json_text(journal, "parent"), *commit = json_text(journal, "commit");
    const char *tip = read_ref(checkout, ref);

    if (!tip || dsh_same(tip, parent))
        return tip ? journal_cancel(task) : -1;
    int has_landed = git_contains(checkout, tip, commit);

    if (has_landed == 0)
        return task_fail(task, "recovery_unsafe",
                         "%s was being moved from %.8s to %.8s, and now has neither at its tip",
                         ref, parent, commit);
    if (has_landed < 0 || index_lock(checkout, task->id) < 0 ||
        recover_index(task, checkout, ref) < 0 || index_unlock(checkout, task->id) < 0)
        return -1;
    return 1;
}
