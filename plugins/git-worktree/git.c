#include "git.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    COMPLAINT_BYTES = 1000,
    MAX_STDERR_BYTES = 1 << 20,
    MAX_NOTE_BYTES = 8192,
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

static void add_all(GPtrArray *list, const char *const *items)
{
    for (; items && *items; items++)
        g_ptr_array_add(list, (char *)*items);
}

static int find_git(const struct checkout *checkout, const dsh_process_v1 *processes)
{
    struct job *job = checkout->job;
    dsh_buf *path = job_buf(job), *entries = job_buf(job);

    if (processes->find(processes, "git", checkout->top, path, job->err) < 0)
        return -1;
    processes->environment(processes, &(dsh_process_spec){.flags = DSH_PROCESS_INHERIT_ENV},
                           entries);
    dsh_str rest = entries->str;

    job->git = path->ptr;
    job->env = job_list(job);
    for (const char *entry; (entry = git_next_field(&rest));)
        if (is_inherited(entry))
            g_ptr_array_add(job->env, (char *)entry);
    add_all(job->env, DSH_LIST("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_EDITOR=:"));
    return 0;
}

static void build_arguments(GPtrArray *argv, const GPtrArray *settings, const struct git_call *call)
{
    for (guint i = 0; settings && i < settings->len; i++)
        add_all(argv, DSH_LIST("-c", settings->pdata[i]));
    if (!(call->flags & GIT_SEES_HOOKS))
        add_all(argv, DSH_LIST("-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"));
    if (call->flags & GIT_SMALL_INDEX)
        add_all(argv, DSH_LIST("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false",
                               "-c", "core.ignoreStat=false", "-c", "core.safecrlf=false"));
    add_all(argv, call->args);
    g_ptr_array_add(argv, NULL);
}

static const char *verb_of(const char *const *args)
{
    while (dsh_same(*args, "-c"))
        args += 2;
    return *args;
}

static void process_stop(void *data)
{
    g_clear_pointer(&((struct git_process *)data)->child, dsh_child_release);
}

struct git_process *git_start(const struct checkout *checkout, const struct git_call *call)
{
    struct job *job = checkout->job;
    const dsh_process_v1 *processes = job->ctx->service(job->ctx, DSH_PROCESS_V1);

    if (dsh_cancel_check(job->cancel, job->err) < 0 ||
        (!job->git && find_git(checkout, processes) < 0))
        return NULL;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_autoptr(GPtrArray) env = g_ptr_array_new();

    g_ptr_array_add(argv, (char *)job->git);
    build_arguments(argv, checkout->settings, call);
    g_ptr_array_extend(env, job->env, NULL, NULL);
    add_all(env, call->env);
    if (call->index)
        g_ptr_array_add(env, (char *)job_printf(job, "GIT_INDEX_FILE=%s", call->index));
    g_ptr_array_add(env, NULL);
    const dsh_process_spec spec = {
        .argv = (const char *const *)argv->pdata,
        .env = (const char *const *)env->pdata,
        .cwd = checkout->top,
        .fds = &job->lock,
        .fd_count = call->flags & GIT_WRITES && job->lock >= 0,
        .flags = DSH_PROCESS_STDIN | DSH_PROCESS_STDOUT | DSH_PROCESS_STDERR |
                 (call->flags & GIT_SUPERVISED ? 0 : DSH_PROCESS_LIGHT),
    };
    struct git_process *process = job_new(job, struct git_process);

    *process = (struct git_process){.job = job,
                                    .verb = verb_of(call->args),
                                    .input = call->input,
                                    .flags = call->flags,
                                    .child = processes->start(processes, &spec, job->err),
                                    .out = job_buf(job),
                                    .err = job_buf(job)};
    return process->child ? job_own(job, process, process_stop) : NULL;
}

static bool collect(void *data, int stream, dsh_str bytes)
{
    const struct git_process *process = data;

    if (stream == STDOUT_FILENO)
        dsh_buf_add(process->out, bytes);
    else if (process->err->len < MAX_STDERR_BYTES)
        dsh_buf_add(process->err, bytes);
    return true;
}

struct git_process *git_finish(struct git_process *process)
{
    if (!process)
        return NULL;
    struct job *job = process->job;
    g_autoptr(dsh_child) child = g_steal_pointer(&process->child);
    dsh_exit exit;

    if (child->finish(child, process->input, collect, process, job->cancel, &exit, job->err) < 0)
        return NULL;
    process->code = exit.code;
    if (exit.code == 0 || (exit.code == 1 && process->flags & GIT_MAY_SAY_NO) ||
        (exit.code > 0 && process->flags & GIT_MAY_FAIL))
        return process;
    return job_fail_null(job, "git_error", "git %s failed: %s", process->verb,
                         git_complaint(process));
}

const char *git_line(const struct git_process *process)
{
    if (process && process->out->len && process->out->ptr[process->out->len - 1] == '\n')
        dsh_buf_set_len(process->out, process->out->len - 1);
    return process ? process->out->ptr : NULL;
}

const char *git_complaint(const struct git_process *process)
{
    char *text = job_own(process->job, g_utf8_make_valid(process->err->ptr, -1), g_free);

    return *g_strstrip(text) ? dsh_text_tail(dsh_str_of(text), COMPLAINT_BYTES).ptr
                             : job_printf(process->job, "exit code %d", process->code);
}

const char *git_next_field(dsh_str *rest)
{
    const char *field = rest->ptr, *end = memchr(rest->ptr, '\0', rest->len);

    if (!end)
        return NULL;
    *rest = (dsh_str){end + 1, rest->len - (size_t)(end + 1 - field)};
    return field;
}

