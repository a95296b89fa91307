/* Making a commit, and moving a ref and an index to it as one step that a crash cannot split. */
#include "journal.h"
#include "verbs.h"

const char *commit_tidy(struct task *task, const char *message)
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
    return commit_tidy(task, dsh_json_string(task->args, "message", fallback));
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

const char *commit_keep(const dsh_git_snapshot *at, const char *tree, const char *message)
{
    if (at->store->write(at->store, DSH_LIST(tree)) < 0)
        return NULL;
    return dsh_git_line(dsh_git_run(
        at->checkout, DSH_LIST("commit-tree", "--no-gpg-sign", "-p", at->head, "-m", message, tree),
        .env = DSH_LIST("GIT_AUTHOR_NAME=dshc", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=dshc",
                        "GIT_COMMITTER_EMAIL=")));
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
