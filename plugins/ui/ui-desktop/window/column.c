/* A scrolled list of blocks of any height, which has widgets only for the blocks in view. Its place
 * is a block and an offset into that, so nothing moves when a height elsewhere turns out other than
 * guessed. GtkListView does neither: it builds 200 rows, and keeps its place by a share of them. */
#include "parts.h"

enum {
    MOST_WIDTH = 780,
    SIDE_MARGIN = 20,
    END_MARGIN = 16,
    GUESSED_HEIGHT = 48,
    NEAR_TOP_ROWS = 10,
    CLICK_MS = 300,
};

enum {
    PROP_HADJUSTMENT = 1,
    PROP_VADJUSTMENT,
    PROP_HSCROLL_POLICY,
    PROP_VSCROLL_POLICY,
};

struct row {
    cJSON *block;
    GtkWidget *widget;
    int height;
    enum {
        ROW_FRESH,
        ROW_GROWN,
        ROW_STALE,
    } state;
};

struct _DeskColumn {
    GtkWidget parent;
    struct app *app;
    row_drawer *draw;
    GPtrArray *rows;
    GtkAdjustment *adjustment;
    int anchor, offset; /* the top of the view is this far below the top of that row */
    int value;          /* the same, as the adjustment had it */
    bool follows;
    guint click; /* a timer: a button that is replaced under the pointer is never clicked */
};

