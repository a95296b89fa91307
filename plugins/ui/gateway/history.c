/* `history`: the newest events before a seq, within a count of messages and of bytes. */
#include "request.h"

enum {
    USUAL_MESSAGES = 50,
    USUAL_BYTES = 4 << 20,
    EVENTS_A_READ = 128,
};

struct stored {
    int64_t seq;
    bool is_message, is_chunk;
    char json[];
};

struct page {
    bool conversation;
    int64_t messages_left, max_bytes, bytes;
    GQueue events, newly_read; /* of struct stored, oldest first */
};

static void page_clear(struct page *page)
{
    g_queue_clear_full(&page->events, g_free);
    g_queue_clear_full(&page->newly_read, g_free);
}

static int collect(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct page *page = data;
    DSH_BUF(json);

    if (!event_write_stored(event, page->conversation, &json))
        return 0;
    struct stored *stored = g_malloc(sizeof *stored + json.len + 1);

    *stored = (struct stored){event->seq, g_str_has_suffix(event->type, "/message"),
                              dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK)};
    memcpy(stored->json, json.ptr, json.len + 1);
    g_queue_push_tail(&page->newly_read, stored);
    return 0;
}

/* Moves what was just read to the front of the page. False once the page is full. */
static bool take_newest(struct page *page)
{
    for (const struct stored *event; (event = g_queue_peek_tail(&page->newly_read));) {
        int64_t size = (int64_t)strlen(event->json);

        if (page->events.length && (page->bytes + size > page->max_bytes ||
                                    (page->messages_left <= 0 && !event->is_chunk)))
            return false;
        page->bytes += size;
        page->messages_left -= event->is_message;
        g_queue_push_head(&page->events, g_queue_pop_tail(&page->newly_read));
    }
    return true;
}

static int write_projections(struct request *request, int64_t count)
{
    g_autoptr(cJSON) titled = dsh_session_latest(request->session, DSH_EVENT_SESSION_TITLE);
    g_autoptr(cJSON) tasks = dsh_session_latest(request->session, DSH_EVENT_TODO_WRITE);

    dsh_jsonf(request->reply, "'projections':{'asOfSeq':%ld,'values':{'title':%s", count - 1,
              dsh_json_string(titled, "title", NULL));
    dsh_json_put(request->reply, "todos", dsh_json_get(tasks, "todos"));
    goal_write_latest(request->session, request->reply);
    if (statistics_write(request) < 0)
        return -1;
    dsh_jsonf(request->reply, "}}");
    return 0;
}

int history_write(struct request *request, struct history_range range)
{
    dsh_session *session = request->session;
    DSH_CLEANUP(page_clear)
    struct page page = {range.conversation, range.max_messages, .max_bytes = range.max_bytes};
    bool has_more = false;

    for (int64_t to = range.before; to > 0 && !has_more; to -= EVENTS_A_READ) {
        if (session->read(session, to - EVENTS_A_READ, to, NULL, collect, &page, request->err) < 0)
            return -1;
        has_more = !take_newest(&page);
    }
    dsh_jsonf(request->reply, "'historyFormatVersion':%d,'hasMore':%i,'bytes':%ld,'events':[",
              HISTORY_FORMAT, has_more, page.bytes);
    for (const GList *link = page.events.head; link; link = link->next) {
        dsh_str event = dsh_str_of(((struct stored *)link->data)->json);

        dsh_jsonf(request->reply, "%p", &event);
    }
    dsh_jsonf(request->reply, page.conversation ? "],'view':'conversation'" : "]");
    if (has_more)
        dsh_jsonf(request->reply, "'nextBeforeSeq':%ld",
                  ((struct stored *)g_queue_peek_head(&page.events))->seq);
    return range.is_newest ? write_projections(request, range.before) : 0;
}

int history_answer(struct request *request)
{
    const cJSON *args = request->args;
    int64_t count = request->session->next_seq(request->session);
    int64_t before = MIN(dsh_json_int(args, "beforeSeq", count), count);
    const struct history_range range = {
        .before = before,
        .max_messages = MAX(dsh_json_int(args, "maxMessages", USUAL_MESSAGES), 1),
        .max_bytes = MIN(dsh_json_int(args, "maxBytes", USUAL_BYTES), USUAL_BYTES),
        .conversation = dsh_same(dsh_json_string(args, "view", NULL), "conversation"),
        .is_newest = before == count,
    };

    return history_write(request, range);
}
