/* A list to search and choose from: the palette, and whatever a command offers. */
#include "parts.h"

enum {
    WIDTH = 560,
    HEIGHT = 460,
    MOST_SHOWN = 60,
};

struct picker {
    struct app *app;
    cJSON *items;
    GtkWindow *sheet;
    GtkWidget *search;
    GtkListBox *list;
};

static void picker_free(void *data)
{
    cJSON_Delete(((struct picker *)data)->items);
    g_free(data);
}

/* 0 if the label has all the words, in any order; 1 if it takes the detail too; otherwise 2. */
static int rank_of(const cJSON *item, char **words)
{
    g_autofree char *label = g_utf8_casefold(json_text(item, "label"), -1);
    g_autofree char *detail = g_utf8_casefold(json_text(item, "detail"), -1);
    int rank = 0;

    for (; *words; words++)
        if (!strstr(label, *words))
            rank = MAX(rank, strstr(detail, *words) ? 1 : 2);
    return rank;
}

/* NULL stands for the items that are left out. */
static void add_row(struct picker *picker, const cJSON *item)
{
    GtkWidget *row =
        g_object_new(GTK_TYPE_LIST_BOX_ROW, "activatable", item != NULL, "selectable", item != NULL,
                     "child", item ? item_new(item) : line_new("Type to find more", "dim"), NULL);

    g_object_set_data(G_OBJECT(row), "item", (void *)item);
    gtk_list_box_append(picker->list, named(row, json_text(item, "label")));
}

static void filter(struct picker *picker)
{
    g_autofree char *typed =
        g_utf8_casefold(gtk_editable_get_text(GTK_EDITABLE(picker->search)), -1);
    g_auto(GStrv) words = g_strsplit(typed, " ", -1);
    int found = 0;

    list_clear(picker->list);
    for (int rank = 0; rank < 2; rank++)
        DSH_JSON_EACH(item, picker->items)
            if (rank_of(item, words) == rank && found++ < MOST_SHOWN)
                add_row(picker, item);
    if (found > MOST_SHOWN)
        add_row(picker, NULL);
    gtk_list_box_select_row(picker->list, gtk_list_box_get_row_at_index(picker->list, 0));
}

static void choose(struct picker *picker, GtkListBoxRow *row)
{
    if (!row)
        return;
    deed_send(picker->app, g_object_get_data(G_OBJECT(row), "item"));
    gtk_window_close(picker->sheet);
}

static void choose_selected(struct picker *picker)
{
    choose(picker, gtk_list_box_get_selected_row(picker->list));
}

/* The arrows move in the list, while the focus stays in the search. */
static gboolean on_key(struct picker *picker, guint key)
{
    GtkListBoxRow *row = gtk_list_box_get_selected_row(picker->list);
    int step = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    GtkListBoxRow *next =
        row ? gtk_list_box_get_row_at_index(picker->list, gtk_list_box_row_get_index(row) + step)
            : NULL;

    if (step && next && gtk_list_box_row_get_activatable(next)) {
        GtkWidget *scroller = gtk_widget_get_ancestor(GTK_WIDGET(next), GTK_TYPE_SCROLLED_WINDOW);
        GtkAllocation place;

        gtk_list_box_select_row(picker->list, next);
        gtk_widget_get_allocation(GTK_WIDGET(next), &place);
        gtk_adjustment_clamp_page(
            gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller)), place.y,
            place.y + 2 * place.height);
    }
    return step != 0;
}

GtkWindow *picker_open(struct app *app, const cJSON *pick)
{
    struct picker *picker = g_new(struct picker, 1);
    GtkWidget *box = styled(stack_new(6), "picker");
    GtkEventController *keys = gtk_event_controller_key_new();

    *picker = (struct picker){app, json_copy(dsh_json_get(pick, "items")),
                              sheet_new(app, json_text(pick, "title"), box, WIDTH, HEIGHT),
                              box_add(box, named(gtk_search_entry_new(), "Filter")),
                              GTK_LIST_BOX(styled(gtk_list_box_new(), "navigation-sidebar"))};
    box_add(box, scroller_new(GTK_WIDGET(picker->list), 0));
    gtk_list_box_set_placeholder(picker->list, line_new("Nothing matches.", "dim empty"));
    g_object_set_data_full(G_OBJECT(picker->sheet), "picker", picker, picker_free);
    g_signal_connect_swapped(picker->search, "changed", G_CALLBACK(filter), picker);
    g_signal_connect_swapped(picker->search, "activate", G_CALLBACK(choose_selected), picker);
    g_signal_connect_swapped(picker->search, "stop-search", G_CALLBACK(gtk_window_close),
                             picker->sheet);
    g_signal_connect_swapped(picker->list, "row-activated", G_CALLBACK(choose), picker);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), picker);
    gtk_widget_add_controller(picker->search, keys);
    filter(picker);
    gtk_window_set_focus(picker->sheet, picker->search);
    gtk_window_present(picker->sheet);
    return picker->sheet;
}

void picker_add(GtkWindow *sheet, const cJSON *items)
{
    struct picker *picker = g_object_get_data(G_OBJECT(sheet), "picker");

    DSH_JSON_EACH(item, items)
        cJSON_AddItemToArray(picker->items, json_copy(item));
    if (gtk_widget_get_visible(GTK_WIDGET(sheet)))
        filter(picker);
}
