/* Turns the events of one stream into a reply. */
#include "chat.h"

static void take_prose(dsh_attempt *attempt, bool is_text, dsh_str delta)
{
    struct deltas *deltas = attempt->state;

    if (!delta.len)
        return;
    attempt->progress++;
    if (is_text)
        markup_feed(&deltas->markup, delta);
    (is_text ? attempt->stream->text : attempt->stream->reasoning)(attempt->stream, delta);
}

/* Some servers count reasoning only in the total. */
static void take_usage(dsh_attempt *attempt, const cJSON *usage)
{
    const cJSON *input = dsh_json_get(usage, "prompt_tokens_details");
    const cJSON *output = dsh_json_get(usage, "completion_tokens_details");
    int64_t prompt = MAX(dsh_json_int(usage, "prompt_tokens", 0), 0);
    int64_t total = MAX(dsh_json_int(usage, "total_tokens", 0), 0);
    dsh_usage counts = {
        .input = prompt,
        .output = MAX(dsh_json_int(usage, "completion_tokens", 0), total - prompt),
        .cache_read =
            dsh_json_int(input, "cached_tokens", dsh_json_int(usage, "cached_tokens", -1)),
        .cache_write = dsh_json_int(input, "cache_write_tokens",
                                    dsh_json_int(usage, "cache_creation_input_tokens", -1)),
        .reasoning = dsh_json_int(output, "reasoning_tokens", -1),
    };

    counts.cache_read = dsh_json_int(usage, "prompt_cache_hit_tokens", counts.cache_read);
    dsh_attempt_usage(attempt, &counts);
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

    if (!string.len)
        return;
    size_t start = (size_t)(string.ptr - event.ptr), end = start + string.len;

    dsh_buf_set_len(&deltas->before, 0);
    dsh_buf_set_len(&deltas->after, 0);
    dsh_buf_add(&deltas->before, (dsh_str){event.ptr, start + strlen("\"")});
    dsh_buf_add(&deltas->after, (dsh_str){event.ptr + end - 1, event.len - end + 1});
    deltas->frames_text = dsh_same(member, "content");
}

static bool frame_take(dsh_attempt *attempt, dsh_str event)
{
    const struct deltas *deltas = attempt->state;
    dsh_str before = deltas->before.str, after = deltas->after.str;

    if (!before.len || event.len <= before.len + after.len ||
        memcmp(event.ptr, before.ptr, before.len) != 0 ||
        memcmp(event.ptr + event.len - after.len, after.ptr, after.len) != 0)
        return false;
    dsh_str inside = {event.ptr + before.len, event.len - before.len - after.len};
    dsh_str string = {inside.ptr - 1, inside.len + 2};

    if (dsh_json_check(string, NULL) < 0)
        return false;
    g_autofree char *decoded =
        memchr(inside.ptr, '\\', inside.len) ? dsh_json_unquote(string) : NULL;

    take_prose(attempt, deltas->frames_text, decoded ? dsh_str_of(decoded) : inside);
    return true;
}

/* Content is a string, a part, or an array of either. A part that is thinking holds the same. */
static int take_content(dsh_attempt *attempt, const cJSON *content, bool is_text, dsh_error *err)
{
    struct deltas *deltas = attempt->state;
    const cJSON *thinking = dsh_json_get(content, "thinking");
    const char *text = dsh_json_string(content, "text", dsh_json_string(content, "refusal", NULL));

    if (cJSON_IsArray(content)) {
        DSH_JSON_EACH(part, content)
            if (take_content(attempt, part, is_text, err) < 0)
                return -1;
    } else if (thinking) {
        deltas->reasoning_field = "content";
        if (take_content(attempt, thinking, false, err) < 0)
            return -1;
        return details_take(attempt, content, err) < 0 ? -1 : 0;
    } else if (text || cJSON_IsString(content)) {
        take_prose(attempt, is_text, dsh_str_of(text ?: content->valuestring));
    } else if (content && !cJSON_IsNull(content)) {
        dsh_attempt_skip(attempt, dsh_json_string(content, "type", "unknown"));
    }
    return 0;
}

