/* The user's own shell, one for each folder. It is a child of the window and no tool, so nothing of
 * it is logged, and the model has no way to it. */
#include "panes.h"
#include <termios.h>
#include <vte/vte.h>

enum {
    SCROLLBACK_LINES = 10000
};

static void match_style(VteTerminal *terminal)
{
    GtkStyleContext *style = gtk_widget_get_style_context(GTK_WIDGET(terminal));
    GdkRGBA ink, paper;

    gtk_style_context_lookup_color(style, "view_fg_color", &ink);
    gtk_style_context_lookup_color(style, "view_bg_color", &paper);
    vte_terminal_set_colors(terminal, &ink, &paper, NULL, 0);
}

static gboolean on_key(VteTerminal *terminal, guint key, UNUSED guint code, GdkModifierType held)
{
    if ((held & gtk_accelerator_get_default_mod_mask()) != (GDK_CONTROL_MASK | GDK_SHIFT_MASK))
        return false;
    if (key == GDK_KEY_C)
        vte_terminal_copy_clipboard_format(terminal, VTE_FORMAT_TEXT);
    if (key == GDK_KEY_V)
        vte_terminal_paste_clipboard(terminal);
    return key == GDK_KEY_C || key == GDK_KEY_V;
}

static void on_spawned(VteTerminal *terminal, UNUSED GPid child, GError *error, UNUSED void *data)
{
    if (terminal && error)
        vte_terminal_feed(terminal, error->message, -1);
}

static void start_shell(VteTerminal *terminal)
{
    g_autofree char *shell = vte_get_user_shell() ?: g_strdup("/bin/sh");

    g_signal_handlers_disconnect_by_func(terminal, start_shell, NULL);
    vte_terminal_spawn_async(terminal, VTE_PTY_DEFAULT,
                             g_object_get_data(G_OBJECT(terminal), "folder"),
                             (char *[]){shell, NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, -1,
                             NULL, on_spawned, NULL);
}

static void on_ended(VteTerminal *terminal)
{
    vte_terminal_feed(terminal, "\r\nThe shell has ended. A key starts another.\r\n", -1);
    g_signal_connect(terminal, "commit", G_CALLBACK(start_shell), NULL);
}

static GtkWidget *terminal_new(const char *folder)
{
    GtkWidget *widget = vte_terminal_new();
    VteTerminal *terminal = VTE_TERMINAL(widget);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Monospace 10");

    vte_terminal_set_font(terminal, font);
    vte_terminal_set_scrollback_lines(terminal, SCROLLBACK_LINES);
    g_object_set_data_full(G_OBJECT(terminal), "folder", g_strdup(folder), g_free);
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), terminal);
    gtk_widget_add_controller(widget, keys);
    g_signal_connect(terminal, "child-exited", G_CALLBACK(on_ended), NULL);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(match_style), terminal, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    match_style(terminal);
    start_shell(terminal);
    return named(widget, "Shell");
}

/* No shell is started before it is looked at. */
static void show_shell(GtkWidget *widget, struct app *app)
{
    GtkStack *stack = GTK_STACK(widget);
    const char *folder = app->desk.root;

    if (!gtk_widget_get_mapped(widget))
        return;
    if (!gtk_stack_get_child_by_name(stack, folder))
        gtk_stack_add_named(stack, terminal_new(folder), folder);
    gtk_stack_set_visible_child_name(stack, folder);
}

static void follow_folder(struct app *app, GtkWidget *stack, UNUSED const cJSON *folder)
{
    show_shell(stack, app);
}

bool shell_is_busy(const struct app *app)
{
    for (GtkWidget *terminal = gtk_widget_get_first_child(app->shells); terminal;
         terminal = gtk_widget_get_next_sibling(terminal)) {
        VtePty *pty = vte_terminal_get_pty(VTE_TERMINAL(terminal));
        pid_t foreground = pty ? tcgetpgrp(vte_pty_get_fd(pty)) : 0;

        if (foreground > 0 && foreground != tcgetsid(vte_pty_get_fd(pty)))
            return true;
    }
    return false;
}

GtkWidget *shell_new(struct app *app)
{
    GtkWidget *stack = app->shells = styled(gtk_stack_new(), "shell");

    g_signal_connect_after(stack, "map", G_CALLBACK(show_shell), app);
    source_watch(app, SOURCE_STATE, "folder", stack, follow_folder);
    return stack;
}
