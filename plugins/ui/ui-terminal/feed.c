/* Keeps the blocks around the view in step with the session. Those that are far from it are let go,
 * and read again when they are wanted, so memory does not depend on how far one scrolls. */
#include "app.h"

enum {
    MOST_WEIGHT = 3 << 20,
    KEPT_WEIGHT = 768 << 10, /* on each side of the view */
};

static int64_t seq_of(const cJSON *entry)
{
    return dsh_json_int(entry, "seq", -1);
}

/* Adds the blocks from seq `from` on that are not held yet. */
static void add_page(struct app *app, cJSON *page, GList *before, int64_t from)
{
    cJSON *blocks = dsh_json_get(page, "blocks");

    while (blocks && blocks->child) {
        g_autoptr(cJSON) entry = cJSON_DetachItemViaPointer(blocks, blocks->child);

        if (seq_of(entry) >= from && !talk_find(&app->talk, dsh_json_string(entry, "id", "")))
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

void feed_reset(struct app *app, cJSON *page)
{
    struct feed *feed = &app->feed;

    if (feed->end == DSH_SEQ_END)
        feed->end = feed->first = dsh_json_int(page, "first", 0);
    if (add_newer(app, page))
        feed->end = DSH_SEQ_END;
    cJSON_Delete(page);
}

void feed_upsert(struct app *app, cJSON *entry, bool is_new)
{
    GList *link = is_new ? NULL : talk_find(&app->talk, dsh_json_string(entry, "id", ""));

    if (link)
        talk_replace(&app->talk, link, entry);
    else if (is_new && app->feed.end == DSH_SEQ_END)
        talk_insert(&app->talk, NULL, entry);
    else
        cJSON_Delete(entry);
}

void feed_append(struct app *app, const char *id, const char *member, const char *text)
{
    GList *link = talk_find(&app->talk, id);

    if (link)
        talk_append(&app->talk, link, member, text);
}

void feed_remove(struct app *app, const char *id)
{
    GList *link = talk_find(&app->talk, id);

    if (link)
        talk_remove(&app->talk, link);
}

/* The blocks are changed in place, so that the user's place in them stays. */
void feed_show_dock(struct app *app)
{
    GList *link = app->dock_talk.blocks.head;

    DSH_JSON_EACH(entry, app->desk.dock) {
        if (!link)
            talk_insert(&app->dock_talk, NULL, cJSON_Duplicate(entry, true));
        else if (!cJSON_Compare(block_at(link)->entry, entry, true))
            talk_replace(&app->dock_talk, link, cJSON_Duplicate(entry, true));
        link = g_list_next(link);
    }
}

void feed_clear(struct app *app)
{
    talk_clear(&app->talk);
    g_array_set_size(app->feed.ends, 0);
    app->feed.first = 0;
    app->feed.end = DSH_SEQ_END;
}

void feed_follow(struct app *app)
{
    if (app->feed.end != DSH_SEQ_END) {
        dsh_desk_unwatch(&app->desk);
        feed_clear(app);
        dsh_desk_watch(&app->desk);
    }
    app->talk.anchor = NULL;
}

static void read_older(struct app *app)
{
    g_autoptr(cJSON) page = dsh_desk_page(&app->desk, app->feed.first);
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
        dsh_desk_watch(&app->desk);
        if (!app->desk.watch)
            app->feed.end = DSH_SEQ_END;
        return;
    }
    int64_t end = g_array_index(ends, int64_t, ends->len - 1);
    g_autoptr(cJSON) page = dsh_desk_page(&app->desk, end);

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
