/* The left rail: spaces, the session's settings, and the sessions. */
#include "app.h"

enum {
    SEARCH_ROWS = 2
};

static void add_space(const struct app *app, GPtrArray *items, const char *root, const char *name)
{
    g_autofree char *last = g_path_get_basename(root);

    items_add(items, session_new, root, ACCENT "%s" PLAIN "%s",
              dsh_same(root, app->desk.root) ? "▸ " : "  ", name ?: last);
}

static void add_settings(const struct app *app, GPtrArray *items)
{
    const cJSON *spaces = source_get(app, SOURCE_SPACES, "spaces");
    const cJSON *model = dsh_json_get(source_get(app, SOURCE_STATE, "models"), "current");
    const char *key = dsh_json_string(cJSON_GetArrayItem(source_get(app, SOURCE_KEYS, "keys"), 0),
                                      "source", NULL);
    bool is_named = false;

    DSH_JSON_EACH(space, spaces)
        is_named |= dsh_same(dsh_json_string(space, "root", NULL), app->desk.cwd);
    items_add(items, NULL, NULL, BOLD "Spaces");
    if (!is_named)
        add_space(app, items, app->desk.cwd, NULL);
    DSH_JSON_EACH(space, spaces) {
        const char *name = dsh_json_string(space, "name", "");

        if (dsh_json_get(space, "problem"))
            items_add(items, act_mend_space, dsh_json_string(space, "id", ""),
                      WARN "! %s" DIM "  repair", name);
        else
            add_space(app, items, dsh_json_string(space, "root", ""), name);
    }
    items_add(items, NULL, NULL, " ");
    items_add(items, act_pick_setup, NULL, DIM "Setup  " PLAIN "%s",
              dsh_json_string(source_get(app, SOURCE_STATE, "setups"), "current", ""));
    items_add(items, act_pick_model, NULL, DIM "Model  " PLAIN "%s",
              dsh_json_string(model, "model", ""));
    items_add(items, act_key, NULL, DIM "Key    " PLAIN "%s",
              !key                     ? "none; add one"
              : dsh_same(key, "store") ? "••••••••"
                                       : "from the environment");
    items_add(items, NULL, NULL, " ");
    items_add(items, NULL, NULL, BOLD "Sessions");
    items_add(items, session_new, NULL, ACCENT "+ " PLAIN "New session");
}

static void add_session(const struct app *app, GPtrArray *items, const cJSON *session)
{
    const char *id = dsh_json_string(session, "id", ""),
               *title = dsh_json_string(session, "title", "");
    const char *snippet = dsh_json_string(session, "snippet", NULL);
    bool is_open = dsh_same(id, dsh_desk_id(&app->desk));
    g_autofree char *caption = dsh_session_caption(session);

    if (dsh_json_get(session, "error")) {
        items_add(items, act_mend_session, id, WARN "! Damaged session");
        items_add(items, NULL, NULL, DIM "  Enter or a click repairs it");
        return;
    }
    if (!*title && !is_open && dsh_json_bool(session, "blank", false))
        return;
    items_add(items, session_open, id, ACCENT "%s" PLAIN "%s", is_open ? "▸ " : "  ",
              *title ? title : "New session");
    if (session_is_waiting(app, id))
        items_add(items, NULL, NULL, WARN "  ! waiting for you");
    else if (g_hash_table_contains(app->desk.running, id))
        items_add(items, NULL, NULL, ACCENT "  ○ running");
    else if (g_hash_table_contains(app->unread, id))
        items_add(items, NULL, NULL, GOOD "  ● finished");
    else
        items_add(items, NULL, NULL, DIM "  %s", caption);
    if (snippet)
        items_add(items, NULL, NULL, DIM "  %s", snippet);
}

static GPtrArray *rail_items(const struct app *app)
{
    GPtrArray *items = items_new();

    if (!app->search.text->len)
        add_settings(app, items);
    DSH_JSON_EACH(session, source_get(app, SOURCE_SESSIONS, "sessions"))
        add_session(app, items, session);
    if (!items->len)
        items_add(items, NULL, NULL, DIM "No session matches.");
    return items;
}

static void open_menu(struct app *app, const char *id)
{
    GPtrArray *choices = items_new();

    items_add(choices, act_rename, id, "Rename");
    items_add(choices, act_fork, id, "Fork");
    items_add(choices, act_export, id, "Export as Markdown");
    items_add(choices, act_archive, id, "Archive");
    dialog_pick(app, "Session", choices);
}

void rail_press(struct app *app, const struct press *press)
{
    const struct item *selected = list_selected(&app->rail);

    if (press->key == PRESS_ENTER && !selected && app->search.text->len)
        list_press(app, &app->rail, &(struct press){.key = PRESS_DOWN});
    if (press->key == PRESS_RIGHT && selected && selected->act == session_open) {
        open_menu(app, selected->text);
    } else if (!list_press(app, &app->rail, press) && field_press(&app->search, press)) {
        app->rail.selected = -1;
        source_touch(app, SOURCE_SESSIONS);
    }
}

struct cursor rail_draw(struct app *app, struct box box)
{
    list_set(&app->rail, rail_items(app));
    list_draw(&app->rail,
              (struct box){box.top + SEARCH_ROWS, box.left, box.height - SEARCH_ROWS, box.width},
              app->focus == PANE_RAIL);
    box.height = 1;
    return field_draw(&app->search, box, DIM "Search (Ctrl+R)");
}
