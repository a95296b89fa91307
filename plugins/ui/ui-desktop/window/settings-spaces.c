/* Settings: the folders that have a name. */
#include "panes.h"

static cJSON *choices_of(const cJSON *space)
{
    const char *id = json_text(space, "id");

    return json_new(
        "[{'label':'Rename','command':'space rename','args':{'id':%s},'form':{"
        "'title':'Rename the space','fields':[{'name':'name','label':'Name','value':%s}]}},"
        "{'label':'Say where its folder is now','command':'space relocate',"
        "'args':{'id':%s},'form':{'title':'Where the folder is now',"
        "'fields':[{'name':'path','label':'Folder','value':%s}]}},"
        "{'label':'Move to the top','command':'space move','args':{'id':%s,'position':1}},"
        "{'label':'Remove from the list','command':'space remove','args':{'id':%s}}]",
        id, json_text(space, "name"), id, json_text(space, "root"), id, id);
}

static GtkWidget *draw_spaces(UNUSED struct app *app, const cJSON *spaces)
{
    GtkWidget *group = group_new("Spaces", "A space is a folder that the agent works in.",
                                 button_new("Add a space", "", deed_to_add_space()));

    DSH_JSON_EACH(space, spaces)
        group_add(group, json_text(space, "name"),
                  dsh_json_string(space, "problem", json_text(space, "root")),
                  CONTROLS(menu_new("Space menu", NULL, choices_of(space))));
    return group;
}

void settings_add_spaces(struct app *app, GtkWidget *page)
{
    box_add(page, live_new(app, SOURCE_SPACES, "spaces", draw_spaces));
}
