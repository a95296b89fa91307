/* Answering an approval or a question. The composer stays in use, and nothing is selected at first,
 * so a message that is being typed allows nothing. */
#include "app.h"

const cJSON *answer_current(const struct app *app)
{
    DSH_JSON_EACH(ask, app->pending) {
        const char *id = dsh_json_string(ask, "sessionId", NULL);

        if (!id || (app->session && dsh_same(id, app->session->id)))
            return ask;
    }
    return NULL;
}

/* NULL for an approval. */
static const cJSON *current_question(const struct app *app)
{
    const cJSON *questions =
        dsh_json_get(dsh_json_get(answer_current(app), "request"), "questions");

    return cJSON_GetArrayItem(questions, cJSON_GetArraySize(app->answer.given));
}

static void send_answer(struct app *app, dsh_str answer)
{
    dsh_error err;

    if (app->asks->answer(app->asks, app->answer.id, answer, &err) < 0)
        app_hint(app, BAD "%s", err.message);
    g_clear_pointer(&app->answer.id, g_free);
    cJSON_Delete(cJSON_DetachItemViaPointer(app->pending, (cJSON *)answer_current(app)));
}

static void choose(struct app *app, const char *choice)
{
    DSH_BUF(answer);

    dsh_jsonf(&answer, "{'choice':%s,'by':'person'}", choice);
    send_answer(app, answer.str);
}

static void give(struct app *app, const char *custom)
{
    struct answer *answer = &app->answer;
    cJSON *given = cJSON_CreateObject();
    DSH_BUF(json);

    cJSON_AddStringToObject(given, "id", dsh_json_string(current_question(app), "id", ""));
    cJSON_AddStringToObject(given, "custom", custom);
    cJSON_AddItemToObject(given, "selected", answer->ticked);
    cJSON_AddItemToArray(answer->given, given);
    answer->ticked = cJSON_CreateArray();
    answer->choices.selected = -1;
    if (current_question(app))
        return;
    dsh_jsonf(&json, "{");
    dsh_json_put(&json, "answers", answer->given);
    dsh_jsonf(&json, "}");
    send_answer(app, json.str);
}

static void tick(struct app *app, const char *label)
{
    cJSON *ticked = app->answer.ticked;

    DSH_JSON_EACH(each, ticked) {
        if (dsh_same(each->valuestring, label)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(ticked, (cJSON *)each));
            return;
        }
    }
    cJSON_AddItemToArray(ticked, cJSON_CreateString(label));
    if (!dsh_json_bool(current_question(app), "multiSelect", false))
        give(app, "");
}

static void begin(struct answer *answer, const char *id)
{
    g_free(answer->id);
    cJSON_Delete(answer->given);
    cJSON_Delete(answer->ticked);
    list_set(&answer->choices, NULL);
    *answer =
        (struct answer){g_strdup(id), {.selected = -1}, cJSON_CreateArray(), cJSON_CreateArray()};
}

static GPtrArray *list_choices(const struct app *app, const cJSON *request)
{
    GPtrArray *items = items_new();

    DSH_JSON_EACH(choice, dsh_json_get(request, "choices")) {
        const char *id = dsh_json_string(choice, "id", "");

        items_add(items, choose, id, ACCENT " %ld " PLAIN "%s" DIM "%s", (long)items->len + 1,
                  dsh_json_string(choice, "label", ""),
                  dsh_same(id, "once")   ? "  y"
                  : dsh_same(id, "deny") ? "  n"
                                         : "");
    }
    DSH_JSON_EACH(option, dsh_json_get(current_question(app), "options")) {
        const char *label = dsh_json_string(option, "label", "");

        items_add(items, tick, label, ACCENT " %ld " GOOD "%s" PLAIN "%s  " DIM "%s",
                  (long)items->len + 1, dsh_json_has_string(app->answer.ticked, label) ? "✓ " : "",
                  label, dsh_json_string(option, "description", ""));
    }
    if (cJSON_GetArraySize(app->answer.ticked))
        items_add(items, give, "", ACCENT " %ld " PLAIN "That is all", (long)items->len + 1);
    return items;
}

GPtrArray *answer_prepare(struct app *app, int width)
{
    const cJSON *ask = answer_current(app), *request = dsh_json_get(ask, "request");
    GPtrArray *title = lines_new();

    if (!dsh_same(app->answer.id, dsh_json_string(ask, "id", NULL)))
        begin(&app->answer, dsh_json_string(ask, "id", NULL));
    list_set(&app->answer.choices, list_choices(app, request));
    if (dsh_json_get(ask, "subagent"))
        lines_add(title, width, "", DIM "From the subagent '%s':",
                  dsh_json_string(dsh_json_get(ask, "subagent"), "title", ""));
    if (current_question(app))
        lines_add(title, width, "", WARN "%s",
                  dsh_json_string(current_question(app), "question", ""));
    else if (ask)
        lines_add(title, width, "", WARN "Allow %s?", dsh_json_string(request, "toolName", ""));
    return title;
}

bool answer_press(struct app *app, const struct press *press)
{
    struct field *draft = &app->composer.field;
    struct list *choices = &app->answer.choices;
    int key = press->key;

    /* Only an ask that has been on the screen can be answered. */
    if (!app->answer.id ||
        !dsh_same(app->answer.id, dsh_json_string(answer_current(app), "id", NULL)))
        return false;
    if (key == PRESS_ENTER && draft->text->len && current_question(app)) {
        give(app, draft->text->str);
        field_set(draft, "");
        return true;
    }
    if (key == PRESS_UP || key == PRESS_DOWN || key == PRESS_CLICK || key == PRESS_ENTER)
        return list_press(app, choices, press);
    if (!draft->text->len && (key == 'y' || key == 'n') && !current_question(app)) {
        choose(app, key == 'y' ? "once" : "deny");
        return true;
    }
    bool is_number =
        !draft->text->len && key >= '1' && key <= '9' && key - '1' < (int)choices->items->len;

    choices->selected = is_number ? key - '1' : -1;
    return is_number && list_press(app, choices, &(struct press){.key = PRESS_ENTER});
}
