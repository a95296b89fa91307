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
static struct app *app_new(dsh_ctx *ctx)
{
    struct app *app = dsh_ctx_alloc(ctx, sizeof *app);

    *app = (struct app){
        .unread = table_new(),
        .jobs = table_new(),
        .drafts = table_new(),
        .toggled = table_new(),
        .application = GTK_APPLICATION(adw_application_new(APP_ID, G_APPLICATION_NON_UNIQUE)),
        .actions = g_simple_action_group_new(),
    };
    dsh_desk_init(&app->desk, ctx, &window_front);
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

/* GTK would parse a theme of its own, which libadwaita then replaces with this empty one. */
static bool open_display(void)
{
    bool has_theme = g_getenv("GTK_THEME");

    g_setenv("GTK_THEME", "Adwaita-empty", false);
    bool is_open = gtk_init_check() && gtk_settings_get_default();

    if (!has_theme)
        g_unsetenv("GTK_THEME");
    return is_open;
}

static int start_gtk(dsh_error *err)
{
    /* The rest of the locale would put commas into the numbers of our JSON. */
    gtk_disable_setlocale();
    setlocale(LC_CTYPE, "");
    g_set_prgname(APP_ID);
    g_set_application_name("dshc");
    if (!open_display())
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
    ((struct app *)data)->desk.is_open = false;
    return G_SOURCE_REMOVE;
}

static void run_loop(struct app *app)
{
    g_unix_fd_add(app->desk.closing->fd(app->desk.closing), G_IO_IN, on_cancel, app);
    gtk_window_present(app->window);
    while (app->desk.is_open)
        g_main_context_iteration(NULL, true);
    gtk_widget_hide(GTK_WIDGET(app->window));
    gdk_display_flush(gdk_display_get_default());
}

int dsh_window_run(dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err)
{
    bool has_changed_environment = avoid_software_gl();
    DSH_BUF(id);

    if (find_first(ctx, call, &id, err) < 0 || start_gtk(err) < 0)
        return -1;
    struct app *app = app_new(ctx);
    g_autoptr(GError) error = NULL;

    if (!g_application_register(G_APPLICATION(app->application), NULL, &error))
        return dsh_fail(err, "io", "cannot start the window: %s", error->message);
    if (dsh_desk_open(&app->desk, call, err) < 0)
        return -1;
    layout_build(app);
    gtk_widget_realize(GTK_WIDGET(app->window));
    if (has_changed_environment)
        restore_environment();
    actions_add(app);
    activity_count_jobs(app);
    if (!id.len)
        dsh_desk_leave(&app->desk, NULL, true);
    int opened = id.len ? dsh_desk_enter(&app->desk, id.ptr, true, err) : 0;

    if (opened == 0)
        run_loop(app);
    /* The process is about to end, so only what belongs to other rows is given back. */
    dsh_desk_close(&app->desk);
    return opened;
}
