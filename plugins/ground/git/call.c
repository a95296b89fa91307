#include "call.h"
#include <unistd.h>

enum {
    MAX_STDERR_BYTES = 1 << 20
};

struct process {
    dsh_git_process handle;
    const char *verb;
    dsh_git_call call; /* only its input, flags and limit last */
};

/* Every other GIT_ variable could point git at another repository, or change what it prints. */
static bool is_inherited(const char *entry)
{
    static const char *const kept[] = {
        "GIT_AUTHOR_",         "GIT_COMMITTER_",   "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM",
        "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_",   "GIT_CONFIG_VALUE_",
        "GIT_EXEC_PATH",       "GIT_SSH",          "GIT_SSL_",          "GIT_LFS_"};

    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_str_has_prefix(entry, kept[i]))
            return true;
    return !g_str_has_prefix(entry, "GIT_");
}

static void add_all(dsh_names *list, const char *const *items)
{
    for (; items && *items; items++)
        dsh_names_add(list, *items);
}

static int find_program(struct program *program, dsh_op *op, const char *untrusted)
{
    const dsh_hooks *held = dsh_op_own(op, program->ctx->hooks(program->ctx, DSH_PROCESS_V1, NULL),
                                       (GDestroyNotify)dsh_hooks_release);
    dsh_buf *path = dsh_op_buf(op), *entries = dsh_op_buf(op);

    if (!held->count)
        return dsh_op_fail(op, DSH_E_CONFIG,
                           "git cannot be run without the row 'process'; enable it");
    const dsh_process_v1 *processes = held->items[0].table;

    if (processes->find(processes, "git", untrusted, path, op->err) < 0)
        return -1;
    processes->environment(processes, &(dsh_process_spec){.flags = DSH_PROCESS_INHERIT_ENV},
                           entries);
    dsh_str rest = entries->str;

    *program = (struct program){program->ctx, processes, path->ptr, dsh_op_names(op)};
    for (const char *entry; (entry = dsh_git_next_field(&rest));)
        if (is_inherited(entry))
            dsh_names_add(program->env, entry);
    add_all(program->env,
            DSH_LIST("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_EDITOR=:"));
    return 0;
}

/* Unlike -c, this takes a key with '=' in it. A git too old to know the option runs nothing. */
static void add_settings(dsh_op *op, const dsh_names *settings, dsh_names *argv, dsh_names *env)
{
    for (size_t i = 0; settings && i < settings->len; i += 2) {
        dsh_names_add(argv,
                      dsh_op_printf(op, "--config-env=%s=DSHC_GIT_%zu", settings->items[i], i));
        dsh_names_add(env, dsh_op_printf(op, "DSHC_GIT_%zu=%s", i, settings->items[i + 1]));
    }
}

static void add_call(dsh_op *op, const dsh_git_call *call, dsh_names *argv, dsh_names *env)
{
    if (!(call->flags & DSH_GIT_SEES_HOOKS))
        add_all(argv, DSH_LIST("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor="));
    if (call->flags & DSH_GIT_SMALL_INDEX)
        add_all(argv, DSH_LIST("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false",
                               "-c", "core.ignoreStat=false", "-c", "core.safecrlf=false"));
    if (call->flags & DSH_GIT_OFFLINE)
        add_all(env, DSH_LIST("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"));
    if (call->index)
        dsh_names_add(env, dsh_op_printf(op, "GIT_INDEX_FILE=%s", call->index));
    add_all(argv, call->args);
    add_all(env, call->env);
    dsh_names_add(argv, NULL);
    dsh_names_add(env, NULL);
}

static const char *verb_of(const char *const *args)
{
    while (dsh_same(*args, "-c"))
        args += 2;
    return *args;
}

static bool collect(void *data, int stream, dsh_str bytes)
{
    struct process *process = data;
    dsh_git_process *handle = &process->handle;

    if (stream == STDOUT_FILENO) {
        size_t room = (process->call.max_bytes ?: SIZE_MAX) - handle->out->len;

        dsh_buf_add(handle->out, (dsh_str){bytes.ptr, MIN(bytes.len, room)});
        handle->truncated |= bytes.len > room;
    } else if (handle->err->len < MAX_STDERR_BYTES) {
        dsh_buf_add(handle->err, bytes);
    }
    return !handle->truncated;
}

