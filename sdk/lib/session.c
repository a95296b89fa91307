#include <dshlib/session.h>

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

dsh_str dsh_event_message(const dsh_event *event)
{
    if (dsh_same(event->type, "user/message"))
        return event->data;
    return dsh_json_member(event->data, "message");
}

void dsh_message_text(const cJSON *message, dsh_buf *text)
{
    size_t start = text->len;

    DSH_JSON_EACH(block, dsh_json_get(message, "content")) {
        const char *type = dsh_json_string(block, "type", "");

        if (!dsh_same(type, "text") && !dsh_same(type, "tool-result"))
            continue;
        if (text->len > start)
            dsh_buf_putc(text, '\n');
        dsh_buf_puts(text, dsh_json_string(block, "text", ""));
        dsh_message_text(block, text);
    }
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

void dsh_message_write_result(dsh_buf *json, const char *call_id, dsh_str text, bool is_error)
{
    char id[DSH_UUID_SIZE];

    dsh_uuid(id);
    dsh_jsonf(json,
              "{'id':%s,'role':'user','source':{'kind':'tool','callId':%s},'content':["
              "{'type':'tool-result','toolCallId':%s,'isError':%i,'content':["
              "{'type':'text','text':%.*s}]}]}",
              id, call_id, call_id, is_error, DSH_STR_ARG(text));
}
