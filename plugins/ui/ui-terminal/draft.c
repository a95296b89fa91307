/* The text in the composer: what was sent before it, and what is being completed in it. */
#include "app.h"

void draft_remember(struct app *app, const char *text)
{
    GPtrArray *history = app->composer.history;
    guint index;

    if (g_ptr_array_find_with_equal_func(history, text, g_str_equal, &index))
        g_ptr_array_remove_index(history, index);
    g_ptr_array_add(history, g_strdup(text));
    app->composer.recalled = history->len;
}

void draft_recall(struct app *app, int step)
{
    struct composer *composer = &app->composer;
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

void draft_restore(struct app *app, const char *text)
{
    struct field *field = &app->composer.field;
    g_autofree char *both =
        g_strconcat(text, *text && field->text->len ? "\n" : "", field->text->str, NULL);

    field_set(field, both);
    app->composer.hides_offers = true;
}

char *draft_prefix(const struct app *app)
{
    const struct field *field = &app->composer.field;
    const char *text = field->text->str, *end = text + field->cursor, *word = end;

    while (word > text && !g_ascii_isspace(word[-1]))
        word--;
    if (memchr(word, '@', (size_t)(end - word)))
        return g_strndup(word, (size_t)(end - word));
    return *text == '/' && !strchr(text, '\n') ? g_strndup(text, field->cursor) : NULL;
}
