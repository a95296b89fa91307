/* Widgets whose content is drawn when it changes, when it arrives, or when it is opened. */
#include "parts.h"

/* The keyboard's place outlasts the widget that had it. */
static void set_content(GtkWidget *bin, GtkWidget *child)
{
    bool had_focus = gtk_widget_get_focus_child(bin);

    adw_bin_set_child(ADW_BIN(bin), child);
    if (had_focus && child)
        gtk_widget_child_focus(bin, GTK_DIR_TAB_FORWARD);
}

static void redraw(struct app *app, GtkWidget *bin, const cJSON *value)
{
    drawer *draw = g_object_get_data(G_OBJECT(bin), "draw");

    set_content(bin, value ? draw(app, value) : NULL);
}

static GtkWidget *bin_new(drawer *draw)
{
    GtkWidget *bin = g_object_new(ADW_TYPE_BIN, "hexpand", false, NULL);

    g_object_set_data(G_OBJECT(bin), "draw", draw);
    return bin;
}

GtkWidget *live_new(struct app *app, enum source source, const char *member, drawer *draw)
{
    GtkWidget *bin = bin_new(draw);

    source_watch(app, source, member, bin, redraw);
    return bin;
}

void show_if_true(UNUSED struct app *app, GtkWidget *widget, const cJSON *value)
{
    gtk_widget_set_visible(widget, cJSON_IsTrue(value));
}

static void take_loaded(struct app *app, const dsh_outcome *outcome, void *bin)
{
    if (outcome->error)
        set_content(bin, notice_new(outcome->error, "error"));
    else
        redraw(app, bin, outcome->result);
}

GtkWidget *loaded_new(struct app *app, dsh_order order, drawer *draw)
{
    GtkWidget *bin = bin_new(draw);

    order.done = take_loaded;
    order.data = g_object_ref(bin);
    order.release = g_object_unref;
    dsh_desk_call(&app->desk, order);
    return bin;
}

struct folding {
    struct app *app;
    char *key;
    cJSON *value;
    bool starts_open;
    GtkWidget *button, *arrow, *digest, *body;
};

static void folding_free(void *data)
{
    struct folding *folding = data;

    g_free(folding->key);
    cJSON_Delete(folding->value);
    g_free(folding);
}

static void show_fold(struct folding *folding)
{
    bool is_open =
        folding->starts_open != g_hash_table_contains(folding->app->toggled, folding->key);

    redraw(folding->app, folding->body, is_open ? folding->value : NULL);
    if (folding->digest)
        gtk_widget_set_visible(folding->digest, !is_open);
    gtk_image_set_from_icon_name(GTK_IMAGE(folding->arrow),
                                 is_open ? "pan-down-symbolic" : "pan-end-symbolic");
    gtk_accessible_update_state(GTK_ACCESSIBLE(folding->button), GTK_ACCESSIBLE_STATE_EXPANDED,
                                is_open, -1);
}

static void toggle_fold(struct folding *folding)
{
    if (!g_hash_table_remove(folding->app->toggled, folding->key))
        g_hash_table_add(folding->app->toggled, g_strdup(folding->key));
    show_fold(folding);
}

GtkWidget *fold_new(struct app *app, struct fold fold)
{
    struct folding *folding = g_new(struct folding, 1);
    GtkWidget *box = styled(stack_new(0), "fold"), *head = row_new(6);

    *folding = (struct folding){app, g_strdup(fold.key), json_copy(fold.value),
                                .starts_open = fold.starts_open};
    box_add(head, expanded(fold.head));
    folding->arrow = box_add(head, styled(gtk_image_new(), "arrow"));
    folding->button = box_add(box, g_object_new(GTK_TYPE_BUTTON, "child", head, NULL));
    folding->digest = box_add(box, fold.digest ? styled(fold.digest, "inside") : NULL);
    folding->body = box_add(box, styled(bin_new(fold.draw), "content"));
    named(styled(folding->button, "flat head"), fold.name);
    gtk_widget_set_focus_on_click(folding->button, false);
    g_signal_connect_swapped(folding->button, "clicked", G_CALLBACK(toggle_fold), folding);
    g_object_set_data_full(G_OBJECT(box), "folding", folding, folding_free);
    show_fold(folding);
    return box;
}
