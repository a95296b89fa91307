#include <dshlib/session.h>

enum {
    BYTES_PER_TOKEN = 4,
    TOKENS_PER_IMAGE = 1500,
};

#undef dsh_session_log
int dsh_session_log(dsh_session *session, dsh_error *err, const char *type, const char *format, ...)
{
    DSH_BUF(data);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&data, format, args);
    va_end(args);
    return session->append(session, type, data.str, err);
}

cJSON *dsh_session_latest(dsh_session *session, const char *type)
{
    DSH_BUF(data);

    if (session)
        session->latest(session, type, &data);
    return dsh_json_tree(data.str);
}

int64_t dsh_session_turn(dsh_session *session, const char *type)
{
    DSH_BUF(data);

    return session->latest(session, type, &data) < 0 ? 0 : dsh_json_count(data.str, "turn");
}

char *dsh_session_project(dsh_session *session)
{
    g_autoptr(cJSON) project = dsh_session_latest(session, DSH_EVENT_SESSION_PROJECT);

    return g_strdup(dsh_json_string(project, "root", session->root(session)));
}

cJSON *dsh_session_setting(dsh_session *session, const char *type)
{
    return session ? dsh_session_latest(session->owner(session), type) : NULL;
}

void dsh_session_notice(dsh_session *session, const char *level, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    dsh_session_log(session, NULL, DSH_EVENT_SESSION_NOTICE, "{'level':%s,'text':%s}", level, text);
}

int dsh_session_history(dsh_session *session, dsh_event_visit *visit, void *data, dsh_error *err)
{
    dsh_history_cursor cursor = {0};
    int stale = 1;

    while (stale > 0)
        stale = session->history(session, &cursor, visit, data, err);
    return stale;
}

bool dsh_event_replaces(const dsh_event *event)
{
    return dsh_str_is(dsh_text_head(dsh_json_member(event->line, "surfaceOp"), 1), "{");
}

dsh_str dsh_event_message(const dsh_event *event)
{
    if (dsh_same(event->type, DSH_EVENT_USER_MESSAGE))
        return event->data;
    return dsh_json_member(event->data, "message");
}

void dsh_message_text(const cJSON *message, dsh_buf *text)
{
    size_t start = text->len;
    const char *type = "";

    DSH_JSON_EACH(block, dsh_json_get(message, "content")) {
        /* Reasoning can come in the middle of a sentence. */
        bool goes_on = dsh_same(type, "reasoning");

        type = dsh_json_string(block, "type", "");
        if (!dsh_same(type, "text") && !dsh_same(type, "tool-result"))
            continue;
        if (text->len > start && !goes_on)
            dsh_buf_putc(text, '\n');
        dsh_buf_puts(text, dsh_json_string(block, "text", ""));
        dsh_message_text(block, text);
    }
}

bool dsh_message_is_from(dsh_str reply, const char *row)
{
    g_autofree char *provider =
        dsh_json_unquote(dsh_json_member(dsh_json_member(reply, "source"), "provider"));

    return dsh_same(provider, row);
}

/* Inside a string the quotes would be escaped. */
bool dsh_message_has_opaque(dsh_str message)
{
    return message.len && memmem(message.ptr, message.len, "\"opaque\":", strlen("\"opaque\":"));
}

int64_t dsh_usage_input(dsh_str usage)
{
    return dsh_json_count(usage, "inputTokens") + dsh_json_count(usage, "cacheReadTokens") +
           dsh_json_count(usage, "cacheWriteTokens");
}

int64_t dsh_text_tokens(dsh_str text)
{
    return (int64_t)text.len / BYTES_PER_TOKEN;
}

int64_t dsh_message_tokens(dsh_str message)
{
    dsh_str rest = dsh_json_member(message, "content"), image = dsh_str_of("\"attachmentId\"");
    int64_t tokens = dsh_text_tokens(rest);

    /* A signature is much longer than the tokens that it stands for. */
    if (dsh_message_has_opaque(rest))
        for (dsh_json_walk block = {.rest = rest}; dsh_json_next(&block);)
            tokens -= dsh_text_tokens(dsh_json_member(block.value, "opaque")) * 3 / 4;
    /* Inside a string the quotes would be escaped, so this finds only real blocks. */
    for (const char *at; rest.len && (at = memmem(rest.ptr, rest.len, image.ptr, image.len));) {
        rest = (dsh_str){at + 1, rest.len - (size_t)(at + 1 - rest.ptr)};
        tokens += TOKENS_PER_IMAGE;
    }
    return tokens;
}

void dsh_message_write(dsh_buf *json, dsh_str text, const char *plugin)
{
    char id[DSH_UUID_SIZE];

    dsh_uuid(id);
    dsh_jsonf(json, "{'id':%s,'role':'user','content':[{'type':'text','text':%.*s}]", id,
              DSH_STR_ARG(text));
    if (plugin)
        dsh_jsonf(json, "'source':{'kind':'plugin','plugin':%s}}", plugin);
    else
        dsh_jsonf(json, "'source':{'kind':'user'}}");
}

/* Leaves the list of the result's blocks open. */
static void open_result(dsh_buf *json, const char *call_id, dsh_str text, bool is_error)
{
    char id[DSH_UUID_SIZE];

    dsh_uuid(id);
    dsh_jsonf(json,
              "{'id':%s,'role':'user','source':{'kind':'tool','callId':%s},'content':["
              "{'type':'tool-result','toolCallId':%s,'isError':%i,'content':["
              "{'type':'text','text':%.*s}",
              id, call_id, call_id, is_error, DSH_STR_ARG(text));
}

void dsh_message_write_result(dsh_buf *json, const char *call_id, dsh_str text, bool is_error)
{
    open_result(json, call_id, text, is_error);
    dsh_jsonf(json, "]}]}");
}

void dsh_message_write_image_result(dsh_buf *json, const char *call_id, dsh_str text,
                                    dsh_str attachment)
{
    open_result(json, call_id, text, false);
    if (*attachment.ptr != '[')
        dsh_jsonf(json, "{'type':'image','attachment':%p}", &attachment);
    for (dsh_json_walk walk = {.rest = attachment}; *attachment.ptr == '[' && dsh_json_next(&walk);)
        dsh_jsonf(json, "{'type':'image','attachment':%p}", &walk.value);
    dsh_jsonf(json, "]}]}");
}
