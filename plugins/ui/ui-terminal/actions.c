/* What the keys, the palette and the rail do. Each is a command of some other plugin. */
#include "app.h"

static const char *named_or_open(struct app *app, const char *id)
{
    if (id || app->desk.session)
        return id ?: app->desk.session->id;
    app_hint(app, WARN "This session has not begun yet.");
    return NULL;
}

static void rename_to(struct app *app, const char *title)
{
    call(app, DSH_TO_READ, NULL, "session rename", "{'id':%s,'title':%s}", app->subject, title);
}

void act_rename(struct app *app, const char *id)
{
    if ((id = named_or_open(app, id)))
        dialog_prompt(app, "The session's new title", "", id, rename_to);
}

static void open_fork(struct app *app, const dsh_outcome *outcome)
{
    session_open(app, dsh_json_string(outcome->result, "id", ""));
    app_hint(app, "This is the fork.");
}

static void call_on(struct app *app, const char *id, const char *command, sequel *done)
{
    if ((id = named_or_open(app, id)))
        call(app, DSH_TO_READ, done, command, "{'id':%s}", id);
}

void act_fork(struct app *app, const char *id)
{
    call_on(app, id, "session fork", open_fork);
}

void act_export(struct app *app, const char *id)
{
    call_on(app, id, "session export", NULL);
}

void act_archive(struct app *app, const char *id)
{
    call_on(app, id, "session archive", NULL);
}

static void open_copy(struct app *app, const dsh_outcome *outcome)
{
    session_open(app, dsh_json_string(outcome->result, "id", ""));
    app_show(app, outcome->text, false);
}

static void repair_session(struct app *app, const char *id)
{
    call_on(app, id, "session repair", open_copy);
}

static void delete_session(struct app *app, const char *id)
{
    call_on(app, id, "session delete", NULL);
}

/* Shows the member `key` of the item that has this id. */
static void show_fault(struct app *app, const cJSON *items, const char *id, const char *key)
{
    DSH_JSON_EACH(item, items)
        if (dsh_same(dsh_json_string(item, "id", NULL), id) && dsh_json_get(item, key))
            app_show(app, dsh_json_string(item, key, ""), true);
}

void act_mend_session(struct app *app, const char *id)
{
    GPtrArray *choices = items_new();

    show_fault(app, source_get(app, SOURCE_SESSIONS, "sessions"), id, "error");
    items_add(choices, repair_session, id, "Make a repaired copy");
    items_add(choices, delete_session, id, "Delete the log for good");
    dialog_pick(app, "Damaged session", choices);
}

static void relocate_to(struct app *app, const char *path)
{
    call(app, DSH_TO_READ, NULL, "space relocate", "{'id':%s,'path':%s}", app->subject, path);
}

static void relocate_space(struct app *app, const char *id)
{
    dialog_prompt(app, "Where the folder is now", "", id, relocate_to);
}

static void remove_space(struct app *app, const char *id)
{
    call(app, DSH_TO_READ, NULL, "space remove", "{'id':%s}", id);
}

void act_mend_space(struct app *app, const char *id)
{
    GPtrArray *choices = items_new();

    show_fault(app, source_get(app, SOURCE_SPACES, "spaces"), id, "problem");
    items_add(choices, relocate_space, id, "Say where the folder is now");
    items_add(choices, remove_space, id, "Remove it from the list");
    dialog_pick(app, "Space", choices);
}

/* The member `key` of the item after the one that has `current` there; else NULL. Items that have a
 * problem come last, and are left out. */
static const char *next_of(const cJSON *items, const char *key, const char *current)
{
    DSH_JSON_EACH(item, items)
        if (item->next && !dsh_json_get(item->next, "problem") &&
            dsh_same(dsh_json_string(item, key, NULL), current))
            return dsh_json_string(item->next, key, NULL);
    return NULL;
}

