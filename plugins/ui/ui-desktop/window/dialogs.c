/* Windows that show something or ask to confirm it, and short remarks. */
#include "parts.h"

enum {
    WIDE = 820,
    NARROW = 480,
    CONTENT_HEIGHT = 560,
    FRAME = 12,
    TOAST_CHARACTERS = 56,
    TOAST_SECONDS = 3,
};

/* Keys that are typed before a sheet has the keyboard come to the sheet, but not to its field. */
static gboolean pass_early_key(GtkEventControllerKey *keys)
{
    GtkWidget *sheet = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(keys));
    GdkEvent *event = gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(keys));
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(sheet));

    return gdk_event_get_surface(event) != gtk_native_get_surface(GTK_NATIVE(sheet)) &&
           GTK_IS_TEXT(focus) && gtk_event_controller_key_forward(keys, focus);
}

GtkWindow *sheet_new(struct app *app, const char *title, GtkWidget *content, int width, int height)
{
    GtkWindow *parent = app->settings ?: app->window;
    GtkWidget *box = stack_new(0);
    g_autofree char *inert = text_inert(title);
    GtkWidget *sheet = g_object_new(
        ADW_TYPE_WINDOW, "title", inert, "transient-for", parent, "modal", true,
        "destroy-with-parent", true, "content", box, "default-height", height, "default-width",
        MIN(width, gtk_widget_get_width(GTK_WIDGET(app->window))), NULL);
    GtkEventController *keys = gtk_shortcut_controller_new();
    GtkEventController *early = gtk_event_controller_key_new();

    box_add(box, styled(adw_header_bar_new(), "flat"));
    gtk_widget_set_vexpand(box_add(box, content), true);
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_named_action_new("window.close")));
    gtk_widget_add_controller(sheet, keys);
    g_signal_connect(early, "key-pressed", G_CALLBACK(pass_early_key), NULL);
    gtk_widget_add_controller(sheet, early);
    gtk_widget_insert_action_group(sheet, "desk", G_ACTION_GROUP(app->actions));
    return GTK_WINDOW(styled(sheet, "desk"));
}

AdwHeaderBar *sheet_header(GtkWindow *sheet)
{
    return ADW_HEADER_BAR(gtk_widget_get_first_child(adw_window_get_content(ADW_WINDOW(sheet))));
}

static GtkWindow *reading_new(struct app *app, const char *title, GtkWidget *content,
                              GtkWidget *footer, int width)
{
    GtkWidget *box = stack_new(0);
    GtkWidget *scroller = box_add(box, scroller_new(styled(content, "sheet"), CONTENT_HEIGHT));

    gtk_widget_set_vexpand(scroller, true);
    box_add(box, footer);
    GtkWindow *sheet = sheet_new(app, title, box, width, -1);
    int height;

    /* Left alone, it would be as high as its text is when unwrapped. */
    gtk_window_get_default_size(sheet, &width, &height);
    gtk_widget_measure(adw_window_get_content(ADW_WINDOW(sheet)), GTK_ORIENTATION_VERTICAL,
                       width - FRAME, NULL, &height, NULL, NULL);
    gtk_window_set_default_size(sheet, width, height + FRAME);
    return sheet;
}

void dialog_show(struct app *app, const char *title, GtkWidget *content)
{
    gtk_window_present(reading_new(app, title, content, NULL, WIDE));
}

static void close_root(GtkWidget *button)
{
    gtk_window_close(GTK_WINDOW(gtk_widget_get_root(button)));
}

void dialog_confirm(struct app *app, const cJSON *deed)
{
    const cJSON *confirm = dsh_json_get(deed, "confirm"), *diff = dsh_json_get(confirm, "diff");
    GtkWidget *content = stack_new(12), *footer = styled(row_new(8), "sheet-footer");
    GtkWidget *no = box_add(footer, button_new("Cancel", "", NULL));
    const char *style =
        dsh_json_bool(confirm, "isHarmful", false) ? "destructive-action" : "suggested-action";
    GtkWidget *yes = box_add(footer, button_new(json_text(confirm, "label"), style,
                                                json_set(json_copy(deed), "confirm", NULL)));

    box_add(content, prose_new(json_text(confirm, "text"), "paragraph"));
    if (cJSON_GetArraySize(diff))
        box_add(content, diff_new(diff, true));
    gtk_widget_set_halign(footer, GTK_ALIGN_END);
    g_signal_connect(no, "clicked", G_CALLBACK(close_root), NULL);
    g_signal_connect_after(yes, "clicked", G_CALLBACK(close_root), NULL);
    GtkWindow *sheet = reading_new(app, json_text(confirm, "title"), content, footer,
                                   cJSON_GetArraySize(diff) ? WIDE : NARROW);

    /* An Enter that was meant for the composer agrees to nothing. */
    gtk_window_set_focus(sheet, no);
    gtk_window_present(sheet);
}

static void alert(struct app *app, const char *text, const char *level)
{
    if (app->settings)
        gtk_window_present(reading_new(app, dsh_same(level, "error") ? "That did not work" : "Done",
                                       prose_new(text, "paragraph"), NULL, NARROW));
    else
        source_set(app, SOURCE_ALERT, json_new("{'text':%s,'level':%s}", text, level));
}

/* It takes the place of the one before, which would otherwise come back after it. */
static void toast(struct app *app, const char *text)
{
    g_autofree char *markup = g_markup_escape_text(text, -1);

    if (app->toast)
        adw_toast_dismiss(app->toast);
    g_set_weak_pointer(&app->toast, adw_toast_new(markup));
    adw_toast_set_timeout(app->toast, TOAST_SECONDS);
    adw_toast_overlay_add_toast(g_object_get_data(G_OBJECT(app->settings ?: app->window), "toasts"),
                                app->toast);
}

void tell(struct app *app, const char *text)
{
    g_autofree char *inert = g_strstrip(text_inert(text));
    bool is_long = g_utf8_strlen(inert, -1) > TOAST_CHARACTERS && !app->settings;

    if (is_long || strchr(inert, '\n'))
        alert(app, inert, "info");
    else if (*inert)
        toast(app, inert);
}

void tell_error(struct app *app, const char *text)
{
    DSH_BUF(advice);

    dsh_advice_for_workbench(app->desk.ctx, text, &advice);
    alert(app, advice.ptr, "error");
}