/* Returns 1 if the delta had more than text or reasoning in a string. */
static int take_rest(dsh_attempt *attempt, const cJSON *delta, dsh_error *err)
{
    const cJSON *fragments = dsh_json_get(delta, "tool_calls");
    const cJSON *old_style = dsh_json_get(delta, "function_call");
    bool more =
        cJSON_GetArraySize(fragments) || cJSON_IsObject(old_style) || non_empty(delta, "refusal");
    int kept = details_take(attempt, delta, err);

    take_prose(attempt, true, dsh_str_of(non_empty(delta, "refusal")));
    for (const char *const *key = DSH_LIST("images", "audio"); *key; key++) {
        if (!cJSON_GetArraySize(dsh_json_get(delta, *key)))
            continue;
        dsh_attempt_skip(attempt, *key);
        more = true;
    }
    if (kept < 0 || calls_take(attempt, old_style, err) < 0)
        return -1;
    DSH_JSON_EACH(fragment, fragments)
        if (calls_take(attempt, fragment, err) < 0)
            return -1;
    return more || kept;
}

static const cJSON *find_usage(const cJSON *chunk, const cJSON *choice)
{
    const cJSON *places[] = {chunk, choice, dsh_json_get(chunk, "x_groq")};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (cJSON_IsObject(dsh_json_get(places[i], "usage")))
            return dsh_json_get(places[i], "usage");
    return NULL;
}

static int take_chunk(dsh_attempt *attempt, const cJSON *chunk, dsh_str event, dsh_error *err)
{
    struct deltas *deltas = attempt->state;
    const cJSON *choices = dsh_json_get(chunk, "choices");
    const cJSON *choice = cJSON_IsArray(choices) ? choices->child : NULL;
    const cJSON *delta = dsh_json_get(choice, "delta") ?: dsh_json_get(choice, "message");
    const cJSON *content = dsh_json_get(delta, "content"), *usage = find_usage(chunk, choice);
    const char *field = non_empty(delta, "reasoning_content") ? "reasoning_content" : "reasoning";
    const char *text = non_empty(delta, "content"), *reasoning = non_empty(delta, field);
    const char *finish = non_empty(choice, "finish_reason");

    if (reasoning)
        deltas->reasoning_field = field;
    take_prose(attempt, false, dsh_str_of(reasoning));
    if (take_content(attempt, content, true, err) < 0)
        return -1;
    int more = take_rest(attempt, delta, err);

    if (more < 0)
        return -1;
    if (usage)
        take_usage(attempt, usage);
    else if (!text != !reasoning && !more && !finish && !(content && content->child))
        frame_learn(deltas, event, text ? "content" : field);
    return finish ? dsh_attempt_end(attempt, finish, err) : 0;
}

static bool has_error(const cJSON *object)
{
    const cJSON *error = dsh_json_get(object, "error");

    return (error && !cJSON_IsNull(error)) || dsh_same(non_empty(object, "object"), "error");
}

int deltas_take(dsh_attempt *attempt, dsh_str event, dsh_error *err)
{
    attempt->done = dsh_str_is(event, "[DONE]");
    if (attempt->done || frame_take(attempt, event))
        return 0;
    g_autoptr(cJSON) chunk = dsh_attempt_parse(attempt, event, err);
    const cJSON *choice = cJSON_GetArrayItem(dsh_json_get(chunk, "choices"), 0);
    DSH_BUF(inner);

    if (!chunk)
        return -1;
    if (has_error(cJSON_IsArray(chunk) ? chunk->child : chunk))
        return dsh_attempt_refuse(attempt, event, err);
    if (!has_error(choice))
        return take_chunk(attempt, chunk, event, err);
    dsh_json_print(&inner, choice);
    return dsh_attempt_refuse(attempt, inner.str, err);
}

int deltas_finish(dsh_attempt *attempt, dsh_error *err)
{
    struct deltas *deltas = attempt->state;

    details_hand_over(attempt);
    if (calls_hand_over(attempt) || attempt->cut_off || !markup_finish(&deltas->markup))
        return 0;
    return dsh_fail(err, "malformed_reply",
                    "the model wrote a tool call as text (DSML markup), so nothing ran; send the "
                    "message again, or turn on the server's tool-call parser");
}

void deltas_clear(void *state)
{
    struct deltas *deltas = state;

    g_clear_pointer(&deltas->calls, g_ptr_array_unref);
    cJSON_Delete(deltas->members);
    dsh_buf_free(&deltas->markup.line);
    dsh_buf_free(&deltas->before);
    dsh_buf_free(&deltas->after);
}
