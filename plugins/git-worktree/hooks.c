/* The pre-commit and commit-msg hooks. A hook may call any file that the task has changed, so until
 * the user has seen the task it runs in the sandbox. */
#include "verbs.h"
#include <dsh/sandbox.h>
#include <dshlib/process.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_MESSAGE_BYTES = 1 << 20,
    MAX_OUTPUT_BYTES = 1 << 20,
};

/* The index and the message lie in dshc's home, which the sandbox hides. So they go in as
 * descriptors 3 and 4, and come back as 5 and 6. $1 is the hooks folder, and $2 the hook. */
static const char confined_script[] =
    "d=$(mktemp -d) && cat <&3 >\"$d/index\" && cat <&4 >\"$d/message\" || exit\n"
    "[ \"$2\" = commit-msg ] && set -- \"$@\" -- \"$d/message\"\n"
    "hooks=$1 && shift\n"
    "GIT_INDEX_FILE=$d/index GIT_EDITOR=: git -c \"core.hooksPath=$hooks\" hook run \"$@\" "
    "3<&- 4<&- 5>&- 6>&- || exit\n"
    "cat \"$d/index\" >&5 && cat \"$d/message\" >&6 && rm -r \"$d\"";

/* What the hooks are given, and may change. */
struct draft {
    const char *index, *message; /* files */
    bool is_confined;
};

static bool has_hook(struct task *task, const char *name)
{
    return access(dsh_op_printf(task->op, "%s/%s", task->local->hooks_dir, name), X_OK) == 0;
}

static bool collect(void *output, G_GNUC_UNUSED int stream, dsh_str bytes)
{
    if (((dsh_buf *)output)->len < MAX_OUTPUT_BYTES)
        dsh_buf_add(output, bytes);
    return true;
}

static dsh_child *start_confined(struct task *task, const dsh_sandbox_v1 *sandbox,
                                 const dsh_process_spec *spec)
{
    dsh_error why = {.message = "the row 'sandbox' is not running"};
    const char *strength =
        sandbox ? sandbox->strength(sandbox, NULL, task->local->top, &why) : NULL;
    dsh_child *child = dsh_same(strength, DSH_SANDBOX_FULL)
                           ? sandbox->start(sandbox, NULL, task->local->top, spec, &why)
                           : NULL;

    if (child)
        return child;
    return dsh_op_fail_null(
        task->op, "confirmation_required",
        "the hooks may run what the agent wrote, and cannot be confined here (%s); read the task "
        "with `dshc worktree diff %.8s`, then add --confirm, or skip them with --no-verify",
        dsh_same(strength, DSH_SANDBOX_PARTIAL) ? "the sandbox cannot protect .git" : why.message,
        task->id);
}

static const dsh_git_process *run_confined(struct task *task, const char *name, struct draft *draft)
{
    dsh_op *op = task->op;
    const struct draft left = {dsh_op_scratch_file(op), dsh_op_scratch_file(op), true};
    DSH_ACQUIRE(dsh_sandbox_v1, sandbox, op->ctx, DSH_SANDBOX_V1);
    DSH_FD(index) = open(draft->index, O_RDONLY | O_CLOEXEC);
    DSH_FD(message) = open(draft->message, O_RDONLY | O_CLOEXEC);
    DSH_FD(new_index) = open(left.index, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    DSH_FD(new_message) = open(left.message, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const dsh_process_spec spec = {
        .argv = DSH_LIST("/bin/sh", "-c", confined_script, "sh", task->local->hooks_dir, name),
        .cwd = task->local->top,
        .fds = (int[]){index, message, new_index, new_message},
        .fd_count = 4,
        .flags = DSH_PROCESS_STDOUT | DSH_PROCESS_MERGE | DSH_PROCESS_INHERIT_ENV,
    };

    if (index < 0 || message < 0 || new_index < 0 || new_message < 0) {
        dsh_error_errno(op->err, "cannot write in '%s'", op->scratch);
        return NULL;
    }
    g_autoptr(dsh_child) child = start_confined(task, sandbox, &spec);
    dsh_git_process *hook = dsh_op_new(op, dsh_git_process);
    dsh_exit exit;

    *hook = (dsh_git_process){op, .err = dsh_op_buf(op)};
    if (!child ||
        child->finish(child, dsh_str_of(""), collect, hook->err, op->cancel, &exit, op->err) < 0)
        return NULL;
    hook->code = exit.code;
    *draft = left;
    return hook;
}

static int run_hook(struct task *task, const char *name, struct draft *draft)
{
    if (!has_hook(task, name))
        return 0;
    task_progress(task, dsh_op_printf(task->op, "Running the %s hook", name));
    const dsh_git_process *hook =
        draft->is_confined
            ? run_confined(task, name, draft)
            : dsh_git_run(task->local,
                          DSH_LIST("hook", "run", name, "--",
                                   dsh_same(name, "commit-msg") ? draft->message : NULL),
                          .index = draft->index,
                          .flags = DSH_GIT_SEES_HOOKS | DSH_GIT_SUPERVISED | DSH_GIT_MAY_FAIL);

    if (hook && hook->code)
        return task_fail(
            task, "hook_failed",
            "the %s hook refused the commit; have the task fixed, or add --no-verify%s:\n%s", name,
            draft->is_confined ? ". It ran in the sandbox; --confirm runs it outside" : "",
            dsh_git_complaint(hook));
    return hook ? 0 : -1;
}

/* What a hook stages could hold the user's other work, so it is never committed. */
static int check_index_kept(struct task *task, const char *index, const char *tree)
{
    const dsh_git_snapshot *left = task->local->read_index(task->local, task->store, index, false);
    const dsh_git_changes *changes =
        left ? task->store->diff(task->store, tree, left->trees.index) : NULL;

    if (!changes || !changes->len)
        return changes ? 0 : -1;
    return task_fail(task, "hook_failed",
                     "a hook staged changes to %s, which are no part of the reviewed task; make "
                     "them in the worktree, or add --no-verify",
                     dsh_names_line(task->op, dsh_changes_paths(task->op, changes)));
}

const char *hooks_verify(struct task *task, dsh_git_snapshot *at, const char *tree,
                         const char *message, bool confine)
{
    dsh_op *op = task->op;

    if (!has_hook(task, "pre-commit") && !has_hook(task, "commit-msg"))
        return message;
    struct draft draft = {dsh_op_scratch_file(op), dsh_op_scratch_file(op), confine};
    dsh_buf *edited = dsh_op_buf(op);

    /* A split index is whole only beside its other half. */
    if (at->draft_index(at, tree, draft.index) < 0 ||
        (confine && !dsh_git_run(task->local, DSH_LIST("update-index", "--no-split-index"),
                                 .index = draft.index)) ||
        dsh_file_save(draft.message, dsh_str_of(dsh_op_printf(op, "%s\n", message)), op->err) < 0 ||
        run_hook(task, "pre-commit", &draft) < 0 || run_hook(task, "commit-msg", &draft) < 0 ||
        check_index_kept(task, draft.index, tree) < 0 ||
        dsh_file_read_text(draft.message, MAX_MESSAGE_BYTES, edited, op->err) < 0)
        return NULL;
    return commit_tidy(task, edited->ptr);
}
