/* What the terminal does with the desk's news. */
#include "app.h"

static void on_moved(struct app *app)
{
    feed_clear(app);
    talk_clear(&app->dock_talk);
    sources_touch_all(app);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        app->fetched[source].due_at = 0;
}

static void on_stale(struct app *app, unsigned parts)
{
    source_touch(app, SOURCE_STATE);
    if (parts & DSH_STALE_SESSIONS)
        source_touch(app, SOURCE_SESSIONS);
    if (parts & DSH_STALE_FILES) {
        source_touch(app, SOURCE_GIT);
        source_touch(app, SOURCE_WORKTREES);
    }
}

static void on_turn(struct app *app, const char *id, bool is_running, G_GNUC_UNUSED bool has_failed)
{
    sources_touch_all(app);
    if (is_running || dsh_same(id, dsh_desk_id(&app->desk)))
        return;
    g_hash_table_add(app->unread, g_strdup(id));
    screen_bell();
}

static void on_asked(G_GNUC_UNUSED struct app *app, const cJSON *ask)
{
    if (ask)
        screen_bell();
}

static void on_notice(struct app *app, const char *text, bool is_error)
{
    app_show(app, text, is_error);
    sources_touch_all(app);
}

static void on_progress(struct app *app, const char *text)
{
    app_hint(app, DIM "%s", text);
}

const dsh_front terminal_front = {
    .page_limits = {80, 96 << 10},
    .moved = on_moved,
    .stale = on_stale,
    .turn = on_turn,
    .asked = on_asked,
    .notice = on_notice,
    .progress = on_progress,
    .reset = feed_reset,
    .upsert = feed_upsert,
    .append = feed_append,
    .remove = feed_remove,
    .docked = feed_show_dock,
};
