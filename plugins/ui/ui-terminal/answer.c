/* Answering an approval or a question. The composer stays in use, and every key that belongs to
 * typing goes to it, so a message that is being typed answers nothing. */
#include "app.h"

/* NULL for an approval. */
static const cJSON *current_question(const struct app *app)
{
    const cJSON *questions =
        dsh_json_get(dsh_json_get(dsh_desk_ask(&app->desk), "request"), "questions");

    return cJSON_GetArrayItem(questions, cJSON_GetArraySize(app->answer.given));
}

static void send_answer(struct app *app, dsh_str answer)
{
    dsh_error err;

    if (app->desk.asks->answer(app->desk.asks, app->answer.id, answer, &err) < 0)
        app_hint(app, BAD "%s", err.message);
    g_clear_pointer(&app->answer.id, g_free);
    cJSON_Delete(cJSON_DetachItemViaPointer(app->desk.pending, (cJSON *)dsh_desk_ask(&app->desk)));
}

static void choose_because(struct app *app, const char *choice, const char *reason)
{
    DSH_BUF(answer);

    dsh_jsonf(&answer, "{'choice':%s,'by':'person','reason':%s}", choice, reason);
    send_answer(app, answer.str);
}

static void choose(struct app *app, const char *choice)
{
    choose_because(app, choice, "");
}

static void show_anew(struct answer *answer)
{
    answer->choices.selected = -1;
    answer->ready_at = dsh_clock_ms() + DSH_ASK_GRACE_MS;
    answer->is_ready = false;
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
    show_anew(answer);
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
    *answer = (struct answer){
        .id = g_strdup(id), .given = cJSON_CreateArray(), .ticked = cJSON_CreateArray()};
    show_anew(answer);
}

static bool is_on_show(const struct app *app, const char *id)
{
    return id && dsh_same(id, app->answer.id) &&
           dsh_same(id, dsh_json_string(dsh_desk_ask(&app->desk), "id", NULL));
}

/* The ask may have been answered elsewhere while the words were typed. */
static void give_words(struct app *app, const char *words)
{
    if (!is_on_show(app, app->subject))
        app_hint(app, WARN "That has been answered or cancelled already.");
    else if (!current_question(app))
        choose_because(app, "deny", words);
    else if (*words)
        give(app, words);
}

static void ask_for_words(struct app *app, G_GNUC_UNUSED const char *text)
{
    app->answer.choices.selected = -1;
    dialog_prompt(app, current_question(app) ? "Your answer" : "Deny, because", "", app->answer.id,
                  give_words);
}

static void add_choice(const struct app *app, GPtrArray *items, action *act, const char *text,
                       const char *label, const char *note)
{
    if (app->answer.is_ready)
        items_add(items, act, text, ACCENT " › " PLAIN "%s  " DIM "%s", label, note);
    else
        items_add(items, NULL, NULL, DIM "   %s", label);
}

static GPtrArray *list_choices(const struct app *app, const cJSON *request)
{
    GPtrArray *items = items_new();

    DSH_JSON_EACH(choice, dsh_json_get(request, "choices")) {
        const char *id = dsh_json_string(choice, "id", "");

        add_choice(app, items, choose, id, dsh_json_string(choice, "label", ""),
                   dsh_same(id, "once") ? "Alt+Y" : (dsh_same(id, "deny") ? "Alt+N" : ""));
    }
    DSH_JSON_EACH(option, dsh_json_get(current_question(app), "options")) {
        const char *label = dsh_json_string(option, "label", "");
        g_autofree char *marked =
            g_strconcat(dsh_json_has_string(app->answer.ticked, label) ? "✓ " : "", label, NULL);

        add_choice(app, items, tick, label, marked, dsh_json_string(option, "description", ""));
    }
    if (cJSON_GetArraySize(app->answer.ticked))
        add_choice(app, items, give, "", "That is all", "");
    if (request)
        add_choice(app, items, ask_for_words, NULL,
                   current_question(app) ? "Answer in your own words" : "Deny, and say why",
                   "Alt+A");
    return items;
}

GPtrArray *answer_prepare(struct app *app, int width)
{
    const cJSON *ask = dsh_desk_ask(&app->desk), *request = dsh_json_get(ask, "request");
    GPtrArray *title = lines_new();

    if (!dsh_same(app->answer.id, dsh_json_string(ask, "id", NULL))) {
        begin(&app->answer, dsh_json_string(ask, "id", NULL));
        feed_follow(app);
    }
    app->answer.is_ready = app_has_reached(app, app->answer.ready_at);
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

static bool takes_answers(const struct app *app)
{
    return app->answer.is_ready && is_on_show(app, app->answer.id);
}

bool answer_enter(struct app *app)
{
    if (!takes_answers(app) || app->answer.choices.selected >= 0)
        return false;
    app->focus = PANE_COMPOSER;
    app->answer.choices.selected = 0;
    return true;
}

/* An Esc with typing right behind it reads as Alt and a letter, and is no shortcut. */
static bool press_shortcut(struct app *app, const struct press *press)
{
    bool allows = press->key == WITH_ALT('y') && !press->is_followed;

    if (press->key == WITH_ALT('a'))
        ask_for_words(app, NULL);
    else if ((allows || press->key == WITH_ALT('n')) && !current_question(app))
        choose(app, allows ? "once" : "deny");
    else
        return false;
    return true;
}

bool answer_press(struct app *app, const struct press *press)
{
    struct list *choices = &app->answer.choices;
    int key = press->key;

    /* A key that is held down repeats, and must not outlast the wait. */
    if (app->answer.id && !app->answer.is_ready && key == WITH_ALT('y'))
        show_anew(&app->answer);
    if (!takes_answers(app))
        return false;
    if (key == PRESS_CLICK ||
        (choices->selected >= 0 && (key == PRESS_UP || key == PRESS_DOWN || key == PRESS_ENTER)))
        return list_press(app, choices, press);
    if (key == PRESS_DOWN && !app->composer.field.text->len)
        return answer_enter(app);
    choices->selected = -1;
    return press_shortcut(app, press);
}
