/* The groups and rows that the settings are made of. */
#include "panes.h"

GtkWidget *group_new(const char *title, const char *description, GtkWidget *control)
{
    g_autofree char *markup = g_markup_escape_text(description, -1);

    return g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", title, "description", markup,
                        "header-suffix", control, NULL);
}

void group_add(GtkWidget *group, const char *title, const char *detail, GtkWidget *const *controls)
{
    GtkWidget *row = styled(row_new(8), "preference"), *texts = stack_new(2);

    box_add(texts, line_new(title, ""));
    if (*detail)
        gtk_label_set_selectable(GTK_LABEL(box_add(texts, prose_new(detail, "dim small"))), false);
    gtk_widget_set_valign(box_add(row, expanded(texts)), GTK_ALIGN_CENTER);
    while (*controls)
        box_add(row, *controls++);
    adw_preferences_group_add(ADW_PREFERENCES_GROUP(group),
                              named(g_object_new(ADW_TYPE_PREFERENCES_ROW, "child", row,
                                                 "activatable", false, "focusable", false, NULL),
                                    title));
}
