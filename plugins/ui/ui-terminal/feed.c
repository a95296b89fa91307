/* Keeps the blocks around the view in step with the session. Those that are far from it are let go,
 * and read again when they are wanted, so memory does not depend on how far one scrolls. */
#include "app.h"
#include <sys/eventfd.h>

enum {
    PAGE_BLOCKS = 80,
    PAGE_BYTES = 96 << 10,
    MOST_WEIGHT = 3 << 20,
    KEPT_WEIGHT = 768 << 10, /* on each side of the view */
    DOCK_BLOCKS = 20,
};

static const dsh_view_limits page_limits = {PAGE_BLOCKS, PAGE_BYTES};

static int64_t seq_of(const cJSON *entry)
{
    return dsh_json_int(entry, "seq", -1);
}

static bool is_docked(const cJSON *entry)
{
    return dsh_same(dsh_json_string(entry, "caller", NULL), "dock");
}

/* Adds the blocks from seq `from` on that are not held yet. */
static void add_page(struct app *app, cJSON *page, GList *before, int64_t from)
{
    cJSON *blocks = dsh_json_get(page, "blocks");

    while (blocks && blocks->child) {
        g_autoptr(cJSON) entry = cJSON_DetachItemViaPointer(blocks, blocks->child);

        if (seq_of(entry) >= from && !is_docked(entry) &&
            !talk_find(&app->talk, dsh_json_string(entry, "id", "")))
            talk_insert(&app->talk, before, g_steal_pointer(&entry));
    }
}

/* A page that starts further down than the blocks end has to wait for the ones before it. */
static bool add_newer(struct app *app, cJSON *page)
{
    struct feed *feed = &app->feed;
    int64_t first = dsh_json_int(page, "first", 0);

    if (first > feed->end) {
        g_array_append_val(feed->ends, first);
        return false;
    }
    add_page(app, page, NULL, feed->end);
    return true;
}

static void take_reset(struct app *app, cJSON *page)
{
    struct feed *feed = &app->feed;

    if (feed->end == DSH_SEQ_END)
        feed->end = feed->first = dsh_json_int(page, "first", 0);
    if (add_newer(app, page))
        feed->end = DSH_SEQ_END;
}

static void take_docked(struct app *app, cJSON *entry)
{
    struct talk *dock = &app->dock_talk;
    GList *link = talk_find(dock, dsh_json_string(entry, "id", ""));

    if (link)
        talk_replace(dock, link, entry);
    else
        talk_insert(dock, NULL, entry);
    if (dock->blocks.length > DOCK_BLOCKS)
        talk_remove(dock, dock->blocks.head);
}

static void take_upsert(struct app *app, cJSON *change)
{
    g_autoptr(cJSON) entry = cJSON_DetachItemFromObjectCaseSensitive(change, "block");
    bool is_new = dsh_json_bool(change, "isNew", false);
    GList *link = is_new ? NULL : talk_find(&app->talk, dsh_json_string(entry, "id", ""));

    if (is_docked(entry))
        take_docked(app, g_steal_pointer(&entry));
    else if (link)
        talk_replace(&app->talk, link, g_steal_pointer(&entry));
    else if (is_new && app->feed.end == DSH_SEQ_END)
        talk_insert(&app->talk, NULL, g_steal_pointer(&entry));
}

static void take_change(struct app *app, cJSON *change)
{
    const char *op = dsh_json_string(change, "op", ""), *id = dsh_json_string(change, "id", NULL);
    GList *link = id ? talk_find(&app->talk, id) : NULL;

    if (dsh_same(op, "reset"))
        take_reset(app, change);
    else if (dsh_same(op, "upsert"))
        take_upsert(app, change);
    else if (link && dsh_same(op, "append"))
        talk_append(&app->talk, link, dsh_json_string(change, "member", ""),
                    dsh_json_string(change, "text", ""));
    else if (link && dsh_same(op, "remove"))
        talk_remove(&app->talk, link);
}

void feed_deliver(struct app *app)
{
    pthread_mutex_lock(&app->lock);
    GQueue changes = app->changes;

    g_queue_init(&app->changes);
    pthread_mutex_unlock(&app->lock);
    while (changes.length) {
        g_autofree char *json = g_queue_pop_head(&changes);
        g_autoptr(cJSON) change = dsh_json_tree(dsh_str_of(json));

        take_change(app, change);
    }
}

