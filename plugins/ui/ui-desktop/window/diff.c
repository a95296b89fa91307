/* A diff. A run of lines is one label, behind which the bands and numbers are drawn. */
#include "parts.h"

enum {
    SIGN_BYTES = 2,
    GUTTER_WIDTH = 44,
    NUMBER_GAP = 8,
    PIECES_AT_ONCE = 2,
    PIECE_LINES = 200, /* in one label, whose time grows with the square of its length */
};

static const GdkRGBA green = {0.18F, 0.76F, 0.49F, 0.15F}, red = {0.93F, 0.2F, 0.23F, 0.13F},
                     grey = {0.5F, 0.5F, 0.55F, 0.1F};

struct line {
    char sign;
    int number; /* 0 if it has none */
};

G_DECLARE_FINAL_TYPE(DeskLines, desk_lines, DESK, LINES, AdwBin)

struct _DeskLines {
    AdwBin parent;
    GArray *lines;
};

G_DEFINE_FINAL_TYPE(DeskLines, desk_lines, ADW_TYPE_BIN)

static const GdkRGBA *band_of(char sign)
{
    return sign == '+' ? &green : sign == '-' ? &red : sign == ' ' ? NULL : &grey;
}

static void draw_number(GtkWidget *label, GtkSnapshot *snapshot, int number, float baseline)
{
    g_autofree char *text = g_strdup_printf("%d", number);
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(label, text);
    float top = baseline - (float)pango_layout_get_baseline(layout) / PANGO_SCALE;
    int width;

    pango_layout_get_pixel_size(layout, &width, NULL);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(GUTTER_WIDTH - NUMBER_GAP - width, top));
    gtk_snapshot_append_layout(snapshot, layout, &(GdkRGBA){0.5F, 0.5F, 0.53F, 0.9F});
    gtk_snapshot_restore(snapshot);
}

static void desk_lines_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    const GArray *lines = DESK_LINES(widget)->lines;
    GtkWidget *label = adw_bin_get_child(ADW_BIN(widget));
    const char *text = gtk_label_get_text(GTK_LABEL(label));
    g_autoptr(PangoLayoutIter) row = pango_layout_get_iter(gtk_label_get_layout(GTK_LABEL(label)));
    guint begun = 0;

    do {
        int start = pango_layout_iter_get_line_readonly(row)->start_index, top, bottom;
        bool begins = !start || text[start - 1] == '\n';

        begun += begins;
        const struct line *line = &g_array_index(lines, struct line, begun - 1);

        pango_layout_iter_get_line_yrange(row, &top, &bottom);
        if (band_of(line->sign))
            gtk_snapshot_append_color(
                snapshot, band_of(line->sign),
                &GRAPHENE_RECT_INIT(0, PANGO_PIXELS(top), gtk_widget_get_width(widget),
                                    PANGO_PIXELS(bottom) - PANGO_PIXELS(top)));
        if (begins && line->number)
            draw_number(label, snapshot, line->number,
                        PANGO_PIXELS(pango_layout_iter_get_baseline(row)));
    } while (pango_layout_iter_next_line(row));
    gtk_widget_snapshot_child(widget, label, snapshot);
}

static void desk_lines_finalize(GObject *object)
{
    g_array_unref(DESK_LINES(object)->lines);
    G_OBJECT_CLASS(desk_lines_parent_class)->finalize(object);
}

static void desk_lines_class_init(DeskLinesClass *class)
{
    G_OBJECT_CLASS(class)->finalize = desk_lines_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = desk_lines_snapshot;
}

static void desk_lines_init(DeskLines *self)
{
    self->lines = g_array_new(false, false, sizeof(struct line));
}

static void apply(PangoAttrList *attributes, PangoAttribute *attribute, size_t start, size_t end)
{
    attribute->start_index = start;
    attribute->end_index = end;
    pango_attr_list_insert(attributes, attribute);
}

static void write_parts(const cJSON *line, const GdkRGBA *ink, dsh_buf *shown,
                        PangoAttrList *attributes)
{
    bool has_changed = false;

    DSH_JSON_EACH(part, dsh_json_get(line, "parts")) {
        size_t start = shown->len;

        dsh_text_inert(shown, dsh_str_of(part->valuestring));
        if (has_changed && ink) {
            apply(attributes,
                  pango_attr_background_new(ink->red * G_MAXUINT16, ink->green * G_MAXUINT16,
                                            ink->blue * G_MAXUINT16),
                  start, shown->len);
            apply(attributes, pango_attr_background_alpha_new(G_MAXUINT16 / 4), start, shown->len);
        }
        has_changed = !has_changed;
    }
}

