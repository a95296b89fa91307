#include "deltas.h"

enum {
    MAX_CALLS = 4096,
    MAX_CALL_BYTES = 64 << 20,
    NO_INDEX = -1,
};

struct call {
    int64_t index;
    char *id, *name; /* NULL until a fragment gives one that is not empty */
    dsh_buf arguments;
};

static void call_free(void *data)
{
    struct call *call = data;

    g_free(call->id);
    g_free(call->name);
    dsh_buf_free(&call->arguments);
    g_free(call);
}

static const char *non_empty(const cJSON *object, const char *key)
{
    const char *text = dsh_json_string(object, key, "");

    return *text ? text : NULL;
}

/* Some servers give every call the same index, or none; a new id with a name starts a call. */
static struct call *call_find(GPtrArray *calls, int64_t index, const char *id, const char *name)
{
    for (guint i = calls->len; i-- > 0;) {
        struct call *call = calls->pdata[i];
        bool other_id = id && call->id && !dsh_same(id, call->id);
        bool other_call = name && call->name && (other_id || (!id && index == NO_INDEX));

        if (call->index == index && !other_call)
            return call;
    }
    struct call *added = g_new0(struct call, 1);

    added->index = index;
    g_ptr_array_add(calls, added);
    return added;
}

static int take_fragment(struct deltas *deltas, const cJSON *fragment, dsh_error *err)
{
    const cJSON *function = dsh_json_get(fragment, "function");
    const cJSON *arguments = dsh_json_get(function, "arguments");
    const char *id = non_empty(fragment, "id"), *name = non_empty(function, "name");
    DSH_BUF(text);

    if (cJSON_IsObject(arguments))
        dsh_json_print(&text, arguments);
    else
        dsh_buf_puts(&text, cJSON_GetStringValue(arguments));
    if (!id && !name && !text.len)
        return 0;
    if (!deltas->calls)
        deltas->calls = g_ptr_array_new_with_free_func(call_free);
    struct call *call =
        call_find(deltas->calls, dsh_json_int(fragment, "index", NO_INDEX), id, name);

    deltas->progress++;
    deltas->call_bytes +=
        text.len + (call->id ? 0 : dsh_str_of(id).len) + (call->name ? 0 : dsh_str_of(name).len);
    call->id = call->id ?: g_strdup(id);
    call->name = call->name ?: g_strdup(name);
    dsh_buf_add(&call->arguments, text.str);
    if (deltas->calls->len > MAX_CALLS || deltas->call_bytes > MAX_CALL_BYTES)
        return dsh_fail(err, "reply_too_large",
                        "the model's reply passed %d calls or %d bytes of arguments; ask for less "
                        "at once",
                        MAX_CALLS, MAX_CALL_BYTES);
    return 0;
}

static void take_usage(struct deltas *deltas, const cJSON *usage)
{
    const cJSON *input = dsh_json_get(usage, "prompt_tokens_details");
    const cJSON *output = dsh_json_get(usage, "completion_tokens_details");
    int64_t prompt = dsh_json_int(usage, "prompt_tokens", 0);
    int64_t cached =
        dsh_json_int(usage, "prompt_cache_hit_tokens", dsh_json_int(input, "cached_tokens", -1));
    int64_t reasoning = dsh_json_int(output, "reasoning_tokens", -1);
    DSH_BUF(json);

    dsh_jsonf(&json, "{'inputTokens':%ld,'outputTokens':%ld", MAX(prompt - MAX(cached, 0), 0),
              MAX(dsh_json_int(usage, "completion_tokens", 0), 0));
    if (cached >= 0)
        dsh_jsonf(&json, "'cacheReadTokens':%ld", cached);
    if (reasoning >= 0)
        dsh_jsonf(&json, "'reasoningTokens':%ld", reasoning);
    dsh_jsonf(&json, "}");
    deltas->stream->usage(deltas->stream, json.str);
}

static int take_finish(struct deltas *deltas, const char *reason, dsh_error *err)
{
    const char *row = deltas->chat->ctx->row;

    if (dsh_same(reason, "content_filter"))
        return dsh_fail(err, "content_filter",
                        "'%s' stopped the reply with its content filter; reword the request", row);
    if (dsh_list_has(DSH_LIST("insufficient_system_resource", "aborted", "error"), reason)) {
        deltas->stream->retry(deltas->stream, 0);
        return dsh_fail(err, "server_error", "'%s' gave up on the reply (%s); try again later", row,
                        reason);
    }
    if (dsh_same(reason, "length"))
        deltas->stream->cut_off(deltas->stream);
    deltas->finished = true;
    return 0;
}

/* Nearly every event of a long reply differs from the one before only in its string. Knowing the
 * bytes around that string saves building a tree for each. */
