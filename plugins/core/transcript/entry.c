/* What each type of event looks like to a person. */
#include "transcript.h"

enum {
    MAX_TOOL_TEXT_BYTES = 16 * 1024
};

/* Appends the kind and the members that go with it; or nothing, and returns false. */
typedef bool entry_writer(const cJSON *data, dsh_buf *json);

static void write_cut(dsh_buf *json, const char *key, dsh_str text)
{
    dsh_str kept = dsh_text_head(text, MAX_TOOL_TEXT_BYTES);
    g_autofree char *shown =
        g_strdup_printf("%.*s%s", DSH_STR_ARG(kept), kept.len < text.len ? "…" : "");

    dsh_jsonf(json, "%s:%s", key, shown);
}

static bool write_message(const cJSON *data, dsh_buf *json)
{
    const cJSON *source = dsh_json_get(data, "source");
    const char *kind = dsh_json_string(source, "kind", "user");
    DSH_BUF(text);

    if (!dsh_same(kind, "user") && !dsh_json_bool(source, "request", false)) {
        dsh_message_text(data, &text);
        dsh_jsonf(json, "'kind':'context','text':%s,'source':%s", text.ptr,
                  dsh_json_string(source, "context", dsh_json_string(source, "plugin", kind)));
        return true;
    }
    dsh_jsonf(json, "'kind':'user','references':[");
    DSH_JSON_EACH(block, dsh_json_get(data, "content")) {
        const char *typed = dsh_json_string(block, "text", "");

        if (dsh_json_get(block, "reference"))
            dsh_json_print(json, dsh_json_get(block, "reference"));
        else if (*typed)
            dsh_buf_printf(&text, "%s%s", text.len ? "\n" : "", typed);
    }
    dsh_jsonf(json, "],'text':%s,'images':[", text.ptr);
    DSH_JSON_EACH(block, dsh_json_get(data, "content"))
        if (dsh_json_get(block, "attachment"))
            dsh_json_print(json, dsh_json_get(block, "attachment"));
    dsh_jsonf(json, "]");
    return true;
}

static bool write_chunk(const cJSON *data, dsh_buf *json)
{
    const cJSON *chunk = dsh_json_get(data, "chunk");
    const char *text = dsh_json_string(chunk, "text", "");
    bool reasons = dsh_same(dsh_json_string(chunk, "type", NULL), "reasoning-delta");

    dsh_jsonf(json, "'kind':'delta','text':%s,'reasoning':%s", reasons ? "" : text,
              reasons ? text : "");
    return *text;
}

static bool write_reply(const cJSON *data, dsh_buf *json)
{
    const cJSON *message = dsh_json_get(data, "message");
    DSH_BUF(text);
    DSH_BUF(reasoning);

    dsh_message_text(message, &text);
    DSH_JSON_EACH(block, dsh_json_get(message, "content"))
        if (dsh_same(dsh_json_string(block, "type", NULL), "reasoning"))
            dsh_buf_puts(&reasoning, dsh_json_string(block, "text", ""));
    dsh_jsonf(json, "'kind':'assistant','text':%s,'reasoning':%s,'interrupted':%i", text.ptr,
              reasoning.ptr, dsh_json_bool(data, "interrupted", false));
    if (dsh_json_get(data, "usage")) {
        dsh_jsonf(json, "'usage':");
        dsh_json_print(json, dsh_json_get(data, "usage"));
    }
    return true;
}

static bool write_call(const cJSON *data, dsh_buf *json)
{
    dsh_str arguments = dsh_str_of(dsh_json_string(data, "arguments", ""));
    DSH_BUF(subject);

    dsh_call_subject(arguments, &subject);
    dsh_jsonf(json, "'kind':'call','callId':%s,'name':%s,'subject':%s",
              dsh_json_string(data, "callId", ""), dsh_json_string(data, "name", ""), subject.ptr);
    write_cut(json, "arguments", arguments);
    return true;
}

static bool write_result(const cJSON *data, dsh_buf *json)
{
    const cJSON *message = dsh_json_get(data, "message"), *meta = dsh_json_get(data, "meta");
    const cJSON *value = dsh_json_get(meta, "value");
    DSH_BUF(text);

    dsh_message_text(message, &text);
    dsh_jsonf(json, "'kind':'result','callId':%s,'name':%s,'isError':%i,'durationMs':%ld",
              dsh_json_string(dsh_json_get(message, "source"), "callId", ""),
              dsh_json_string(meta, "tool", ""), dsh_json_get(data, "error") != NULL,
              dsh_json_int(meta, "durationMs", 0));
    dsh_jsonf(json, "'failed':%i",
              dsh_json_get(data, "error") || dsh_json_int(value, "exit_code", 0) ||
                  dsh_json_int(value, "signal", 0) || dsh_json_bool(value, "timed_out", false));
    write_cut(json, "text", text.str);
    dsh_jsonf(json, "'value':");
    if (value)
        dsh_json_print(json, value);
    else
        dsh_jsonf(json, "{}");
    return true;
}

