/* A selection across the labels of a reply. A label selects within itself, and loses that as soon
 * as another selects, so from where the pointer leaves the first one, the selection is
 * kept here. */
#include "parts.h"

enum {
    PARAGRAPH_GAP = 8, /* pixels between two labels that a blank line stands for */
};

struct place {
    guint label;
    int index; /* of a byte */
};

G_DECLARE_FINAL_TYPE(DeskSelection, desk_selection, DESK, SELECTION, AdwBin)

struct _DeskSelection {
    AdwBin parent;
    GPtrArray *labels; /* in the order of reading */
    GtkWidget *menu;   /* NULL until it is wanted */
    struct place anchor, end;
    bool is_dragging, is_shown;
};

G_DEFINE_FINAL_TYPE(DeskSelection, desk_selection, ADW_TYPE_BIN)

static void find_labels(GtkWidget *widget, GPtrArray *labels)
{
    if (GTK_IS_LABEL(widget))
        g_ptr_array_add(labels, widget);
    else
        for (widget = gtk_widget_get_first_child(widget); widget;
             widget = gtk_widget_get_next_sibling(widget))
            find_labels(widget, labels);
}

static graphene_rect_t bounds_of(DeskSelection *selection, guint label)
{
    graphene_rect_t bounds;
    bool is_known =
        gtk_widget_compute_bounds(selection->labels->pdata[label], GTK_WIDGET(selection), &bounds);

    return is_known ? bounds : *graphene_rect_zero();
}

/* Where a label's text begins. */
static graphene_point_t corner_of(DeskSelection *selection, GtkLabel *label)
{
    int left, top;
    double x = 0, y = 0;

    gtk_label_get_layout_offsets(label, &left, &top);
    gtk_widget_translate_coordinates(GTK_WIDGET(label), GTK_WIDGET(selection), left, top, &x, &y);
    return GRAPHENE_POINT_INIT(x, y);
}

static struct place place_at(DeskSelection *selection, double x, double y)
{
    struct place place = {0};
    bool is_below = false;

    for (guint i = 0; i < selection->labels->len; i++) {
        graphene_rect_t bounds = bounds_of(selection, i);

        if (y < bounds.origin.y)
            break;
        if (is_below || x >= bounds.origin.x || y >= bounds.origin.y + bounds.size.height) {
            place.label = i;
            is_below = y >= bounds.origin.y + bounds.size.height;
        }
    }
    GtkLabel *label = selection->labels->pdata[place.label];
    const char *text = gtk_label_get_text(label);
    graphene_point_t corner = corner_of(selection, label);
    int trailing;

    pango_layout_xy_to_index(gtk_label_get_layout(label), (x - corner.x) * PANGO_SCALE,
                             (y - corner.y) * PANGO_SCALE, &place.index, &trailing);
    place.index = is_below ? (int)strlen(text)
                           : g_utf8_offset_to_pointer(text + place.index, trailing) - text;
    return place;
}

/* The bytes of a label that are selected. False if it is outside the selection. */
static bool range_of(const DeskSelection *selection, guint label, int range[2])
{
    struct place a = selection->anchor, b = selection->end;
    bool is_forward = a.label == b.label ? a.index <= b.index : a.label < b.label;
    struct place first = is_forward ? a : b, last = is_forward ? b : a;

    range[0] = label == first.label ? first.index : 0;
    range[1] = label == last.label
                   ? last.index
                   : (int)strlen(gtk_label_get_text(selection->labels->pdata[label]));
    return selection->is_shown && label >= first.label && label <= last.label;
}

/* What parts a label from the one before it. */
static const char *separator_before(DeskSelection *selection, guint label)
{
    graphene_rect_t before = bounds_of(selection, label - 1);
    float gap = bounds_of(selection, label).origin.y - before.origin.y - before.size.height;

    if (gap < 0)
        return gtk_widget_has_css_class(selection->labels->pdata[label], "cell") ? "\t" : " ";
    return gap < PARAGRAPH_GAP ? "\n" : "\n\n";
}