static void frame_learn(struct deltas *deltas, dsh_str event, const char *member)
{
    if (dsh_json_check(event, NULL) < 0)
        return;
    dsh_json_walk choices = {.rest = dsh_json_member(event, "choices")};

    dsh_json_next(&choices);
    dsh_str string = dsh_json_member(dsh_json_member(choices.value, "delta"), member);
    size_t start = (size_t)(string.ptr - event.ptr), end = start + string.len;

    dsh_buf_set_len(&deltas->before, 0);
    dsh_buf_set_len(&deltas->after, 0);
    dsh_buf_add(&deltas->before, (dsh_str){event.ptr, start + strlen("\"")});
    dsh_buf_add(&deltas->after, (dsh_str){event.ptr + end - 1, event.len - end + 1});
    deltas->take_prose =
        dsh_same(member, "content") ? deltas->stream->text : deltas->stream->reasoning;
}

static bool frame_take(struct deltas *deltas, dsh_str event)
{
    dsh_str before = deltas->before.str, after = deltas->after.str;

    if (!deltas->take_prose || event.len <= before.len + after.len ||
        memcmp(event.ptr, before.ptr, before.len) != 0 ||
        memcmp(event.ptr + event.len - after.len, after.ptr, after.len) != 0)
        return false;
    dsh_str inside = {event.ptr + before.len, event.len - before.len - after.len};
    dsh_str string = {inside.ptr - 1, inside.len + 2};

    if (dsh_json_check(string, NULL) < 0)
        return false;
    g_autofree char *decoded =
        memchr(inside.ptr, '\\', inside.len) ? dsh_json_unquote(string) : NULL;

    deltas->take_prose(deltas->stream, decoded ? dsh_str_of(decoded) : inside);
    deltas->progress++;
    return true;
}

static int take_chunk(struct deltas *deltas, const cJSON *chunk, dsh_str event, dsh_error *err)
{
    const cJSON *choices = dsh_json_get(chunk, "choices"), *usage = dsh_json_get(chunk, "usage");
    const cJSON *choice = cJSON_IsArray(choices) ? choices->child : NULL;
    const cJSON *delta = dsh_json_get(choice, "delta");
    const cJSON *fragments = dsh_json_get(delta, "tool_calls");
    const char *thought = non_empty(delta, "reasoning_content") ? "reasoning_content" : "reasoning";
    const char *text = non_empty(delta, "content"), *reasoning = non_empty(delta, thought);
    const char *finish = non_empty(choice, "finish_reason");

    deltas->stream->reasoning(deltas->stream, dsh_str_of(reasoning));
    deltas->stream->text(deltas->stream, dsh_str_of(text));
    deltas->progress += text || reasoning;
    DSH_JSON_EACH(fragment, fragments)
        if (take_fragment(deltas, fragment, err) < 0)
            return -1;
    if (cJSON_IsObject(usage))
        take_usage(deltas, usage);
    else if (!text != !reasoning && !finish && !cJSON_GetArraySize(fragments))
        frame_learn(deltas, event, text ? "content" : thought);
    return finish ? take_finish(deltas, finish, err) : 0;
}

static int fail_broken(struct deltas *deltas, const char *fault, dsh_error *err)
{
    deltas->stream->retry(deltas->stream, 0);
    return dsh_fail(err, "bad_stream", "the reply from '%s' %s; try again, and check any proxy",
                    deltas->chat->ctx->row, fault);
}

int deltas_take(void *data, dsh_str event, dsh_error *err)
{
    struct deltas *deltas = data;

    deltas->done |= dsh_str_is(event, "[DONE]");
    if (deltas->done || frame_take(deltas, event))
        return 0;
    g_autoptr(cJSON) chunk = dsh_json_parse_prose(event, NULL);
    const cJSON *error = dsh_json_get(chunk, "error");

    if (!chunk)
        return fail_broken(deltas, "holds an event that is not whole JSON", err);
    if ((error && !cJSON_IsNull(error)) || dsh_same(non_empty(chunk, "object"), "error"))
        return refusal_report(deltas->chat, &(struct refusal){.body = event}, deltas->stream, err);
    return take_chunk(deltas, chunk, event, err);
}

int deltas_finish(struct deltas *deltas, dsh_error *err)
{
    if (!deltas->finished && !deltas->done)
        return fail_broken(deltas, "ended before it was complete", err);
    for (guint i = 0; deltas->calls && i < deltas->calls->len; i++) {
        const struct call *call = deltas->calls->pdata[i];

        if (call->name || call->arguments.len)
            deltas->stream->call(deltas->stream, call->id ?: "", call->name ?: "",
                                 call->arguments.str);
    }
    return 0;
}

void deltas_clear(struct deltas *deltas)
{
    g_clear_pointer(&deltas->calls, g_ptr_array_unref);
    dsh_buf_free(&deltas->before);
    dsh_buf_free(&deltas->after);
}
