/* The message that is being written: its history, its completions, and sending it. */
#include "app.h"

const char *waiting_text(const cJSON *item)
{
    const cJSON *message = dsh_json_get(item, "message");

    if (!dsh_same(dsh_json_string(dsh_json_get(message, "source"), "kind", NULL), "user"))
        return NULL;
    return dsh_json_string(cJSON_GetArrayItem(dsh_json_get(message, "content"), 0), "text",
                           "[image]");
}

void composer_remember(struct app *app, const char *text)
{
    GPtrArray *history = app->composer.history;
    guint index;

    if (g_ptr_array_find_with_equal_func(history, text, g_str_equal, &index))
        g_ptr_array_remove_index(history, index);
    g_ptr_array_add(history, g_strdup(text));
    app->composer.recalled = history->len;
}

/* What is typed and not yet sent is never replaced. */
static void recall(struct composer *composer, int step)
{
    const GPtrArray *history = composer->history;
    const char *shown = composer->recalled < history->len ? history->pdata[composer->recalled] : "";
    guint next = composer->recalled + (guint)step;

    if (!dsh_same(composer->field.text->str, shown) && composer->field.text->len)
        return;
    if (next > history->len)
        return;
    composer->recalled = next;
    composer->hides_offers = true;
    field_set(&composer->field, next < history->len ? history->pdata[next] : "");
}

/* A path such as /usr/lib starts a message, and not a command. */
static bool is_command(const char *text)
{
    static const char of_name[] = G_CSET_a_2_z G_CSET_DIGITS "-_:";
    char after = text[0] == '/' ? text[1 + strspn(text + 1, of_name)] : '/';

    return !after || g_ascii_isspace(after);
}

char *composer_prefix(const struct app *app)
{
    const struct field *field = &app->composer.field;
    const char *text = field->text->str, *word = text + field->cursor;

    while (word > text && !g_ascii_isspace(word[-1]))
        word--;
    if (*word == '@' && word < text + field->cursor)
        return g_strndup(word, (size_t)(text + field->cursor - word));
    return is_command(text) && !strchr(text, '\n') ? g_strndup(text, field->cursor) : NULL;
}

static void accept_offer(struct app *app, const char *insert)
{
    g_autofree char *prefix = composer_prefix(app);
    bool goes_on = g_str_has_suffix(insert, "/") || g_str_has_suffix(insert, ":");

    field_replace(&app->composer.field, prefix ? strlen(prefix) : 0, insert);
    field_replace(&app->composer.field, 0, goes_on ? "" : " ");
    app->composer.offers.selected = 0;
    source_touch(app, SOURCE_COMPLETIONS);
}

bool composer_is_completing(const struct app *app)
{
    g_autofree char *prefix = composer_prefix(app);

    return prefix && app->focus == PANE_COMPOSER;
}

bool composer_has_offers(const struct app *app)
{
    g_autofree char *prefix = composer_prefix(app);
    const cJSON *found = source_get(app, SOURCE_COMPLETIONS, NULL);

    return prefix && app->focus == PANE_COMPOSER && !app->composer.hides_offers &&
           dsh_same(prefix, dsh_json_string(found, "replaces", NULL)) &&
           cJSON_GetArraySize(dsh_json_get(found, "items")) > 0;
}

GPtrArray *composer_offers(const struct app *app)
{
    GPtrArray *items = items_new();

    DSH_JSON_EACH(item,
                  composer_has_offers(app) ? source_get(app, SOURCE_COMPLETIONS, "items") : NULL)
        items_add(items, accept_offer, dsh_json_string(item, "insert", ""), " %s  " DIM "%s",
                  dsh_json_string(item, "label", ""), dsh_json_string(item, "detail", ""));
    return items;
}

void composer_submit(struct app *app, bool steers)
{
    g_autofree char *text = g_strstrip(g_strdup(app->composer.field.text->str));
    unsigned flags = CALL_IN_SESSION | CALL_IN_ORDER;

    app->quits = dsh_list_has(DSH_LIST("/quit", "/exit"), text);
    if (!*text || app->quits || session_ensure(app) < 0)
        return;
    composer_remember(app, text);
    field_set(&app->composer.field, "");
    app->talk.anchor = NULL;
    if (is_command(text))
        call(app, flags, NULL, NULL, "%s", text);
    else
        call(app, flags, NULL, "workbench send", "{'text':%s,'steer':%i}", text, steers);
}

/* Enter takes an offer only if that adds to a word that has been begun. */
static bool press_offers(struct app *app, const struct press *press)
{
    struct composer *composer = &app->composer;
    g_autofree char *prefix = composer_prefix(app);

    list_set(&composer->offers, composer_offers(app));
    composer->offers.selected = MAX(composer->offers.selected, 0);
    const struct item *offer = list_selected(&composer->offers);

    if (!offer || !prefix)
        return false;
    if (press->key == PRESS_ESCAPE)
        return composer->hides_offers = true;
    if (press->key == PRESS_ENTER &&
        (dsh_same(offer->text, prefix) || g_str_has_suffix(prefix, " ")) &&
        !composer->offers.selected)
        return false;
    return list_press(app, &composer->offers,
                      press->key == PRESS_TAB ? &(struct press){.key = PRESS_ENTER} : press);
}

void composer_press(struct app *app, const struct press *press)
{
    struct composer *composer = &app->composer;

    if (press_offers(app, press))
        return;
    if (press->key == PRESS_ENTER) {
        composer_submit(app, false);
    } else if (field_press(&composer->field, press)) {
        g_autofree char *prefix = composer_prefix(app);

        composer->hides_offers = false;
        composer->offers.selected = -1;
        if (prefix)
            source_touch(app, SOURCE_COMPLETIONS);
    } else if (press->key == PRESS_UP || press->key == PRESS_DOWN) {
        recall(composer, press->key == PRESS_UP ? -1 : 1);
    }
}
