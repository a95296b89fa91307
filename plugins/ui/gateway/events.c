/* Events as the mobile apps read them: flat while live, and as logged in a history. */
#include "gateway.h"

enum {
    PREVIEW_CHARACTERS = 400,
    CONVERSATION_CHARACTERS = 2000,
};

/* To be freed. */
static char *cut_text(const char *text, glong characters)
{
    if (g_utf8_strlen(text, -1) <= characters)
        return g_strdup(text);
    return g_strdup_printf("%.*s…", (int)(g_utf8_offset_to_pointer(text, characters) - text), text);
}

/* The apps need a turn and a step on these, though a call from the dock has neither. */
static bool needs_step(const char *type)
{
    return g_str_has_prefix(type, "assistant/") || g_str_has_prefix(type, "tool/") ||
           g_str_has_prefix(type, "step/");
}

/* A result that compaction has shortened is for the model; people have the whole one. */
static bool is_for_people(const dsh_event *event)
{
    return !dsh_same(event->type, DSH_EVENT_TOOL_RESULT) || !dsh_event_replaces(event);
}

static void copy_member(dsh_buf *json, dsh_str from, const char *key)
{
    dsh_str value = dsh_json_member(from, key);

    if (value.len)
        dsh_jsonf(json, "%s:%p", key, &value);
}

static void write_calls(const dsh_event *event, dsh_buf *json)
{
    dsh_jsonf(json, "'toolCalls':[");
    for (dsh_json_walk block = {.rest = dsh_json_member(dsh_event_message(event), "content")};
         dsh_json_next(&block);) {
        if (!dsh_json_member(block.value, "arguments").len)
            continue;
        dsh_jsonf(json, "{");
        for (const char *const *key = DSH_LIST("id", "name", "arguments"); *key; key++)
            copy_member(json, block.value, *key);
        dsh_jsonf(json, "}");
    }
    dsh_jsonf(json, "]");
}

static void write_message(const struct gateway *gateway, const dsh_event *event, dsh_buf *json)
{
    DSH_BUF(entry);

    gateway->transcript->entry(gateway->transcript, event, &entry);
    if (dsh_same(event->type, DSH_EVENT_TOOL_RESULT)) {
        g_autofree char *text = dsh_json_unquote(dsh_json_member(entry.str, "text"));
        g_autofree char *preview = cut_text(text ?: "", PREVIEW_CHARACTERS);

        copy_member(json, entry.str, "callId");
        copy_member(json, entry.str, "isError");
        dsh_jsonf(json, "'preview':%s", preview);
        return;
    }
    for (const char *const *key = DSH_LIST("text", "reasoning", "images"); *key; key++)
        copy_member(json, entry.str, *key);
    if (dsh_same(event->type, DSH_EVENT_ASSISTANT_MESSAGE))
        write_calls(event, json);
    else
        dsh_jsonf(json, "'source':%s",
                  dsh_str_is(dsh_json_member(entry.str, "kind"), "\"user\"") ? "user" : "plugin");
}

bool event_write_live(const struct gateway *gateway, const dsh_event *event, dsh_buf *json)
{
    const char *type = event->type;
    dsh_str data = event->data;

    dsh_jsonf(json, "{'type':%s", type);
    if (needs_step(type) || g_str_has_prefix(type, "turn/") || dsh_same(type, EVENT_CHANGES))
        dsh_jsonf(json, "'turn':%ld", dsh_json_count(data, "turn"));
    if (needs_step(type))
        dsh_jsonf(json, "'step':%ld", dsh_json_count(data, "step"));
    if (dsh_same(type, DSH_EVENT_ASSISTANT_CHUNK)) {
        dsh_str chunk = dsh_json_member(data, "chunk"), kind = dsh_json_member(chunk, "type");

        dsh_jsonf(json, "'chunkType':%p", &kind);
        copy_member(json, chunk, "text");
    } else if (dsh_list_has(DSH_LIST(DSH_EVENT_USER_MESSAGE, DSH_EVENT_ASSISTANT_MESSAGE,
                                     DSH_EVENT_TOOL_RESULT),
                            type)) {
        write_message(gateway, event, json);
    } else if (dsh_same(type, DSH_EVENT_TOOL_CALL)) {
        for (const char *const *key = DSH_LIST("callId", "name", "arguments"); *key; key++)
            copy_member(json, data, *key);
    } else if (dsh_same(type, DSH_EVENT_TURN_END)) {
        dsh_str kind = dsh_json_member(dsh_json_member(data, "reason"), "kind");

        dsh_jsonf(json, "'reason':%p", &kind);
    } else if (dsh_same(type, DSH_EVENT_SESSION_TITLE)) {
        copy_member(json, data, "title");
    }
    dsh_jsonf(json, "}");
    return is_for_people(event);
}

static int cut_long_text(G_GNUC_UNUSED void *data, dsh_str key, dsh_str text, dsh_buf *changed,
                         G_GNUC_UNUSED dsh_error *err)
{
    if (text.len <= CONVERSATION_CHARACTERS ||
        !(dsh_str_is(key, "text") || dsh_str_is(key, "diff")))
        return 0;
    g_autofree char *whole = g_strndup(text.ptr, text.len);
    g_autofree char *cut = cut_text(whole, CONVERSATION_CHARACTERS);

    dsh_buf_puts(changed, cut);
    return 1;
}

bool event_write_stored(const dsh_event *event, bool conversation, dsh_buf *json)
{
    dsh_str data = event->data;
    DSH_BUF(shorter);
    DSH_BUF(placed);

    if (!is_for_people(event) ||
        (conversation &&
         dsh_list_has(DSH_LIST(DSH_EVENT_ASSISTANT_CHUNK, DSH_EVENT_REQUEST_HEADER), event->type)))
        return false;
    if (conversation && dsh_same(event->type, DSH_EVENT_TOOL_RESULT) &&
        dsh_json_map_strings(data, cut_long_text, NULL, &shorter, NULL) > 0)
        data = shorter.str;
    if (needs_step(event->type) && data.len > 2 && !dsh_json_member(data, "turn").len) {
        dsh_buf_printf(&placed, "{\"turn\":0,\"step\":0,%.*s", (int)data.len - 1, data.ptr + 1);
        data = placed.str;
    }
    dsh_jsonf(json, "{'type':%s,'seq':%ld,'time':%ld,'data':%p}", event->type, event->seq,
              event->time, &data);
    return true;
}
