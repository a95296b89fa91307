/* What the user asked for and has not yet got. It outlasts every summary, word for word. */
#include "compaction.h"

struct request {
    int64_t seq, tokens;
    char *content;
};

struct open_requests {
    const char *row;
    GPtrArray *list;
    bool answered; /* a turn has completed since the newest, so the next one starts a new task */
};

static void request_free(void *data)
{
    g_free(((struct request *)data)->content);
    g_free(data);
}

static void drop_span(GPtrArray *list, dsh_str span)
{
    for (guint i = list->len; i-- > 0;) {
        int64_t seq = ((struct request *)list->pdata[i])->seq;

        if (seq >= dsh_json_count(span, "start") && seq <= dsh_json_count(span, "end"))
            g_ptr_array_remove_index(list, i);
    }
}

static void add_request(GPtrArray *list, const dsh_event *event)
{
    dsh_str content = dsh_json_member(event->data, "content");
    const struct request *last = list->len ? list->pdata[list->len - 1] : NULL;

    if (last && dsh_str_is(content, last->content))
        return;
    const struct request request = {event->seq, dsh_message_tokens(event->data),
                                    g_strndup(content.ptr, content.len)};

    g_ptr_array_add(list, g_memdup2(&request, sizeof request));
}

static int note_event(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct open_requests *open = data;

    if (dsh_same(event->type, DSH_EVENT_TURN_END)) {
        dsh_str kind = dsh_json_member(dsh_json_member(event->data, "reason"), "kind");

        open->answered |= dsh_str_is(kind, "\"completed\"");
        return 0;
    }
    g_autoptr(cJSON) source = dsh_json_tree(dsh_json_member(event->data, "source"));
    bool delegated = dsh_json_bool(source, "request", false);

    if (dsh_event_replaces(event)) {
        /* A turn that the user took back is no longer asked for. */
        if (!dsh_same(dsh_json_string(source, "plugin", NULL), open->row))
            drop_span(open->list, dsh_json_member(event->line, "surfaceOp"));
    } else if (delegated || dsh_same(dsh_json_string(source, "kind", NULL), "user")) {
        if (open->answered || delegated)
            g_ptr_array_set_size(open->list, 0);
        open->answered = false;
        add_request(open->list, event);
    }
    return 0;
}

/* The first and the newest always stay. Between them, the older are left to the summary. */
static void trim(GPtrArray *list, int64_t room)
{
    for (guint i = 0; i < list->len; i++)
        room -= ((struct request *)list->pdata[i])->tokens;
    while (room < 0 && list->len > 2) {
        room += ((struct request *)list->pdata[1])->tokens;
        g_ptr_array_remove_index(list, 1);
    }
}

static bool is_in_tail(const struct job *job, size_t end, int64_t seq)
{
    for (size_t i = end; i < job->items->len; i++)
        if (g_array_index(job->items, struct item, i).seq == seq)
            return true;
    return false;
}

int requests_write(const struct job *job, size_t end, dsh_buf *blocks, dsh_error *err)
{
    dsh_session *session = job->turn->session;
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(request_free);
    struct open_requests open = {job->ctx->row, list, false};
    const char *heading = "The user's latest request follows, word for word, with anything that "
                          "they added to it. Requests before it are finished: do not redo them.";

    if (session->read(session, 0, DSH_SEQ_END, DSH_LIST(DSH_EVENT_USER_MESSAGE, DSH_EVENT_TURN_END),
                      note_event, &open, err) < 0)
        return -1;
    trim(list, job->turn->model->context_window / 8);
    for (guint i = 0; i < list->len; i++) {
        const struct request *request = list->pdata[i];

        if (is_in_tail(job, end, request->seq))
            break;
        if (!i)
            dsh_jsonf(blocks, "{'type':'text','text':%s}", heading);
        for (dsh_json_walk block = {.rest = dsh_str_of(request->content)}; dsh_json_next(&block);)
            if (!dsh_json_member(block.value, "reference").len) /* a file can be read again */
                dsh_jsonf(blocks, "%p", &block.value);
    }
    return 0;
}
