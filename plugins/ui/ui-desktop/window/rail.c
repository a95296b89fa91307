/* The left pane: the space, the sessions, and what the open one works with. */
#include "panes.h"

enum {
    LISTED = 40
};

struct rail {
    struct app *app;
    GtkEditable *search;
    GtkToggleButton *archived;
    int limit;
};

static void list_again(struct rail *rail)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(rail->search)));
    cJSON *args = json_new("{'limit':%d,'archived':%i}", rail->limit,
                           gtk_toggle_button_get_active(rail->archived));

    source_set_args(rail->app, SOURCE_SESSIONS,
                    json_set(args, "text", *text ? cJSON_CreateString(text) : NULL));
}

static void list_more(struct rail *rail)
{
    rail->limit *= 2;
    list_again(rail);
}

static void clear_search(GtkEditable *search)
{
    gtk_editable_set_text(search, "");
}

static GtkWidget *draw_mark(UNUSED struct app *app, const cJSON *mark)
{
    return mark_new(mark->valuestring);
}

static void show_whether_open(struct app *app, GtkWidget *row, UNUSED const cJSON *place)
{
    if (dsh_same(g_object_get_data(G_OBJECT(row), "id"), dsh_desk_id(&app->desk)))
        gtk_widget_add_css_class(row, "open");
    else
        gtk_widget_remove_css_class(row, "open");
}

static GtkWidget *session_row_new(struct app *app, const cJSON *session)
{
    const char *id = json_text(session, "id");
    const char *title = dsh_json_get(session, "error") ? "Damaged session"
                        : *json_text(session, "title") ? json_text(session, "title")
                                                       : "New session";
    g_autofree char *caption = dsh_session_caption(session);
    GtkWidget *row = styled(row_new(0), "session"), *face = row_new(6), *texts = stack_new(1);
    GtkWidget *button = button_new(title, "flat", json_new("{'open':%s}", id));

    box_add(texts, line_new(title, "name"));
    box_add(texts, line_new(dsh_json_string(session, "error", caption), "dim small"));
    if (dsh_json_get(session, "snippet"))
        box_add(texts, line_new(json_text(session, "snippet"), "dim small"));
    box_add(face, expanded(texts));
    box_add(face, live_new(app, SOURCE_MARKS, id, draw_mark));
    gtk_button_set_child(GTK_BUTTON(box_add(row, expanded(button))), face);
    box_add(row, styled(menu_new("Session menu", NULL, choices_of_session(session)), "shy"));
    g_object_set_data_full(G_OBJECT(row), "id", g_strdup(id), g_free);
    source_watch(app, SOURCE_PLACE, NULL, row, show_whether_open);
    return row;
}

static GtkWidget *draw_sessions(struct app *app, const cJSON *sessions)
{
    GtkWidget *box = stack_new(1);

    DSH_JSON_EACH(session, sessions)
        if (!dsh_json_bool(session, "blank", false) || *json_text(session, "title"))
            box_add(box, session_row_new(app, session));
    if (!gtk_widget_get_first_child(box))
        box_add(box, line_new("No sessions here", "dim empty"));
    return box;
}

static GtkWidget *choice_new(const char *name, const cJSON *menus, const char *key)
{
    GtkWidget *row = styled(row_new(6), "setting");

    box_add(row, word_new(name, "dim"));
    box_add(row, expanded(choices_menu(name, menus, key)));
    return row;
}

static void show_spaces(struct app *app, GtkWidget *bin, UNUSED const cJSON *value)
{
    cJSON *items = choices_of_spaces(app);

    cJSON_AddItemToArray(items, json_set(deed_to_add_space(), "label", json_new("'Add a space…'")));
    adw_bin_set_child(ADW_BIN(bin), menu_new("Space", choices_label(items, ""), items));
}

static GtkWidget *draw_setup(UNUSED struct app *app, const cJSON *menus)
{
    return choice_new("Setup", menus, "setup");
}

static GtkWidget *draw_model(UNUSED struct app *app, const cJSON *menus)
{
    return choice_new("Model", menus, "model");
}

/* The field is cleared at once, and a key is never read back. */
static void save_key(GtkEditable *field, struct app *app)
{
    const cJSON *key = cJSON_GetArrayItem(source_get(app, SOURCE_KEYS, "keys"), 0);
    g_autoptr(cJSON) deed = json_new("{'command':'workbench key','args':{'name':%s,'value':%s}}",
                                     json_text(key, "name"), gtk_editable_get_text(field));

    if (*gtk_editable_get_text(field))
        deed_do(app, deed);
    gtk_editable_set_text(field, "");
}

static void show_key(UNUSED struct app *app, GtkWidget *field, const cJSON *keys)
{
    const cJSON *key = cJSON_GetArrayItem(keys, 0);
    bool is_fixed = json_is(key, "source", "environment");
    const char *hint = is_fixed                          ? "From the environment"
                       : json_is(key, "source", "store") ? "Stored; paste to replace"
                                                         : json_text(key, "name");

    g_object_set(field, "placeholder-text", hint, "sensitive", key && !is_fixed, "tooltip-text",
                 json_text(key, "name"), NULL);
}

GtkWidget *rail_new(struct app *app)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(RESOURCE("rail.ui"));
    struct rail *rail = dsh_ctx_alloc(app->desk.ctx, sizeof *rail);
    GtkWidget *box = stack_new(0), *space = built(builder, "space");

    *rail = (struct rail){app, built(builder, "search"), built(builder, "archived"), LISTED};
    list_again(rail);
    g_signal_connect_swapped(rail->search, "search-changed", G_CALLBACK(list_again), rail);
    g_signal_connect(rail->search, "stop-search", G_CALLBACK(clear_search), NULL);
    g_signal_connect_swapped(rail->archived, "toggled", G_CALLBACK(list_again), rail);
    g_signal_connect_swapped(built(builder, "more"), "clicked", G_CALLBACK(list_more), rail);
    g_signal_connect(built(builder, "key"), "activate", G_CALLBACK(save_key), app);
    source_watch(app, SOURCE_SPACES, NULL, space, show_spaces);
    source_watch(app, SOURCE_PLACE, NULL, space, show_spaces);
    source_watch(app, SOURCE_SESSIONS, "more", built(builder, "more"), show_if_true);
    source_watch(app, SOURCE_KEYS, "keys", built(builder, "key"), show_key);
    gtk_box_prepend(built(builder, "list"),
                    live_new(app, SOURCE_SESSIONS, "sessions", draw_sessions));
    gtk_box_prepend(built(builder, "foot"), live_new(app, SOURCE_STATE, "menus", draw_model));
    gtk_box_prepend(built(builder, "foot"), live_new(app, SOURCE_STATE, "menus", draw_setup));
    box_add(box, built(builder, "rail"));
    return box;
}
