/* A read-only view of git for front ends. A repository's config can name programs in several
 * places, and looking at a folder must run none of them. */
#include "scan.h"

enum {
    TIMEOUT_MS = 5000,
    MAX_ANSWER_BYTES = 1 << 20,
};

static void override(struct scan *scan, const char *key, const char *value)
{
    g_ptr_array_add(scan->env, g_strdup_printf("GIT_CONFIG_KEY_%d=%s", scan->settings, key));
    g_ptr_array_add(scan->env, g_strdup_printf("GIT_CONFIG_VALUE_%d=%s", scan->settings, value));
    scan->settings++;
}

/* Nothing else is inherited, since GIT_DIR and its like would point elsewhere. */
static void set_environment(struct scan *scan)
{
    /* With no protocol allowed, a partial clone cannot fetch what it lacks. */
    static const char *const fixed[] = {"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1",
                                        "GIT_ALLOW_PROTOCOL=none", "GIT_LITERAL_PATHSPECS=1"};

    scan->env = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(scan->env, g_strdup(fixed[i]));
    for (const char *const *name = DSH_LIST("HOME", "XDG_CONFIG_HOME"); *name; name++)
        if (g_getenv(*name))
            g_ptr_array_add(scan->env, g_strconcat(*name, "=", g_getenv(*name), NULL));
    override(scan, "core.fsmonitor", "");
    override(scan, "core.hooksPath", "/dev/null");
    override(scan, "core.quotePath", "false");
    override(scan, "diff.autoRefreshIndex", "false"); /* it would write the index */
}

int scan_git(const struct scan *scan, const char *const *args, dsh_process_output *output,
             dsh_error *err)
{
    const dsh_process_v1 *process = scan->ctx->service(scan->ctx, DSH_PROCESS_V1);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GPtrArray) env = g_ptr_array_new();
    g_autofree char *count = g_strdup_printf("GIT_CONFIG_COUNT=%d", scan->settings);

    g_strv_builder_add(words, scan->program.ptr);
    g_strv_builder_addv(words, (const char **)args);
    g_ptr_array_extend(env, scan->env, NULL, NULL);
    g_ptr_array_add(env, count);
    g_ptr_array_add(env, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const dsh_process_spec spec = {(const char *const *)argv, (const char *const *)env->pdata,
                                   scan->root, .flags = DSH_PROCESS_LIGHT};

    if (process->run(process, &spec, dsh_str_of(""), scan->cancel, output, err) < 0)
        return scan->cancel->timed_out(scan->cancel)
                   ? dsh_fail(err, "timeout", "git did not answer within %d s", TIMEOUT_MS / 1000)
                   : -1;
    if (output->exit.truncated || output->exit.code == 0 || output->exit.code == 1)
        return 0;
    return dsh_fail(err, "git_failed", "git %s failed: %s", args[0],
                    output->err.len ? g_strchomp(output->err.ptr) : "it gave no reason");
}

const char *scan_next_field(dsh_str *rest)
{
    const char *field = rest->ptr, *end = memchr(field, '\0', rest->len);

    if (!end)
        return NULL;
    *rest = (dsh_str){end + 1, rest->len - (size_t)(end + 1 - field)};
    return field;
}

/* Before 2.31 git ignores settings in the environment, and would run what they turn off. */
static int check_overrides(const struct scan *scan, dsh_error *err)
{
    DSH_OUTPUT(hooks, MAX_ANSWER_BYTES);

    if (scan_git(scan, DSH_LIST("config", "--show-scope", "core.hooksPath"), &hooks, err) < 0)
        return -1;
    if (!g_str_has_prefix(hooks.out.ptr, "command"))
        return dsh_fail(err, "git_failed", "this git is too old; install 2.31 or later");
    return 0;
}

/* Git has no switch for this, so each filter's settings are emptied by name. */
static int disable_filters(struct scan *scan, dsh_error *err)
{
    DSH_OUTPUT(keys, MAX_ANSWER_BYTES);

    if (scan_git(scan, DSH_LIST("config", "--null", "--name-only", "--get-regexp", "^filter\\."),
                 &keys, err) < 0)
        return -1;
    if (keys.exit.truncated)
        return dsh_fail(err, "git_failed", "the repository's config names too many filters");
    dsh_str rest = keys.out.str;

    for (const char *key; (key = scan_next_field(&rest));)
        override(scan, key, "");
    return 0;
}

int scan_begin(struct scan *scan, dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err)
{
    const dsh_process_v1 *process = ctx->service(ctx, DSH_PROCESS_V1);
    DSH_OUTPUT(place, MAX_ANSWER_BYTES);

    scan->ctx = ctx;
    scan->root = call->cwd;
    scan->cancel = ctx->stopping->child(ctx->stopping, call->cancel, TIMEOUT_MS);
    set_environment(scan);
    if (process->find(process, "git", scan->root, &scan->program, err) < 0)
        return -1;
    if (scan_git(scan, DSH_LIST("rev-parse", "--is-inside-work-tree", "--show-prefix"), &place,
                 err) < 0)
        return strstr(place.err.ptr, "not a git repository (or any") ? 0 : -1;
    if (!g_str_has_prefix(place.out.ptr, "true\n"))
        return 0;
    scan->prefix = g_strndup(place.out.ptr + strlen("true\n"), place.out.len - strlen("true\n\n"));
    return check_overrides(scan, err) < 0 ? -1 : disable_filters(scan, err);
}

void scan_clear(struct scan *scan)
{
    g_clear_pointer(&scan->cancel, dsh_cancel_release);
    g_clear_pointer(&scan->env, g_ptr_array_unref);
    dsh_buf_free(&scan->program);
    g_free(scan->prefix);
}

static int check_run(void *ctx, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    SCAN(scan);
    DSH_OUTPUT(version, MAX_ANSWER_BYTES);
    dsh_error why;

    if (scan_begin(&scan, ctx, call, &why) < 0 ||
        scan_git(&scan, DSH_LIST("version"), &version, &why) < 0)
        dsh_jsonf(result, "{'status':'fail','message':%s,'fix':%s}", why.message,
                  scan.program.len ? "make `git status` work in this folder" : "install git");
    else
        dsh_jsonf(result, "{'status':'ok','message':%.*s}", (int)strcspn(version.out.ptr, "\n"),
                  version.out.ptr);
    return 0;
}

static int scanner_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 check = {"check git", "Check that git works here",
                                         .flags = DSH_COMMAND_HIDDEN, .run = check_run};

    if (dsh_ctx_add_commands(ctx, &status_command, 1, ctx, err) < 0 ||
        dsh_ctx_add_commands(ctx, &diff_command, 1, ctx, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &check, 1, ctx, err);
}

DSH_PLUGIN(.id = "git-scan", .summary = "Shows git's status and diffs, and changes nothing",
           .needs = DSH_LIST(DSH_PROCESS_V1, DSH_SPACES_V1), .start = scanner_start);
