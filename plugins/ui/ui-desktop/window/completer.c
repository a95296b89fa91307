/* Offers what could finish the /command or @reference before the cursor. */
#include "panes.h"

enum {
    SHOWN = 8
};

struct completer {
    struct app *app;
    GtkTextView *view;
    GtkListBox *list;
    char *typed;   /* what is before the cursor */
    cJSON *offers; /* for that; NULL until they have come */
    int chosen;
};

static void completer_free(void *data)
{
    struct completer *completer = data;

    g_free(completer->typed);
    cJSON_Delete(completer->offers);
    g_free(completer);
}

static struct completer *completer_of(void *widget)
{
    return g_object_get_data(widget, "completer");
}

static const cJSON *offer_at(const struct completer *completer, int index)
{
    return cJSON_GetArrayItem(dsh_json_get(completer->offers, "items"), index);
}

/* Shows the page of offers that has the chosen one. */
static void show_offers(struct completer *completer)
{
    int first = completer->chosen - completer->chosen % SHOWN;

    list_clear(completer->list);
    for (int index = first; index < first + SHOWN && offer_at(completer, index); index++) {
        const cJSON *offer = offer_at(completer, index);
        GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", item_new(offer), NULL);

        gtk_list_box_append(completer->list, named(row, json_text(offer, "label")));
        if (index == completer->chosen)
            gtk_list_box_select_row(completer->list, GTK_LIST_BOX_ROW(row));
    }
    gtk_widget_set_visible(GTK_WIDGET(completer->list), offer_at(completer, 0) != NULL);
}

static void set_offers(struct completer *completer, cJSON *offers)
{
    cJSON_Delete(completer->offers);
    completer->offers = offers;
    completer->chosen = 0;
    show_offers(completer);
}

struct query {
    struct completer *completer;
    char text[];
};

static void take_offers(UNUSED struct app *app, const dsh_outcome *outcome, void *data)
{
    const struct query *query = data;

    if (dsh_same(query->text, query->completer->typed))
        set_offers(query->completer, json_copy(outcome->result));
}

static bool is_completable(const char *typed)
{
    return g_regex_match_simple("\\A/[^\\n]*\\z|(^|\\s)@\\S*\\z", typed, 0, 0);
}

void completer_update(GtkWidget *widget)
{
    struct completer *completer = completer_of(widget);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(completer->view);
    GtkTextIter start, cursor;

    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    g_autofree char *before = completer->typed;

    completer->typed = gtk_text_iter_get_text(&start, &cursor);
    if (dsh_same(before, completer->typed))
        return;
    /* The rows stay until the new ones come, but no key takes one meanwhile. */
    g_clear_pointer(&completer->offers, cJSON_Delete);
    if (!is_completable(completer->typed)) {
        set_offers(completer, NULL);
        return;
    }
    size_t size = strlen(completer->typed) + 1;
    struct query *query = g_malloc(sizeof *query + size);

    query->completer = completer;
    memcpy(query->text, completer->typed, size);
    dsh_desk_call(&completer->app->desk,
                  (dsh_order){"workbench complete", json_new("{'text':%s}", query->text),
                              DSH_TO_READ, take_offers, query, .release = g_free});
}

static void insert(struct completer *completer, const cJSON *offer)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(completer->view);
    g_autofree char *text =
        g_strconcat(json_text(offer, "insert"), json_is(offer, "kind", "folder") ? "" : " ", NULL);
    GtkTextIter start, cursor;

    gtk_text_buffer_get_iter_at_mark(buffer, &cursor, gtk_text_buffer_get_insert(buffer));
    start = cursor;
    gtk_text_iter_backward_chars(&start,
                                 g_utf8_strlen(json_text(completer->offers, "replaces"), -1));
    gtk_text_buffer_begin_user_action(buffer);
    gtk_text_buffer_delete(buffer, &start, &cursor);
    gtk_text_buffer_insert(buffer, &start, text, -1);
    gtk_text_buffer_end_user_action(buffer);
}

bool completer_press(GtkWidget *widget, guint key)
{
    struct completer *completer = completer_of(widget);
    const cJSON *offer = offer_at(completer, completer->chosen);
    int count = cJSON_GetArraySize(dsh_json_get(completer->offers, "items"));

    if (!offer)
        return false;
    bool is_whole = json_is(completer->offers, "replaces", json_text(offer, "insert")) ||
                    (g_str_has_suffix(completer->typed, " ") && !completer->chosen);

    if (key == GDK_KEY_Down || key == GDK_KEY_Up) {
        completer->chosen = (completer->chosen + (key == GDK_KEY_Down ? 1 : count - 1)) % count;
        show_offers(completer);
    } else if (key == GDK_KEY_Escape) {
        set_offers(completer, NULL);
    } else if (key == GDK_KEY_Tab || (key == GDK_KEY_Return && !is_whole)) {
        insert(completer, offer);
    } else {
        return false;
    }
    return true;
}

static void on_click(struct completer *completer, GtkListBoxRow *row)
{
    const cJSON *offer = offer_at(completer, completer->chosen - completer->chosen % SHOWN +
                                                 gtk_list_box_row_get_index(row));

    if (offer)
        insert(completer, offer);
}

GtkWidget *completer_new(struct app *app, GtkTextView *view)
{
    struct completer *completer = g_new(struct completer, 1);
    GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "visible", false, "can-focus", false, NULL);

    *completer = (struct completer){app, view, .list = GTK_LIST_BOX(list)};
    g_object_set_data_full(G_OBJECT(list), "completer", completer, completer_free);
    g_signal_connect_swapped(list, "row-activated", G_CALLBACK(on_click), completer);
    return named(styled(list, "navigation-sidebar offers"), "Completions");
}
