/* `dshc desktop`: loads the window's library, and hands over to it. */
#include "window.h"
#include <dlfcn.h>
#include <dsh/view.h>

static int desktop_run(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                       dsh_error *err)
{
    dsh_ctx *ctx = data;
    g_autofree char *path = g_build_filename(ctx->lib_dir, WINDOW_LIBRARY, NULL);

    if (!g_getenv("DISPLAY") && !g_getenv("WAYLAND_DISPLAY"))
        return dsh_fail(err, DSH_E_USAGE,
                        "there is no display to open a window on; " WINDOW_ALTERNATIVES);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return dsh_fail(err, DSH_E_USAGE,
                        "the window is not installed; install the package dshc-desktop, run "
                        "./dev desktop in a checkout, or " WINDOW_ALTERNATIVES);
    /* It is never closed, since GTK cannot be unloaded. */
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    __typeof__(dsh_window_run) *run = library ? dlsym(library, WINDOW_SYMBOL) : NULL;

    if (!run)
        return dsh_fail(err, "io", "cannot load the window: %s", dlerror());
    return run(ctx, call, err);
}

static const char args_schema[] = DSH_JSON({"properties": {
    "continue": {"type": "boolean", "description": "Open this folder's newest session"},
    "session": {"type": "string", "description": "Open this session"}}});

static const dsh_command_v1 command = {
    .name = "desktop",
    .summary = "Open the desktop workbench",
    .args_schema = args_schema,
    .short_options = DSH_LIST("c=continue"),
    .flags = DSH_COMMAND_SHELL_ONLY,
    .run = desktop_run,
};

static int desktop_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, &command, 1, ctx, err);
}

/* The terminal keeps the same keys in the same file. */
static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "rail": {"type": "boolean", "default": true, "description": "Show the spaces and sessions"},
    "context": {"type": "boolean", "default": true, "description": "Show the task and git"},
    "dock": {"type": "boolean", "default": false, "description": "Show the command dock"}}});

DSH_PLUGIN(.id = "ui-desktop", .summary = "The workbench in a native window",
           .needs = DSH_LIST(DSH_COMMANDS_V1, DSH_SESSIONS_V1, DSH_AGENT_V1, DSH_ASKS_V1,
                             DSH_VIEW_V1),
           .config_schema = config_schema, .resident = true, .start = desktop_start);
