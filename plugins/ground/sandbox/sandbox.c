/* The service: picks a backend when one is first needed, and says so if there is none. */
#include "sandbox.h"
#include <dsh/agent.h>
#include <unistd.h>

#define FIX_BUBBLEWRAP "install bubblewrap, and allow unprivileged user namespaces"
#define FIX_EITHER FIX_BUBBLEWRAP ", or use Linux 6.2 or later with Landlock"

static int choose(struct sandbox *sandbox, const char *root, bool afresh, dsh_error *err)
{
    DSH_LOCK(&sandbox->lock);
    dsh_error *first = &sandbox->why_not_bubblewrap, second;

    if (sandbox->backend && !afresh)
        return sandbox->backend;
    sandbox->backend = BACKEND_UNKNOWN;
    if (sandbox->tries_bubblewrap && bubblewrap_probe(sandbox, root, afresh, first) == 0)
        sandbox->backend = BACKEND_BUBBLEWRAP;
    else if (landlock_probe(&second) == 0)
        sandbox->backend = BACKEND_LANDLOCK;
    else
        return dsh_fail(err, "sandbox_unavailable",
                        "no sandbox works here, so commands are refused: %s, and %s. To fix "
                        "it, " FIX_EITHER,
                        first->message, second.message);
    return sandbox->backend;
}

static const char *sandbox_strength(const dsh_sandbox_v1 *self, dsh_session *session,
                                    const char *root, dsh_error *err)
{
    struct sandbox *sandbox = (struct sandbox *)self;
    int backend = choose(sandbox, root, false, err);
    PLAN(plan);

    if (backend == BACKEND_BUBBLEWRAP)
        return DSH_SANDBOX_FULL;
    if (backend < 0 || plan_build(&plan, sandbox, session, root, err) < 0 ||
        landlock_admit(&plan, err) < 0)
        return NULL;
    return DSH_SANDBOX_PARTIAL;
}

/* The program's path, and then its arguments. */
static char **locate(const struct sandbox *sandbox, const char *root, const char *const *argv,
                     dsh_error *err)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    DSH_BUF(path);

    if (strchr(argv[0], '/'))
        dsh_buf_puts(&path, argv[0]);
    else if (sandbox->process->find(sandbox->process, argv[0], root, &path, err) < 0)
        return NULL;
    if (*path.ptr == '/' && access(path.ptr, X_OK) < 0) {
        dsh_error_set(err, "program_not_found", "cannot run '%s': %s", path.ptr, g_strerror(errno));
        return NULL;
    }
    g_strv_builder_add(words, path.ptr);
    g_strv_builder_addv(words, (const char **)argv);
    return g_strv_builder_end(words);
}

static dsh_child *sandbox_spawn(const dsh_sandbox_v1 *self, dsh_session *session, const char *root,
                                const dsh_process_spec *spec, dsh_error *err)
{
    struct sandbox *sandbox = (struct sandbox *)self;
    int backend = choose(sandbox, root, false, err);
    g_auto(GStrv) argv = backend < 0 ? NULL : locate(sandbox, root, spec->argv, err);
    dsh_process_spec located = *spec;
    dsh_error why;
    PLAN(plan);

    if (!argv || plan_build(&plan, sandbox, session, root, err) < 0 ||
        folders_add(sandbox, &plan, err) < 0)
        return NULL;
    located.argv = (const char *const *)argv;
    located.wrapper = NULL;
    if (backend == BACKEND_LANDLOCK)
        return landlock_spawn(sandbox, &plan, &located, err);
    dsh_child *child = bubblewrap_spawn(sandbox, &plan, &located, &why);

    if (child)
        return child;
    /* This call was approved for bubblewrap, so only the next may fall back. */
    if (dsh_error_is(&why, "wrapper_failed")) {
        choose(sandbox, root, true, NULL);
        dsh_error_set(err, "sandbox_unavailable", "the command did not run: %s", why.message);
    } else {
        dsh_error_set(err, why.code, "%s", why.message);
    }
    return NULL;
}

/* Where Landlock works, something does, and a turn pays one system call to learn it. */
static int warn_once(void *data, const dsh_turn *turn, G_GNUC_UNUSED dsh_error *err)
{
    struct sandbox *sandbox = data;
    dsh_error why;

    if (!atomic_exchange(&sandbox->checked, true) && landlock_probe(NULL) < 0 &&
        choose(sandbox, turn->session->root(turn->session), false, &why) < 0)
        sandbox->ctx->notice(sandbox->ctx, why.message);
    return 0;
}

static int check_run(void *data, dsh_invocation *call, dsh_buf *result,
                     G_GNUC_UNUSED dsh_error *err)
{
    struct sandbox *sandbox = data;
    dsh_error why;
    int backend = choose(sandbox, call->cwd, true, &why);
    DSH_LOCK(&sandbox->lock);
    g_autofree char *weaker = g_strconcat(
        "Landlock confines commands, but cannot protect .git, so each one is confirmed: ",
        sandbox->why_not_bubblewrap.message, NULL);

    if (backend == BACKEND_BUBBLEWRAP)
        dsh_jsonf(result, "{'status':'ok','message':'bubblewrap confines commands'}");
    else if (backend == BACKEND_LANDLOCK)
        dsh_jsonf(result, "{'status':'warn','message':%s,'fix':%s}", weaker,
                  sandbox->tries_bubblewrap ? FIX_BUBBLEWRAP : "use the plugin sandbox-bubblewrap");
    else
        dsh_jsonf(result, "{'status':'fail','message':%s,'fix':%s}", why.message, FIX_EITHER);
    return 0;
}

static void sandbox_stop(void *data)
{
    struct sandbox *sandbox = data;

    folders_remove_temp(sandbox);
    g_clear_pointer(&sandbox->nested, g_hash_table_unref);
}

int sandbox_start(dsh_ctx *ctx, bool tries_bubblewrap, dsh_error *err)
{
    static const dsh_agent_hooks_v1 hooks = {.before_request = warn_once};
    static const dsh_command_v1 check = {"check sandbox", "Check that commands can be confined",
                                         .flags = DSH_COMMAND_HIDDEN, .run = check_run};
    struct sandbox *sandbox = dsh_ctx_alloc(ctx, sizeof *sandbox);

    *sandbox = (struct sandbox){
        .service = {sandbox_strength, sandbox_spawn},
        .ctx = ctx,
        .process = ctx->service(ctx, DSH_PROCESS_V1),
        .spaces = ctx->service(ctx, DSH_SPACES_V1),
        .confine = dsh_ctx_printf(ctx, "%s/dshc-confine", ctx->lib_dir),
        .tries_bubblewrap = tries_bubblewrap,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .why_not_bubblewrap = {.message = "the config chooses Landlock"},
    };
    ctx->defer(ctx, sandbox_stop, sandbox);
    ctx->provide(ctx, DSH_SANDBOX_V1, sandbox);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, sandbox);
    return dsh_ctx_add_commands(ctx, &check, 1, sandbox, err);
}
