/* Starts GTK, opens the window and runs its loop. */
#include "../window.h"
#include "panes.h"
#include <glib-unix.h>
#include <gtksourceview/gtksource.h>
#include <locale.h>

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* It lasts as long as the row, whose listeners can still be called after the window has gone. */
static struct app *app_new(dsh_ctx *ctx, const dsh_invocation *call)
{
    struct app *app = dsh_ctx_alloc(ctx, sizeof *app);

    *app = (struct app){
        .ctx = ctx,
        .commands = ctx->service(ctx, DSH_COMMANDS_V1),
        .sessions = ctx->service(ctx, DSH_SESSIONS_V1),
        .agent = ctx->service(ctx, DSH_AGENT_V1),
        .asks = ctx->service(ctx, DSH_ASKS_V1),
        .view = ctx->service(ctx, DSH_VIEW_V1),
        .workers = DSH_WORKERS_INIT,
        .cwd = call->cwd,
        .root = g_strdup(call->cwd),
        .closing = call->cancel->child(call->cancel, NULL, 0),
        .running = table_new(),
        .unread = table_new(),
        .jobs = table_new(),
        .drafts = table_new(),
        .toggled = table_new(),
        .application = GTK_APPLICATION(adw_application_new(APP_ID, G_APPLICATION_NON_UNIQUE)),
        .actions = g_simple_action_group_new(),
    };
    app->interrupt = app->closing->child(app->closing, NULL, 0);
    sources_init(app);
    return app;
}

/* The session that the command line names; `id` stays empty if it names none. */
static int find_first(dsh_ctx *ctx, const dsh_invocation *call, dsh_buf *id, dsh_error *err)
{
    const dsh_sessions_v1 *sessions = ctx->service(ctx, DSH_SESSIONS_V1);
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    dsh_buf_puts(id, json_text(args, "session"));
    if (!id->len && dsh_json_bool(args, "continue", false) &&
        !sessions->newest(sessions, call->cwd, id))
        return dsh_fail(err, DSH_E_USAGE, "no session has worked in %s; leave out --continue",
                        call->cwd);
    return 0;
}

/* Without a GPU, GTK would draw through an OpenGL in software, which takes ten times as long as its
 * own drawing. It can be told only through the environment. Returns whether that was changed. */
static bool avoid_software_gl(void)
{
    for (const char *const *gpu = DSH_LIST("/dev/dri", "/dev/nvidiactl", "/dev/dxg"); *gpu; gpu++)
        if (g_file_test(*gpu, G_FILE_TEST_EXISTS))
            return false;
    if (g_getenv("GSK_RENDERER") || g_getenv("GDK_DEBUG"))
        return false;
    g_setenv("GSK_RENDERER", "cairo", false);
    g_setenv("GDK_DEBUG", "gl-disable", false);
    return true;
}

/* GTK has read them once a window is realized, and the user's shell must not inherit them. */
static void restore_environment(void)
{
    g_unsetenv("GSK_RENDERER");
    g_unsetenv("GDK_DEBUG");
}

static int start_gtk(dsh_error *err)
{
    /* The rest of the locale would put commas into the numbers of our JSON. */
    gtk_disable_setlocale();
    setlocale(LC_CTYPE, "");
    g_set_prgname(APP_ID);
    g_set_application_name("dshc");
    if (!gtk_init_check())
        return dsh_fail(err, DSH_E_USAGE, "the display cannot be opened; " WINDOW_ALTERNATIVES);
    gtk_source_init();
    /* A spare thread would wake the idle window 15 seconds later, only to end. */
    g_thread_pool_set_max_unused_threads(0);
    gtk_window_set_default_icon_name(APP_ID);
    g_object_set(gtk_settings_get_default(), "gtk-label-select-on-focus", false, NULL);
    return 0;
}

static gboolean on_cancel(UNUSED int fd, UNUSED GIOCondition condition, void *data)
{
    ((struct app *)data)->is_open = false;
    return G_SOURCE_REMOVE;
}

static void run_loop(struct app *app)
{
    g_unix_fd_add(app->closing->fd(app->closing), G_IO_IN, on_cancel, app);
    gtk_window_present(app->window);
    while (app->is_open)
        g_main_context_iteration(NULL, true);
    gtk_widget_hide(GTK_WIDGET(app->window));
    gdk_display_flush(gdk_display_get_default());
}

/* The process is about to end, so only what belongs to other rows is given back. */
static void app_close(struct app *app)
{
    app->is_open = false;
    app->closing->fire(app->closing);
    dsh_workers_join(&app->workers);
    feed_stop(app);
    app->watched = NULL;
    g_clear_pointer(&app->session, dsh_session_release);
}

int dsh_window_run(dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err)
{
    bool has_changed_environment = avoid_software_gl();
    DSH_BUF(id);

    if (find_first(ctx, call, &id, err) < 0 || start_gtk(err) < 0)
        return -1;
    struct app *app = app_new(ctx, call);
    g_autoptr(GError) error = NULL;

    if (!g_application_register(G_APPLICATION(app->application), NULL, &error))
        return dsh_fail(err, "io", "cannot start the window: %s", error->message);
    app->is_open = true;
    layout_build(app);
    gtk_widget_realize(GTK_WIDGET(app->window));
    if (has_changed_environment)
        restore_environment();
    actions_add(app);
    activity_listen(app);
    if (!id.len)
        session_new(app, NULL);
    int opened = id.len ? session_open(app, id.ptr, err) : 0;

    if (opened == 0)
        run_loop(app);
    app_close(app);
    return opened;
}
