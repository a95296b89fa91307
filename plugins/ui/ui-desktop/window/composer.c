/* Where a message is written, with all that stands between it and the transcript. */
#include "panes.h"

struct composer {
    struct app *app;
    GtkTextView *view;
    GtkWidget *completer, *hint, *stop;
    GtkTextBuffer *buffer;
    int visit;
    bool is_composing; /* an input method holds text that is not yet committed */
};

/* What was not taken comes back into its draft. */
static void settle(struct app *app, const dsh_outcome *outcome, const cJSON *args, void *draft)
{
    if (outcome->error)
        draft_restore(draft, json_text(args, "text"));
    if (!dsh_json_bool(outcome->result, "sent", false))
        draft_restore_images(app, draft, args);
}

static void send_draft(struct app *app, bool steers)
{
    cJSON *args = draft_take(draft_current(app));

    if (!args)
        return;
    source_set(app, SOURCE_ALERT, NULL);
    column_follow(DESK_COLUMN(app->transcript));
    deed_submit(app, json_set(args, "steer", cJSON_CreateBool(steers)), settle, draft_current(app));
}

static void on_send(struct app *app)
{
    send_draft(app, false);
}

/* Up in an empty composer brings back the last message. */
static bool recall(const struct composer *composer)
{
    DeskColumn *column = DESK_COLUMN(composer->app->transcript);

    for (int index = column_count(column) - 1; index >= 0; index--) {
        const cJSON *block = column_get(column, index);

        if (json_is(block, "kind", "user")) {
            draft_restore(draft_current(composer->app), json_text(block, "text"));
            return true;
        }
    }
    return false;
}

static void turn_page(const struct app *app, int pages)
{
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(app->transcript));

    gtk_adjustment_set_value(scroll, gtk_adjustment_get_value(scroll) +
                                         pages * gtk_adjustment_get_page_increment(scroll));
}

/* In the order of their key codes. */
static const char *const arrows[] = {"desk.previous-space", "desk.previous-setup",
                                     "desk.next-space", "desk.next-setup"};

static gboolean on_key(UNUSED GtkEventController *keys, guint key, UNUSED guint code,
                       GdkModifierType held, struct composer *composer)
{
    bool is_empty = !gtk_text_buffer_get_char_count(composer->buffer);
    bool is_arrow = key >= GDK_KEY_Left && key <= GDK_KEY_Down;

    held &= gtk_accelerator_get_default_mod_mask();
    key = key == GDK_KEY_KP_Enter ? GDK_KEY_Return : key;
    if (composer->is_composing)
        return false;
    if (is_empty && !(held & ~GDK_SHIFT_MASK) && g_unichar_isgraph(gdk_keyval_to_unicode(key)))
        dsh_desk_call(&composer->app->desk, (dsh_order){"workbench typing", .scope = DSH_TO_READ});
    if (!held && completer_press(composer->completer, key))
        return true;
    /* With nothing to select, these are the window's. */
    if (is_empty && is_arrow && held == (GDK_CONTROL_MASK | GDK_SHIFT_MASK))
        return gtk_widget_activate_action(composer->app->composer, arrows[key - GDK_KEY_Left],
                                          NULL);
    if (key == GDK_KEY_Return && !(held & GDK_SHIFT_MASK))
        send_draft(composer->app, held & GDK_CONTROL_MASK);
    else if (!held && (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down))
        turn_page(composer->app, key == GDK_KEY_Page_Up ? -1 : 1);
    else
        return !held && key == GDK_KEY_Up && is_empty && recall(composer);
    return true;
}

static void on_change(struct composer *composer)
{
    gtk_widget_set_visible(composer->hint, !composer->is_composing &&
                                               !gtk_text_buffer_get_char_count(composer->buffer));
    completer_update(composer->completer);
}

static void on_preedit(struct composer *composer, const char *text)
{
    composer->is_composing = *text;
    on_change(composer);
}

static void show_running(struct app *app, GtkWidget *view, UNUSED const cJSON *marks)
{
    const struct composer *composer = g_object_get_data(G_OBJECT(view), "composer");

    gtk_widget_set_visible(composer->stop, dsh_desk_is_running(&app->desk));
    gtk_label_set_text(GTK_LABEL(composer->hint), dsh_desk_is_running(&app->desk)
                                                      ? "Enter queues, Ctrl+Enter steers, Esc stops"
                                                      : "Message the agent");
}

static void show_draft(struct app *app, GtkWidget *view, UNUSED const cJSON *place)
{
    struct composer *composer = g_object_get_data(G_OBJECT(view), "composer");

    if (composer->visit == app->desk.visit)
        draft_adopt(app);
    else
        gtk_widget_grab_focus(view);
    if (composer->buffer)
        g_signal_handlers_disconnect_by_data(composer->buffer, composer);
    composer->visit = app->desk.visit;
    composer->buffer = draft_current(app)->text;
    gtk_text_view_set_buffer(composer->view, composer->buffer);
    for (const char *const *name = DSH_LIST("changed", "notify::cursor-position"); *name; name++)
        g_signal_connect_swapped(composer->buffer, *name, G_CALLBACK(on_change), composer);
    on_change(composer);
    show_running(app, view, NULL);
}

GtkWidget *composer_new(struct app *app)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(RESOURCE("composer.ui"));
    struct composer *composer = dsh_ctx_alloc(app->desk.ctx, sizeof *composer);
    GtkWidget *view = app->composer = built(builder, "view");
    GtkWidget *box = styled(stack_new(0), "composer-area");
    GtkEventController *keys = gtk_event_controller_key_new();

    *composer = (struct composer){app, GTK_TEXT_VIEW(view), completer_new(app, GTK_TEXT_VIEW(view)),
                                  built(builder, "hint"), .stop = built(builder, "stop")};
    g_object_set_data(G_OBJECT(view), "composer", composer);
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect(keys, "key-pressed", G_CALLBACK(on_key), composer);
    gtk_widget_add_controller(view, keys);
    g_signal_connect_swapped(view, "preedit-changed", G_CALLBACK(on_preedit), composer);
    g_signal_connect_swapped(built(builder, "send"), "clicked", G_CALLBACK(on_send), app);
    source_watch(app, SOURCE_PLACE, NULL, view, show_draft);
    source_watch(app, SOURCE_MARKS, NULL, view, show_running);
    gtk_box_prepend(built(builder, "box"), images_new(app, view));

    box_add(box, tray_new(app));
    box_add(box, composer->completer);
    box_add(box, built(builder, "box"));
    box_add(box, status_new(app));
    return box;
}