static bool write_end(const cJSON *data, dsh_buf *json)
{
    const cJSON *reason = dsh_json_get(data, "reason");
    const char *kind = dsh_json_string(reason, "kind", "");
    const char *plain = dsh_same(kind, "aborted") ? "Stopped." : "";

    if (dsh_same(kind, "interrupted"))
        plain = "dshc ended before this turn did.";
    dsh_jsonf(json, "'kind':'end','reason':%s,'text':%s", kind,
              dsh_json_string(dsh_json_get(reason, "error"), "message", plain));
    return true;
}

static bool write_retry(const cJSON *data, dsh_buf *json)
{
    g_autofree char *text = dsh_retry_text(data);

    dsh_jsonf(json, "'kind':'notice','level':'warning','voids':true,'text':%s", text);
    return true;
}

/* For any plugin: a session/notice {text, level?} event is shown and is not history. */
static bool write_notice(const cJSON *data, dsh_buf *json)
{
    dsh_jsonf(json, "'kind':'notice','level':%s,'text':%s", dsh_json_string(data, "level", "info"),
              dsh_json_string(data, "text", ""));
    return true;
}

/* A type without a writer is a notice of its label and one member. */
static const struct {
    const char *type;
    entry_writer *write;
    const char *label, *member;
} kinds[] = {
    {DSH_EVENT_ASSISTANT_CHUNK, .write = write_chunk},
    {DSH_EVENT_USER_MESSAGE, .write = write_message},
    {DSH_EVENT_ASSISTANT_MESSAGE, .write = write_reply},
    {DSH_EVENT_TOOL_CALL, .write = write_call},
    {DSH_EVENT_TOOL_RESULT, .write = write_result},
    {DSH_EVENT_TURN_END, .write = write_end},
    {DSH_EVENT_LLM_RETRY, .write = write_retry},
    {DSH_EVENT_SESSION_NOTICE, .write = write_notice},
    {DSH_EVENT_MODEL_SELECTED, NULL, "Model", "model"},
    {DSH_EVENT_SETUP_SELECTED, NULL, "Setup", "id"},
    {DSH_EVENT_PERMISSION_PRESET, NULL, "Permission", "preset"},
    {DSH_EVENT_SESSION_SPACE, NULL, "Space", "root"},
};

const char **entry_types(bool with_chunks)
{
    const char **types = g_new0(const char *, G_N_ELEMENTS(kinds) + 1);

    for (size_t from = !with_chunks, to = 0; from < G_N_ELEMENTS(kinds); from++)
        types[to++] = kinds[from].type;
    return types;
}

bool entry_write(G_GNUC_UNUSED const dsh_transcript_v1 *self, const dsh_event *event, dsh_buf *json)
{
    size_t index = 0, start = json->len;

    while (index < G_N_ELEMENTS(kinds) && !dsh_same(kinds[index].type, event->type))
        index++;
    if (index == G_N_ELEMENTS(kinds))
        return false;
    g_autoptr(cJSON) record = dsh_json_tree(event->line);
    const cJSON *data = dsh_json_get(record, "data");

    /* A shortened copy of a result is for the model; people have the whole one above. */
    if (dsh_same(event->type, DSH_EVENT_TOOL_RESULT) &&
        cJSON_IsObject(dsh_json_get(record, "surfaceOp")))
        return false;
    dsh_jsonf(json, "{'seq':%ld,'time':%ld", event->seq, event->time);
    for (const char *const *key = DSH_LIST("turn", "step"); *key; key++)
        if (dsh_json_get(data, *key))
            dsh_jsonf(json, "%s:%ld", *key, dsh_json_int(data, *key, 0));
    if (!kinds[index].write) {
        g_autofree char *text = g_strdup_printf("%s: %s", kinds[index].label,
                                                dsh_json_string(data, kinds[index].member, ""));

        dsh_jsonf(json, "'kind':'notice','level':'info','text':%s", text);
    } else if (!kinds[index].write(data, json)) {
        dsh_buf_set_len(json, start);
        return false;
    }
    dsh_jsonf(json, "}");
    return true;
}
