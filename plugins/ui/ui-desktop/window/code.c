/* Code, and what programs print. Long lines wrap, so nothing is ever out of sight. */
#include "parts.h"

enum {
    /* A label's time grows with the square of its length, so long code is several. */
    PIECE_LINES = 300,
    LIVE_PIECE_LINES = 8,
};

static GtkWidget *piece_new(dsh_str code, const char *hint)
{
    g_autofree char *text = g_strndup(code.ptr, code.len);
    GtkWidget *label = prose_new(text, "code");

    colours_add(GTK_LABEL(label), gtk_label_get_text(GTK_LABEL(label)), hint, 0);
    return label;
}

/* Adds pieces of that many lines, and then one with what is left. Returns where that begins. */
static const char *add_pieces(GtkWidget *box, const char *code, const char *hint, int lines)
{
    dsh_str rest = dsh_str_of(code), line;

    while (rest.len && g_ascii_isspace(rest.ptr[rest.len - 1]))
        rest.len--;
    const char *end = rest.ptr + rest.len;

    for (int count = 1; dsh_text_next_line(&rest, &line) && rest.len; count++) {
        if (count % lines)
            continue;
        box_add(box, piece_new((dsh_str){code, rest.ptr - 1 - code}, hint));
        code = rest.ptr;
    }
    box_add(box, piece_new((dsh_str){code, end - code}, hint));
    return code;
}

GtkWidget *code_new(const char *code, const char *hint)
{
    GtkWidget *box = stack_new(0);

    add_pieces(box, code, hint, PIECE_LINES);
    return box;
}

void code_grow(GtkWidget *box, const char *code, const char *hint)
{
    size_t settled = GPOINTER_TO_SIZE(g_object_get_data(G_OBJECT(box), "settled"));

    if (gtk_widget_get_last_child(box))
        gtk_box_remove(GTK_BOX(box), gtk_widget_get_last_child(box));
    settled = add_pieces(box, code + MIN(settled, strlen(code)), hint, LIVE_PIECE_LINES) - code;
    g_object_set_data(G_OBJECT(box), "settled", GSIZE_TO_POINTER(settled));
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
