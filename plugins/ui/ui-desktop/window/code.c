/* Code, and what programs print. Long lines wrap, so nothing is ever out of sight. */
#include "parts.h"

GtkWidget *code_new(const char *code, const char *hint)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(code));
    GtkWidget *label = prose_new(trimmed, "code");
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(false));
    colours_add(attributes, gtk_label_get_text(GTK_LABEL(label)), hint, 0);
    gtk_label_set_attributes(GTK_LABEL(label), attributes);
    return label;
}

GtkWidget *snippet_new(const char *code, const char *hint)
{
    GtkWidget *row = styled(row_new(0), "well snippet");
    GtkWidget *copy =
        icon_button_new("edit-copy-symbolic", "Copy the code", json_new("{'copy':%s}", code));

    box_add(row, expanded(code_new(code, hint)));
    gtk_widget_set_valign(box_add(row, styled(copy, "shy")), GTK_ALIGN_START);
    return row;
}
