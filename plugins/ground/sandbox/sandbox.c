/* The services: they pick a backend when one is first needed, and say so if there is none. */
#include "sandbox.h"
#include "command.h"
#include "fence.h"
#include "ports.h"
#include "probe.h"
#include "ruleset.h"
#include <dsh/agent.h>
#include <stdatomic.h>

#define OR_LANDLOCK ", or use Linux 6.2 or later with Landlock"

enum backend {
    BACKEND_UNKNOWN,
    BACKEND_BUBBLEWRAP,
    BACKEND_LANDLOCK,
};

struct sandbox {
    dsh_sandbox_v1 closed;
    dsh_machine_v1 open;
    struct services services;
    struct machines *machines;
    bool tries_bubblewrap;
    atomic_bool checked; /* whether a turn has looked for a backend */

    pthread_mutex_t lock; /* guards the rest */
    enum backend backend;
    dsh_error why_not_bubblewrap;
};

static int choose(struct sandbox *sandbox, const char *root, bool afresh, dsh_error *err)
{
    DSH_LOCK(&sandbox->lock);
    dsh_error *first = &sandbox->why_not_bubblewrap, second;

    if (sandbox->backend && !afresh)
        return sandbox->backend;
    sandbox->backend = BACKEND_UNKNOWN;
    if (sandbox->tries_bubblewrap &&
        probe_bubblewrap(&sandbox->services, sandbox->machines, root, afresh, first) == 0)
        return sandbox->backend = BACKEND_BUBBLEWRAP;
    if (landlock_probe(&second) == 0)
        return sandbox->backend = BACKEND_LANDLOCK;
    g_autofree char *fix = probe_fix(&sandbox->services);

    return dsh_fail(err, "sandbox_unavailable",
                    "no sandbox works here, so commands are refused: %s, and %s. To fix it, "
                    "%s" OR_LANDLOCK,
                    first->message, second.message, fix);
}

static const char *sandbox_strength(const dsh_sandbox_v1 *self, dsh_session *session,
                                    const char *root, dsh_error *err)
{
    struct sandbox *sandbox = (struct sandbox *)self;
    int backend = choose(sandbox, root, false, err);
    PLAN(plan);

    if (backend == BACKEND_BUBBLEWRAP)
        return DSH_SANDBOX_FULL;
    if (backend < 0 ||
        plan_build(&plan, &sandbox->services, session, root, dsh_str_of(""), err) < 0 ||
        landlock_admit(&plan, err) < 0)
        return NULL;
    return DSH_SANDBOX_PARTIAL;
}

static dsh_child *start(struct sandbox *sandbox, struct order order, const dsh_process_spec *spec,
                        dsh_error *err)
{
    int backend = choose(sandbox, order.root, false, err);
    dsh_error why;

    if (backend < 0)
        return NULL;
    order.services = &sandbox->services;
    order.machines = sandbox->machines;
    order.landlock = backend == BACKEND_LANDLOCK;
    dsh_child *child = command_start(&order, spec, &why);

    if (child)
        return child;
    /* This call was approved for bubblewrap, so only the next may fall back. */
    if (dsh_error_is(&why, "wrapper_failed")) {
        choose(sandbox, order.root, true, NULL);
        dsh_error_set(err, "sandbox_unavailable", "the command did not run: %s", why.message);
    } else {
        dsh_error_set(err, why.code, "%s", why.message);
    }
    return NULL;
}

static dsh_child *start_closed(const dsh_sandbox_v1 *self, dsh_session *session, const char *root,
                               const dsh_process_spec *spec, dsh_error *err)
{
    const struct order order = {.session = session, .root = root, .grants = dsh_str_of("")};

    return start((struct sandbox *)self, order, spec, err);
}

static dsh_child *start_open(const dsh_machine_v1 *self, dsh_session *session, const char *root,
                             dsh_str grants, const dsh_machine_watcher *watcher,
                             const dsh_process_spec *spec, dsh_error *err)
{
    struct sandbox *sandbox =
        (struct sandbox *)((const char *)self - offsetof(struct sandbox, open));
    const struct order order = {
        .session = session, .root = root, .grants = grants, .watcher = watcher};

    return start(sandbox, order, spec, err);
}

/* Where Landlock works, something does, and a turn pays one system call to learn it. */
static int warn_once(void *data, const dsh_turn *turn, G_GNUC_UNUSED dsh_error *err)
{
    struct sandbox *sandbox = data;
    dsh_error why;

    if (!atomic_exchange(&sandbox->checked, true) && landlock_probe(NULL) < 0 &&
        choose(sandbox, turn->session->root(turn->session), false, &why) < 0)
        dsh_ctx_notice(sandbox->services.ctx, "%s", why.message);
    return 0;
}

static int check_run(void *data, dsh_invocation *call, dsh_buf *result,
                     G_GNUC_UNUSED dsh_error *err)
{
    struct sandbox *sandbox = data;
    dsh_error why;
    int backend = choose(sandbox, call->cwd, true, &why);
    DSH_LOCK(&sandbox->lock);
    g_autofree char *fix = sandbox->tries_bubblewrap
                               ? probe_fix(&sandbox->services)
                               : g_strdup("use the plugin sandbox-bubblewrap");
    g_autofree char *weaker =
        g_strconcat("Landlock confines commands, but cannot protect .git or give them any network, "
                    "so each one is confirmed: ",
                    sandbox->why_not_bubblewrap.message, NULL);

    if (backend == BACKEND_BUBBLEWRAP)
        dsh_jsonf(result, "{'status':'ok','message':'bubblewrap confines commands'}");
    else
        dsh_jsonf(result, "{'status':%s,'message':%s,'fix':%s}", backend < 0 ? "fail" : "warn",
                  backend < 0 ? why.message : weaker, fix);
    return 0;
}

int sandbox_start(dsh_ctx *ctx, bool tries_bubblewrap, dsh_error *err)
{
    static const dsh_agent_hooks_v1 hooks = {.before_request = warn_once};
    static const dsh_command_v1 check = {"check sandbox", "Check that commands can be confined",
                                         .flags = DSH_COMMAND_HIDDEN, .run = check_run};
    struct sandbox *sandbox = dsh_ctx_alloc(ctx, sizeof *sandbox);

    *sandbox = (struct sandbox){
        .closed = {sandbox_strength, start_closed},
        .open = {start_open},
        .services = {ctx, ctx->service(ctx, DSH_PROCESS_V1), ctx->service(ctx, DSH_SPACES_V1),
                     ctx->service(ctx, DSH_REACH_V1), ctx->service(ctx, DSH_GIT_V1)},
        .tries_bubblewrap = tries_bubblewrap,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .why_not_bubblewrap = {.message = "the config chooses Landlock"},
    };

    sandbox->machines = machines_new(&sandbox->services);
    fence_catch_up(&sandbox->services, NULL, NULL);
    ctx->provide(ctx, DSH_SANDBOX_V1, &sandbox->closed);
    ctx->provide(ctx, DSH_MACHINE_V1, &sandbox->open);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, sandbox);
    if (ports_start(&sandbox->services, sandbox->machines, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &check, 1, sandbox, err);
}
