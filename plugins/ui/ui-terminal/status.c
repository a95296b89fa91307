/* The line at the bottom and the terminal's title, which say how things stand. */
#include "app.h"

/* Either the stand-in answers, or the session's own model has lost its key. */
static bool lacks_key(const struct app *app)
{
    const cJSON *models = source_get(app, SOURCE_STATE, "models");

    return dsh_json_bool(dsh_json_get(models, "current"), "stand_in", false) ||
           strstr(dsh_json_string(models, "problem", ""), "auth set");
}

static bool is_working(const struct app *app)
{
    return dsh_desk_is_running(&app->desk) || app->desk.ordered.length;
}

static void write_state(struct app *app, dsh_buf *line)
{
    const int64_t *since = g_hash_table_lookup(app->desk.running, dsh_desk_id(&app->desk) ?: "");

    if (dsh_desk_ask(&app->desk)) {
        style(line, WARN "! waiting  ");
    } else if (is_working(app)) {
        style(line, ACCENT "○ working " DIM);
        if (since) {
            style_duration(line, dsh_clock_ms() - *since);
            app_wake_in(app, TICK_MS - (dsh_clock_ms() - *since) % TICK_MS);
        }
        style(line, "  ");
    }
    if (cJSON_GetArraySize(app->desk.pending) && !dsh_desk_ask(&app->desk))
        style(line, WARN "! another session waits (Ctrl+T)  ");
}

static void write_settings(const struct app *app, dsh_buf *line)
{
    const cJSON *model = dsh_json_get(source_get(app, SOURCE_STATE, "models"), "current");
    const cJSON *stats = source_get(app, SOURCE_STATE, "stats");
    const char *cost = dsh_json_string(source_get(app, SOURCE_STATE, "usage"), "costText", NULL);
    int64_t window = dsh_json_int(stats, "contextWindow", 0);

    if (dsh_json_bool(source_get(app, SOURCE_STATE, "plan"), "active", false))
        style(line, WARN "plan mode  ");
    style(line, PLAIN "%s" DIM "  %s",
          lacks_key(app) ? "no key" : dsh_json_string(model, "model", ""),
          dsh_json_string(source_get(app, SOURCE_STATE, "permission"), "preset", ""));
    if (window)
        style(line, "  %ld%s of context", dsh_json_int(stats, "contextTokens", 0) * 100 / window,
              "%");
    if (cost && window)
        style(line, "  %s", cost);
}

static void set_title(const struct app *app)
{
    const char *title = dsh_json_string(source_get(app, SOURCE_STATE, "session"), "title", "");
    g_autofree char *folder = g_path_get_basename(app->desk.root);
    const char *state = cJSON_GetArraySize(app->desk.pending) ? "! waiting · "
                        : dsh_desk_is_running(&app->desk)     ? "○ working · "
                                                              : "";
    g_autofree char *whole = g_strdup_printf("%s%s · dshc", state, *title ? title : folder);

    screen_title(whole);
}

void status_draw(struct app *app, struct box box)
{
    const char *keys = app->talk.anchor ? WARN "↓ more (PgDn)" : DIM "Ctrl+P commands  F1 keys";
    DSH_BUF(line);

    write_state(app, &line);
    write_settings(app, &line);
    if (!app->talk.anchor && styled_width(line.ptr) + styled_width(keys) + 2 > box.width)
        keys = DIM "F1 keys";
    int width = styled_width(keys);

    screen_put(box, 0, line.ptr, false);
    if (app->talk.anchor || styled_width(line.ptr) + width + 2 <= box.width)
        screen_put((struct box){box.top, box.left + box.width - width, 1, width}, 0, keys, false);
    set_title(app);
}
