#include "reply.h"

enum {
    CHUNK_INTERVAL_MS = 30,
    MAX_CHUNK_BYTES = 64 * 1024,
    MAX_CALLS = 1024,
    IDLE_FLUSH_MS = 60 * 1000,
};

static bool reply_admit(struct reply *reply, size_t bytes)
{
    reply->bytes += bytes;
    return reply->bytes <= reply->max_bytes;
}

static void prose_add(struct reply *reply, struct prose *prose, dsh_str delta)
{
    if (!delta.len || !reply_admit(reply, delta.len))
        return;
    if (!prose->text.len)
        reply->blocks[reply->block_count++] = prose;
    dsh_buf_add(&prose->text, delta);
}

static void on_text(dsh_llm_stream *self, dsh_str delta)
{
    struct reply *reply = (struct reply *)self;

    prose_add(reply, &reply->text, delta);
}

static void on_reasoning(dsh_llm_stream *self, dsh_str delta)
{
    struct reply *reply = (struct reply *)self;

    prose_add(reply, &reply->reasoning, delta);
}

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
    dsh_jsonf(&reply->calls, "{'type':'tool-call','id':%s,'name':%s,'arguments':%.*s}", unique,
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

int reply_log_rest(struct reply *reply, dsh_error *err)
{
    const dsh_llm_request *request = reply->request;

    if (!request->session || request->turn <= 0)
        return 0;
    for (int index = 0; index < reply->block_count; index++) {
        struct prose *prose = reply->blocks[index];

        while (prose->logged < prose->text.len) {
            dsh_str rest = {prose->text.ptr + prose->logged, prose->text.len - prose->logged};
            dsh_str piece = dsh_text_head(rest, MAX_CHUNK_BYTES);

            if (dsh_session_log(request->session, err, DSH_EVENT_ASSISTANT_CHUNK,
                                "{'turn':%ld,'step':%ld,'chunk':{'type':%s,'index':%d,"
                                "'text':%.*s}}",
                                request->turn, request->step,
                                prose == &reply->text ? "text-delta" : "reasoning-delta", index,
                                DSH_STR_ARG(piece)) < 0)
                return -1;
            prose->logged += piece.len;
        }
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
    if (reply->text.logged == reply->text.text.len &&
        reply->reasoning.logged == reply->reasoning.text.len)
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
        .text.type = "text",
        .reasoning.type = "reasoning",
        .max_bytes = max_bytes,
    };
}

void reply_clear(struct reply *reply)
{
    dsh_buf_free(&reply->text.text);
    dsh_buf_free(&reply->reasoning.text);
    dsh_buf_free(&reply->calls);
    dsh_buf_free(&reply->usage);
    g_clear_pointer(&reply->call_ids, g_hash_table_unref);
}

/* DeepSeek's own call syntax, which a server sometimes fails to parse. An answer that only talks
 * about it has it in backticks. */
static bool holds_call_markup(const char *text)
{
    static const char markup[] = "<｜DSML｜";
    bool fenced = false;

    if (!strstr(text, markup))
        return false;
    for (dsh_str rest = dsh_str_of(text), line; dsh_text_next_line(&rest, &line);) {
        const char *found = memmem(line.ptr, line.len, markup, strlen(markup));

        if (memmem(line.ptr, line.len, "```", strlen("```")))
            fenced = !fenced;
        else if (found && !fenced && !memchr(line.ptr, '`', (size_t)(found - line.ptr)))
            return true;
    }
    return false;
}

int reply_check(const struct reply *reply, dsh_error *err)
{
    const char *text = reply->text.text.ptr ?: "";

    if (check_size(reply, err) < 0)
        return -1;
    if (reply->cut_off || reply->calls.len)
        return 0;
    if (!text[strspn(text, " \t\r\n")])
        return dsh_fail(err, "empty_reply",
                        "the model gave an empty reply; send the message again, or reword it");
    if (holds_call_markup(text))
        return dsh_fail(err, "malformed_reply",
                        "the model wrote a tool call as text (DSML markup), so nothing ran; send "
                        "the message again, or turn on the server's tool-call parser");
    return 0;
}

void reply_write(const struct reply *reply, bool whole, dsh_buf *json)
{
    bool calls = whole && !reply->cut_off && reply->calls.len;
    const char *finish = calls ? "tool-calls" : "stop";

    dsh_jsonf(json, "{'content':[");
    for (int i = 0; i < reply->block_count; i++)
        dsh_jsonf(json, "{'type':%s,'text':%.*s}", reply->blocks[i]->type,
                  DSH_STR_ARG(reply->blocks[i]->text));
    if (calls)
        dsh_jsonf(json, "%p", &reply->calls.str);
    dsh_jsonf(json, "]");
    if (reply->usage.len)
        dsh_jsonf(json, "'usage':%p", &reply->usage.str);
    dsh_jsonf(json, "'finish':%s}", reply->cut_off ? "max-tokens" : finish);
}
