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

static void add_space(cJSON *items, const char *root, const char *name, const char *project)
{
    g_autofree char *last = g_path_get_basename(root);

    if (!json_find(items, "new", root))
        add(items, json_new("{'label':%s,'new':%s,'isChosen':%i}", name ?: last, root,
                            dsh_same(root, project)));
}

cJSON *choices_of_spaces(const struct app *app)
{
    g_autofree char *of_session = app->desk.session ? dsh_session_project(app->desk.session) : NULL;
    const char *project = of_session ?: app->desk.root;
    cJSON *items = cJSON_CreateArray();

    DSH_JSON_EACH(space, source_get(app, SOURCE_SPACES, "spaces"))
        if (!dsh_json_get(space, "problem"))
            add_space(items, json_text(space, "root"), json_text(space, "name"), project);
    add_space(items, app->desk.cwd, NULL, project);
    add_space(items, project, NULL, project);
    return items;
}

const char *choices_label(const cJSON *items, const char *fallback)
{
    return dsh_json_string(dsh_menu_step(items, 0), "label", fallback);
}

void choices_step(struct app *app, const cJSON *items, int step)
{
    if (cJSON_GetArraySize(items) > 1)
        deed_do(app, dsh_menu_step(items, step));
}

GtkWidget *choices_menu(const char *name, const cJSON *menus, const char *key)
{
    const cJSON *items = dsh_json_get(menus, key);

    return menu_new(name, choices_label(items, "None"), json_copy(items));
}
