#include "reply.h"

enum {
    CHUNK_INTERVAL_MS = 30,
    MAX_CHUNK_BYTES = 64 * 1024,
    MAX_CALLS = 1024,
    IDLE_FLUSH_MS = 60 * 1000,
};

enum kind {
    KIND_TEXT,
    KIND_REASONING,
    KIND_CALL,
};

static const char *const kind_names[] = {"text", "reasoning", "tool-call"};

struct block {
    enum kind kind;
    dsh_buf text;   /* of a call: the members that follow its type, as JSON */
    dsh_buf opaque; /* a block that has it has ended */
    size_t logged;  /* how much of the text is in chunks */
};

static void block_clear(void *data)
{
    struct block *block = data;

    dsh_buf_free(&block->text);
    dsh_buf_free(&block->opaque);
}

static struct block *block_at(const struct reply *reply, guint index)
{
    return &g_array_index(reply->blocks, struct block, index);
}

static bool reply_admit(struct reply *reply, size_t bytes)
{
    reply->bytes += bytes;
    return reply->bytes <= reply->max_bytes;
}

static struct block *block_add(struct reply *reply, enum kind kind)
{
    const struct block added = {.kind = kind};

    g_array_append_val(reply->blocks, added);
    return block_at(reply, reply->blocks->len - 1);
}

/* The newest block, if it is of that kind and has not ended. */
static struct block *block_open(const struct reply *reply, enum kind kind)
{
    struct block *last = reply->blocks->len ? block_at(reply, reply->blocks->len - 1) : NULL;

    return last && last->kind == kind && !last->opaque.len ? last : NULL;
}

static void prose_add(dsh_llm_stream *stream, enum kind kind, dsh_str delta)
{
    struct reply *reply = (struct reply *)stream;

    if (!delta.len || !reply_admit(reply, delta.len))
        return;
    dsh_buf_add(&(block_open(reply, kind) ?: block_add(reply, kind))->text, delta);
    reply->unlogged = true;
}

static void on_text(dsh_llm_stream *self, dsh_str delta)
{
    prose_add(self, KIND_TEXT, delta);
}

static void on_reasoning(dsh_llm_stream *self, dsh_str delta)
{
    prose_add(self, KIND_REASONING, delta);
}

static void end_block(G_GNUC_UNUSED const dsh_llm_blocks_v1 *self, dsh_llm_stream *stream,
                      const char *type, dsh_str opaque)
{
    struct reply *reply = (struct reply *)stream;
    enum kind kind = KIND_TEXT;

    while (kind < KIND_CALL && !dsh_same(type, kind_names[kind]))
        kind++;
    struct block *block = block_open(reply, kind);

    if ((!block && kind == KIND_CALL) || dsh_json_check(opaque, NULL) < 0 ||
        !reply_admit(reply, opaque.len))
        return;
    reply->opaque_bytes += opaque.len;
    dsh_json_compact(&(block ?: block_add(reply, kind))->opaque, opaque);
}

const dsh_llm_blocks_v1 reply_blocks = {end_block};

static char *call_id_new(void)
{
    char uuid[DSH_UUID_SIZE];

    dsh_uuid(uuid);
    return g_strdup_printf("call_%.23s", uuid);
}

static void on_call(dsh_llm_stream *self, const char *id, const char *name, dsh_str arguments)
{
    struct reply *reply = (struct reply *)self;

    if (!reply->call_ids)
        reply->call_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!reply_admit(reply, dsh_str_of(id).len + dsh_str_of(name).len + arguments.len) ||
        g_hash_table_size(reply->call_ids) > MAX_CALLS)
        return;
    bool usable = id && *id && !g_hash_table_contains(reply->call_ids, id);
    char *unique = usable ? g_strdup(id) : call_id_new();

    g_hash_table_add(reply->call_ids, unique);
    if (!arguments.len)
        arguments = dsh_str_of("{}");
    dsh_jsonf(&block_add(reply, KIND_CALL)->text, "'id':%s,'name':%s,'arguments':%.*s", unique,
              name ?: "", DSH_STR_ARG(arguments));
}

static void on_usage(dsh_llm_stream *self, dsh_str json)
{
    struct reply *reply = (struct reply *)self;

    dsh_buf_set_len(&reply->usage, 0);
    dsh_buf_add(&reply->usage, json);
}

static void on_cut_off(dsh_llm_stream *self)
{
    ((struct reply *)self)->cut_off = true;
}

static void on_retry(dsh_llm_stream *self, int64_t after_ms)
{
    struct reply *reply = (struct reply *)self;

    reply->retryable = true;
    reply->retry_after_ms = after_ms;
}