static void copy_to(DeskSelection *selection, GdkClipboard *clipboard)
{
    int range[2];
    DSH_BUF(text);

    for (guint i = 0; i < selection->labels->len; i++) {
        if (!range_of(selection, i, range))
            continue;
        dsh_buf_puts(&text, text.len ? separator_before(selection, i) : "");
        dsh_buf_add(&text, (dsh_str){gtk_label_get_text(selection->labels->pdata[i]) + range[0],
                                     range[1] - range[0]});
    }
    gdk_clipboard_set_text(clipboard, text.ptr);
}

static void show(DeskSelection *selection, bool is_shown)
{
    for (guint i = 0; is_shown && !selection->is_shown && i < selection->labels->len; i++)
        gtk_label_select_region(selection->labels->pdata[i], 0, 0);
    if (is_shown || selection->is_shown)
        gtk_widget_queue_draw(GTK_WIDGET(selection));
    selection->is_shown = is_shown;
}

static void hide(DeskSelection *selection)
{
    show(selection, false);
}

static void scroll_towards(GtkWidget *widget, double y)
{
    GtkWidget *column = gtk_widget_get_ancestor(widget, desk_column_get_type());
    GtkAdjustment *scroll = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(column));

    gtk_widget_translate_coordinates(widget, column, 0, y, NULL, &y);
    gtk_adjustment_set_value(scroll, gtk_adjustment_get_value(scroll) + y -
                                         CLAMP(y, 0, gtk_widget_get_height(column)));
}

static graphene_point_t point_of(GtkWidget *widget, GdkEvent *event)
{
    GtkNative *native = gtk_widget_get_native(widget);
    double x, y, left, top;

    gdk_event_get_position(event, &x, &y);
    gtk_native_get_surface_transform(native, &left, &top);
    gtk_widget_translate_coordinates(GTK_WIDGET(native), widget, x - left, y - top, &x, &y);
    return GRAPHENE_POINT_INIT(x, y);
}

static struct place place_of(DeskSelection *selection, GdkEvent *event)
{
    graphene_point_t point = point_of(GTK_WIDGET(selection), event);

    scroll_towards(GTK_WIDGET(selection), point.y);
    return place_at(selection, point.x, point.y);
}

static void copy(GtkWidget *widget, UNUSED const char *action, UNUSED GVariant *parameter)
{
    copy_to(DESK_SELECTION(widget), gtk_widget_get_clipboard(widget));
}

