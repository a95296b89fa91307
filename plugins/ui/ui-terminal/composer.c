/* The message that is being written: its keys, its completions, and sending it. */
#include "app.h"

static void accept_offer(struct app *app, const char *insert)
{
    const char *replaced =
        dsh_json_string(source_get(app, SOURCE_COMPLETIONS, NULL), "replaces", "");
    bool goes_on = g_str_has_suffix(insert, "/") || g_str_has_suffix(insert, ":");

    field_replace(&app->composer.field, strlen(replaced), insert);
    field_replace(&app->composer.field, 0, goes_on ? "" : " ");
    app->composer.offers.selected = 0;
    source_touch(app, SOURCE_COMPLETIONS);
}

bool composer_is_completing(const struct app *app)
{
    g_autofree char *prefix = draft_prefix(app);

    return prefix && app->focus == PANE_COMPOSER;
}

bool composer_has_offers(const struct app *app)
{
    g_autofree char *prefix = draft_prefix(app);
    const cJSON *found = source_get(app, SOURCE_COMPLETIONS, NULL);

    return prefix && app->focus == PANE_COMPOSER && !app->composer.hides_offers &&
           g_str_has_suffix(prefix, dsh_json_string(found, "replaces", "\n")) &&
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
    struct field *field = &app->composer.field;
    g_autofree char *typed = g_strstrip(g_strdup(field->text->str));
    dsh_error err;
    DSH_BUF(text);
    DSH_BUF(images);
    DSH_BUF(args);

    app->quits = dsh_list_has(DSH_LIST("/quit", "/exit"), typed);
    if (!*typed || app->quits)
        return;
    feed_follow(app);
    if (paste_write_images(field, &images, &err) < 0) {
        app_show(app, err.message, true);
        return;
    }
    field_expand(field, &text);
    dsh_jsonf(&args, "{'text':%s,'steer':%i,'images':%p}", text.ptr, steers, &images.str);
    draft_remember(app, typed);
    field_set(field, "");
    call_submit(app, submit_obey, args.str, draft_restore, typed);
}

/* Enter takes an offer only if that adds to a word that has been begun. */
static bool press_offers(struct app *app, const struct press *press)
{
    struct composer *composer = &app->composer;
    g_autofree char *prefix = draft_prefix(app);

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
    struct field *field = &composer->field;
    bool was_empty = !field->text->len;

    if (press_offers(app, press))
        return;
    if (press->key == PRESS_ENTER && field->cursor && field->text->str[field->cursor - 1] == '\\') {
        field_replace(field, 1, "\n");
    } else if (press->key == PRESS_ENTER) {
        composer_submit(app, false);
    } else if (press->key == PRESS_PASTE) {
        paste_take(app, press->text.ptr);
    } else if (field_press(field, press)) {
        g_autofree char *prefix = draft_prefix(app);

        if (was_empty && field->text->len)
            dsh_desk_call(&app->desk, (dsh_order){"workbench typing", .scope = DSH_TO_READ});
        composer->hides_offers = false;
        composer->offers.selected = -1;
        if (prefix)
            source_touch(app, SOURCE_COMPLETIONS);
    } else if (press->key == PRESS_UP || press->key == PRESS_DOWN) {
        draft_recall(app, press->key == PRESS_UP ? -1 : 1);
    }
}