G_DEFINE_FINAL_TYPE_WITH_CODE(DeskColumn, desk_column, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

static struct row *row_at(DeskColumn *column, int index)
{
    return column->rows->pdata[index];
}

int column_count(DeskColumn *column)
{
    return column->rows->len;
}

/* Rows are made while the column is allocated, which marks its ancestors. With a resize those are
 * being allocated as well, and so none is left marked. */
static void lay_out_again(DeskColumn *column)
{
    gtk_widget_queue_resize(GTK_WIDGET(column));
}

static void drop_widget(struct row *row)
{
    g_clear_pointer(&row->widget, gtk_widget_unparent);
    row->state = ROW_STALE;
}

static void row_free(void *data)
{
    struct row *row = data;

    drop_widget(row);
    cJSON_Delete(row->block);
    g_free(row);
}

static void draw_row(DeskColumn *column, struct row *row)
{
    GtkWidget *grown = row->state == ROW_GROWN ? row->widget : NULL;
    GtkWidget *widget = column->draw(column->app, row->block, grown);

    if (widget != row->widget) {
        bool had_focus = row->widget && gtk_widget_get_focus_child(row->widget);

        drop_widget(row);
        row->widget = widget;
        if (widget)
            gtk_widget_set_parent(widget, GTK_WIDGET(column));
        if (widget && had_focus)
            gtk_widget_child_focus(widget, GTK_DIR_TAB_FORWARD);
    }
    row->state = ROW_FRESH;
}

static int width_of(const struct row *row, int room)
{
    int least;

    gtk_widget_measure(row->widget, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
    return MAX(least, room);
}

/* Gives a row its widget, and returns its true height. */
static int measure_row(DeskColumn *column, int index, int width)
{
    struct row *row = row_at(column, index);

    if (row->state != ROW_FRESH && !(row->widget && column->click))
        draw_row(column, row);
    row->height = 0;
    if (row->widget)
        gtk_widget_measure(row->widget, GTK_ORIENTATION_VERTICAL, width_of(row, width), NULL,
                           &row->height, NULL, NULL);
    return row->height;
}

/* Moves the anchor to the row at the top of the view. */
static void settle_anchor(DeskColumn *column, int width)
{
    while (column->offset < 0 && column->anchor > 0)
        column->offset += measure_row(column, --column->anchor, width);
    column->offset = MAX(column->offset, 0);
    while (column->anchor < column_count(column) &&
           column->offset >= measure_row(column, column->anchor, width))
        column->offset -= row_at(column, column->anchor++)->height;
}

/* Measures the rows in view, and returns the one after them. `spare` is the room left below. */
static int fill(DeskColumn *column, int width, int height, int *spare)
{
    int end = column->anchor;

    for (*spare = height + column->offset; *spare > 0 && end < column_count(column); end++)
        *spare -= measure_row(column, end, width);
    return end;
}

static void set_follows(DeskColumn *column, bool follows)
{
    if (column->follows == follows)
        return;
    column->follows = follows;
    g_signal_emit_by_name(column, "moved");
}

static int find_view(DeskColumn *column, int width, int height)
{
    int spare = 0, end = 0;

    if (!column->follows) {
        settle_anchor(column, width);
        end = fill(column, width, height, &spare);
    }
    if (!column->follows && spare <= END_MARGIN)
        return end;
    column->anchor = column_count(column);
    column->offset = END_MARGIN - height;
    settle_anchor(column, width);
    return fill(column, width, height, &spare);
}

static void place_rows(DeskColumn *column, int end, int left, int width)
{
    int y = -column->offset;

    for (int index = 0; index < column_count(column); index++) {
        struct row *row = row_at(column, index);

        if (index < column->anchor || index >= end) {
            drop_widget(row);
        } else if (row->widget) {
            /* The order of the children is that of the focus, and of a screen reader. */
            gtk_widget_insert_before(row->widget, GTK_WIDGET(column), NULL);
            gtk_widget_size_allocate(
                row->widget, &(GtkAllocation){left, y, width_of(row, width), row->height}, -1);
            y += row->height;
        }
    }
}

static void configure(DeskColumn *column, int height)
{
    int total = END_MARGIN;

    column->value = column->offset;
    for (int index = 0; index < column_count(column); index++) {
        total += row_at(column, index)->height;
        column->value += index < column->anchor ? row_at(column, index)->height : 0;
    }
    gtk_adjustment_configure(column->adjustment, column->value, 0,
                             MAX(total, column->value + height), height * 0.1, height * 0.9,
                             height);
}

static void desk_column_allocate(GtkWidget *widget, int room, int height, UNUSED int baseline)
{
    DeskColumn *column = DESK_COLUMN(widget);
    int width = CLAMP(room - 2 * SIDE_MARGIN, 1, MOST_WIDTH);

    place_rows(column, find_view(column, width, height), (room - width) / 2, width);
    configure(column, height);
    if (column->anchor < NEAR_TOP_ROWS)
        g_signal_emit_by_name(column, "near-top");
}

static void on_scrolled(DeskColumn *column)
{
    int value = gtk_adjustment_get_value(column->adjustment);
    int page = gtk_adjustment_get_page_size(column->adjustment);

    if (value == column->value)
        return;
    column->offset += value - column->value;
    /* A leap goes by the guessed heights, as it would otherwise build every row on its way. */
    if (ABS(value - column->value) > 2 * page)
        for (column->anchor = 0, column->offset = value;
             column->anchor < column_count(column) &&
             column->offset > row_at(column, column->anchor)->height;)
            column->offset -= row_at(column, column->anchor++)->height;
    column->value = value;
    set_follows(column, value + page + 1 >= gtk_adjustment_get_upper(column->adjustment));
    lay_out_again(column);
}

static void end_click(void *data)
{
    DeskColumn *column = data;

    column->click = 0;
    lay_out_again(column);
}

static gboolean on_event(DeskColumn *column, GdkEvent *event)
{
    if (gdk_event_get_event_type(event) == GDK_BUTTON_PRESS && !column->click)
        column->click = g_timeout_add_once(CLICK_MS, end_click, column);
    return GDK_EVENT_PROPAGATE;
}

static void desk_column_set(GObject *object, guint id, const GValue *value, UNUSED GParamSpec *spec)
{
    DeskColumn *column = DESK_COLUMN(object);

    if (id != PROP_VADJUSTMENT || !g_value_get_object(value))
        return;
    g_set_object(&column->adjustment, g_value_get_object(value));
    g_signal_connect_object(column->adjustment, "value-changed", G_CALLBACK(on_scrolled), column,
                            G_CONNECT_SWAPPED);
}

static void desk_column_get(GObject *object, guint id, GValue *value, UNUSED GParamSpec *spec)
{
    if (id == PROP_VADJUSTMENT)
        g_value_set_object(value, DESK_COLUMN(object)->adjustment);
}

static void desk_column_dispose(GObject *object)
{
    DeskColumn *column = DESK_COLUMN(object);

    g_clear_pointer(&column->rows, g_ptr_array_unref);
    g_clear_object(&column->adjustment);
    g_clear_handle_id(&column->click, g_source_remove);
    G_OBJECT_CLASS(desk_column_parent_class)->dispose(object);
}

static void desk_column_class_init(DeskColumnClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);

    object->set_property = desk_column_set;
    object->get_property = desk_column_get;
    object->dispose = desk_column_dispose;
    GTK_WIDGET_CLASS(class)->size_allocate = desk_column_allocate;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_LOG);
    g_object_class_override_property(object, PROP_HADJUSTMENT, "hadjustment");
    g_object_class_override_property(object, PROP_VADJUSTMENT, "vadjustment");
    g_object_class_override_property(object, PROP_HSCROLL_POLICY, "hscroll-policy");
    g_object_class_override_property(object, PROP_VSCROLL_POLICY, "vscroll-policy");
    for (const char *const *name = DSH_LIST("near-top", "moved"); *name; name++)
        g_signal_new(*name, G_TYPE_FROM_CLASS(class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                     G_TYPE_NONE, 0);
}

static void desk_column_init(DeskColumn *column)
{
    GtkEventController *events = gtk_event_controller_legacy_new();

    column->rows = g_ptr_array_new_with_free_func(row_free);
    column->follows = true;
    gtk_widget_set_overflow(GTK_WIDGET(column), GTK_OVERFLOW_HIDDEN);
    gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), column);
    gtk_widget_add_controller(GTK_WIDGET(column), events);
}

