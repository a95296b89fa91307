/* The right pane: where the task stands, and what has changed. */
#include "panes.h"

enum {
    JOB_POLL_SECONDS = 2
};

static void add_item(GtkWidget *section, const cJSON *item)
{
    GtkWidget *row = box_add(section, styled(row_new(8), "item")), *texts = stack_new(0);

    if (dsh_json_get(item, "state"))
        gtk_widget_set_valign(box_add(row, mark_new(json_text(item, "state"))), GTK_ALIGN_START);
    box_add(texts, prose_new(json_text(item, "text"), json_is(item, "state", "done") ? "dim" : ""));
    if (*json_text(item, "detail"))
        box_add(texts, prose_new(json_text(item, "detail"), "dim small"));
    box_add(row, expanded(texts));
    if (dsh_json_get(item, "sessionId"))
        box_add(row, button_new("Open", "", json_new("{'open':%s}", json_text(item, "sessionId"))));
    DSH_JSON_EACH(choice, dsh_json_get(item, "actions"))
        box_add(row, button_new(json_text(choice, "label"), "",
                                json_new("{'line':%s}", json_text(choice, "line"))));
    if (*json_text(item, "output"))
        box_add(section, styled(code_new(json_text(item, "output"), ""), "well padded"));
}

/* A job changes files and opens ports without an event to say so. */
static gboolean poll_jobs(void *data)
{
    struct app *app = data;

    source_touch(app, SOURCE_STATE);
    source_touch(app, SOURCE_GIT);
    return G_SOURCE_CONTINUE;
}

static GtkWidget *draw_panels(struct app *app, const cJSON *panels)
{
    GtkWidget *box = stack_new(0);
    bool has_job = false;

    DSH_JSON_EACH(panel, panels) {
        GtkWidget *section = box_add(box, section_new(json_text(panel, "title")));

        DSH_JSON_EACH(item, dsh_json_get(panel, "items")) {
            add_item(section, item);
            has_job |= json_is(item, "state", "running") && dsh_json_get(item, "actions");
        }
    }
    if (has_job)
        keep_timer(box, g_timeout_add_seconds(JOB_POLL_SECONDS, poll_jobs, app));
    return box;
}

static GtkWidget *draw_goal(UNUSED struct app *app, const cJSON *goal)
{
    bool is_active = json_is(goal, "status", "active");

    if (!*json_text(goal, "objective"))
        return NULL;
    GtkWidget *section = section_new("Goal");
    g_autoptr(cJSON) item =
        json_new("{'text':%s,'detail':%s,'actions':[{'label':%s,'line':%s},"
                 "{'label':'Clear','line':'/goal clear'}]}",
                 json_text(goal, "objective"), json_text(goal, "status"),
                 is_active ? "Pause" : "Resume", is_active ? "/goal pause" : "/goal resume");

    add_item(section, item);
    return section;
}

static GtkWidget *draw_budget(UNUSED struct app *app, const cJSON *budget)
{
    if (!dsh_json_int(budget, "maxTokens", 0) &&
        !(cJSON_GetNumberValue(dsh_json_get(budget, "maxCost")) > 0))
        return NULL;
    GtkWidget *section = section_new("Budget");

    box_add(section, prose_new(json_text(budget, "message"), ""));
    return section;
}

GtkWidget *context_new(struct app *app)
{
    GtkWidget *box = styled(stack_new(0), "context");

    box_add(box, live_new(app, SOURCE_STATE, "goal", draw_goal));
    box_add(box, live_new(app, SOURCE_STATE, "panels", draw_panels));
    box_add(box, live_new(app, SOURCE_STATE, "budget", draw_budget));
    box_add(box, live_new(app, SOURCE_GIT, NULL, git_new));
    source_watch(app, SOURCE_GIT, "repository",
                 box_add(box, live_new(app, SOURCE_WORKTREES, "worktrees", worktrees_new)),
                 show_if_true);
    return scroller_new(box, 0);
}
