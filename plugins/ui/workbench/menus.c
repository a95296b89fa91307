/* The menus of models, setups and permissions. */
#include "workbench.h"

static void add_item(dsh_buf *json, const char *command, const char *name, const char *label,
                     const char *detail, bool is_chosen)
{
    g_autofree char *quoted = g_shell_quote(name);

    dsh_jsonf(json, "{'name':%s,'label':%s,'detail':%s,'isChosen':%i,'line':'%s %s'}", name, label,
              detail, is_chosen, command, quoted);
}

void menu_of_models(const cJSON *list, bool for_defaults, dsh_buf *json)
{
    const char *command = for_defaults ? "/model default" : "/model use";
    const cJSON *current = dsh_json_get(list, "current");
    const char *own_row = dsh_json_string(current, "provider", NULL);
    const char *own_id = dsh_json_string(current, "model", "");
    g_autofree char *own = own_row ? g_strconcat(own_row, "/", own_id, NULL) : NULL;
    bool is_listed = !own;

    dsh_jsonf(json, "[");
    DSH_JSON_EACH(provider, dsh_json_get(list, "providers")) {
        const char *row = dsh_json_string(provider, "id", "");
        g_autofree char *detail =
            g_strconcat(row, dsh_json_bool(provider, "ready", false) ? "" : ", not ready", NULL);

        DSH_JSON_EACH(model, dsh_json_get(provider, "models")) {
            const char *id = dsh_json_string(model, "id", "");
            g_autofree char *name = g_strconcat(row, "/", id, NULL);

            add_item(json, command, name, id, detail, dsh_same(name, own));
            is_listed |= dsh_same(name, own);
        }
    }
    /* A provider serves more models than its row lists. */
    if (!is_listed)
        add_item(json, command, own, own_id, own_row, true);
    dsh_jsonf(json, "]");
}

void menus_write(const cJSON *parts, bool for_defaults, dsh_buf *json)
{
    const cJSON *setups = dsh_json_get(parts, "setups");
    const cJSON *permission = dsh_json_get(parts, "permission");

    dsh_jsonf(json, "'menus':{'model':");
    menu_of_models(dsh_json_get(parts, "models"), for_defaults, json);
    dsh_jsonf(json, "'setup':[");
    DSH_JSON_EACH(setup, dsh_json_get(setups, "setups")) {
        const char *id = dsh_json_string(setup, "id", "");

        add_item(json, for_defaults ? "/setup default" : "/setup use", id,
                 dsh_json_string(setup, "name", ""), "",
                 dsh_same(dsh_json_string(setups, "current", NULL), id));
    }
    dsh_jsonf(json, "],'permission':[");
    DSH_JSON_EACH(name, dsh_json_get(permission, "allowed"))
        add_item(json, for_defaults ? "/permission --default" : "/permission", name->valuestring,
                 name->valuestring, "",
                 dsh_same(dsh_json_string(permission, "preset", NULL), name->valuestring));
    dsh_jsonf(json, "]}");
}
