/* The conversation, or a welcome where there is none yet. */
#include "panes.h"

static GtkWidget *draw_welcome(struct app *app, UNUSED const cJSON *place)
{
    if (app->desk.session)
        return NULL;
    g_autofree char *folder = g_filename_display_basename(app->desk.root);
    g_autofree char *title = g_strdup_printf("What shall we do in %s?", folder);
    GtkWidget *box = styled(stack_new(10), "welcome");

    box_add(box, g_object_new(GTK_TYPE_IMAGE, "icon-name", APP_ID, "pixel-size", 56, NULL));
    gtk_label_set_xalign(GTK_LABEL(box_add(box, line_new(title, "title-3"))), 0.5F);
    box_add(box, line_new("@ attaches a file   / runs a command   ! runs a shell line", "dim"));
    return box;
}

static void show_way_back(DeskColumn *column, GtkWidget *button)
{
    gtk_widget_set_visible(button, !column_follows(column));
}

/* Typing after a click into the transcript goes to the composer. */
static gboolean on_key(GtkEventControllerKey *keys, guint key, UNUSED guint code,
                       GdkModifierType held, struct app *app)
{
    if ((held & (GDK_CONTROL_MASK | GDK_ALT_MASK)) ||
        !g_unichar_isgraph(gdk_keyval_to_unicode(key)))
        return false;
    gtk_widget_grab_focus(app->composer);
    return gtk_event_controller_key_forward(keys, app->composer);
}

GtkWidget *transcript_new(struct app *app)
{
    DeskColumn *column = column_new(app, block_new);
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", column,
                                       "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", scroller, "vexpand", true, NULL);
    GtkEventController *keys = gtk_event_controller_key_new();
    GtkWidget *welcome = live_new(app, SOURCE_PLACE, NULL, draw_welcome);
    GtkWidget *back =
        g_object_new(GTK_TYPE_BUTTON, "icon-name", "go-bottom-symbolic", "visible", false, "halign",
                     GTK_ALIGN_CENTER, "valign", GTK_ALIGN_END, "focus-on-click", false, NULL);

    g_object_set(welcome, "halign", GTK_ALIGN_CENTER, "valign", GTK_ALIGN_CENTER, "can-target",
                 false, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), welcome);
    gtk_overlay_set_clip_overlay(GTK_OVERLAY(overlay), welcome, true);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay),
                            named(styled(back, "circular way-back"), "Go to the end"));
    g_signal_connect_swapped(back, "clicked", G_CALLBACK(column_follow), column);
    g_signal_connect(column, "moved", G_CALLBACK(show_way_back), back);
    g_signal_connect(keys, "key-pressed", G_CALLBACK(on_key), app);
    gtk_widget_add_controller(overlay, keys);
    app->transcript = named(GTK_WIDGET(column), "Transcript");
    feed_start(app);
    return overlay;
}
