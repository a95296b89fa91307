/* Settings: the providers and their keys. */
#include "panes.h"

/* The key comes first, as a server may want it before it lists its models. */
static cJSON *deed_to_add(const cJSON *preset)
{
    cJSON *add = json_new("{'command':'model add','args':{'preset':%s},'form':{'title':'Add %s',"
                          "'label':'Add','fields':["
                          "{'name':'base_url','label':'Address','hint':'The usual one'},"
                          "{'name':'model','label':'Model','hint':'The usual one'}]}}",
                          json_text(preset, "name"), json_text(preset, "name"));

    cJSON_AddStringToObject(add, "says", "Added. It is now in the model menu.");
    bool lacks_key = *json_text(preset, "key_ref") && !*json_text(preset, "key_source");

    return lacks_key ? json_set(deed_for_key(json_text(preset, "key_ref")), "then", add) : add;
}

static GtkWidget *draw_presets(UNUSED struct app *app, const cJSON *result)
{
    cJSON *pick = json_new("{'title':'Add a provider','items':[]}");

    DSH_JSON_EACH(preset, dsh_json_get(result, "presets")) {
        cJSON *item = deed_to_add(preset);

        cJSON_AddStringToObject(item, "label", json_text(preset, "name"));
        cJSON_AddStringToObject(item, "detail", json_text(preset, "summary"));
        cJSON_AddItemToArray(dsh_json_get(pick, "items"), item);
    }
    return button_new("Add a provider", "", json_set(cJSON_CreateObject(), "pick", pick));
}

static GtkWidget *draw_providers(struct app *app, const cJSON *models)
{
    GtkWidget *group =
        group_new("Models", "Your code goes only to a provider that you add.",
                  loaded_new(app, (dsh_order){.command = "model presets"}, draw_presets));
    const cJSON *menus = source_get(app, SOURCE_DEFAULTS, "menus");

    group_add(group, "The model of new sessions", "",
              CONTROLS(choices_menu("Default model", menus, "model")));
    DSH_JSON_EACH(provider, dsh_json_get(models, "providers"))
        group_add(group, json_text(provider, "id"),
                  dsh_json_string(provider, "problem", json_text(provider, "default_model")),
                  CONTROLS(mark_new(dsh_json_bool(provider, "ready", false) ? "done" : "warning")));
    return group;
}

static void add_key(GtkWidget *group, const cJSON *key)
{
    const char *name = json_text(key, "name");

    if (json_is(key, "source", "environment"))
        group_add(group, name, "Set by the environment", CONTROLS(NULL));
    else if (!json_is(key, "source", "store"))
        group_add(group, name, "Not set", CONTROLS(button_new("Set", "", deed_for_key(name))));
    else
        group_add(group, name, "Stored",
                  CONTROLS(button_new("Replace", "", deed_for_key(name)),
                           button_new("Remove", "",
                                      json_new("{'command':'auth remove','args':{'name':%s},"
                                               "'confirm':{'title':'Remove %s?','label':'Remove',"
                                               "'text':'It cannot be brought back.',"
                                               "'isHarmful':true}}",
                                               name, name))));
}

static GtkWidget *draw_keys(UNUSED struct app *app, const cJSON *keys)
{
    cJSON *add = json_new("{'command':'workbench key','form':{'title':'Add a key','fields':["
                          "{'name':'name','label':'Name','hint':'ANOTHER_KEY'},"
                          "{'name':'value','label':'The key','kind':'secret'}]}}");
    GtkWidget *group = group_new("Keys", "A key can be written here, and never read.",
                                 button_new("Add a key", "", add));

    DSH_JSON_EACH(key, keys)
        add_key(group, key);
    return group;
}

void settings_add_models(struct app *app, GtkWidget *page)
{
    box_add(page, live_new(app, SOURCE_DEFAULTS, "models", draw_providers));
    box_add(page, live_new(app, SOURCE_KEYS, "keys", draw_keys));
}
