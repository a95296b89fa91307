/* Making a commit, and moving a ref and an index to it as one step that a crash cannot split. */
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
    char *tidied = dsh_op_own(task->op, g_string_free(text, false), g_free);

    if (!*g_strstrip(tidied))
        return dsh_op_fail_null(task->op, "invalid_input",
                                "the commit message is empty; give one with -m MESSAGE");
    return tidied;
}

const char *commit_message(struct task *task, const char *fallback)
{
    return tidy(task, dsh_json_string(task->args, "message", fallback));
}

static bool has_hook(struct task *task, const char *name)
{
    return access(dsh_op_printf(task->op, "%s/%s", task->local->hooks_dir, name), X_OK) == 0;
}

static int run_hook(struct task *task, const char *name, const char *index, const char *argument)
{
    if (!has_hook(task, name))
        return 0;
    task_progress(task, dsh_op_printf(task->op, "Running the %s hook", name));
    const dsh_git_process *hook =
        dsh_git_run(task->local, DSH_LIST("hook", "run", name, "--", argument), .index = index,
                    .flags = DSH_GIT_SEES_HOOKS | DSH_GIT_SUPERVISED | DSH_GIT_MAY_FAIL);

    if (hook && hook->code)
        return task_fail(task, "hook_failed",
                         "the %s hook refused the commit; have the task fixed, or add --no-verify:"
                         "\n%s",
                         name, dsh_git_complaint(hook));
    return hook ? 0 : -1;
}

/* What a hook stages could hold the user's other work, so it is never committed. */
static int check_index_kept(struct task *task, const char *index, const char *tree)
{
    const char *left =
        dsh_git_line(dsh_git_run(task->local, DSH_LIST("write-tree"), .index = index));
    const dsh_git_changes *changes = left ? task->store->diff(task->store, tree, left) : NULL;

    if (!changes || !changes->len)
        return changes ? 0 : -1;
    return task_fail(task, "hook_failed",
                     "a hook staged changes to %s, which are no part of the reviewed task; make "
                     "them in the worktree, or add --no-verify",
                     dsh_names_line(task->op, dsh_changes_paths(task->op, changes)));
}

const char *commit_verify(struct task *task, dsh_git_snapshot *at, const char *tree,
                          const char *message)
{
    dsh_op *op = task->op;

    if (!has_hook(task, "pre-commit") && !has_hook(task, "commit-msg"))
        return message;
    const char *index = dsh_op_scratch_file(op), *file = dsh_op_scratch_file(op);
    dsh_buf *edited = dsh_op_buf(op);

    if (at->draft_index(at, tree, index) < 0 ||
        dsh_file_save(file, dsh_str_of(dsh_op_printf(op, "%s\n", message)), op->err) < 0 ||
        run_hook(task, "pre-commit", index, NULL) < 0 ||
        run_hook(task, "commit-msg", index, file) < 0 || check_index_kept(task, index, tree) < 0 ||
        dsh_file_read_text(file, MAX_MESSAGE_BYTES, edited, op->err) < 0)
        return NULL;
    return tidy(task, edited->ptr);
}

const char *commit_create(const dsh_git_snapshot *at, const char *tree, const char *message,
                          bool may_sign)
{
    dsh_git_checkout *checkout = at->checkout;
    /* `git commit-tree` does not read this setting itself. */
    const char *signs =
        may_sign
            ? dsh_git_line(dsh_git_run(checkout, DSH_LIST("config", "--bool", "commit.gpgSign"),
                                       .flags = DSH_GIT_MAY_SAY_NO))
            : "false";

    if (!signs || at->store->write(at->store, DSH_LIST(tree)) < 0)
        return NULL;
    return dsh_git_line(
        dsh_git_run(checkout,
                    DSH_LIST("commit-tree", dsh_same(signs, "true") ? "-S" : "--no-gpg-sign", "-p",
                             at->head, tree),
                    .input = dsh_str_of(dsh_op_printf(checkout->op, "%s\n", message))));
}

static const char *read_ref(dsh_git_checkout *checkout, const char *ref)
{
    return dsh_git_line(dsh_git_run(checkout, DSH_LIST("rev-parse", "--verify", "--quiet", ref),
                                    .flags = DSH_GIT_MAY_SAY_NO));
}

int commit_land(struct task *task, cJSON *journal, dsh_git_snapshot *at, const char *commit,
                const char *index)
{
    dsh_op *op = task->op;
    const char *reason =
        dsh_op_printf(op, "commit (dshc %s): worktree %.8s", json_text(journal, "kind"), task->id);

    json_set(op, journal, "ref", "%s", dsh_path_encode(op, at->ref));
    json_set(op, journal, "parent", "%s", at->head);
    json_set(op, journal, "commit", "%s", commit);
    json_set(op, journal, "index_tree", "%s", index);
    if (journal_begin(task, journal) < 0 || journal_secure(task, at, index) < 0 ||
        !dsh_git_run(at->checkout, DSH_LIST("update-ref", "-m", reason, at->ref, commit, at->head),
                     .flags = DSH_GIT_WRITES))
        return -1;
    return journal_release(task, at, index);
}

/* The tree is worked out anew, as the index may have changed, and `git gc` may have run. */
static int recover_index(struct task *task, dsh_git_checkout *checkout, const char *ref)
{
    const cJSON *journal = task_part(task, "journal");
    const char *planned = json_text(journal, "index_tree");
    dsh_git_snapshot *now = checkout->read_index(checkout, task->store, NULL, false);

    if (!now || !dsh_same(now->ref, ref) || dsh_same(now->trees.index, planned))
        return now ? 0 : -1;
    const char *tree = task->store->tree_of(task->store, json_text(journal, "commit"));

    if (checkout == task->local)
        tree = task->store->merge(task->store,
                                  task->store->tree_of(task->store, json_text(journal, "parent")),
                                  tree, now->trees.index);
    if (!tree && dsh_error_is(task->op->err, DSH_GIT_E_CONFLICT))
        return task_fail(
            task, "recovery_unsafe",
            "the task is committed, but what is staged in %s overlaps it; unstage that",
            dsh_names_line(task->op, task->store->conflicts));
    return !tree || now->draft_index(now, tree, NULL) < 0 ? -1 : checkout->install_index(checkout);
}

int commit_recover(struct task *task, dsh_git_checkout *checkout)
{
    const cJSON *journal = task_part(task, "journal");
    const char *ref = dsh_path_decode(task->op, json_text(journal, "ref"));
    const char *parent = json_text(journal, "parent"), *commit = json_text(journal, "commit");
    const char *tip = read_ref(checkout, ref);

    if (!tip || dsh_same(tip, parent))
        return tip ? journal_cancel(task) : -1;
    int has_landed = dsh_git_contains(checkout, tip, commit);

    if (has_landed == 0)
        return task_fail(task, "recovery_unsafe",
                         "%s was being moved from %.8s to %.8s, and now has neither at its tip",
                         ref, parent, commit);
    if (has_landed < 0 || checkout->lock_index(checkout, task->id) < 0 ||
        recover_index(task, checkout, ref) < 0 || checkout->unlock_index(checkout, task->id) < 0)
        return -1;
    return 1;
}
