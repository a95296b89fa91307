/* Settings: the plugin rows, and each value in force with its source. */
#include "panes.h"

static cJSON *deed_to_switch(const cJSON *row)
{
    bool disables = !dsh_json_bool(row, "disabled", false);
    cJSON *deed = json_new("{'command':'config row','args':{'id':%s,'disabled':%i,'confirm':true}}",
                           json_text(row, "id"), disables);

    if (disables && *json_text(row, "warning"))
        json_set(deed, "confirm",
                 json_new("{'title':'Disable %s?','text':%s,'label':'Disable it anyway',"
                          "'isHarmful':true}",
                          json_text(row, "id"), json_text(row, "warning")));
    return deed;
}

static cJSON *deed_to_reset(const cJSON *row, const cJSON *setting)
{
    return json_new("{'command':'config row','args':{'id':%s,'key':%s}}", json_text(row, "id"),
                    json_text(setting, "key"));
}

static cJSON *deed_to_edit(const cJSON *row, const cJSON *setting)
{
    cJSON *form = json_new("{'title':%s,'text':%s,'fields':[{'name':'value','label':'Value',"
                           "'hint':'Not set','kind':%s}]}",
                           json_text(setting, "key"), json_text(setting, "description"),
                           json_is(setting, "type", "string") ? "" : "json");

    json_set(dsh_json_get(form, "fields")->child, "value",
             json_copy(dsh_json_get(setting, "saved") ?: dsh_json_get(setting, "value")));
    return json_set(deed_to_reset(row, setting), "form", form);
}

static GtkWidget *setting_new(const cJSON *row, const cJSON *setting)
{
    GtkWidget *line = row_new(8), *texts = box_add(line, expanded(stack_new(1)));
    const char *key = json_text(setting, "key"), *source = json_text(setting, "source");
    g_autofree char *edit = g_strconcat("Edit ", key, NULL);
    bool is_set = !cJSON_IsNull(dsh_json_get(setting, "value"));
    DSH_BUF(value);
    DSH_BUF(origin);

    if (is_set)
        dsh_json_print(&value, dsh_json_get(setting, "value"));
    dsh_buf_puts(&origin, *source ? "Set by " : is_set ? "The default" : "Not set");
    dsh_buf_puts(&origin, source);
    if (dsh_json_get(setting, "saved"))
        dsh_buf_puts(&origin, ". A change waits for a restart.");
    GtkWidget *pair = box_add(texts, row_new(10));

    box_add(pair, word_new(key, "code title"));
    box_add(pair, line_new(value.ptr, "code"));
    box_add(texts, prose_new(origin.ptr, "dim small"));
    if (dsh_json_bool(row, "locked", false))
        return line;
    if (dsh_json_bool(setting, "can_reset", false))
        box_add(line, button_new("Reset", "flat", deed_to_reset(row, setting)));
    box_add(line, icon_button_new("document-edit-symbolic", edit, deed_to_edit(row, setting)));
    return line;
}

static GtkWidget *draw_row(UNUSED struct app *app, const cJSON *row)
{
    GtkWidget *box = styled(stack_new(8), "well padded");

    if (*json_text(row, "problem"))
        box_add(box, notice_new(json_text(row, "problem"), "error"));
    DSH_JSON_EACH(setting, dsh_json_get(row, "keys"))
        box_add(box, setting_new(row, setting));
    GtkWidget *last = dsh_json_bool(row, "locked", false)
                          ? line_new("The managed layer locks this row.", "dim")
                          : button_new(dsh_json_bool(row, "disabled", false) ? "Enable" : "Disable",
                                       "", deed_to_switch(row));

    gtk_widget_set_halign(box_add(box, last), GTK_ALIGN_START);
    return box;
}

static GtkWidget *draw_rows(struct app *app, const cJSON *rows)
{
    GtkWidget *group = group_new("Plugins", "Each row is one plugin with its config.", NULL);
    GtkWidget *box = stack_new(2);

    DSH_JSON_EACH(row, rows) {
        const char *id = json_text(row, "id"), *state = json_text(row, "state");
        GtkWidget *head = row_new(8);

        box_add(head, mark_new(dsh_same(state, "running") ? "done" : state));
        box_add(head, word_new(id, "title"));
        box_add(head, expanded(line_new(json_text(row, "summary"), "dim")));
        box_add(head, word_new(dsh_same(state, "running") ? "" : state, "dim small"));
        box_add(box,
                styled(fold_new(app, (struct fold){id, id, head, .draw = draw_row, .value = row}),
                       "call"));
    }
    adw_preferences_group_add(ADW_PREFERENCES_GROUP(group), box);
    return group;
}

void settings_add_rows(struct app *app, GtkWidget *page)
{
    box_add(page, live_new(app, SOURCE_ROWS, "rows", draw_rows));
}
