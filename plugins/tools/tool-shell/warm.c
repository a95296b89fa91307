/* Starts a session's machine while the model thinks, so that its first command finds it running. */
#include "shell.h"
#include <dsh/lull.h>
#include <dsh/machine.h>

struct warmer {
    const struct shell *shell;
    dsh_projection *warmed; /* of bool */
};

static bool admit_nothing(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *host)
{
    return false;
}

/* A start can disarm what a crash left behind, and says so only once. */
static void tell_user(void *session, const char *text)
{
    dsh_session_notice(session, "warning", "%s", text);
}

static bool ignore_output(G_GNUC_UNUSED void *data, G_GNUC_UNUSED int stream,
                          G_GNUC_UNUSED dsh_str bytes)
{
    return true;
}

static bool will_be_sandboxed(const struct shell *shell, dsh_session *session)
{
    const char *preset =
        shell->permissions->preset(shell->permissions, session, session->root(session));

    return dsh_list_has(DSH_LIST(DSH_PRESET_WORKSPACE_WRITE, DSH_PRESET_AUTO), preset);
}

/* A failure is left for the first real command to meet and report. */
static void warm_machine(void *data, const dsh_turn *turn)
{
    const struct warmer *warmer = data;
    dsh_session *session = turn->session;
    DSH_ACQUIRE(dsh_machine_v1, machine, warmer->shell->ctx, DSH_MACHINE_V1);
    DSH_PROJECT(bool, warmed, warmer->warmed, session, NULL);
    const char *root = session->root(session);
    const dsh_machine_watcher watcher = {admit_nothing, tell_user, session};
    const dsh_process_spec spec = {.argv = DSH_LIST("true"), .cwd = root};
    dsh_error ignored;
    dsh_exit exit;

    if (*warmed || !machine || !strstr(turn->tools.ptr, "{\"name\":\"bash\",") ||
        !will_be_sandboxed(warmer->shell, session))
        return;
    *warmed = true;
    g_autoptr(dsh_child) child =
        machine->start(machine, session, root, dsh_str_of(""), &watcher, &spec, &ignored);

    if (child)
        child->finish(child, dsh_str_of(""), ignore_output, NULL, turn->cancel, &exit, &ignored);
}

void warm_start(const struct shell *shell)
{
    static const dsh_projection_type type = {.size = sizeof(bool)};
    static const dsh_lull_v1 lull = {.model_thinks = warm_machine};
    struct warmer *warmer = dsh_ctx_alloc(shell->ctx, sizeof *warmer);

    *warmer = (struct warmer){shell, dsh_projection_new(shell->ctx, &type)};
    dsh_ctx_listen(shell->ctx, DSH_LULL_V1, &lull, warmer);
}