static int block_log(const dsh_llm_request *request, struct block *block, guint index,
                     dsh_error *err)
{
    while (block->kind != KIND_CALL && block->logged < block->text.len) {
        dsh_str rest = {block->text.ptr + block->logged, block->text.len - block->logged};
        dsh_str piece = dsh_text_head(rest, MAX_CHUNK_BYTES);

        if (dsh_session_log(request->session, err, DSH_EVENT_ASSISTANT_CHUNK,
                            "{'turn':%ld,'step':%ld,'chunk':{'type':%s,'index':%d,'text':%.*s}}",
                            request->turn, request->step,
                            block->kind == KIND_TEXT ? "text-delta" : "reasoning-delta", (int)index,
                            DSH_STR_ARG(piece)) < 0)
            return -1;
        block->logged += piece.len;
    }
    return 0;
}

int reply_log_rest(struct reply *reply, dsh_error *err)
{
    const dsh_llm_request *request = reply->request;

    reply->unlogged = false;
    if (!request->session || request->turn <= 0)
        return 0;
    for (guint index = reply->logged_blocks; index < reply->blocks->len; index++) {
        if (block_log(request, block_at(reply, index), index, err) < 0)
            return -1;
        reply->logged_blocks = index;
    }
    return 0;
}

static int check_size(const struct reply *reply, dsh_error *err)
{
    if (reply->bytes > reply->max_bytes)
        return dsh_fail(err, "reply_too_large",
                        "the model's reply passed %zu bytes; ask for less at once, or raise "
                        "max_reply_bytes in the row 'llm'",
                        reply->max_bytes);
    if (reply->call_ids && g_hash_table_size(reply->call_ids) > MAX_CALLS)
        return dsh_fail(err, "reply_too_large",
                        "the model made more than %d calls in one reply; ask for less at once",
                        MAX_CALLS);
    return 0;
}

static int on_flush(dsh_llm_stream *self, dsh_error *err)
{
    struct reply *reply = (struct reply *)self;

    if (check_size(reply, err) < 0)
        return -1;
    if (!reply->unlogged)
        return IDLE_FLUSH_MS;
    int64_t now = dsh_clock_ms();

    if (now < reply->next_chunk_ms)
        return (int)(reply->next_chunk_ms - now);
    reply->next_chunk_ms = now + CHUNK_INTERVAL_MS;
    return reply_log_rest(reply, err) < 0 ? -1 : IDLE_FLUSH_MS;
}

void reply_init(struct reply *reply, const dsh_llm_request *request, size_t max_bytes)
{
    *reply = (struct reply){
        .stream = {on_text, on_reasoning, on_call, on_usage, on_cut_off, on_retry, on_flush},
        .request = request,
        .blocks = g_array_new(false, false, sizeof(struct block)),
        .max_bytes = max_bytes,
    };
    g_array_set_clear_func(reply->blocks, block_clear);
}

void reply_clear(struct reply *reply)
{
    g_array_unref(reply->blocks);
    dsh_buf_free(&reply->usage);
    g_clear_pointer(&reply->call_ids, g_hash_table_unref);
}

int reply_check(const struct reply *reply, dsh_error *err)
{
    if (check_size(reply, err) < 0)
        return -1;
    if (reply->cut_off || reply->call_ids)
        return 0;
    for (guint i = 0; i < reply->blocks->len; i++) {
        const struct block *block = block_at(reply, i);

        if (block->kind == KIND_TEXT && strspn(block->text.ptr ?: "", " \t\r\n") < block->text.len)
            return 0;
    }
    return dsh_fail(err, "empty_reply",
                    "the model gave an empty reply; send the message again, or reword it");
}

static void block_write(const struct block *block, dsh_buf *json)
{
    dsh_jsonf(json, "{'type':%s", kind_names[block->kind]);
    if (block->kind == KIND_CALL)
        dsh_jsonf(json, "%p", &block->text.str);
    else
        dsh_jsonf(json, "'text':%.*s", (int)block->text.len, block->text.ptr ?: "");
    if (block->opaque.len)
        dsh_jsonf(json, "'opaque':%p", &block->opaque.str);
    dsh_jsonf(json, "}");
}

void reply_write(const struct reply *reply, bool whole, dsh_buf *json)
{
    bool calls = whole && !reply->cut_off && reply->call_ids;
    const char *finish = calls ? "tool-calls" : "stop";

    dsh_jsonf(json, "{'content':[");
    for (guint i = 0; i < reply->blocks->len; i++)
        if (calls || block_at(reply, i)->kind != KIND_CALL)
            block_write(block_at(reply, i), json);
    dsh_jsonf(json, "]");
    if (whole && reply->usage.len)
        dsh_jsonf(json, "'usage':%p", &reply->usage.str);
    dsh_jsonf(json, "'finish':%s}", reply->cut_off ? "max-tokens" : finish);
}
