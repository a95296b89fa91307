/* What stands above the composer: a remark, the waiting messages and an ask. */
#include "panes.h"

enum {
    MOST_HEIGHT = 140
};

static void dismiss(struct app *app)
{
    source_set(app, SOURCE_ALERT, NULL);
}

static GtkWidget *draw_alert(struct app *app, const cJSON *alert)
{
    GtkWidget *notice = notice_new(json_text(alert, "text"), json_text(alert, "level"));
    GtkWidget *close = box_add(notice, icon_button_new("window-close-symbolic", "Dismiss", NULL));

    g_signal_connect_swapped(close, "clicked", G_CALLBACK(dismiss), app);
    return scroller_new(notice, MOST_HEIGHT);
}

static GtkWidget *draw_model_problem(UNUSED struct app *app, const cJSON *models)
{
    bool stands_in = dsh_json_bool(dsh_json_get(models, "current"), "stand_in", false);
    const char *text = dsh_json_string(
        models, "problem", stands_in ? "No model has a key yet, so a stand-in answers." : NULL);

    if (!text)
        return NULL;
    GtkWidget *notice = notice_new(text, "warning");

    box_add(notice, button_new("Set up a model", "", json_new("{'action':'settings'}")));
    return notice;
}

static cJSON *on_waiting(const cJSON *item, const char *change)
{
    return json_new("{'command':'workbench queue','scope':'write','args':{'id':%s,'action':%s}}",
                    json_text(item, "id"), change);
}

static GtkWidget *waiting_new(const cJSON *item)
{
    const char *text = json_text(item, "text");
    GtkWidget *row = styled(row_new(8), "waiting");
    cJSON *form = json_new("{'title':'Edit the waiting message',"
                           "'fields':[{'name':'text','label':'Text','kind':'long','value':%s}]}",
                           text);

    box_add(row,
            word_new(json_is(item, "placement", "queued") ? "Queued" : "Next step", "dim small"));
    box_add(row, expanded(line_new(*text ? text : "An image", "")));
    box_add(row, button_new("Send now", "flat", on_waiting(item, "steer")));
    box_add(row, icon_button_new("document-edit-symbolic", "Edit the waiting message",
                                 json_set(on_waiting(item, "edit"), "form", form)));
    box_add(row, icon_button_new("window-close-symbolic", "Remove the waiting message",
                                 on_waiting(item, "remove")));
    return row;
}

static GtkWidget *draw_queue(UNUSED struct app *app, const cJSON *queue)
{
    if (!cJSON_GetArraySize(queue))
        return NULL;
    GtkWidget *box = stack_new(4);

    DSH_JSON_EACH(item, queue)
        box_add(box, waiting_new(item));
    return scroller_new(box, MOST_HEIGHT);
}

GtkWidget *tray_new(struct app *app)
{
    GtkWidget *box = styled(stack_new(0), "tray");

    box_add(box, live_new(app, SOURCE_STATE, "models", draw_model_problem));
    box_add(box, live_new(app, SOURCE_ALERT, NULL, draw_alert));
    box_add(box, live_new(app, SOURCE_STATE, "queue", draw_queue));
    box_add(box, live_new(app, SOURCE_ASK, NULL, ask_new));
    return box;
}
