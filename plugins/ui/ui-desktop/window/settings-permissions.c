/* Settings: the permission of new sessions, and what is granted here. */
#include "panes.h"

static const char *const meanings[][2] = {
    {DSH_PRESET_READ_ONLY, "Nothing is written or run."},
    {DSH_PRESET_WORKSPACE_WRITE, "Edits and commands ask first."},
    {DSH_PRESET_AUTO, "Edits and sandboxed commands run unasked. Grants and escalations ask."},
    {DSH_PRESET_FULL_ACCESS, "Nothing asks, and there is no sandbox."},
};

static GtkWidget *draw_presets(UNUSED struct app *app, const cJSON *permission)
{
    GtkWidget *group = group_new("Permission", "New sessions begin with this.", NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++) {
        const char *name = meanings[i][0];

        if (json_is(permission, "default", name))
            group_add(group, name, meanings[i][1], CONTROLS(mark_new("done")));
        else if (dsh_json_has_string(dsh_json_get(permission, "allowed"), name))
            group_add(
                group, name, meanings[i][1],
                CONTROLS(button_new(
                    "Use", "",
                    json_new("{'command':'permission','args':{'name':%s,'default':true}}", name))));
    }
    return group;
}

static cJSON *choice_to_grant(const char *kind, const char *label, const char *hint)
{
    return json_new("{'label':%s,'command':'grant add','scope':'read',"
                    "'args':{'kind':%s,'always':true},'form':{'title':'Grant in this space',"
                    "'label':'Grant','fields':[{'name':'value','label':%s,'hint':%s}]}}",
                    label, kind, label, hint);
}

static GtkWidget *draw_grants(UNUSED struct app *app, const cJSON *grants)
{
    cJSON *kinds = cJSON_CreateArray();

    cJSON_AddItemToArray(kinds, choice_to_grant("host", "A host", "example.com"));
    cJSON_AddItemToArray(kinds, choice_to_grant("read", "A path to read", "~/notes"));
    cJSON_AddItemToArray(kinds, choice_to_grant("write", "A path to write", "~/out"));
    GtkWidget *group = group_new("Grants", "What tools may reach outside this space.",
                                 menu_new("Add a grant", "Add a grant", kinds));

    DSH_JSON_EACH(grant, grants) {
        const char *kind = json_text(grant, "kind"), *value = json_text(grant, "value");
        g_autofree char *detail = g_strdup_printf("%s, for this %s", kind, json_text(grant, "for"));
        cJSON *remove =
            json_new("{'command':'grant remove','scope':'write','args':{'kind':%s,'value':%s}}",
                     kind, value);

        group_add(group, value, detail, CONTROLS(button_new("Take back", "", remove)));
    }
    if (!cJSON_GetArraySize(grants))
        group_add(group, "Nothing is granted here.", "", CONTROLS(NULL));
    return group;
}

void settings_add_permissions(struct app *app, GtkWidget *page)
{
    box_add(page, live_new(app, SOURCE_DEFAULTS, "permission", draw_presets));
    box_add(page, live_new(app, SOURCE_GRANTS, "grants", draw_grants));
}