/* Adds a line to what is shown, and without its sign to the code that is to be coloured. */
static struct line write_line(const cJSON *line, dsh_buf *shown, dsh_buf *code,
                              PangoAttrList *attributes)
{
    char sign = *dsh_json_string(line, "sign", " ");
    bool is_remark = sign == '@' || sign == '\\';

    dsh_buf_printf(shown, "%c ", is_remark ? ' ' : sign);
    size_t start = shown->len;

    if (dsh_json_get(line, "parts"))
        write_parts(line, band_of(sign), shown, attributes);
    else
        dsh_text_inert(shown, dsh_str_of(json_text(line, "text")));
    g_strdelimit((char *)shown->ptr + start, "\n", ' ');
    if (is_remark)
        apply(attributes, pango_attr_foreground_alpha_new(G_MAXUINT16 / 2), start, shown->len);
    dsh_buf_printf(code, "%*s\n", (int)(shown->len - start), is_remark ? "" : shown->ptr + start);
    return (struct line){sign, dsh_json_int(line, "new", dsh_json_int(line, "old", 0))};
}

/* Takes lines off the front of a list of them. */
static GtkWidget *lines_new(const cJSON **rest, const char *path)
{
    DeskLines *self = g_object_new(desk_lines_get_type(), NULL);
    GtkWidget *label = prose_new("", "code");
    g_autoptr(PangoAttrList) attributes = prose_attributes();
    DSH_BUF(shown);
    DSH_BUF(code);

    for (; *rest && self->lines->len < PIECE_LINES; *rest = (*rest)->next) {
        dsh_buf_puts(&shown, shown.len ? "\n" : "");
        struct line line = write_line(*rest, &shown, &code, attributes);

        g_array_append_val(self->lines, line);
    }
    g_object_set(label, "label", shown.ptr, "attributes", attributes, "margin-start", GUTTER_WIDTH,
                 NULL);
    colours_add(GTK_LABEL(label), code.ptr, path, SIGN_BYTES);
    prose_fit(label);
    adw_bin_set_child(ADW_BIN(self), label);
    return GTK_WIDGET(self);
}

/* The lines of a long diff that are not drawn yet. */
struct rest {
    cJSON *file;
    const cJSON *line;
    int count;
    GtkWidget *box;
};

static void rest_free(void *data)
{
    cJSON_Delete(((struct rest *)data)->file);
    g_free(data);
}

static void draw_more(GtkButton *button)
{
    struct rest *rest = g_object_get_data(G_OBJECT(button), "rest");

    for (int piece = 0; piece < PIECES_AT_ONCE && rest->line; piece++, rest->count -= PIECE_LINES)
        box_add(rest->box, lines_new(&rest->line, json_text(rest->file, "path")));
    g_autofree char *label = g_strdup_printf("Show more: %d lines follow", rest->count);

    g_object_set(button, "label", label, "visible", rest->line != NULL, NULL);
}

static void add_lines(GtkWidget *box, const cJSON *file)
{
    struct rest *rest = g_new(struct rest, 1);

    rest->file = json_copy(file);
    rest->line = cJSON_GetArrayItem(dsh_json_get(rest->file, "lines"), 0);
    rest->count = cJSON_GetArraySize(dsh_json_get(file, "lines"));
    rest->box = box_add(box, stack_new(0));
    GtkWidget *button = box_add(box, styled(gtk_button_new(), "flat compact"));

    g_object_set_data_full(G_OBJECT(button), "rest", rest, rest_free);
    g_signal_connect(button, "clicked", G_CALLBACK(draw_more), NULL);
    draw_more(GTK_BUTTON(button));
}

static GtkWidget *file_new(const cJSON *file, bool is_named)
{
    GtkWidget *box = styled(stack_new(0), "well diff");
    int64_t hidden = dsh_json_int(file, "hiddenLines", 0);
    g_autofree char *note = g_strdup_printf("%ld more lines are not shown", hidden);

    gtk_widget_set_overflow(box, GTK_OVERFLOW_HIDDEN);
    if (is_named) {
        GtkWidget *head = box_add(box, styled(row_new(8), "caption-bar"));

        box_add(head, expanded(prose_new(json_text(file, "path"), "code")));
        box_add(head, counts_new(file));
    }
    add_lines(box, file);
    if (hidden)
        box_add(box, line_new(note, "caption-bar dim small"));
    return box;
}

GtkWidget *diff_new(const cJSON *files, bool is_named)
{
    GtkWidget *box = stack_new(8);

    DSH_JSON_EACH(file, files)
        box_add(box, file_new(file, is_named));
    if (!cJSON_GetArraySize(files))
        box_add(box, line_new("There are no lines to show.", "dim"));
    return box;
}
