/* Turns the events of one stream into a reply. Prose is taken as it streams, and all else from
 * each item when it is done, since only then is its encrypted content whole. */
#include "responses.h"

static void take_usage(dsh_attempt *attempt, const cJSON *usage)
{
    const cJSON *input = dsh_json_get(usage, "input_tokens_details");
    const dsh_usage counts = {
        .input = dsh_json_int(usage, "input_tokens", 0),
        .output = dsh_json_int(usage, "output_tokens", 0),
        .cache_read = dsh_json_int(input, "cached_tokens", -1),
        .cache_write = dsh_json_int(input, "cache_write_tokens", -1),
        .reasoning =
            dsh_json_int(dsh_json_get(usage, "output_tokens_details"), "reasoning_tokens", -1),
    };

    if (cJSON_IsObject(usage))
        dsh_attempt_usage(attempt, &counts);
}

static void keep_members(dsh_attempt *attempt, const char *block_type, const cJSON *item,
                         const char *const *keys)
{
    DSH_BUF(kept);

    dsh_jsonf(&kept, "{");
    for (; *keys; keys++)
        if (dsh_json_get(item, *keys) && !cJSON_IsNull(dsh_json_get(item, *keys)))
            dsh_json_put(&kept, *keys, dsh_json_get(item, *keys));
    dsh_jsonf(&kept, "}");
    dsh_attempt_keep(attempt, block_type, kept.str);
}

static void end_message(dsh_attempt *attempt, const cJSON *item)
{
    struct events *events = attempt->state;

    DSH_JSON_EACH(part, dsh_json_get(item, "content")) {
        const char *text = dsh_json_string(part, "text", dsh_json_string(part, "refusal", NULL));

        if (!text)
            dsh_attempt_skip(attempt, dsh_json_string(part, "type", "unknown"));
        else if (!events->text_streamed)
            dsh_attempt_text(attempt, text);
    }
    events->text_streamed = false;
    keep_members(attempt, "text", item,
                 events->reasoning_lost ? DSH_LIST("phase") : DSH_LIST("id", "phase"));
}

/* With nothing stored, an item that is only an id would be refused, and so would the ids
 * after it. */
static void end_reasoning(dsh_attempt *attempt, const cJSON *item)
{
    struct events *events = attempt->state;
    const cJSON *content = dsh_json_get(item, "content");
    const cJSON *shown = cJSON_GetArraySize(content) ? content : dsh_json_get(item, "summary");

    DSH_JSON_EACH(part, events->reasoning_streamed ? NULL : shown)
        dsh_attempt_reasoning(attempt, dsh_json_string(part, "text", NULL));
    events->reasoning_streamed = false;
    if (*dsh_json_string(item, "encrypted_content", "") || cJSON_GetArraySize(content))
        keep_members(attempt, "reasoning", item,
                     DSH_LIST("type", "id", "summary", "content", "encrypted_content"));
    else
        events->reasoning_lost = true;
}

static void end_call(dsh_attempt *attempt, const cJSON *item)
{
    const struct events *events = attempt->state;

    attempt->stream->call(attempt->stream, dsh_json_string(item, "call_id", ""),
                          dsh_json_string(item, "name", ""),
                          dsh_str_of(dsh_json_string(item, "arguments", "")));
    if (!events->reasoning_lost)
        keep_members(attempt, "tool-call", item, DSH_LIST("id"));
}

static void end_item(dsh_attempt *attempt, const cJSON *item)
{
    struct events *events = attempt->state;
    const char *type = dsh_json_string(item, "type", "unknown");

    events->items_done++;
    attempt->progress++;
    if (dsh_same(type, "message"))
        end_message(attempt, item);
    else if (dsh_same(type, "reasoning"))
        end_reasoning(attempt, item);
    else if (dsh_same(type, "function_call"))
        end_call(attempt, item);
    else
        dsh_attempt_skip(attempt, type);
}

/* The last event repeats every item, and some servers give an item nowhere else. */
static int take_last(dsh_attempt *attempt, const cJSON *response, const char *type, dsh_error *err)
{
    const struct events *events = attempt->state;
    const char *status = dsh_json_string(response, "status", type + strlen("response."));
    int to_skip = events->items_done;

    DSH_JSON_EACH(item, dsh_json_get(response, "output"))
        if (to_skip-- <= 0)
            end_item(attempt, item);
    attempt->done = true;
    return dsh_attempt_end(
        attempt, dsh_json_string(dsh_json_get(response, "incomplete_details"), "reason", status),
        err);
}

static void take_delta(dsh_attempt *attempt, const cJSON *event, const char *type)
{
    struct events *events = attempt->state;
    const char *delta = dsh_json_string(event, "delta", "");

    if (dsh_list_has(DSH_LIST("response.output_text.delta", "response.refusal.delta"), type)) {
        events->text_streamed |= *delta != '\0';
        dsh_attempt_text(attempt, delta);
    } else if (g_str_has_prefix(type, "response.reasoning")) {
        events->reasoning_streamed |= *delta != '\0';
        dsh_attempt_reasoning(attempt, delta);
    } else {
        attempt->progress += *delta != '\0';
    }
}

int events_take(dsh_attempt *attempt, dsh_str bytes, dsh_error *err)
{
    if (dsh_str_is(bytes, "[DONE]"))
        return 0;
    const struct events *events = attempt->state;
    g_autoptr(cJSON) event = dsh_attempt_parse(attempt, bytes, err);
    const char *type = dsh_json_string(event, "type", "");
    const cJSON *response = dsh_json_get(event, "response");

    if (!event)
        return -1;
    take_usage(attempt, dsh_json_get(response, "usage"));
    if (dsh_list_has(DSH_LIST("error", "response.failed"), type) ||
        cJSON_IsObject(dsh_json_get(event, "error")))
        return dsh_attempt_refuse(attempt, bytes, err);
    if (dsh_list_has(DSH_LIST("response.completed", "response.incomplete"), type))
        return take_last(attempt, response, type, err);
    if (g_str_has_suffix(type, ".delta"))
        take_delta(attempt, event, type);
    else if (dsh_same(type, "response.output_item.done"))
        end_item(attempt, dsh_json_get(event, "item"));
    else if (dsh_same(type, "response.reasoning_summary_part.added") && events->reasoning_streamed)
        dsh_attempt_reasoning(attempt, "\n\n");
    return 0;
}
