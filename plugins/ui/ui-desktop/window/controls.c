/* Buttons and menus. Each sends its deed to the action "desk.do". */
#include "parts.h"

enum {
    MENU_HEIGHT = 420
};

static GVariant *target_of(const cJSON *deed)
{
    DSH_BUF(json);

    dsh_json_print(&json, deed);
    return g_variant_new_string(json.ptr);
}

void deed_send(struct app *app, const cJSON *deed)
{
    g_action_group_activate_action(G_ACTION_GROUP(app->actions), "do", target_of(deed));
}

static GtkWidget *with_deed(GtkWidget *button, const char *name, cJSON *deed)
{
    g_autoptr(cJSON) taken = deed;

    gtk_widget_set_valign(button, GTK_ALIGN_CENTER);
    if (deed) {
        gtk_actionable_set_action_target_value(GTK_ACTIONABLE(button), target_of(deed));
        gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "desk.do");
    }
    return named(button, name);
}

GtkWidget *button_new(const char *label, const char *style, cJSON *deed)
{
    GtkWidget *text = word_new(label, "");
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", text, NULL);

    g_object_set(text, "xalign", 0.5, "wrap", g_utf8_strlen(label, -1) > 24, "wrap-mode",
                 PANGO_WRAP_WORD_CHAR, NULL);
    return with_deed(styled(styled(button, "compact"), style), label, deed);
}

GtkWidget *icon_button_new(const char *icon, const char *name, cJSON *deed)
{
    GtkWidget *button = styled(gtk_button_new_from_icon_name(icon), "flat tiny");

    gtk_widget_set_tooltip_text(button, name);
    return with_deed(button, name, deed);
}

GtkWidget *item_new(const cJSON *item)
{
    GtkWidget *row = row_new(12);

    box_add(row, line_new(json_text(item, "label"), ""));
    GtkWidget *detail = box_add(row, expanded(line_new(json_text(item, "detail"), "dim small")));

    /* The detail gives way first. */
    gtk_label_set_max_width_chars(GTK_LABEL(detail), 24);
    if (dsh_json_bool(item, "isChosen", false))
        box_add(row, gtk_image_new_from_icon_name("object-select-symbolic"));
    return row;
}

static void make_popover(GtkMenuButton *menu, void *items)
{
    if (gtk_menu_button_get_popover(menu))
        return;
    GtkWidget *list = stack_new(0);
    GtkWidget *popover = g_object_new(GTK_TYPE_POPOVER, "has-arrow", false, "child",
                                      scroller_new(list, MENU_HEIGHT), NULL);

    DSH_JSON_EACH(item, items) {
        GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", item_new(item), NULL);

        g_signal_connect_swapped(button, "clicked", G_CALLBACK(gtk_popover_popdown), popover);
        box_add(list, with_deed(styled(button, "flat"), json_text(item, "label"), json_copy(item)));
    }
    gtk_menu_button_set_popover(menu, styled(popover, "choices"));
}

GtkWidget *menu_new(const char *name, const char *shown, cJSON *items)
{
    GtkWidget *menu = g_object_new(GTK_TYPE_MENU_BUTTON, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                   name, "icon-name", "view-more-horizontal-symbolic", NULL);

    if (shown) {
        GtkWidget *face = row_new(6);

        box_add(face, expanded(line_new(shown, "")));
        box_add(face, styled(gtk_image_new_from_icon_name("pan-down-symbolic"), "arrow"));
        g_object_set(menu, "child", face, "hexpand", false, NULL);
        gtk_widget_set_halign(gtk_widget_get_parent(face), GTK_ALIGN_FILL);
    }
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(menu), make_popover, items, json_free);
    return named(styled(menu, shown ? "flat choice" : "flat tiny"), name);
}
