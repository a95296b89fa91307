/* What every part of the workbench may ask or say. */
#include "app.h"

enum {
    RAIL_FROM_COLUMNS = 100,
    CONTEXT_FROM_COLUMNS = 130,
    DOCK_FROM_ROWS = 20,
};

void app_hint(struct app *app, const char *format, ...)
{
    DSH_BUF(text);
    va_list args;

    va_start(args, format);
    style_v(&text, format, args);
    va_end(args);
    g_free(app->hint);
    app->hint = styled_width(text.ptr) ? g_strdup(text.ptr) : NULL;
}

void app_show(struct app *app, const char *text, bool is_error)
{
    g_clear_pointer(&app->hint, g_free);
    /* The end of the transcript is out of sight. */
    if (app->talk.anchor)
        app_hint(app, is_error ? BAD "%s" : "%s", text);
    if (app->feed.end == DSH_SEQ_END)
        talk_add(&app->talk, "{'kind':'output','level':%s,'text':%s}", is_error ? "error" : "info",
                 text);
}

void app_wake_in(struct app *app, int64_t ms)
{
    app->sleep_ms = (int)(app->sleep_ms < 0 ? ms : MIN(app->sleep_ms, ms));
}

bool app_has_reached(struct app *app, int64_t time)
{
    int64_t left = time - dsh_clock_ms();

    if (left > 0)
        app_wake_in(app, left);
    return left <= 0;
}

bool pane_fits(const struct app *app, enum pane pane)
{
    if (pane == PANE_DOCK)
        return app->screen.height >= DOCK_FROM_ROWS;
    bool is_second = pane == PANE_CONTEXT && app->wanted[PANE_RAIL];

    return app->screen.width >= (is_second ? CONTEXT_FROM_COLUMNS : RAIL_FROM_COLUMNS);
}

bool pane_is_shown(const struct app *app, enum pane pane)
{
    return pane == PANE_COMPOSER || pane == app->focus ||
           (app->wanted[pane] && pane_fits(app, pane));
}

const cJSON *source_get(const struct app *app, enum source source, const char *member)
{
    const cJSON *value = app->fetched[source].value;

    return member ? dsh_json_get(value, member) : value;
}

void source_touch(struct app *app, enum source source)
{
    app->fetched[source].is_stale = true;
}

void sources_touch_all(struct app *app)
{
    for (enum source source = 0; source < SOURCE_COMPLETIONS; source++)
        source_touch(app, source);
}

bool session_is_waiting(const struct app *app, const char *id)
{
    DSH_JSON_EACH(ask, app->desk.pending)
        if (dsh_same(dsh_json_string(ask, "sessionId", NULL), id))
            return true;
    return false;
}
