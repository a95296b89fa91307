/* Keeps the transcript's blocks, and the dock's, in step with the open session. */
#include "panes.h"

enum {
    DOCK_BLOCKS = 20,
    GATHER_MS = 30, /* changes wait this long for others, which leaves frames free for typing */
};

static const dsh_view_limits page_limits = {80, 256 << 10};

struct feed {
    struct app *app;
    DeskColumn *column;
    dsh_view_watch *watch;
    int64_t first; /* where the page before the oldest block ends; 0 if there is none */
    guint paging;  /* an idle source */

    pthread_mutex_t lock; /* for the rest */
    GQueue changes;
    guint delivery; /* a timer */
};

/* What changes is nearly always near the end. -1 if it is not held. */
static int find(const struct feed *feed, const char *id)
{
    int index = column_count(feed->column) - 1;

    while (index >= 0 && !json_is(column_get(feed->column, index), "id", id))
        index--;
    return index;
}

static void put_in_dock(struct app *app, const cJSON *block)
{
    cJSON *blocks = json_copy(source_get(app, SOURCE_DOCK, NULL)) ?: cJSON_CreateArray();
    int newer = 0;

    cJSON_Delete(cJSON_DetachItemViaPointer(
        blocks, (cJSON *)json_find(blocks, "id", json_text(block, "id"))));
    DSH_JSON_EACH(other, blocks)
        newer += dsh_json_int(other, "seq", 0) > dsh_json_int(block, "seq", 0);
    cJSON_InsertItemInArray(blocks, newer, json_copy(block));
    cJSON_DeleteItemFromArray(blocks, DOCK_BLOCKS);
    source_set(app, SOURCE_DOCK, blocks);
}

/* What the watch has brought meanwhile is newer. */
static void take_dock(struct app *app, const struct outcome *outcome, UNUSED void *data)
{
    DSH_JSON_EACH(block, outcome->has_stayed ? dsh_json_get(outcome->result, "blocks") : NULL)
        if (!json_find(source_get(app, SOURCE_DOCK, NULL), "id", json_text(block, "id")))
            put_in_dock(app, block);
}

static void prepend_page(struct feed *feed, const cJSON *page)
{
    int index = 0;

    DSH_JSON_EACH(block, dsh_json_get(page, "blocks"))
        if (!json_is(block, "caller", "dock") && find(feed, json_text(block, "id")) < 0)
            column_insert(feed->column, index++, json_copy(block));
    feed->first = dsh_json_int(page, "first", 0);
}

static void upsert(struct feed *feed, const cJSON *block, bool is_new)
{
    int index = find(feed, json_text(block, "id"));

    if (json_is(block, "caller", "dock"))
        put_in_dock(feed->app, block);
    else if (index >= 0)
        column_replace(feed->column, index, json_copy(block));
    else if (is_new)
        column_insert(feed->column, column_count(feed->column), json_copy(block));
}

static void append(cJSON *block, const char *member, const char *more)
{
    cJSON *text = dsh_json_get(block, member) ?: cJSON_AddStringToObject(block, member, "");
    size_t length = strlen(text->valuestring), added = strlen(more) + 1;

    text->valuestring = g_realloc(text->valuestring, length + added);
    memcpy(text->valuestring + length, more, added);
}

static void take_change(struct feed *feed, const cJSON *change)
{
    int index = dsh_json_get(change, "id") ? find(feed, json_text(change, "id")) : -1;

    if (json_is(change, "op", "reset")) {
        prepend_page(feed, change);
    } else if (json_is(change, "op", "upsert")) {
        upsert(feed, dsh_json_get(change, "block"), dsh_json_bool(change, "isNew", false));
    } else if (json_is(change, "op", "append") && index >= 0) {
        append(column_get(feed->column, index), json_text(change, "member"),
               json_text(change, "text"));
        column_mark_grown(feed->column, index);
    } else if (json_is(change, "op", "remove") && index >= 0) {
        column_remove(feed->column, index);
    }
}

static GQueue take_changes(struct feed *feed)
{
    DSH_LOCK(&feed->lock);
    GQueue changes = feed->changes;

    g_queue_init(&feed->changes);
    g_clear_handle_id(&feed->delivery, g_source_remove);
    return changes;
}

static void deliver(void *feed)
{
    for (GQueue changes = take_changes(feed); changes.length;) {
        g_autofree char *json = g_queue_pop_head(&changes);
        g_autoptr(cJSON) change = dsh_json_tree(dsh_str_of(json));

        take_change(feed, change);
    }
}

static void post_change(void *data, dsh_str change)
{
    struct feed *feed = data;
    DSH_LOCK(&feed->lock);

    g_queue_push_tail(&feed->changes, g_strndup(change.ptr, change.len));
    if (!feed->delivery)
        feed->delivery = g_timeout_add_once(GATHER_MS, deliver, feed);
}

static void read_older(void *data)
{
    struct feed *feed = data;
    struct app *app = feed->app;
    dsh_error err;
    DSH_BUF(json);

    feed->paging = 0;
    if (app->view->page(app->view, app->session, feed->first, page_limits, &json, &err) < 0)
        tell_error(app, err.message);
    g_autoptr(cJSON) page = dsh_json_parse(json.str, NULL);

    prepend_page(feed, page);
}

static void want_older(struct feed *feed)
{
    if (feed->first && !feed->paging)
        feed->paging = g_idle_add_once(read_older, feed);
}

void feed_stop(struct app *app)
{
    struct feed *feed = app->feed;

    if (feed->watch)
        app->view->unwatch(app->view, g_steal_pointer(&feed->watch));
    GQueue late = take_changes(feed);

    g_queue_clear_full(&late, g_free);
    g_clear_handle_id(&feed->paging, g_source_remove);
    feed->first = 0;
}

static void follow_place(struct app *app, UNUSED GtkWidget *column, UNUSED const cJSON *place)
{
    struct feed *feed = app->feed;
    dsh_error err;

    feed_stop(app);
    column_clear(feed->column);
    source_set(app, SOURCE_DOCK, NULL);
    if (!app->session)
        return;
    feed->watch = app->view->watch(app->view, app->session, page_limits, post_change, feed, &err);
    if (!feed->watch)
        tell_error(app, err.message);
    deliver(feed);
    call(app, (struct order){"workbench dock", .scope = SCOPE_READ, .done = take_dock});
}

void feed_start(struct app *app, DeskColumn *column)
{
    struct feed *feed = dsh_ctx_alloc(app->ctx, sizeof *feed);

    *feed = (struct feed){app, column, .lock = PTHREAD_MUTEX_INITIALIZER};
    app->feed = feed;
    g_signal_connect_swapped(column, "near-top", G_CALLBACK(want_older), feed);
    source_watch(app, SOURCE_PLACE, NULL, GTK_WIDGET(column), follow_place);
}
