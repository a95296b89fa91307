/* Settings: the setups, each a prompt, some tools and a step budget. */
#include "panes.h"

static const struct field {
    const char *name, *label, *kind, *hint;
} fields[] = {
    {"id", "Id", "", "One word"},
    {"name", "Name", "", ""},
    {"system_prompt", "Prompt, if not the usual one", "long", ""},
    {"enabled_tools", "Tools", "words", "All of them, or names such as read_file, grep"},
    {"max_steps", "Most steps in a turn", "json", "No limit"},
    {"read_only", "Only the tools that read", "flag", ""},
};

/* NULL is a new one. What has no field stays as it is, and so does the id. */
static cJSON *deed_to_edit(const cJSON *setup)
{
    cJSON *deed =
        json_new("{'command':%s,'form':{'title':%s,'fields':[]}}",
                 setup ? "setup save" : "setup add", dsh_json_string(setup, "name", "New setup"));

    for (const struct field *field = fields + !!setup; field < fields + G_N_ELEMENTS(fields);
         field++)
        cJSON_AddItemToArray(dsh_json_get(dsh_json_get(deed, "form"), "fields"),
                             json_set(json_new("{'name':%s,'label':%s,'kind':%s,'hint':%s}",
                                               field->name, field->label, field->kind, field->hint),
                                      "value", json_copy(dsh_json_get(setup, field->name))));
    return json_set(deed, "args", json_copy(setup));
}

static void write_tools(const cJSON *setup, dsh_buf *text)
{
    const cJSON *enabled = dsh_json_get(setup, "enabled_tools");

    DSH_JSON_EACH(name, enabled)
        dsh_buf_printf(text, "%s%s", name->valuestring, name->next ? ", " : "");
    if (!enabled)
        dsh_buf_puts(text, dsh_json_bool(setup, "read_only", false) ? "The tools that only read"
                                                                    : "Every tool");
    if (dsh_json_get(setup, "max_steps"))
        dsh_buf_printf(text, " · %ld steps", dsh_json_int(setup, "max_steps", 0));
}

static GtkWidget *draw_setups(struct app *app, const cJSON *setups)
{
    GtkWidget *group = group_new("Setups", "A setup is a prompt, its tools and a step budget.",
                                 button_new("New setup", "", deed_to_edit(NULL)));
    const cJSON *menus = source_get(app, SOURCE_DEFAULTS, "menus");

    group_add(group, "The setup of new sessions", "",
              CONTROLS(choices_menu("Default setup", menus, "setup")));
    DSH_JSON_EACH(setup, dsh_json_get(setups, "setups")) {
        const char *name = json_text(setup, "name");
        bool is_own = dsh_json_has_string(dsh_json_get(setups, "saved"), json_text(setup, "id"));
        g_autofree char *edit = g_strconcat("Edit ", name, NULL);
        g_autofree char *remove = g_strconcat("Remove ", name, NULL);
        DSH_BUF(tools);

        write_tools(setup, &tools);
        group_add(group, name, tools.ptr,
                  CONTROLS(icon_button_new("document-edit-symbolic", edit, deed_to_edit(setup)),
                           !is_own ? NULL
                                   : icon_button_new(
                                         "user-trash-symbolic", remove,
                                         json_new("{'command':'setup remove','args':{'id':%s},"
                                                  "'confirm':{'title':'%s?','label':'Remove',"
                                                  "'text':'Its prompt is not kept.',"
                                                  "'isHarmful':true}}",
                                                  json_text(setup, "id"), remove))));
    }
    return group;
}

void settings_add_setups(struct app *app, GtkWidget *page)
{
    box_add(page, live_new(app, SOURCE_DEFAULTS, "setups", draw_setups));
}
