/* From events to blocks: which block an event starts, changes or takes away. */
#include "view.h"

void reader_init(struct reader *reader, const struct view *view, bool is_whole)
{
    *reader =
        (struct reader){view, is_whole, cJSON_CreateArray(),
                        .calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, call_free)};
}

void reader_clear(struct reader *reader)
{
    cJSON_Delete(reader->blocks);
    cJSON_Delete(reader->reply);
    cJSON_Delete(reader->retry);
    g_hash_table_unref(reader->calls);
    dsh_buf_free(&reader->text);
    dsh_buf_free(&reader->reasoning);
}

void reader_announce(const struct reader *reader, const cJSON *block, bool is_new)
{
    DSH_BUF(change);

    dsh_jsonf(&change, "{'op':'upsert','isNew':%i", is_new);
    dsh_json_put(&change, "block", block);
    dsh_jsonf(&change, "}");
    reader->sink(reader->sink_data, change.str);
}

/* What changes is nearly always near the end. */
static cJSON *find_kept(const struct reader *reader, const cJSON *block)
{
    const char *id = dsh_json_string(block, "id", "");
    cJSON *first = reader->blocks->child;

    for (cJSON *kept = first ? first->prev : NULL; kept; kept = kept == first ? NULL : kept->prev)
        if (dsh_same(dsh_json_string(kept, "id", NULL), id))
            return kept;
    return NULL;
}

static void upsert(struct reader *reader, const cJSON *block, bool is_new)
{
    if (reader->sink) {
        reader_announce(reader, block, is_new);
        return;
    }
    cJSON *kept = is_new ? NULL : find_kept(reader, block);

    if (kept)
        cJSON_ReplaceItemViaPointer(reader->blocks, kept, cJSON_Duplicate(block, true));
    else if (is_new)
        cJSON_AddItemToArray(reader->blocks, cJSON_Duplicate(block, true));
}

static void forget_reply(struct reader *reader)
{
    g_clear_pointer(&reader->reply, cJSON_Delete);
    dsh_buf_free(&reader->text);
    dsh_buf_free(&reader->reasoning);
}

/* The model will not see what has streamed, so neither does the person. */
static void drop_reply(struct reader *reader)
{
    DSH_BUF(change);

    if (!reader->reply)
        return;
    dsh_jsonf(&change, "{'op':'remove','id':%s}", dsh_json_string(reader->reply, "id", ""));
    if (reader->sink)
        reader->sink(reader->sink_data, change.str);
    else
        cJSON_Delete(cJSON_DetachItemViaPointer(reader->blocks, find_kept(reader, reader->reply)));
    forget_reply(reader);
}

/* It has one id whether it is read from its chunks or from its message. */
static cJSON *reply_new(const dsh_event *event)
{
    cJSON *block = block_new("reply", event);
    int64_t step = dsh_json_count(event->data, "step");

    block_set(block, "{'state':'streaming','text':'','reasoning':''}");
    if (step)
        block_set(block, "{'id':'%ld.%ld'}", dsh_json_count(event->data, "turn"), step);
    return block;
}

static void take_chunk(struct reader *reader, const dsh_event *event)
{
    dsh_str chunk = dsh_json_member(event->data, "chunk"), text = dsh_json_member(chunk, "text");
    bool reasons = dsh_str_is(dsh_json_member(chunk, "type"), "\"reasoning-delta\"");
    DSH_BUF(change);

    if (text.len <= strlen("\"\"") || *text.ptr != '"')
        return;
    if (!reader->reply) {
        reader->reply = reply_new(event);
        upsert(reader, reader->reply, true);
    }
    if (!reader->sink) {
        g_autofree char *plain = dsh_json_unquote(text);

        dsh_buf_puts(reasons ? &reader->reasoning : &reader->text, plain);
        return;
    }
    dsh_jsonf(&change, "{'op':'append','id':%s,'member':%s,'text':%p}",
              dsh_json_string(reader->reply, "id", ""), reasons ? "reasoning" : "text", &text);
    reader->sink(reader->sink_data, change.str);
}

static void take_reply(struct reader *reader, const dsh_event *event)
{
    if (reader->is_brief) {
        forget_reply(reader);
        return;
    }
    bool is_new = !reader->reply;
    g_autoptr(cJSON) block = is_new ? reply_new(event) : g_steal_pointer(&reader->reply);

    reply_settle(reader->view, block, event);
    block_set_number(block, "time", event->time);
    if (reader->requested_at)
        block_set_number(block, "durationMs", MAX(event->time - reader->requested_at, 0));
    upsert(reader, block, is_new);
    forget_reply(reader);
}

