/* Keeps watchers up to date. A listener holds the session's lock and then takes ours, so nothing
 * here calls a session while it holds ours. */
#include "view.h"
#include <dsh/live.h>

enum {
    REFRESH_EVENTS = 2000, /* read at a time, so that a deep undo takes little memory */
};

struct dsh_view_watch {
    struct view *view;
    dsh_session *session;
    struct reader reader;
    int64_t first;     /* the seq at which its first page starts */
    int64_t next;      /* the seq that it takes next */
    int64_t undone_to; /* the turn that a redo would bring back, or 0 */
    bool has_ended;
};

static void watch_clear(void *watch)
{
    reader_clear(&((dsh_view_watch *)watch)->reader);
}

static void watch_release(void *watch)
{
    g_atomic_rc_box_release_full(watch, watch_clear);
}

struct turn_start {
    int64_t turn, seq;
};

static int find_turn(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct turn_start *start = data;

    start->seq = event->seq;
    return dsh_json_count(event->data, "turn") >= start->turn;
}

/* Sends the blocks from the start of a turn on again. */
static void refresh(dsh_view_watch *watch, int64_t turn, int64_t now)
{
    dsh_session *session = watch->session;
    struct turn_start start = {turn, now};

    session->read(session, 0, now, DSH_LIST(DSH_EVENT_TURN_START), find_turn, &start, NULL);
    for (int64_t first = start.seq; first < now; first += REFRESH_EVENTS) {
        DSH_CLEANUP(reader_clear) struct reader again;

        reader_init(&again, watch->view, false);
        page_read(&again, session, first, MIN(first + REFRESH_EVENTS, now), now, NULL);
        DSH_LOCK(&watch->view->lock);

        DSH_JSON_EACH(block, watch->has_ended ? NULL : again.blocks)
            reader_announce(&watch->reader, block, false);
    }
}

/* Returns the turn whose blocks, with all later ones, the event has marked or unmarked; or 0. */
static int64_t take_in_order(dsh_view_watch *watch, const dsh_event *event)
{
    int64_t turn = page_rewinds_to(event);
    DSH_LOCK(&watch->view->lock);
    int64_t before = watch->undone_to;

    if (watch->has_ended || event->seq != watch->next)
        return 0;
    watch->next++;
    reader_take(&watch->reader, event, NULL);
    if (turn < 0)
        return 0;
    if (dsh_same(event->type, DSH_EVENT_TURN_UNDONE))
        watch->undone_to = turn;
    g_clear_pointer(&watch->reader.retry, cJSON_Delete);
    return turn && before ? MIN(turn, before) : MAX(turn, before);
}

static int feed(void *watch, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    int64_t turn = take_in_order(watch, event);

    if (turn)
        refresh(watch, turn, event->seq + 1);
    return 0;
}

static void catch_up(dsh_view_watch *watch, int64_t end)
{
    pthread_mutex_lock(&watch->view->lock);
    int64_t next = watch->next;

    pthread_mutex_unlock(&watch->view->lock);
    if (next < end)
        watch->session->read(watch->session, next, end, NULL, feed, watch, NULL);
}

static char *output_key(const dsh_session *session, const char *call_id)
{
    return g_strconcat(session->id, " ", call_id, NULL);
}

static GPtrArray *watches_of(struct view *view, const dsh_session *session)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(watch_release);
    DSH_LOCK(&view->lock);

    for (guint i = 0; i < view->watches->len; i++)
        if (((dsh_view_watch *)view->watches->pdata[i])->session == session)
            g_ptr_array_add(found, g_atomic_rc_box_acquire(view->watches->pdata[i]));
    return found;
}

static void forget_output(struct view *view, const dsh_session *session, const dsh_event *result)
{
    DSH_LOCK(&view->lock);

    if (!g_hash_table_size(view->outputs))
        return;
    g_autofree char *id = dsh_json_unquote(
        dsh_json_member(dsh_json_member(dsh_event_message(result), "source"), "callId"));
    g_autofree char *key = output_key(session, id);

    g_hash_table_remove(view->outputs, key);
}