void git_add_field(dsh_buf *fields, const char *text)
{
    dsh_buf_add(fields, (dsh_str){text, strlen(text) + 1});
}

static GStrv split_lines(const struct git_process *process)
{
    return job_own(process->job, g_strsplit(git_line(process), "\n", -1),
                   (GDestroyNotify)g_strfreev);
}

int git_open(struct checkout *checkout, struct job *job, const char *folder)
{
    *checkout = (struct checkout){.job = job, .name = "Local", .top = folder};
    const struct git_process *probe =
        git_run(checkout,
                DSH_LIST("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir",
                         "--git-common-dir", "--show-object-format", "--git-path", "hooks"),
                .flags = GIT_MAY_FAIL | GIT_SEES_HOOKS);

    if (!probe)
        return -1;
    if (probe->code)
        return job_fail(job, "not_git_repository",
                        "%s is not in a git checkout (%s); go to one, or run `git init` and commit",
                        folder, git_complaint(probe));
    GStrv lines = split_lines(probe);

    if (g_strv_length(lines) != 5 || !g_utf8_validate(probe->out->ptr, -1, NULL))
        return job_fail(job, "git_error",
                        "cannot work in %s: that needs git 2.39, and a path that is UTF-8 and "
                        "has no line break",
                        folder);
    *checkout = (struct checkout){.job = job,
                                  .name = checkout->name,
                                  .top = lines[0],
                                  .git_dir = lines[1],
                                  .common_dir = lines[2],
                                  .hooks_dir = lines[4],
                                  .hash = dsh_same(lines[3], "sha256") ? G_CHECKSUM_SHA256
                                                                       : G_CHECKSUM_SHA1};
    return 0;
}

int git_head(const struct checkout *checkout, const char **commit, const char **ref)
{
    const struct git_process *head =
        git_run(checkout, DSH_LIST("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"),
                .flags = GIT_MAY_FAIL);

    if (!head)
        return -1;
    GStrv lines = split_lines(head);

    if (head->code || g_strv_length(lines) < 2)
        return job_fail(checkout->job, "unborn_head",
                        "the branch in %s has no commit yet; make one first", checkout->name);
    *commit = lines[0];
    *ref = lines[1];
    return 0;
}

int git_contains(const struct checkout *checkout, const char *tip, const char *commit)
{
    if (dsh_same(tip, commit))
        return 1;
    const struct git_process *answer = git_run(
        checkout, DSH_LIST("merge-base", "--is-ancestor", commit, tip), .flags = GIT_MAY_FAIL);

    return answer ? answer->code == 0 : -1;
}

/* Each line of `orders` is a verb and a ref. Returns whether any of the refs was locked. */
static bool unlock_refs(const struct checkout *checkout, const char *orders)
{
    g_auto(GStrv) words = g_strsplit_set(orders, " \n", -1);
    bool was_locked = false;

    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "refs/"))
            was_locked |=
                unlink(job_printf(checkout->job, "%s/%s.lock", checkout->common_dir, *word)) == 0;
    return was_locked;
}

/* We write our refs under the repository's lock, so a lock that outlasts git's own wait for it was
 * left by a crash. */
static int write_own_refs(const struct checkout *checkout, const char *orders)
{
    for (int tries = 1;; tries++) {
        if (git_run(checkout, DSH_LIST("update-ref", "--stdin"), dsh_str_of(orders),
                    .flags = GIT_WRITES))
            return 0;
        if (tries == 2 || !unlock_refs(checkout, orders))
            return -1;
    }
}

int git_set_ref(const struct checkout *checkout, const char *ref, const char *id)
{
    return write_own_refs(checkout, job_printf(checkout->job, "update %s %s\n", ref, id));
}

int git_drop_ref(const struct checkout *checkout, const char *ref)
{
    return write_own_refs(checkout, job_printf(checkout->job, "delete %s\n", ref));
}

int git_drop_refs(const struct checkout *checkout, const char *prefix)
{
    const struct git_process *orders =
        git_run(checkout, DSH_LIST("for-each-ref", "--format=delete %(refname)", prefix));

    if (!orders)
        return -1;
    return orders->out->len ? write_own_refs(checkout, orders->out->ptr) : 0;
}

int git_check_idle(const struct checkout *checkout)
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
        const char *path = job_printf(checkout->job, "%s/%s", checkout->git_dir, marks[i].file);

        if (access(path, F_OK) == 0)
            return job_fail(checkout->job, "local_busy",
                            "%s is under way in %s (%s exists); finish or abort it, then try again",
                            marks[i].what, checkout->name, path);
    }
    return 0;
}

const char *git_note(struct job *job, const char *folder, const char *file)
{
    DSH_FD(fd) = open(job_printf(job, "%s/%s", folder, file),
                      O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    dsh_buf *text = job_buf(job);

    if (fd < 0 || dsh_fd_read(fd, MAX_NOTE_BYTES, text) < 0)
        return NULL;
    return job_copy(job, (dsh_str){text->ptr, text->len ? strcspn(text->ptr, "\r\n") : 0});
}

const char *git_pointer(struct job *job, const char *folder, const char *file)
{
    const char *path = git_note(job, folder, file);

    if (!path)
        return NULL;
    if (g_str_has_prefix(path, "gitdir: "))
        path += strlen("gitdir: ");
    path = *path == '/' ? path : job_printf(job, "%s/%s", folder, path);
    return job_own(job, realpath(path, NULL), free);
}
