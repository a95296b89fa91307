/* The window of settings. */
#include "panes.h"

enum {
    WIDTH = 760,
    HEIGHT = 640,
};

static const struct page {
    const char *title, *icon;
    void (*fill)(struct app *app, GtkWidget *page);
} pages[] = {
    {"Models", "dialog-password-symbolic", settings_add_models},
    {"Permissions", "security-high-symbolic", settings_add_permissions},
    {"Setups", "document-properties-symbolic", settings_add_setups},
    {"Spaces", "folder-symbolic", settings_add_spaces},
    {"Plugins", "application-x-addon-symbolic", settings_add_rows},
};

static void forget(struct app *app)
{
    app->settings = NULL;
}

void settings_open(struct app *app)
{
    if (app->settings)
        return;
    GtkWidget *stack = adw_view_stack_new();
    GtkWidget *toasts = g_object_new(ADW_TYPE_TOAST_OVERLAY, "child", stack, NULL);

    for (const struct page *page = pages; page < pages + G_N_ELEMENTS(pages); page++) {
        GtkWidget *box = styled(stack_new(24), "settings");

        page->fill(app, box);
        adw_view_stack_add_titled_with_icon(ADW_VIEW_STACK(stack), scroller_new(box, 0), NULL,
                                            page->title, page->icon);
    }
    sources_touch_all(app);
    app->settings = sheet_new(app, "Settings", toasts, WIDTH, HEIGHT);
    g_object_set_data(G_OBJECT(app->settings), "toasts", toasts);
    adw_header_bar_set_title_widget(sheet_header(app->settings),
                                    g_object_new(ADW_TYPE_VIEW_SWITCHER, "stack", stack, "policy",
                                                 ADW_VIEW_SWITCHER_POLICY_WIDE, NULL));
    g_signal_connect_swapped(app->settings, "unmap", G_CALLBACK(forget), app);
    gtk_window_present(app->settings);
}
