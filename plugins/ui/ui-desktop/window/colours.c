/* Syntax colours. GtkSourceView finds them, and a label shows them, since only a label knows its
 * height at once. */
#include "parts.h"
#include <gtksourceview/gtksource.h>

enum {
    MOST_COLOURED_BYTES = 48 << 10
};

static GtkSourceLanguage *language_of(const char *hint)
{
    GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default();
    g_autofree char *lower = g_ascii_strdown(hint, -1);
    g_autofree char *file = g_path_get_basename(hint);
    g_autofree char *with_ending = g_strconcat("a.", lower, NULL);
    bool is_shell = dsh_list_has(DSH_LIST("bash", "shell", "zsh", "console"), lower);

    return gtk_source_language_manager_get_language(languages, is_shell ? "sh" : lower)
               ?: gtk_source_language_manager_guess_language(languages, file, NULL)
               ?: gtk_source_language_manager_guess_language(languages, with_ending, NULL);
}

static GtkSourceStyleScheme *scheme(void)
{
    bool is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());

    return gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                      is_dark ? "Adwaita-dark" : "Adwaita");
}

/* NULL where the text has the usual colour. */
static PangoAttribute *colour_at(const GtkTextIter *place)
{
    g_autoptr(GSList) tags = g_slist_reverse(gtk_text_iter_get_tags(place));

    for (const GSList *tag = tags; tag; tag = tag->next) {
        g_autoptr(GdkRGBA) ink = NULL;
        gboolean is_set;

        g_object_get(tag->data, "foreground-set", &is_set, "foreground-rgba", &ink, NULL);
        if (is_set && ink)
            return pango_attr_foreground_new(ink->red * G_MAXUINT16, ink->green * G_MAXUINT16,
                                             ink->blue * G_MAXUINT16);
    }
    return NULL;
}

/* The light style's text is a little transparent, which would make a colour pale. */
static PangoAttribute *opaque_like(const PangoAttribute *colour)
{
    PangoAttribute *opaque = pango_attr_foreground_alpha_new(G_MAXUINT16);

    opaque->start_index = colour->start_index;
    opaque->end_index = colour->end_index;
    return opaque;
}

/* Each language keeps a buffer, since its grammar is read again whenever no buffer has it. */
static GtkSourceBuffer *buffer_of(GtkSourceLanguage *language)
{
    GtkSourceBuffer *buffer = g_object_get_data(G_OBJECT(language), "dshc-buffer");

    if (buffer)
        return buffer;
    buffer = g_object_new(GTK_SOURCE_TYPE_BUFFER, "language", language, "enable-undo", false,
                          "highlight-matching-brackets", false, NULL);
    g_object_set_data(G_OBJECT(language), "dshc-buffer", buffer);
    return buffer;
}

/* What it takes to colour a label again, when the style changes between light and dark. */
struct colouring {
    GtkSourceLanguage *language;
    PangoAttrList *others;
    char *code;
    int indent;
};

static void colouring_free(void *data)
{
    struct colouring *colouring = data;

    pango_attr_list_unref(colouring->others);
    g_free(colouring->code);
    g_free(colouring);
}

static void paint(GtkLabel *label)
{
    const struct colouring *colouring = g_object_get_data(G_OBJECT(label), "colouring");
    g_autoptr(PangoAttrList) attributes = pango_attr_list_copy(colouring->others);
    GtkSourceBuffer *buffer = buffer_of(colouring->language);
    GtkTextIter place, end;
    const char *code = colouring->code, *start = code;
    int indent = colouring->indent;

    gtk_source_buffer_set_style_scheme(buffer, scheme());
    gtk_text_buffer_set_text(GTK_TEXT_BUFFER(buffer), code, -1);
    gtk_text_buffer_get_bounds(GTK_TEXT_BUFFER(buffer), &place, &end);
    gtk_source_buffer_ensure_highlight(buffer, &place, &end);
    while (!gtk_text_iter_is_end(&place)) {
        PangoAttribute *colour = colour_at(&place);
        int from = gtk_text_iter_get_offset(&place);
        guint index = start - code + (gtk_text_iter_get_line(&place) + 1) * indent;

        gtk_text_iter_forward_to_tag_toggle(&place, NULL);
        start = g_utf8_offset_to_pointer(start, gtk_text_iter_get_offset(&place) - from);
        if (!colour)
            continue;
        colour->start_index = index;
        colour->end_index = start - code + (gtk_text_iter_get_line(&place) + 1) * indent;
        pango_attr_list_insert(attributes, colour);
        pango_attr_list_insert(attributes, opaque_like(colour));
    }
    gtk_label_set_attributes(label, attributes);
}

void colours_add(GtkLabel *label, const char *code, const char *hint, int indent)
{
    GtkSourceLanguage *language =
        *hint && strlen(code) <= MOST_COLOURED_BYTES ? language_of(hint) : NULL;

    if (!language)
        return;
    struct colouring *colouring = g_new(struct colouring, 1);

    *colouring = (struct colouring){language, pango_attr_list_ref(gtk_label_get_attributes(label)),
                                    g_strdup(code), indent};
    g_object_set_data_full(G_OBJECT(label), "colouring", colouring, colouring_free);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(paint),
                            label, G_CONNECT_SWAPPED);
    paint(label);
}
