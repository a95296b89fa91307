/* The dock: allowed programs, which run beside the conversation, and the user's shell. */
#include "panes.h"

static void settle(UNUSED struct app *app, const dsh_outcome *outcome, const cJSON *args,
                   void *entry)
{
    if (outcome->error && !*gtk_editable_get_text(entry))
        gtk_editable_set_text(entry, json_text(args, "text"));
}

static void run_line(GtkEditable *entry, struct app *app)
{
    const char *line = gtk_editable_get_text(entry);

    if (*line)
        deed_submit(app, json_new("{'text':%s,'dock':true}", line), settle, entry);
    gtk_editable_set_text(entry, "");
}

static GtkWidget *draw_results(struct app *app, const cJSON *blocks)
{
    GtkWidget *box = stack_new(2);

    DSH_JSON_EACH(block, blocks)
        gtk_box_prepend(GTK_BOX(box), call_new(app, block));
    return box;
}

static GtkWidget *commands_new(struct app *app)
{
    GtkWidget *box = stack_new(6), *results = live_new(app, SOURCE_DOCK, NULL, draw_results);
    GtkWidget *entry =
        g_object_new(GTK_TYPE_ENTRY, "placeholder-text",
                     "Run a program in the sandbox. The model does not see it.", NULL);

    g_signal_connect(box_add(box, named(styled(entry, "code"), "Command")), "activate",
                     G_CALLBACK(run_line), app);
    box_add(box, scroller_new(styled(results, "results"), 0));
    return box;
}

GtkWidget *dock_new(struct app *app)
{
    GtkWidget *box = styled(stack_new(0), "dock"), *bar = box_add(box, styled(row_new(0), "tabs"));
    GtkStack *pages = g_object_new(GTK_TYPE_STACK, "vexpand", true, NULL);

    gtk_stack_add_titled(pages, commands_new(app), "commands", "Commands");
    gtk_stack_add_titled(pages, shell_new(app), "terminal", "Terminal");
    box_add(bar, g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", pages, NULL));
    gtk_widget_set_halign(
        box_add(bar, expanded(icon_button_new("window-close-symbolic", "Close the dock",
                                              json_new("{'action':'dock'}")))),
        GTK_ALIGN_END);
    box_add(box, GTK_WIDGET(pages));
    return box;
}
