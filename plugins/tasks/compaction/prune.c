/* Shortens long tool results to their two ends, which needs no model. */
#include "compaction.h"

enum {
    HEAD_BYTES = 1024,
    TAIL_BYTES = 512,
    KEPT_TOKENS = 480, /* both ends and the note, as guessed */
    LONG_TOKENS = 2 * KEPT_TOKENS,
};

static bool is_long_result(const struct job *job, size_t index)
{
    const struct item *item = &g_array_index(job->items, struct item, index);

    return item->is_result && item->tokens > LONG_TOKENS;
}

int64_t prune_saving(const struct job *job, size_t end)
{
    int64_t saving = 0;

    for (size_t i = 0; i < end; i++)
        if (is_long_result(job, i))
            saving += history_tokens(job, i, i + 1) - (int64_t)(KEPT_TOKENS * job->density);
    return saving;
}

static int shorten(void *data, const dsh_event *event, dsh_error *err)
{
    dsh_session *session = data;
    g_autoptr(cJSON) message = dsh_json_tree(dsh_event_message(event));
    const cJSON *block = cJSON_GetArrayItem(dsh_json_get(message, "content"), 0);
    DSH_BUF(text);
    DSH_BUF(ends);
    DSH_BUF(shorter);
    DSH_BUF(changed);

    dsh_message_text(message, &text);
    if (text.len < 2 * (HEAD_BYTES + TAIL_BYTES))
        return 0;
    dsh_buf_add(&ends, dsh_text_head(text.str, HEAD_BYTES));
    dsh_buf_printf(&ends, "\n[cut to save room; session_search with seq %ld has all %zu bytes]\n",
                   event->seq, text.len);
    dsh_buf_add(&ends, dsh_text_tail(text.str, TAIL_BYTES));
    dsh_message_write_result(&shorter, dsh_json_string(block, "toolCallId", ""), ends.str,
                             dsh_json_bool(block, "isError", false));
    dsh_json_with(&changed, event->data, "message", shorter.str);
    return session->append_message(session, event->type, changed.str, event->seq, event->seq, err);
}

int prune(const struct job *job, size_t end, dsh_error *err)
{
    for (size_t i = 0; i < end; i++)
        if (is_long_result(job, i) &&
            history_visit(job, i, i + 1, shorten, job->turn->session, err) < 0)
            return -1;
    return 0;
}