/* The folder that dshc was started in comes round again after the named spaces. */
void act_next_space(struct app *app, G_GNUC_UNUSED const char *text)
{
    const cJSON *spaces = source_get(app, SOURCE_SPACES, "spaces");
    const char *root = app->desk.root, *next = next_of(spaces, "root", root);
    bool is_named = false, start_is_named = false;

    DSH_JSON_EACH(space, spaces) {
        is_named |= dsh_same(dsh_json_string(space, "root", NULL), root);
        start_is_named |= dsh_same(dsh_json_string(space, "root", NULL), app->desk.cwd);
    }
    if (!next && (!is_named || start_is_named))
        next = dsh_json_string(cJSON_GetArrayItem(spaces, 0), "root", NULL);
    session_new(app, next ?: app->desk.cwd);
    app_hint(app, "A new session in %s", app->desk.root);
}

static void use_next_setup(struct app *app, const dsh_outcome *outcome)
{
    const cJSON *next =
        dsh_menu_step(dsh_json_get(dsh_json_get(outcome->result, "menus"), "setup"), 1);

    if (next)
        act_submit(app, dsh_json_string(next, "line", ""));
}

/* The key can come before the panes have been fetched. */
void act_next_setup(struct app *app, G_GNUC_UNUSED const char *text)
{
    call(app, DSH_IN_ORDER, use_next_setup, "workbench state", "{}");
}

void act_pick_setup(struct app *app, G_GNUC_UNUSED const char *text)
{
    submit_offer(app, "Setup", dsh_json_get(source_get(app, SOURCE_STATE, "menus"), "setup"));
}

void act_pick_model(struct app *app, G_GNUC_UNUSED const char *text)
{
    act_submit(app, "/model");
}

void act_pick_permission(struct app *app, G_GNUC_UNUSED const char *text)
{
    submit_offer(app, "Permission",
                 dsh_json_get(source_get(app, SOURCE_STATE, "menus"), "permission"));
}

static void remove_key(struct app *app, const char *name)
{
    call(app, DSH_IN_ORDER, NULL, "auth remove", "{'name':%s}", name);
}

void act_key(struct app *app, G_GNUC_UNUSED const char *text)
{
    const cJSON *key = cJSON_GetArrayItem(source_get(app, SOURCE_KEYS, "keys"), 0);
    const char *name = dsh_json_string(key, "name", "DEEPSEEK_API_KEY");
    const char *source = dsh_json_string(key, "source", NULL);

    if (dsh_same(source, "environment")) {
        app_hint(app, WARN "%s comes from the environment, so it cannot be changed here.", name);
    } else if (source) {
        GPtrArray *choices = items_new();

        items_add(choices, act_ask_for_key, name, "Replace the key");
        items_add(choices, remove_key, name, "Remove the key");
        dialog_pick(app, name, choices);
    } else {
        act_ask_for_key(app, name);
    }
}

void act_unqueue(struct app *app, G_GNUC_UNUSED const char *text)
{
    const cJSON *queue = source_get(app, SOURCE_STATE, "queue");
    const cJSON *last = cJSON_GetArrayItem(queue, cJSON_GetArraySize(queue) - 1);

    if (!last)
        return;
    draft_restore(app, dsh_json_string(last, "text", ""));
    DSH_JSON_EACH(image, dsh_json_get(last, "images"))
        paste_stored_image(app, image);
    call(app, DSH_TO_WRITE, NULL, "workbench queue", "{'id':%s,'action':'remove'}",
         dsh_json_string(last, "id", ""));
}

void act_editor(struct app *app, G_GNUC_UNUSED const char *text)
{
    dsh_error err;
    DSH_BUF(message);

    field_expand(&app->composer.field, &message);
    if (screen_edit(app->desk.ctx->home, &message, &err) < 0)
        app_show(app, err.message, true);
    else
        field_set(&app->composer.field, message.ptr);
}

void act_stop(struct app *app, G_GNUC_UNUSED const char *text)
{
    dsh_desk_stop(&app->desk);
}

static void show_diff(struct app *app, const dsh_outcome *outcome)
{
    g_autoptr(cJSON) files = dsh_diff_files(outcome->text);

    dialog_page(app, "Changes", "", files);
}

void act_diff(struct app *app, const char *command, dsh_str args)
{
    call(app, DSH_AS_USER, show_diff, command, "%p", &args);
}
