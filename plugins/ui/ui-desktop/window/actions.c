/* What the window's keys and fixed buttons do. */
#include "panes.h"

static void start_session(struct app *app)
{
    dsh_desk_leave(&app->desk, NULL, true);
}

static void stop(struct app *app)
{
    dsh_desk_stop(&app->desk);
}

/* Outside the conversation, Esc is pressed to leave or to clear something. */
static void escape(struct app *app)
{
    GtkWidget *focus = gtk_window_get_focus(app->window);

    if (layout_uncover(app))
        return;
    if (!focus || focus == app->composer || gtk_widget_is_ancestor(focus, app->transcript))
        stop(app);
    gtk_widget_grab_focus(app->composer);
}

static void undo(struct app *app)
{
    g_autoptr(cJSON) deed = json_new("{'line':'/undo'}");

    deed_do(app, deed);
}

static void step_space(struct app *app, int step)
{
    g_autoptr(cJSON) items = choices_of_spaces(app);

    choices_step(app, items, step);
}

static void step_setup(struct app *app, int step)
{
    choices_step(app, dsh_json_get(source_get(app, SOURCE_STATE, "menus"), "setup"), step);
}

static void previous_space(struct app *app)
{
    step_space(app, -1);
}

static void next_space(struct app *app)
{
    step_space(app, 1);
}

static void previous_setup(struct app *app)
{
    step_setup(app, -1);
}

static void next_setup(struct app *app)
{
    step_setup(app, 1);
}

static void toggle_told(struct app *app)
{
    app->shows_context = !app->shows_context;
    column_redraw(DESK_COLUMN(app->transcript));
}

static void leave(struct app *app)
{
    app->desk.is_open = false;
}

static const struct {
    const char *name;
    void (*run)(struct app *app);
} actions[] = {
    {"new", start_session},
    {"stop", stop},
    {"escape", escape},
    {"undo", undo},
    {"attach", images_choose},
    {"palette", palette_open},
    {"settings", settings_open},
    {"focus-dock", layout_focus_dock},
    {"previous-space", previous_space},
    {"next-space", next_space},
    {"previous-setup", previous_setup},
    {"next-setup", next_setup},
    {"told", toggle_told},
    {"leave", leave},
};

static void on_deed(struct app *app, GVariant *json)
{
    g_autoptr(cJSON) deed = dsh_json_tree(dsh_str_of(g_variant_get_string(json, NULL)));

    deed_do(app, deed);
}

/* A notification was clicked. */
static void on_show(struct app *app, GVariant *id)
{
    if (*g_variant_get_string(id, NULL))
        deed_open(app, g_variant_get_string(id, NULL));
    gtk_window_present(app->window);
}

/* It asks first, if closing would stop or lose anything. */
static gboolean on_close(struct app *app)
{
    bool is_working = g_hash_table_size(app->desk.running);
    DSH_BUF(losses);

    if (is_working)
        dsh_buf_puts(&losses, "The agent is still working. Closing stops it, and what it has done "
                              "so far is kept.\n");
    if (g_hash_table_size(app->jobs))
        dsh_buf_puts(&losses, "A background job is running. Closing stops it.\n");
    if (shell_is_busy(app))
        dsh_buf_puts(&losses, "A program is running in the dock's terminal. Closing ends it.\n");
    if (drafts_are_unsent(app))
        dsh_buf_puts(&losses, "A message has not been sent. Closing discards it.\n");
    g_autoptr(cJSON) deed = json_new(
        "{'action':'leave','confirm':{'title':%s,'text':%.*s,'label':%s,'isHarmful':true}}",
        is_working ? "Stop the work and close?" : "Close the window?",
        DSH_STR_ARG(dsh_text_trim(losses.str)), is_working ? "Stop and close" : "Close anyway");

    if (losses.len)
        deed_do(app, deed);
    else
        leave(app);
    return GDK_EVENT_STOP;
}

/* Files may have changed while the user was elsewhere. */
static void on_focus(struct app *app)
{
    if (!gtk_window_is_active(app->window))
        return;
    activity_update(app);
    sources_touch_all(app);
}

static void add(struct app *app, void *map, const char *name, const GVariantType *type,
                GCallback run)
{
    g_autoptr(GSimpleAction) added = g_simple_action_new(name, type);

    g_signal_connect_swapped(added, "activate", run, app);
    g_action_map_add_action(map, G_ACTION(added));
}

void actions_add(struct app *app)
{
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        add(app, app->actions, actions[i].name, NULL, G_CALLBACK(actions[i].run));
    add(app, app->actions, "do", G_VARIANT_TYPE_STRING, G_CALLBACK(on_deed));
    add(app, app->application, "show", G_VARIANT_TYPE_STRING, G_CALLBACK(on_show));
    g_signal_connect_swapped(app->window, "close-request", G_CALLBACK(on_close), app);
    g_signal_connect_swapped(app->window, "notify::is-active", G_CALLBACK(on_focus), app);
}
