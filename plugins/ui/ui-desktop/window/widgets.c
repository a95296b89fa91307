/* Labels, boxes and signs. */
#include "parts.h"

enum {
    LINES_AT_LEAST_WIDTH = 6,
    WIDEST_LEAST_WIDTH = 32, /* in characters */
};

char *text_inert(const char *text)
{
    DSH_BUF(inert);

    dsh_text_inert(&inert, dsh_str_of(text));
    return g_strdup(inert.ptr);
}

GtkWidget *styled(GtkWidget *widget, const char *style)
{
    g_auto(GStrv) classes = g_strsplit(style, " ", -1);

    for (char **class = classes; *class; class ++)
        gtk_widget_add_css_class(widget, *class);
    return widget;
}

GtkWidget *named(GtkWidget *widget, const char *name)
{
    gtk_accessible_update_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    return widget;
}

GtkWidget *expanded(GtkWidget *widget)
{
    gtk_widget_set_hexpand(widget, true);
    return widget;
}

GtkWidget *row_new(int spacing)
{
    return gtk_box_new(GTK_ORIENTATION_HORIZONTAL, spacing);
}

GtkWidget *stack_new(int spacing)
{
    return gtk_box_new(GTK_ORIENTATION_VERTICAL, spacing);
}

GtkWidget *box_add(GtkWidget *box, GtkWidget *child)
{
    if (child)
        gtk_box_append(GTK_BOX(box), child);
    return child;
}

void list_clear(GtkListBox *list)
{
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0));)
        gtk_list_box_remove(list, GTK_WIDGET(row));
}

GtkWidget *flow_new(void)
{
    return g_object_new(GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE, "row-spacing", 6,
                        "column-spacing", 6, NULL);
}

void flow_add(GtkWidget *flow, GtkWidget *child)
{
    gtk_flow_box_append(GTK_FLOW_BOX(flow), child);
    gtk_widget_set_focusable(gtk_widget_get_parent(child), false);
}

GtkWidget *word_new(const char *text, const char *style)
{
    g_autofree char *inert = text_inert(text);

    return styled(g_object_new(GTK_TYPE_LABEL, "label", inert, "xalign", 0.0, NULL), style);
}

GtkWidget *line_new(const char *text, const char *style)
{
    DSH_BUF(line);

    dsh_text_one_line(dsh_str_of(text), &line);
    GtkWidget *label = word_new(line.ptr, style);

    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
    return label;
}

/* GTK finds a label's least width by wrapping it there. Left at one character, that takes a hundred
 * times as long as all the rest. */
void prose_fit(GtkWidget *label)
{
    size_t length = strlen(gtk_label_get_text(GTK_LABEL(label)));

    gtk_label_set_width_chars(GTK_LABEL(label),
                              MIN(length / LINES_AT_LEAST_WIDTH, WIDEST_LEAST_WIDTH));
}

/* A hyphen where a path or a command wraps would be read as part of it. */
PangoAttrList *prose_attributes(void)
{
    PangoAttrList *attributes = pango_attr_list_new();

    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(false));
    return attributes;
}

GtkWidget *prose_new(const char *text, const char *style)
{
    GtkWidget *label = word_new(text, style);
    g_autoptr(PangoAttrList) attributes = prose_attributes();

    g_object_set(label, "attributes", attributes, "wrap", true, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                 "selectable", true, "yalign", 0.0, NULL);
    prose_fit(label);
    return label;
}

static const char *icon_of(const char *state)
{
    static const char *const icons[][2] = {
        {"done", "object-select-symbolic"},           {"failed", "window-close-symbolic"},
        {"denied", "action-unavailable-symbolic"},    {"stopped", "media-playback-stop-symbolic"},
        {"running", "emblem-synchronizing-symbolic"}, {"asking", "dialog-question-symbolic"},
        {"waiting", "dialog-question-symbolic"},      {"unread", "media-record-symbolic"},
        {"error", "dialog-error-symbolic"},           {"warning", "dialog-warning-symbolic"},
        {"info", "dialog-information-symbolic"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(icons); i++)
        if (dsh_same(icons[i][0], state))
            return icons[i][1];
    return "radio-symbolic";
}

GtkWidget *mark_new(const char *state)
{
    GtkWidget *image = styled(gtk_image_new_from_icon_name(icon_of(state)), "mark");
    g_autofree char *style = g_strconcat("is-", state, NULL);

    gtk_widget_add_css_class(image, style);
    return named(image, state);
}

GtkWidget *counts_new(const cJSON *change)
{
    int64_t added = dsh_json_int(change, "added", 0), removed = dsh_json_int(change, "removed", 0);
    g_autofree char *plus = g_strdup_printf("+%ld", added);
    g_autofree char *minus = g_strdup_printf("−%ld", removed);

    if (!added && !removed)
        return NULL;
    GtkWidget *row = row_new(4);

    box_add(row, word_new(plus, "small numeric success"));
    box_add(row, word_new(minus, "small numeric error"));
    return row;
}

GtkWidget *notice_new(const char *text, const char *level)
{
    GtkWidget *row = styled(row_new(8), "notice");
    g_autofree char *style = g_strconcat("is-", level, NULL);

    gtk_widget_add_css_class(row, style);
    gtk_widget_set_valign(box_add(row, mark_new(level)), GTK_ALIGN_CENTER);
    gtk_widget_set_valign(box_add(row, expanded(prose_new(text, ""))), GTK_ALIGN_CENTER);
    return row;
}

static void end_timer(UNUSED GtkWidget *widget, void *timer)
{
    g_source_remove(GPOINTER_TO_UINT(timer));
}

void keep_timer(GtkWidget *widget, guint timer)
{
    g_signal_connect(widget, "destroy", G_CALLBACK(end_timer), GUINT_TO_POINTER(timer));
}

void *built(GtkBuilder *builder, const char *id)
{
    return gtk_builder_get_object(builder, id);
}