DeskColumn *column_new(struct app *app, row_drawer *draw)
{
    DeskColumn *column = g_object_new(desk_column_get_type(), NULL);

    column->app = app;
    column->draw = draw;
    return column;
}

cJSON *column_get(DeskColumn *column, int index)
{
    return row_at(column, index)->block;
}

void column_insert(DeskColumn *column, int index, cJSON *block)
{
    struct row *row = g_new(struct row, 1);

    *row = (struct row){block, .height = GUESSED_HEIGHT, .state = ROW_STALE};
    column->anchor += index <= column->anchor && column->anchor < column_count(column);
    g_ptr_array_insert(column->rows, index, row);
    lay_out_again(column);
}

void column_replace(DeskColumn *column, int index, cJSON *block)
{
    struct row *row = row_at(column, index);

    cJSON_Delete(row->block);
    row->block = block;
    row->state = ROW_STALE;
    lay_out_again(column);
}

void column_mark_grown(DeskColumn *column, int index)
{
    row_at(column, index)->state = MAX(row_at(column, index)->state, ROW_GROWN);
    lay_out_again(column);
}

void column_remove(DeskColumn *column, int index)
{
    column->anchor -= index < column->anchor;
    g_ptr_array_remove_index(column->rows, index);
    lay_out_again(column);
}

void column_clear(DeskColumn *column)
{
    g_ptr_array_set_size(column->rows, 0);
    column->anchor = column->offset = 0;
    column_follow(column);
}

void column_redraw(DeskColumn *column)
{
    for (int index = 0; index < column_count(column); index++)
        drop_widget(row_at(column, index));
    lay_out_again(column);
}

void column_follow(DeskColumn *column)
{
    set_follows(column, true);
    lay_out_again(column);
}

bool column_follows(DeskColumn *column)
{
    return column->follows;
}