static void offer_copy(DeskSelection *selection, graphene_point_t point)
{
    if (!selection->menu) {
        g_autoptr(GMenu) items = g_menu_new();

        g_menu_append(items, "Copy", "span.copy");
        selection->menu = styled(gtk_popover_menu_new_from_model(G_MENU_MODEL(items)), "choices");
        gtk_popover_set_has_arrow(GTK_POPOVER(selection->menu), false);
        gtk_widget_set_parent(selection->menu, GTK_WIDGET(selection));
    }
    gtk_popover_set_pointing_to(GTK_POPOVER(selection->menu),
                                &(GdkRectangle){point.x, point.y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(selection->menu));
}

/* A gesture here would be denied as soon as a label has claimed the press. */
static gboolean on_event(DeskSelection *selection, GdkEvent *event)
{
    GdkEventType type = gdk_event_get_event_type(event);

    if (selection->menu && gtk_widget_get_visible(selection->menu))
        return GDK_EVENT_PROPAGATE;
    if (selection->is_shown && gdk_event_triggers_context_menu(event)) {
        offer_copy(selection, point_of(GTK_WIDGET(selection), event));
        return GDK_EVENT_STOP;
    }
    if (type == GDK_BUTTON_PRESS) {
        hide(selection);
        selection->is_dragging = gdk_button_event_get_button(event) == GDK_BUTTON_PRIMARY;
        selection->anchor = place_of(selection, event);
    } else if (type == GDK_BUTTON_RELEASE) {
        selection->is_dragging = false;
        if (selection->is_shown)
            copy_to(selection, gtk_widget_get_primary_clipboard(GTK_WIDGET(selection)));
    } else if (type == GDK_MOTION_NOTIFY && selection->is_dragging &&
               gdk_event_get_modifier_state(event) & GDK_BUTTON1_MASK) {
        selection->end = place_of(selection, event);
        show(selection, selection->is_shown || selection->end.label != selection->anchor.label);
        return selection->is_shown;
    }
    return GDK_EVENT_PROPAGATE;
}

static gboolean on_key(DeskSelection *selection, guint key, UNUSED guint code, GdkModifierType held)
{
    guint last = selection->labels->len - 1;

    if ((held & gtk_accelerator_get_default_mod_mask()) != GDK_CONTROL_MASK)
        return false;
    key = gdk_keyval_to_lower(key);
    if (key == GDK_KEY_a) {
        selection->anchor = (struct place){0};
        selection->end =
            (struct place){last, strlen(gtk_label_get_text(selection->labels->pdata[last]))};
        show(selection, true);
    } else if (key == GDK_KEY_c && selection->is_shown) {
        copy(GTK_WIDGET(selection), NULL, NULL);
    }
    return selection->is_shown && (key == GDK_KEY_a || key == GDK_KEY_c);
}

static void desk_selection_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DeskSelection *selection = DESK_SELECTION(widget);
    GdkRGBA colour;
    int range[2];

    gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), "accent_bg_color",
                                   &colour);
    colour.alpha = 0.3F;
    for (guint i = 0; selection->is_shown && i < selection->labels->len; i++) {
        if (!range_of(selection, i, range))
            continue;
        GtkLabel *label = selection->labels->pdata[i];
        graphene_point_t corner = corner_of(selection, label);
        cairo_region_t *region = gdk_pango_layout_get_clip_region(gtk_label_get_layout(label),
                                                                  corner.x, corner.y, range, 1);

        for (int part = 0; part < cairo_region_num_rectangles(region); part++) {
            cairo_rectangle_int_t box;

            cairo_region_get_rectangle(region, part, &box);
            gtk_snapshot_append_color(snapshot, &colour,
                                      &GRAPHENE_RECT_INIT(box.x, box.y, box.width, box.height));
        }
        cairo_region_destroy(region);
    }
    GTK_WIDGET_CLASS(desk_selection_parent_class)->snapshot(widget, snapshot);
}

static void desk_selection_dispose(GObject *object)
{
    g_clear_pointer(&DESK_SELECTION(object)->menu, gtk_widget_unparent);
    g_clear_pointer(&DESK_SELECTION(object)->labels, g_ptr_array_unref);
    G_OBJECT_CLASS(desk_selection_parent_class)->dispose(object);
}

static void desk_selection_class_init(DeskSelectionClass *class)
{
    G_OBJECT_CLASS(class)->dispose = desk_selection_dispose;
    gtk_widget_class_install_action(GTK_WIDGET_CLASS(class), "span.copy", NULL, copy);
    GTK_WIDGET_CLASS(class)->snapshot = desk_selection_snapshot;
}

static void listen_to(DeskSelection *selection, GtkEventController *controller, const char *signal,
                      GCallback handler)
{
    gtk_event_controller_set_propagation_phase(controller, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(controller, signal, handler, selection);
    gtk_widget_add_controller(GTK_WIDGET(selection), controller);
}

static void desk_selection_init(DeskSelection *selection)
{
    selection->labels = g_ptr_array_new();
}

GtkWidget *selection_new(GtkWidget *content)
{
    DeskSelection *selection = g_object_new(desk_selection_get_type(), "child", content, NULL);

    find_labels(content, selection->labels);
    if (selection->labels->len > 1) {
        listen_to(selection, gtk_event_controller_legacy_new(), "event", G_CALLBACK(on_event));
        listen_to(selection, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
        listen_to(selection, gtk_event_controller_focus_new(), "leave", G_CALLBACK(hide));
    }
    return GTK_WIDGET(selection);
}