static void take_call(struct reader *reader, const dsh_event *event)
{
    struct call *call = call_begin(reader->view->ctx, event, reader->is_whole);

    /* Repair ends the calls of a turn, but not one that a person made. */
    if (dsh_json_get(call->block, "caller") && event->time < reader->view->started_at)
        call_abandon(call);
    upsert(reader, call->block, true);
    g_hash_table_insert(reader->calls, g_strdup(dsh_json_string(call->block, "callId", "")), call);
}

static void settle_call(struct reader *reader, const dsh_event *event)
{
    bool is_result = dsh_same(event->type, DSH_EVENT_TOOL_RESULT);
    dsh_str about = is_result ? dsh_json_member(dsh_event_message(event), "source") : event->data;
    g_autofree char *id = dsh_json_unquote(dsh_json_member(about, "callId"));
    struct call *call = id ? g_hash_table_lookup(reader->calls, id) : NULL;

    if (!call)
        return;
    if (is_result && reader->is_brief && call_ends_quietly(call, event)) {
        g_hash_table_remove(reader->calls, id);
        return;
    }
    block_set_text(call->block, "summary", NULL);
    if (is_result)
        call_end(reader->view->ctx, call, event, reader->is_whole);
    else if (dsh_same(event->type, DSH_EVENT_APPROVAL_ASKED))
        call_ask(call, event);
    else
        call_decide(call, event);
    upsert(reader, call->block, false);
    if (is_result)
        g_hash_table_remove(reader->calls, id);
}

static void withdraw_retry(struct reader *reader)
{
    if (!reader->retry)
        return;
    block_set(reader->retry, "{'canRetry':false}");
    upsert(reader, reader->retry, false);
    g_clear_pointer(&reader->retry, cJSON_Delete);
}

static void take_remark(struct reader *reader, const dsh_event *event)
{
    g_autoptr(cJSON) block = remark_of(reader->view, event, reader->is_whole);

    if (dsh_list_has(DSH_LIST(DSH_EVENT_LLM_RETRY, DSH_EVENT_TURN_END), event->type))
        drop_reply(reader);
    if (!block)
        return;
    upsert(reader, block, true);
    if (dsh_json_bool(block, "canRetry", false)) {
        withdraw_retry(reader);
        reader->retry = g_steal_pointer(&block);
    }
}

int reader_take(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct reader *reader = data;
    const char *type = event->type;

    if (dsh_same(type, DSH_EVENT_ASSISTANT_CHUNK))
        take_chunk(reader, event);
    else if (dsh_same(type, DSH_EVENT_STEP_START))
        reader->requested_at = event->time;
    else if (dsh_same(type, DSH_EVENT_TURN_START))
        withdraw_retry(reader);
    else if (dsh_same(type, DSH_EVENT_TOOL_CALL))
        take_call(reader, event);
    else if (dsh_list_has(DSH_LIST(SETTLING_EVENTS), type))
        settle_call(reader, event);
    else if (dsh_same(type, DSH_EVENT_ASSISTANT_MESSAGE) && !dsh_event_replaces(event))
        take_reply(reader, event);
    else if (dsh_list_has(DSH_LIST(STARTING_EVENTS), type) &&
             !dsh_same(type, DSH_EVENT_ASSISTANT_MESSAGE))
        take_remark(reader, event);
    return 0;
}

void reader_show_output(struct reader *reader, const char *call_id, const char *text)
{
    struct call *call = g_hash_table_lookup(reader->calls, call_id);

    if (!call)
        return;
    call_show_output(call, text);
    upsert(reader, call->block, false);
}

void reader_write(struct reader *reader, dsh_buf *json)
{
    cJSON *streaming = reader->reply ? find_kept(reader, reader->reply) : NULL;

    if (streaming)
        block_set(streaming, "{'text':%s,'reasoning':%s}", reader->text.ptr ?: "",
                  reader->reasoning.ptr ?: "");
    dsh_json_put(json, "blocks", reader->blocks);
}

void reader_follow(struct reader *reader, dsh_view_sink *sink, void *data)
{
    g_clear_pointer(&reader->blocks, cJSON_Delete);
    reader->sink = sink;
    reader->sink_data = data;
}
