/* Keeps the transcript's blocks, and the dock's, in step with the open session. */
#include "panes.h"
#include <glib-unix.h>

enum {
    GATHER_MS = 30, /* changes wait this long for others, which leaves frames free for typing */
};

static DeskColumn *column_of(const struct app *app)
{
    return DESK_COLUMN(app->transcript);
}

/* What changes is nearly always near the end. -1 if it is not held. */
static int find(const struct app *app, const char *id)
{
    int index = column_count(column_of(app)) - 1;

    while (index >= 0 && !json_is(column_get(column_of(app), index), "id", id))
        index--;
    return index;
}

static void prepend_page(struct app *app, cJSON *page)
{
    int index = 0;

    DSH_JSON_EACH(block, dsh_json_get(page, "blocks"))
        if (find(app, json_text(block, "id")) < 0)
            column_insert(column_of(app), index++, json_copy(block));
    app->feed.first = dsh_json_int(page, "first", 0);
    cJSON_Delete(page);
}

static void upsert(struct app *app, cJSON *block, bool is_new)
{
    int index = find(app, json_text(block, "id"));

    if (index >= 0)
        column_replace(column_of(app), index, block);
    else if (is_new)
        column_insert(column_of(app), column_count(column_of(app)), block);
    else
        cJSON_Delete(block);
}

static void append(struct app *app, const char *id, const char *member, const char *more)
{
    int index = find(app, id);

    if (index < 0)
        return;
    cJSON *block = column_get(column_of(app), index);
    cJSON *text = dsh_json_get(block, member) ?: cJSON_AddStringToObject(block, member, "");
    size_t length = strlen(text->valuestring), added = strlen(more) + 1;

    text->valuestring = g_realloc(text->valuestring, length + added);
    memcpy(text->valuestring + length, more, added);
    column_mark_grown(column_of(app), index);
}

static void remove_block(struct app *app, const char *id)
{
    int index = find(app, id);

    if (index >= 0)
        column_remove(column_of(app), index);
}

static void show_dock(struct app *app)
{
    source_set(app, SOURCE_DOCK, json_copy(app->desk.dock));
}

static void on_moved(struct app *app)
{
    g_clear_handle_id(&app->feed.paging, g_source_remove);
    app->feed.first = 0;
    column_clear(column_of(app));
    activity_moved(app);
}

const dsh_front window_front = {
    .page_limits = {80, 256 << 10},
    .moved = on_moved,
    .stale = activity_stale,
    .turn = activity_turn,
    .asked = activity_asked,
    .notice = activity_notice,
    .reset = prepend_page,
    .upsert = upsert,
    .append = append,
    .remove = remove_block,
    .docked = show_dock,
};

static void take_changes(void *data)
{
    struct app *app = data;

    app->feed.delivery = 0;
    dsh_desk_feed(&app->desk);
}

static gboolean on_wake(UNUSED int fd, UNUSED GIOCondition condition, void *data)
{
    struct app *app = data;

    if (dsh_desk_deliver(&app->desk) && !app->feed.delivery)
        app->feed.delivery = g_timeout_add_once(GATHER_MS, take_changes, app);
    return G_SOURCE_CONTINUE;
}

static void read_older(void *data)
{
    struct app *app = data;

    app->feed.paging = 0;
    prepend_page(app, dsh_desk_page(&app->desk, app->feed.first));
}

static void want_older(struct app *app)
{
    if (app->feed.first && !app->feed.paging)
        app->feed.paging = g_idle_add_once(read_older, app);
}

void feed_start(struct app *app)
{
    g_signal_connect_swapped(app->transcript, "near-top", G_CALLBACK(want_older), app);
    g_unix_fd_add(app->desk.wake, G_IO_IN, on_wake, app);
}