static void post_change(void *data, dsh_str change)
{
    struct app *app = data;
    DSH_LOCK(&app->lock);

    g_queue_push_tail(&app->changes, g_strndup(change.ptr, change.len));
    if (app->changes.length == 1)
        eventfd_write(app->wake, 1);
}

static void unwatch(struct app *app)
{
    if (app->feed.watch)
        app->view->unwatch(app->view, g_steal_pointer(&app->feed.watch));
    feed_deliver(app);
}

/* Only a new watch gives the newest page together with exactly the changes that follow it. */
static void watch(struct app *app)
{
    dsh_error err;

    unwatch(app);
    app->feed.watch =
        app->view->watch(app->view, app->session, page_limits, post_change, app, &err);
    if (!app->feed.watch) {
        app->feed.end = DSH_SEQ_END;
        app_show(app, err.message, true);
    }
    feed_deliver(app);
}

void feed_stop(struct app *app)
{
    unwatch(app);
    talk_clear(&app->talk);
    g_array_set_size(app->feed.ends, 0);
    app->feed.first = 0;
    app->feed.end = DSH_SEQ_END;
}

void feed_start(struct app *app)
{
    feed_stop(app);
    if (app->session)
        watch(app);
}

void feed_follow(struct app *app)
{
    if (app->feed.end != DSH_SEQ_END)
        feed_start(app);
    app->talk.anchor = NULL;
}

static cJSON *read_page(struct app *app, int64_t end)
{
    dsh_error err;
    DSH_BUF(json);

    if (app->view->page(app->view, app->session, end, page_limits, &json, &err) == 0)
        return dsh_json_tree(json.str);
    app_hint(app, BAD "%s", err.message);
    return NULL;
}

static void read_older(struct app *app)
{
    g_autoptr(cJSON) page = read_page(app, app->feed.first);
    GList *head = app->talk.blocks.head;

    add_page(app, page, head, 0);
    app->feed.first = dsh_json_int(page, "first", 0);
    if (head)
        block_forget_lines(head->data); /* it may now start a paragraph */
}

static void read_newer(struct app *app)
{
    GArray *ends = app->feed.ends;

    if (!ends->len) {
        watch(app);
        return;
    }
    int64_t end = g_array_index(ends, int64_t, ends->len - 1);
    g_autoptr(cJSON) page = read_page(app, end);

    if (!add_newer(app, page))
        return;
    app->feed.end = end;
    g_array_set_size(ends, ends->len - 1);
}

/* The first block that starts a part of the log, at least KEPT_WEIGHT away; NULL if none does. */
static GList *find_edge(GList *link, bool upwards)
{
    for (size_t weight = 0; link; link = upwards ? link->prev : link->next) {
        const struct block *block = link->data;

        if (weight > KEPT_WEIGHT && !block->continues && seq_of(block->entry) >= 0)
            return link;
        weight += block->weight;
    }
    return NULL;
}

static void trim(struct app *app)
{
    struct talk *talk = &app->talk;
    GList *top = find_edge(talk_block_on(talk, 0), true);
    GList *bottom = find_edge(talk_block_on(talk, talk->box.height), false);

    if (top) {
        app->feed.first = seq_of(block_at(top)->entry);
        while (top->prev)
            talk_remove(talk, talk->blocks.head);
    }
    if (!bottom)
        return;
    if (app->feed.end != DSH_SEQ_END)
        g_array_append_val(app->feed.ends, app->feed.end);
    app->feed.end = seq_of(block_at(bottom)->entry);
    for (const GList *last = bottom->prev; last->next;)
        talk_remove(talk, last->next);
}

void feed_scroll(struct app *app, int lines)
{
    struct talk *talk = &app->talk;
    int above = MAX(lines, 1), below = talk->box.height - MIN(lines, 0) + 1;

    while (app->feed.first > 0 && talk_lines_above(talk, above) < above)
        read_older(app);
    while (app->feed.end != DSH_SEQ_END && talk_lines_below(talk, below) < below)
        read_newer(app);
    talk_scroll(talk, lines);
    if (talk->weight > MOST_WEIGHT)
        trim(app);
}
