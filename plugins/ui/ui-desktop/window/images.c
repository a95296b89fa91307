/* The images that go with a message: pasted, dropped or chosen. */
#include "panes.h"
#include <fcntl.h>

enum {
    MOST_BYTES = 20 << 20,
    THUMBNAIL_SIZE = 32,
};

static void attach_file(struct app *app, GFile *file)
{
    g_autofree char *path = g_file_get_path(file);
    g_autofree char *name = g_filename_display_basename(path ?: "The file");
    g_autofree char *refusal = g_strdup_printf("%s is not a readable file of at most 20 MB.", name);
    DSH_FD(fd) = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    DSH_BUF(content);

    if (fd < 0 || dsh_fd_read(fd, MOST_BYTES, &content) < 0) {
        tell_error(app, refusal);
        return;
    }
    g_autoptr(GBytes) bytes = g_bytes_new(content.ptr, content.len);

    draft_attach(app, draft_current(app), name, bytes);
}

static gboolean attach_value(struct app *app, const GValue *value)
{
    if (G_VALUE_HOLDS(value, GDK_TYPE_TEXTURE)) {
        g_autoptr(GBytes) png = gdk_texture_save_to_png_bytes(g_value_get_object(value));

        draft_attach(app, draft_current(app), "image.png", png);
        return true;
    }
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next)
        attach_file(app, file->data);
    return true;
}

static void take_pasted(GObject *clipboard, GAsyncResult *result, void *app)
{
    g_autoptr(GError) error = NULL;
    const GValue *value = gdk_clipboard_read_value_finish(GDK_CLIPBOARD(clipboard), result, &error);

    if (value)
        attach_value(app, value);
    else
        tell_error(app, error->message);
}

static void on_paste(GtkWidget *view, struct app *app)
{
    GdkClipboard *clipboard = gtk_widget_get_clipboard(view);
    GdkContentFormats *formats = gdk_clipboard_get_formats(clipboard);
    bool has_files = gdk_content_formats_contain_gtype(formats, GDK_TYPE_FILE_LIST);
    /* A spreadsheet offers a picture of the cells beside their text. */
    bool has_image = gdk_content_formats_contain_gtype(formats, GDK_TYPE_TEXTURE) &&
                     !gdk_content_formats_contain_gtype(formats, G_TYPE_STRING);

    if (!has_files && !has_image)
        return;
    g_signal_stop_emission_by_name(view, "paste-clipboard");
    gdk_clipboard_read_value_async(clipboard, has_files ? GDK_TYPE_FILE_LIST : GDK_TYPE_TEXTURE,
                                   G_PRIORITY_DEFAULT, NULL, take_pasted, app);
}

static void take_chosen(GtkFileChooser *chooser, int response, struct app *app)
{
    g_autoptr(GFile) file = gtk_file_chooser_get_file(chooser);

    if (response == GTK_RESPONSE_ACCEPT && file)
        attach_file(app, file);
    g_object_unref(chooser);
}

void images_choose(struct app *app)
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        "Attach an image", app->window, GTK_FILE_CHOOSER_ACTION_OPEN, "Attach", NULL);
    g_autoptr(GtkFileFilter) images = g_object_ref_sink(gtk_file_filter_new());

    gtk_file_filter_add_mime_type(images, "image/*");
    gtk_file_chooser_set_filter(GTK_FILE_CHOOSER(chooser), images);
    g_signal_connect(chooser, "response", G_CALLBACK(take_chosen), app);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void detach(GtkWidget *button, GListStore *images)
{
    g_list_store_remove(
        images, gtk_flow_box_child_get_index(GTK_FLOW_BOX_CHILD(gtk_widget_get_parent(button))));
}

static GtkWidget *chip_new(void *image, void *images)
{
    GtkWidget *row = row_new(6);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", row, NULL);
    g_autofree char *name = g_strconcat("Remove ", draft_image_name(image), NULL);

    box_add(row,
            g_object_new(GTK_TYPE_IMAGE, "paintable", image, "pixel-size", THUMBNAIL_SIZE, NULL));
    box_add(row, line_new(draft_image_name(image), "small"));
    box_add(row, gtk_image_new_from_icon_name("window-close-symbolic"));
    g_signal_connect(button, "clicked", G_CALLBACK(detach), images);
    return named(styled(button, "attached"), name);
}

static void show_draft(struct app *app, GtkWidget *flow, UNUSED const cJSON *place)
{
    GListStore *images = draft_current(app)->images;

    gtk_flow_box_bind_model(GTK_FLOW_BOX(flow), G_LIST_MODEL(images), chip_new, images, NULL);
}

GtkWidget *images_new(struct app *app, GtkWidget *view)
{
    GtkDropTarget *drop = gtk_drop_target_new(G_TYPE_INVALID, GDK_ACTION_COPY);
    GtkWidget *flow = flow_new();

    gtk_drop_target_set_gtypes(drop, (GType[]){GDK_TYPE_FILE_LIST, GDK_TYPE_TEXTURE}, 2);
    gtk_event_controller_set_propagation_phase(GTK_EVENT_CONTROLLER(drop), GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(attach_value), app);
    gtk_widget_add_controller(GTK_WIDGET(app->window), GTK_EVENT_CONTROLLER(drop));
    g_signal_connect(view, "paste-clipboard", G_CALLBACK(on_paste), app);
    gtk_widget_set_halign(flow, GTK_ALIGN_START);
    source_watch(app, SOURCE_PLACE, NULL, flow, show_draft);
    return flow;
}
