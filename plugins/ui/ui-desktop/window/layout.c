/* The window and its panes. A side pane that has no room folds away, and then opens over the
 * centre. What the user shows or hides while there is room is remembered. */
#include "panes.h"

struct pane {
    struct app *app;
    const char *name; /* of its action, and of its key in ui.json */
    GtkWidget *widget;
    const char *property; /* of the widget: whether the pane is shown */
    bool is_wanted;
};

static bool is_folded(const struct pane *pane)
{
    return ADW_IS_FLAP(pane->widget) && adw_flap_get_folded(ADW_FLAP(pane->widget));
}

static void show_if_room(struct pane *pane)
{
    g_object_set(pane->widget, pane->property, pane->is_wanted && !is_folded(pane), NULL);
}

static void remember(struct pane *pane)
{
    gboolean is_shown;
    dsh_error err;

    g_object_get(pane->widget, pane->property, &is_shown, NULL);
    if (!is_shown)
        gtk_widget_grab_focus(pane->app->composer);
    if (is_folded(pane) || pane->is_wanted == is_shown)
        return;
    pane->is_wanted = is_shown;
    if (dsh_ctx_save_setting(pane->app->desk.ctx, &err, pane->name, "%i", pane->is_wanted) < 0)
        tell_error(pane->app, err.message);
}

static void add_pane(struct app *app, GtkBuilder *builder, const char *name, const char *property)
{
    struct pane *pane = dsh_ctx_alloc(app->desk.ctx, sizeof *pane);
    GtkWidget *widget = built(builder, name);
    g_autoptr(GPropertyAction) toggle = g_property_action_new(name, widget, property);
    bool is_wanted = dsh_json_bool(dsh_ctx_config(app->desk.ctx), name, ADW_IS_FLAP(widget));

    *pane = (struct pane){app, name, widget, property, is_wanted};
    show_if_room(pane);
    g_action_map_add_action(G_ACTION_MAP(app->actions), G_ACTION(toggle));
    g_object_set_data(G_OBJECT(app->window), name, widget);
    g_signal_connect_swapped(widget, dsh_ctx_printf(app->desk.ctx, "notify::%s", property),
                             G_CALLBACK(remember), pane);
    if (ADW_IS_FLAP(widget))
        g_signal_connect_swapped(widget, "notify::folded", G_CALLBACK(show_if_room), pane);
}

bool layout_uncover(struct app *app)
{
    for (const char *const *name = DSH_LIST("rail", "context"); *name; name++) {
        AdwFlap *flap = g_object_get_data(G_OBJECT(app->window), *name);

        if (adw_flap_get_folded(flap) && adw_flap_get_reveal_flap(flap)) {
            adw_flap_set_reveal_flap(flap, false);
            return true;
        }
    }
    return false;
}

void layout_focus_dock(struct app *app)
{
    GtkWidget *dock = g_object_get_data(G_OBJECT(app->window), "dock");

    gtk_widget_show(dock);
    gtk_widget_grab_focus(app->composer);
    gtk_widget_child_focus(gtk_widget_get_last_child(adw_bin_get_child(ADW_BIN(dock))),
                           GTK_DIR_TAB_FORWARD);
}

static void on_moved(struct app *app, UNUSED GtkWidget *widget, UNUSED const cJSON *place)
{
    layout_uncover(app);
}

static void show_title(struct app *app, GtkWidget *title, const cJSON *state)
{
    const char *own = json_text(dsh_json_get(state, "session"), "title");
    g_autofree char *text = text_inert(*own ? own : "New session");
    g_autofree char *folder = text_inert(app->desk.root);
    bool is_at_home = dsh_path_within(folder, g_get_home_dir());
    g_autofree char *brief = g_strconcat(
        is_at_home ? "~" : "", folder + (is_at_home ? strlen(g_get_home_dir()) : 0), NULL);

    g_object_set(title, "title", text, "subtitle", brief, NULL);
    gtk_window_set_title(app->window, *own ? text : "dshc");
}

/* Keys, the palette and notifications need these, also while the left pane is hidden. */
static void keep_fresh(UNUSED struct app *app, UNUSED GtkWidget *window, UNUSED const cJSON *value)
{
}

static void fill(GtkBuilder *builder, const char *id, GtkWidget *content)
{
    g_object_set(built(builder, id), "child", content, NULL);
}

void layout_build(struct app *app)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(RESOURCE("window.ui"));

    app->window = built(builder, "window");
    gtk_window_set_application(app->window, app->application);
    gtk_widget_insert_action_group(GTK_WIDGET(app->window), "desk", G_ACTION_GROUP(app->actions));
    g_object_set_data(G_OBJECT(app->window), "toasts", built(builder, "toasts"));
    fill(builder, "toasts", transcript_new(app));
    fill(builder, "composer", composer_new(app));
    fill(builder, "rail_content", rail_new(app));
    fill(builder, "context_content", context_new(app));
    fill(builder, "dock", dock_new(app));
    add_pane(app, builder, "rail", "reveal-flap");
    add_pane(app, builder, "context", "reveal-flap");
    add_pane(app, builder, "dock", "visible");
    source_watch(app, SOURCE_STATE, NULL, built(builder, "title"), show_title);
    source_watch(app, SOURCE_PLACE, NULL, GTK_WIDGET(app->window), on_moved);
    source_watch(app, SOURCE_SESSIONS, NULL, GTK_WIDGET(app->window), keep_fresh);
    source_watch(app, SOURCE_SPACES, NULL, GTK_WIDGET(app->window), keep_fresh);
    gtk_window_set_focus(app->window, app->composer);
}
