/* The strip under the composer: the permission, the context and the cost. */
#include "panes.h"

static GtkWidget *draw_permission(UNUSED struct app *app, const cJSON *menus)
{
    const cJSON *chosen = dsh_menu_step(dsh_json_get(menus, "permission"), 0);

    return styled(choices_menu("Permission", menus, "permission"),
                  json_is(chosen, "name", DSH_PRESET_FULL_ACCESS) ? "error" : "");
}

static GtkWidget *draw_plan(UNUSED struct app *app, const cJSON *plan)
{
    if (!dsh_json_bool(plan, "active", false))
        return NULL;
    return button_new("Leave plan mode", "flat warning", json_new("{'line':'/plan'}"));
}

static GtkWidget *draw_context(UNUSED struct app *app, const cJSON *stats)
{
    int64_t window = dsh_json_int(stats, "contextWindow", 0);

    if (!window)
        return NULL;
    double share = MIN((double)dsh_json_int(stats, "contextTokens", 0) / window, 1);
    g_autofree char *text = g_strdup_printf("%.0f%% of context", share * 100);
    GtkWidget *row = row_new(6);

    box_add(row, named(g_object_new(GTK_TYPE_PROGRESS_BAR, "fraction", share, "valign",
                                    GTK_ALIGN_CENTER, NULL),
                       "Context used"));
    box_add(row, line_new(text, "dim numeric"));
    return row;
}

static GtkWidget *draw_cost(UNUSED struct app *app, const cJSON *usage)
{
    return dsh_json_int(usage, "requests", 0)
               ? word_new(json_text(usage, "costText"), "dim numeric")
               : NULL;
}

static void show_activity(struct app *app, GtkWidget *label, UNUSED const cJSON *value)
{
    bool is_working =
        dsh_desk_is_running(&app->desk) || cJSON_IsTrue(source_get(app, SOURCE_BUSY, NULL));
    const char *text = is_working ? "Working…" : "";

    gtk_label_set_text(GTK_LABEL(label),
                       source_get(app, SOURCE_ASK, NULL) ? "Waiting for you (Alt+A)" : text);
}

GtkWidget *status_new(struct app *app)
{
    GtkWidget *row = styled(row_new(10), "status");

    box_add(row, live_new(app, SOURCE_STATE, "menus", draw_permission));
    GtkWidget *activity = box_add(row, expanded(line_new("", "accent")));

    source_watch(app, SOURCE_MARKS, NULL, activity, show_activity);
    source_watch(app, SOURCE_PLACE, NULL, activity, show_activity);
    source_watch(app, SOURCE_ASK, NULL, activity, show_activity);
    source_watch(app, SOURCE_BUSY, NULL, activity, show_activity);
    box_add(row, live_new(app, SOURCE_STATE, "plan", draw_plan));
    box_add(row, live_new(app, SOURCE_STATE, "stats", draw_context));
    box_add(row, live_new(app, SOURCE_STATE, "usage", draw_cost));
    return row;
}