static int process_finish(dsh_git_process *handle)
{
    struct process *process = (struct process *)handle;
    const dsh_git_call *call = &process->call;
    dsh_op *op = handle->op;
    g_autoptr(dsh_child) child = g_steal_pointer(&handle->child);
    dsh_exit exit;

    if (child->finish(child, call->input, collect, process, op->cancel, &exit, op->err) < 0)
        return -1;
    handle->code = exit.code;
    if (exit.code == 0 || handle->truncated ||
        (exit.code == 1 && call->flags & DSH_GIT_MAY_SAY_NO) ||
        (exit.code > 0 && call->flags & DSH_GIT_MAY_FAIL))
        return 0;
    return dsh_op_fail(op, "git_error", "git %s failed: %s", process->verb,
                       dsh_git_complaint(handle));
}

static void process_stop(void *data)
{
    g_clear_pointer(&((dsh_git_process *)data)->child, dsh_child_release);
}

dsh_git_process *git_start(dsh_git_checkout *checkout, const dsh_git_call *call)
{
    dsh_op *op = checkout->op;
    struct program *program = checkout_of(checkout)->program;
    const char *untrusted = dsh_same(checkout->top, "/") ? NULL : checkout->top;

    if (dsh_cancel_check(op->cancel, op->err) < 0 ||
        (!program->path && find_program(program, op, untrusted) < 0))
        return NULL;
    dsh_names *argv = dsh_op_names(op), *env = dsh_op_names(op);

    dsh_names_add(argv, program->path);
    dsh_names_extend(env, program->env);
    add_settings(op, checkout_of(checkout)->settings, argv, env);
    add_call(op, call, argv, env);
    const dsh_process_spec spec = {
        .argv = argv->items,
        .env = env->items,
        .cwd = checkout->top,
        .fds = &op->lock,
        .fd_count = call->flags & DSH_GIT_WRITES && op->lock >= 0,
        .flags = DSH_PROCESS_STDIN | DSH_PROCESS_STDOUT | DSH_PROCESS_STDERR |
                 (call->flags & DSH_GIT_SUPERVISED ? 0 : DSH_PROCESS_LIGHT),
    };
    struct process *process = dsh_op_new(op, struct process);

    *process = (struct process){{op, program->processes->start(program->processes, &spec, op->err),
                                 dsh_op_buf(op), dsh_op_buf(op), .finish = process_finish},
                                verb_of(call->args),
                                *call};
    return process->handle.child ? dsh_op_own(op, process, process_stop) : NULL;
}

GStrv git_lines(const dsh_git_process *process)
{
    return dsh_op_own(process->op, g_strsplit(dsh_git_line(process), "\n", -1),
                      (GDestroyNotify)g_strfreev);
}

dsh_names *git_config(dsh_git_checkout *checkout, const char *keys)
{
    return dsh_git_settings(dsh_git_run(checkout, DSH_LIST("config", "-z", "--get-regexp", keys),
                                        .flags = DSH_GIT_MAY_SAY_NO | DSH_GIT_SEES_HOOKS));
}

int git_head(dsh_git_checkout *checkout, const char **commit, const char **ref)
{
    const dsh_git_process *head =
        dsh_git_run(checkout, DSH_LIST("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"),
                    .flags = DSH_GIT_MAY_FAIL);

    if (!head)
        return -1;
    GStrv lines = git_lines(head);

    if (head->code || g_strv_length(lines) < 2)
        return dsh_op_fail(checkout->op, "unborn_head",
                           "the branch in %s has no commit yet; make one first", checkout->name);
    *commit = lines[0];
    *ref = lines[1];
    return 0;
}

int git_check_idle(dsh_git_checkout *checkout)
{
    static const struct {
        const char *file, *what;
    } marks[] = {
        {"rebase-merge", "a rebase"},  {"rebase-apply", "a rebase"},
        {"MERGE_HEAD", "a merge"},     {"CHERRY_PICK_HEAD", "a cherry-pick"},
        {"REVERT_HEAD", "a revert"},   {"sequencer", "a cherry-pick or a revert"},
        {"BISECT_LOG", "a bisection"}, {"index.lock", "another git command"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        const char *path = dsh_op_printf(checkout->op, "%s/%s", checkout->git_dir, marks[i].file);

        if (access(path, F_OK) == 0)
            return dsh_op_fail(
                checkout->op, "local_busy",
                "%s is under way in %s (%s exists); finish or abort it, then try again",
                marks[i].what, checkout->name, path);
    }
    return 0;
}