static void on_event(void *data, dsh_session *session, const dsh_event *event)
{
    g_autoptr(GPtrArray) watches = watches_of(data, session);

    if (dsh_same(event->type, DSH_EVENT_TOOL_RESULT))
        forget_output(data, session, event);
    for (guint i = 0; i < watches->len; i++) {
        catch_up(watches->pdata[i], event->seq);
        feed(watches->pdata[i], event, NULL);
    }
}

static void on_output(void *data, dsh_session *session, const char *call_id, dsh_str text)
{
    struct view *view = data;
    char *kept = g_strndup(text.ptr, text.len);
    DSH_LOCK(&view->lock);

    g_hash_table_insert(view->outputs, output_key(session, call_id), kept);
    for (guint i = 0; i < view->watches->len; i++) {
        dsh_view_watch *watch = view->watches->pdata[i];

        if (watch->session == session)
            reader_show_output(&watch->reader, call_id, kept);
    }
}

static void join(dsh_view_watch *watch, dsh_view_sink *sink, void *data)
{
    struct view *view = watch->view;
    g_autoptr(GList) running = g_hash_table_get_keys(watch->reader.calls);
    DSH_BUF(reset);
    DSH_LOCK(&view->lock);

    for (const GList *id = running; id; id = id->next) {
        g_autofree char *key = output_key(watch->session, id->data);
        const char *output = g_hash_table_lookup(view->outputs, key);

        if (output)
            reader_show_output(&watch->reader, id->data, output);
    }
    dsh_jsonf(&reset, "{'op':'reset','first':%ld,'end':%ld", watch->first, watch->next);
    reader_write(&watch->reader, &reset);
    dsh_jsonf(&reset, "}");
    sink(data, reset.str);
    reader_follow(&watch->reader, sink, data);
    g_ptr_array_add(view->watches, watch);
}

static dsh_view_watch *watch_new(const dsh_view_v1 *self, dsh_session *session,
                                 dsh_view_limits limits, dsh_error *err)
{
    dsh_view_watch *watch = g_atomic_rc_box_new0(dsh_view_watch);
    g_autoptr(cJSON) undone = dsh_session_latest(session, DSH_EVENT_TURN_UNDONE);

    *watch = (dsh_view_watch){(struct view *)self, session, .next = session->next_seq(session),
                              .undone_to = dsh_json_int(undone, "turn", 0)};
    reader_init(&watch->reader, watch->view, false);
    int64_t first = page_find_first(session, watch->next, limits, err);

    if (first < 0 || page_read(&watch->reader, session, first, watch->next, watch->next, err) < 0) {
        watch_release(watch);
        return NULL;
    }
    watch->first = first;
    return watch;
}

static dsh_view_watch *follow(dsh_view_watch *watch, bool is_brief, dsh_view_sink *sink, void *data)
{
    if (!watch)
        return NULL;
    watch->reader.is_brief = is_brief;
    join(watch, sink, data);
    catch_up(watch, DSH_SEQ_END);
    return watch;
}

dsh_view_watch *watch_begin(const dsh_view_v1 *self, dsh_session *session, dsh_view_limits limits,
                            dsh_view_sink *sink, void *data, dsh_error *err)
{
    return follow(watch_new(self, session, limits, err), false, sink, data);
}

dsh_view_watch *watch_briefly(const dsh_view_v1 *self, dsh_session *session, dsh_view_sink *sink,
                              void *data, dsh_error *err)
{
    return follow(watch_new(self, session, (dsh_view_limits){0}, err), true, sink, data);
}

void watch_end(const dsh_view_v1 *self, dsh_view_watch *watch)
{
    struct view *view = (struct view *)self;
    DSH_LOCK(&view->lock);

    watch->has_ended = true;
    g_ptr_array_remove(view->watches, watch);
}

static void watches_clear(void *data)
{
    struct view *view = data;

    g_ptr_array_unref(view->watches);
    g_hash_table_unref(view->outputs);
}

void watches_start(struct view *view)
{
    static const dsh_session_listener_v1 listener = {.event = on_event};
    static const dsh_live_listener_v1 live_listener = {on_output};

    view->watches = g_ptr_array_new_with_free_func(watch_release);
    view->outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    view->ctx->defer(view->ctx, watches_clear, view);
    dsh_ctx_listen(view->ctx, DSH_SESSION_LISTENER_V1, &listener, view);
    dsh_ctx_listen(view->ctx, DSH_LIVE_LISTENER_V1, &live_listener, view);
}
