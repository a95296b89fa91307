/* The sizes of the history's messages. Their texts stay in the log. */
#include "compaction.h"

static int add_item(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    const struct job *job = data;
    const struct item item = {event->seq, dsh_message_tokens(dsh_event_message(event)) + 1,
                              dsh_same(event->type, DSH_EVENT_TOOL_RESULT)};

    g_array_append_val(job->items, item);
    return 0;
}

int history_measure(struct job *job, dsh_error *err)
{
    g_array_set_size(job->items, 0);
    return dsh_session_history(job->turn->session, add_item, job, err);
}

int64_t history_tokens(const struct job *job, size_t from, size_t to)
{
    int64_t guess = 0;

    for (size_t i = from; i < to; i++)
        guess += g_array_index(job->items, struct item, i).tokens;
    return (int64_t)((double)guess * job->density);
}

size_t history_tail(const struct job *job, int64_t tokens)
{
    size_t start = job->items->len;
    int64_t size = 0;

    for (size_t i = job->items->len; i-- > 0;) {
        size += history_tokens(job, i, i + 1);
        if (size > tokens && start < job->items->len)
            break;
        if (!g_array_index(job->items, struct item, i).is_result)
            start = i;
    }
    return start;
}

int history_visit(const struct job *job, size_t from, size_t to, dsh_event_visit *visit, void *data,
                  dsh_error *err)
{
    dsh_session *session = job->turn->session;

    for (size_t i = from; i < to; i++) {
        int64_t seq = g_array_index(job->items, struct item, i).seq;

        if (session->read(session, seq, seq + 1, NULL, visit, data, err) < 0)
            return -1;
    }
    return 0;
}
