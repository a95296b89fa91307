/* A scrolled area that is as high as its wrapped text. GtkScrolledWindow alone asks for the height
 * of the text unwrapped, and would show a long command through a slit. */
#include "parts.h"

static GtkSizeRequestMode request_mode(UNUSED GtkWidget *bin)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void measure(GtkWidget *bin, GtkOrientation orientation, int width, int *least, int *natural,
                    UNUSED int *least_baseline, UNUSED int *natural_baseline)
{
    GtkScrolledWindow *window = GTK_SCROLLED_WINDOW(adw_bin_get_child(ADW_BIN(bin)));
    GtkWidget *content = gtk_scrolled_window_get_child(window);
    int most = gtk_scrolled_window_get_max_content_height(window), narrowest;

    gtk_widget_measure(GTK_WIDGET(window), orientation, -1, least, natural, NULL, NULL);
    if (orientation == GTK_ORIENTATION_HORIZONTAL)
        return;
    gtk_widget_measure(content, GTK_ORIENTATION_HORIZONTAL, -1, &narrowest, NULL, NULL, NULL);
    gtk_widget_measure(content, orientation, width < 0 ? -1 : MAX(width, narrowest), NULL, natural,
                       NULL, NULL);
    if (most < 0)
        *least = *natural;
    else
        *natural = MAX(*least, MIN(*natural, most));
}

static void allocate(GtkWidget *bin, int width, int height, int baseline)
{
    gtk_widget_allocate(adw_bin_get_child(ADW_BIN(bin)), width, height, baseline, NULL);
}

static GtkWidget *fitted(GtkWidget *window)
{
    return g_object_new(ADW_TYPE_BIN, "child", window, "layout-manager",
                        gtk_custom_layout_new(request_mode, measure, allocate), NULL);
}

GtkWidget *scroller_new(GtkWidget *child, int most_height)
{
    GtkWidget *viewport = g_object_new(GTK_TYPE_VIEWPORT, "child", child, "scroll-to-focus", true,
                                       "vscroll-policy", GTK_SCROLL_NATURAL, NULL);
    GtkWidget *window = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", viewport,
                                     "hscrollbar-policy", GTK_POLICY_NEVER, NULL);

    if (!most_height) {
        gtk_widget_set_vexpand(window, true);
        return window;
    }
    g_object_set(window, "max-content-height", most_height, "propagate-natural-width", true, NULL);
    return fitted(styled(window, "capped"));
}

GtkWidget *sideways_new(GtkWidget *child)
{
    GtkWidget *viewport = g_object_new(GTK_TYPE_VIEWPORT, "child", child, NULL);

    return fitted(g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", viewport, "vscrollbar-policy",
                               GTK_POLICY_EXTERNAL, NULL));
}
