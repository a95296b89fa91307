/* Ctrl+K: every place to go to, and every command. */
#include "panes.h"

static const char *const actions[][3] = {
    {"New session", "Ctrl+N", "new"},
    {"Settings", "Ctrl+,", "settings"},
    {"Show or hide the sessions", "Ctrl+S", "rail"},
    {"Show or hide the context", "Ctrl+B", "context"},
    {"Show or hide the dock", "Ctrl+T", "dock"},
    {"Show or hide what the runtime tells the model", "", "told"},
};

static void add_all(cJSON *items, cJSON *more, const char *detail)
{
    g_autoptr(cJSON) taken = more;

    DSH_JSON_EACH(item, more)
        cJSON_AddItemToArray(items, json_set(json_set(json_copy(item), "isChosen", NULL), "detail",
                                             cJSON_CreateString(detail)));
}

static void take_commands(UNUSED struct app *app, const dsh_outcome *outcome, void *picker)
{
    g_autoptr(cJSON) items = cJSON_CreateArray();

    DSH_JSON_EACH(command, dsh_json_get(outcome->result, "items"))
        cJSON_AddItemToArray(
            items, json_new("{'label':%s,'detail':%s,'compose':'%s '}", json_text(command, "label"),
                            json_text(command, "detail"), json_text(command, "insert")));
    picker_add(picker, items);
}

/* It opens before the commands have come, or the next keys would go into the message. */
void palette_open(struct app *app)
{
    g_autoptr(cJSON) pick = json_new("{'title':'Go to, or do','items':[]}");
    cJSON *items = dsh_json_get(pick, "items");
    const cJSON *open = source_get(app, SOURCE_STATE, "session");

    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        cJSON_AddItemToArray(items, json_new("{'label':%s,'detail':%s,'action':%s}", actions[i][0],
                                             actions[i][1], actions[i][2]));
    if (open)
        add_all(items, choices_of_session(open), "this session");
    add_all(items, choices_of_spaces(app), "a new session in this space");
    DSH_JSON_EACH(session, source_get(app, SOURCE_SESSIONS, "sessions"))
        if (*json_text(session, "title"))
            cJSON_AddItemToArray(items,
                                 json_new("{'label':%s,'detail':'session','open':%s}",
                                          json_text(session, "title"), json_text(session, "id")));
    dsh_desk_call(&app->desk,
                  (dsh_order){"workbench complete", json_new("{'text':'/'}"), DSH_TO_READ,
                              take_commands, g_object_ref(picker_open(app, pick)),
                              .release = g_object_unref});
}
