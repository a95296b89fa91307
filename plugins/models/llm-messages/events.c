/* Turns the events of one stream into a reply. */
#include "messages.h"

enum {
    MAX_OPEN_BLOCKS = 4096
};

struct block {
    int64_t index;
    cJSON *start;  /* as content_block_start gave it */
    dsh_buf added; /* a call's arguments, or the signature of thinking */
};

static void block_free(void *data)
{
    struct block *block = data;

    cJSON_Delete(block->start);
    dsh_buf_free(&block->added);
    g_free(block);
}

static struct block *block_find(const struct events *events, const cJSON *event)
{
    for (guint i = 0; events->open && i < events->open->len; i++) {
        struct block *block = events->open->pdata[i];

        if (block->index == dsh_json_int(event, "index", 0))
            return block;
    }
    return NULL;
}

/* Counts are cumulative, and a later event may leave a kind out or give it as null. */
static void take_usage(dsh_attempt *attempt, const cJSON *usage)
{
    struct events *events = attempt->state;

    if (!cJSON_IsObject(usage))
        return;
    cJSON *counts = events->usage = events->usage ?: cJSON_CreateObject();

    for (const char *const *key =
             DSH_LIST("input_tokens", "output_tokens", "cache_read_input_tokens",
                      "cache_creation_input_tokens");
         *key; key++) {
        int64_t count = MIN(dsh_json_int(usage, *key, -1), G_MAXINT32);

        if (count < 0 || (count == 0 && dsh_json_get(counts, *key)))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(counts, *key);
        cJSON_AddNumberToObject(counts, *key, (double)count);
    }
    dsh_usage sum = {
        .output = dsh_json_int(counts, "output_tokens", 0),
        .cache_read = dsh_json_int(counts, "cache_read_input_tokens", -1),
        .cache_write = dsh_json_int(counts, "cache_creation_input_tokens", -1),
        .reasoning =
            dsh_json_int(dsh_json_get(usage, "output_tokens_details"), "thinking_tokens", -1),
    };

    sum.input =
        dsh_json_int(counts, "input_tokens", 0) + MAX(sum.cache_read, 0) + MAX(sum.cache_write, 0);
    dsh_attempt_usage(attempt, &sum);
}

static int take_start(dsh_attempt *attempt, const cJSON *event, size_t bytes, dsh_error *err)
{
    struct events *events = attempt->state;
    struct block *block = g_new0(struct block, 1);

    block->index = dsh_json_int(event, "index", 0);
    block->start = cJSON_Duplicate(dsh_json_get(event, "content_block"), true);
    events->open = events->open ?: g_ptr_array_new_with_free_func(block_free);
    g_ptr_array_add(events->open, block);
    dsh_attempt_text(attempt, dsh_json_string(block->start, "text", NULL));
    dsh_attempt_reasoning(attempt, dsh_json_string(block->start, "thinking", NULL));
    dsh_buf_puts(&block->added, dsh_json_string(block->start, "signature", ""));
    if (events->open->len > MAX_OPEN_BLOCKS)
        return dsh_fail(err, "reply_too_large",
                        "the reply has over %d open blocks; check the server", MAX_OPEN_BLOCKS);
    return dsh_attempt_hold(attempt, bytes, err);
}

static int take_delta(dsh_attempt *attempt, const cJSON *event, dsh_error *err)
{
    const cJSON *delta = dsh_json_get(event, "delta");
    const char *added =
        dsh_json_string(delta, "partial_json", dsh_json_string(delta, "signature", NULL));
    struct block *block = added ? block_find(attempt->state, event) : NULL;

    dsh_attempt_text(attempt, dsh_json_string(delta, "text", NULL));
    dsh_attempt_reasoning(attempt, dsh_json_string(delta, "thinking", NULL));
    if (!block)
        return 0;
    dsh_buf_puts(&block->added, added);
    return dsh_attempt_hold(attempt, strlen(added), err);
}

static void end_call(dsh_attempt *attempt, struct block *block)
{
    const cJSON *input = dsh_json_get(block->start, "input");

    if (!block->added.len && input)
        dsh_json_print(&block->added, input);
    attempt->stream->call(attempt->stream, dsh_json_string(block->start, "id", ""),
                          dsh_json_string(block->start, "name", ""), block->added.str);
}

static void block_end(dsh_attempt *attempt, struct block *block)
{
    struct events *events = attempt->state;
    const char *type = dsh_json_string(block->start, "type", "text");
    DSH_BUF(kept);

    if (dsh_same(type, "tool_use")) {
        end_call(attempt, block);
    } else if (dsh_same(type, "thinking")) {
        dsh_jsonf(&kept, "{'signature':%s}", block->added.len ? block->added.ptr : "");
    } else if (dsh_same(type, "redacted_thinking")) {
        dsh_jsonf(&kept, "{");
        dsh_json_put(&kept, "block", block->start);
        dsh_jsonf(&kept, "}");
    } else if (!dsh_same(type, "text")) {
        dsh_attempt_skip(attempt, type);
    }
    if (kept.len)
        dsh_attempt_keep(attempt, "reasoning", kept.str);
    g_ptr_array_remove(events->open, block);
}

static int take_end(dsh_attempt *attempt, const cJSON *event, dsh_error *err)
{
    const char *reason = dsh_json_string(dsh_json_get(event, "delta"), "stop_reason", NULL);

    take_usage(attempt, dsh_json_get(event, "usage"));
    return reason ? dsh_attempt_end(attempt, reason, err) : 0;
}

int events_take(dsh_attempt *attempt, dsh_str bytes, dsh_error *err)
{
    if (dsh_str_is(bytes, "[DONE]"))
        return 0;
    g_autoptr(cJSON) event = dsh_attempt_parse(attempt, bytes, err);
    const char *type = dsh_json_string(event, "type", "");

    if (!event)
        return -1;
    if (dsh_same(type, "content_block_delta"))
        return take_delta(attempt, event, err);
    if (dsh_same(type, "content_block_start"))
        return take_start(attempt, event, bytes.len, err);
    if (dsh_same(type, "message_delta"))
        return take_end(attempt, event, err);
    if (dsh_same(type, "error") || cJSON_IsObject(dsh_json_get(event, "error")))
        return dsh_attempt_refuse(attempt, bytes, err);
    if (dsh_same(type, "message_start"))
        take_usage(attempt, dsh_json_get(dsh_json_get(event, "message"), "usage"));
    if (dsh_same(type, "content_block_stop") && block_find(attempt->state, event))
        block_end(attempt, block_find(attempt->state, event));
    attempt->done = dsh_same(type, "message_stop");
    return 0;
}

int events_finish(dsh_attempt *attempt, G_GNUC_UNUSED dsh_error *err)
{
    const struct events *events = attempt->state;

    while (events->open && events->open->len)
        block_end(attempt, events->open->pdata[0]);
    return 0;
}

void events_clear(void *state)
{
    struct events *events = state;

    g_clear_pointer(&events->open, g_ptr_array_unref);
    cJSON_Delete(events->usage);
}
