/* A call, a job's end or a command's changes: one line, which opens to all that there is. */
#include "panes.h"

enum {
    SHORT_DIFF_LINES = 24,
    BRIEF_SUMMARY = 24,
};

static void load_whole(GtkWidget *button, struct app *app)
{
    GtkWidget *box = gtk_widget_get_parent(button);
    const dsh_order order = {"workbench block", g_object_steal_data(G_OBJECT(button), "args"),
                             .scope = DSH_TO_READ};

    gtk_widget_hide(gtk_widget_get_first_child(box));
    gtk_widget_hide(button);
    box_add(box, loaded_new(app, order, g_object_get_data(G_OBJECT(button), "draw")));
}

GtkWidget *whole_new(struct app *app, const cJSON *block, drawer *draw)
{
    if (!dsh_json_bool(block, "isCut", false))
        return draw(app, block);
    GtkWidget *box = stack_new(6), *button = button_new("Show all of it", "", NULL);

    box_add(box, draw(app, block));
    gtk_widget_set_halign(box_add(box, button), GTK_ALIGN_START);
    g_object_set_data(G_OBJECT(button), "draw", draw);
    g_object_set_data_full(G_OBJECT(button), "args",
                           json_new("{'seq':%ld}", dsh_json_int(block, "seq", 0)), json_free);
    g_signal_connect(button, "clicked", G_CALLBACK(load_whole), app);
    return box;
}

static void show_time(GtkLabel *label, int64_t ms)
{
    int64_t seconds = MAX(ms, 0) / 1000;
    g_autofree char *text = seconds < 60
                                ? g_strdup_printf("%ld s", seconds)
                                : g_strdup_printf("%ld m %ld s", seconds / 60, seconds % 60);

    gtk_label_set_text(label, text);
}

static gboolean tick(void *label)
{
    show_time(label, dsh_unix_ms() - *(int64_t *)g_object_get_data(label, "since"));
    return G_SOURCE_CONTINUE;
}

static GtkWidget *time_new(const cJSON *call)
{
    int64_t since = dsh_json_int(call, "startedAt", 0), took = dsh_json_int(call, "durationMs", 0);
    bool is_running = json_is(call, "state", "running") && since;

    if (!is_running && took < 1000)
        return NULL;
    GtkWidget *label = word_new("", "dim small numeric");

    show_time(GTK_LABEL(label), is_running ? dsh_unix_ms() - since : took);
    if (is_running) {
        g_object_set_data_full(G_OBJECT(label), "since", g_memdup2(&since, sizeof since), g_free);
        keep_timer(label, g_timeout_add(1000, tick, label));
    }
    return label;
}

/* A summary of a few words goes in the line, and a longer one or an answer under it. */
static bool is_brief(const cJSON *call)
{
    return strlen(json_text(call, "summary")) <= BRIEF_SUMMARY && !json_is(call, "action", "ask");
}

static const char *title_of(const cJSON *call)
{
    return json_is(call, "caller", "user")
               ? "You ran"
               : dsh_json_string(call, "title", json_text(call, "summary"));
}

static GtkWidget *head_new(const cJSON *call)
{
    const char *state = dsh_json_string(call, "state", "done");
    g_autofree char *style = g_strconcat("small verdict is-", state, NULL);
    GtkWidget *row = row_new(8);

    box_add(row, mark_new(state));
    gtk_widget_set_hexpand(box_add(row, line_new(title_of(call), "title")), false);
    gtk_label_set_max_width_chars(
        GTK_LABEL(box_add(row, expanded(line_new(json_text(call, "subject"), "code dim")))), 200);
    box_add(row, counts_new(call));
    if (dsh_json_bool(call, "isEscalated", false))
        gtk_widget_set_valign(box_add(row, line_new("outside the sandbox", "chip warning")),
                              GTK_ALIGN_CENTER);
    if (dsh_json_get(call, "title") && is_brief(call))
        box_add(row, line_new(json_text(call, "summary"), style));
    box_add(row, time_new(call));
    return row;
}

static GtkWidget *well_new(const char *input, const char *language, const char *output)
{
    GtkWidget *well = styled(stack_new(6), "well padded");

    if (*input)
        box_add(well, code_new(input, language));
    if (*output)
        box_add(well, code_new(output, ""));
    return well;
}

static GtkWidget *draw_result(UNUSED struct app *app, const cJSON *call)
{
    const cJSON *diff = dsh_json_get(call, "diff");
    bool shows_arguments = json_is(call, "action", "other") || !json_is(call, "state", "done");

    if (cJSON_GetArraySize(diff))
        return diff_new(diff, json_is(call, "kind", "changes") || cJSON_GetArraySize(diff) > 1);
    if (*json_text(call, "detail"))
        return styled(markdown_new(json_text(call, "detail")), "well padded");
    if (dsh_json_get(call, "command"))
        return well_new(json_text(call, "command"), "sh", json_text(call, "output"));
    return well_new(shows_arguments ? json_text(call, "arguments") : "", "json",
                    json_text(call, "output"));
}

static GtkWidget *draw_body(struct app *app, const cJSON *call)
{
    return whole_new(app, call, draw_result);
}

/* The end is what says how a command went. */
static GtkWidget *tail_new(const cJSON *call)
{
    int64_t above = dsh_json_int(call, "linesAbove", 0);
    g_autofree char *note = g_strdup_printf("%ld more above", above);

    if (!*json_text(call, "tail"))
        return NULL;
    GtkWidget *box = styled(stack_new(2), "well padded");

    if (above)
        box_add(box, line_new(note, "dim small"));
    box_add(box, code_new(json_text(call, "tail"), ""));
    return box;
}

static bool starts_open(const cJSON *call)
{
    int lines = 0;

    DSH_JSON_EACH(file, dsh_json_get(call, "diff"))
        lines += cJSON_GetArraySize(dsh_json_get(file, "lines"));
    return (lines && lines < SHORT_DIFF_LINES && !json_is(call, "state", "asking")) ||
           dsh_json_get(call, "caller");
}

static void add_button(GtkWidget *fold, const char *label, cJSON *deed)
{
    gtk_widget_set_halign(box_add(fold, button_new(label, "inside", deed)), GTK_ALIGN_START);
}

GtkWidget *call_new(struct app *app, const cJSON *call)
{
    g_autofree char *key = g_strjoin(" ", json_text(call, "id"), dsh_desk_id(&app->desk), NULL);
    g_autofree char *name = g_strdup_printf("%s %s, %s", title_of(call), json_text(call, "subject"),
                                            dsh_json_string(call, "state", "done"));
    GtkWidget *fold = fold_new(app, (struct fold){key, name, head_new(call), tail_new(call),
                                                  draw_body, call, starts_open(call)});

    if (dsh_json_get(call, "title") && !is_brief(call) && *json_text(call, "summary"))
        box_add(fold, prose_new(json_text(call, "summary"), "inside dim"));
    if (dsh_json_get(call, "sessionId"))
        add_button(fold, "Open its session", json_new("{'open':%s}", json_text(call, "sessionId")));
    if (dsh_json_get(call, "caller") && json_is(call, "state", "running"))
        add_button(fold, "Stop the command",
                   json_new("{'command':'workbench cancel','scope':'read','args':{'dock':%i}}",
                            json_is(call, "caller", "dock")));
    return styled(fold, "call");
}
