/* The items of the menus that stand in more than one place. */
#include "panes.h"

static void add(cJSON *items, cJSON *item)
{
    cJSON_AddItemToArray(items, item);
}

/* Returns the item, which the list holds. */
static cJSON *add_on_session(cJSON *items, const cJSON *session, const char *label,
                             const char *command, const char *says)
{
    cJSON *item = json_new("{'label':%s,'command':%s,'args':{'id':%s}}", label, command,
                           json_text(session, "id"));

    add(items, json_set(item, "says", says ? cJSON_CreateString(says) : NULL));
    return item;
}

cJSON *choices_of_session(const cJSON *session)
{
    cJSON *items = cJSON_CreateArray();

    if (dsh_json_get(session, "error")) {
        cJSON_AddStringToObject(
            add_on_session(items, session, "Make a repaired copy", "session repair", NULL), "opens",
            "id");
        return items;
    }
    json_set(add_on_session(items, session, "Rename", "session rename", "Renamed"), "form",
             json_new("{'title':'Rename the session',"
                      "'fields':[{'name':'title','label':'Title','value':%s}]}",
                      json_text(session, "title")));
    cJSON_AddStringToObject(
        add_on_session(items, session, "Fork", "session fork", "This is the fork"), "opens", "id");
    add_on_session(items, session, "Export as Markdown", "session export", "Saved");
    if (dsh_json_bool(session, "archived", false))
        add_on_session(items, session, "Restore", "session restore", "Restored");
    else
        add_on_session(items, session, "Archive", "session archive",
                       "Archived. The clock by the search lists it.");
    return items;
}

static void add_line(cJSON *items, const char *command, const char *word, const char *label,
                     const char *detail, bool is_chosen)
{
    g_autofree char *quoted = g_shell_quote(word);

    add(items, json_new("{'label':%s,'detail':%s,'isChosen':%i,'line':'%s %s'}", label, detail,
                        is_chosen, command, quoted));
}

cJSON *choices_of_models(const cJSON *models, const char *command)
{
    const cJSON *current = dsh_json_get(models, "current");
    cJSON *items = cJSON_CreateArray();

    DSH_JSON_EACH(provider, dsh_json_get(models, "providers")) {
        const char *row = json_text(provider, "id");
        g_autofree char *detail =
            g_strconcat(row, dsh_json_bool(provider, "ready", false) ? "" : ", not ready", NULL);

        DSH_JSON_EACH(model, dsh_json_get(provider, "models")) {
            const char *id = json_text(model, "id");
            g_autofree char *name = g_strconcat(row, "/", id, NULL);

            add_line(items, command, name, id, detail,
                     json_is(current, "provider", row) && json_is(current, "model", id));
        }
    }
    return items;
}

cJSON *choices_of_setups(const cJSON *setups, const char *command)
{
    cJSON *items = cJSON_CreateArray();

    DSH_JSON_EACH(setup, dsh_json_get(setups, "setups"))
        add_line(items, command, json_text(setup, "id"), json_text(setup, "name"), "",
                 json_is(setups, "current", json_text(setup, "id")));
    return items;
}

cJSON *choices_of_permissions(const cJSON *permission, const char *command)
{
    cJSON *items = cJSON_CreateArray();

    DSH_JSON_EACH(name, dsh_json_get(permission, "allowed"))
        add_line(items, command, name->valuestring, name->valuestring, "",
                 json_is(permission, "preset", name->valuestring));
    return items;
}

static void add_space(cJSON *items, const char *root, const char *name, const char *project)
{
    g_autofree char *last = g_path_get_basename(root);

    if (!json_find(items, "new", root))
        add(items, json_new("{'label':%s,'new':%s,'isChosen':%i}", name ?: last, root,
                            dsh_same(root, project)));
}

cJSON *choices_of_spaces(const struct app *app)
{
    g_autofree char *of_session = app->session ? dsh_session_project(app->session) : NULL;
    const char *project = of_session ?: app->root;
    cJSON *items = cJSON_CreateArray();

    DSH_JSON_EACH(space, source_get(app, SOURCE_SPACES, "spaces"))
        if (!dsh_json_get(space, "problem"))
            add_space(items, json_text(space, "root"), json_text(space, "name"), project);
    add_space(items, app->cwd, NULL, project);
    add_space(items, project, NULL, project);
    return items;
}

static int chosen_index(const cJSON *items)
{
    int index = 0;

    DSH_JSON_EACH(item, items) {
        if (dsh_json_bool(item, "isChosen", false))
            return index;
        index++;
    }
    return -1;
}

const char *choices_label(const cJSON *items, const char *fallback)
{
    return dsh_json_string(cJSON_GetArrayItem(items, chosen_index(items)), "label", fallback);
}

void choices_step(struct app *app, const cJSON *items, int step)
{
    int count = cJSON_GetArraySize(items);

    if (count > 1)
        deed_do(app, cJSON_GetArrayItem(items, (chosen_index(items) + step + count) % count));
}
