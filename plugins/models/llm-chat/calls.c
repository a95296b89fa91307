/* Puts a reply's calls together from their fragments. */
#include "chat.h"

enum {
    MAX_CALLS = 4096,
    NO_INDEX = -1,
};

struct call {
    int64_t index;
    char *id, *name; /* NULL until a fragment gives one that is not empty */
    dsh_buf arguments;
    dsh_buf extra; /* Gemini's extra_content, which holds its signature */
};

static void call_free(void *data)
{
    struct call *call = data;

    g_free(call->id);
    g_free(call->name);
    dsh_buf_free(&call->arguments);
    dsh_buf_free(&call->extra);
    g_free(call);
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

int calls_take(dsh_attempt *attempt, const cJSON *fragment, dsh_error *err)
{
    struct deltas *deltas = attempt->state;
    const cJSON *function = dsh_json_get(fragment, "function") ?: fragment;
    const cJSON *arguments = dsh_json_get(function, "arguments");
    const cJSON *extra = dsh_json_get(fragment, "extra_content");
    const char *id = non_empty(fragment, "id"), *name = non_empty(function, "name");
    DSH_BUF(text);

    if (cJSON_IsObject(arguments))
        dsh_json_print(&text, arguments);
    else
        dsh_buf_puts(&text, cJSON_GetStringValue(arguments));
    if (!id && !name && !text.len && !cJSON_IsObject(extra))
        return 0;
    if (!deltas->calls)
        deltas->calls = g_ptr_array_new_with_free_func(call_free);
    struct call *call =
        call_find(deltas->calls, dsh_json_int(fragment, "index", NO_INDEX), id, name);

    call->id = call->id ?: g_strdup(id);
    call->name = call->name ?: g_strdup(name);
    dsh_buf_add(&call->arguments, text.str);
    if (cJSON_IsObject(extra)) {
        dsh_buf_set_len(&call->extra, 0);
        dsh_json_print(&call->extra, extra);
    }
    if (deltas->calls->len > MAX_CALLS)
        return dsh_fail(err, "reply_too_large",
                        "the model's reply passed %d calls; ask for less at once", MAX_CALLS);
    return dsh_attempt_hold(
        attempt,
        text.len + dsh_str_of(id).len + dsh_str_of(name).len + (extra ? call->extra.len : 0), err);
}

int calls_hand_over(dsh_attempt *attempt)
{
    const struct deltas *deltas = attempt->state;
    int count = 0;

    for (guint i = 0; deltas->calls && i < deltas->calls->len; i++) {
        const struct call *call = deltas->calls->pdata[i];

        if (!call->name && !call->arguments.len)
            continue;
        count++;
        attempt->stream->call(attempt->stream, call->id ?: "", call->name ?: "",
                              call->arguments.str);
        if (call->extra.len)
            dsh_attempt_keep(attempt, "tool-call", call->extra.str);
    }
    return count;
}
