#include <dshlib/agent.h>

int dsh_agent_tell(dsh_ctx *ctx, dsh_session *session, dsh_delivery delivery, dsh_error *err,
                   const char *format, ...)
{
    const dsh_agent_v1 *agent = ctx->service(ctx, DSH_AGENT_V1);
    DSH_BUF(text);
    DSH_BUF(message);
    va_list args;

    va_start(args, format);
    g_autofree char *body = g_strdup_vprintf(format, args);

    va_end(args);
    dsh_buf_printf(&text, "<context>%s</context>", body);
    dsh_message_write(&message, text.str, ctx->row);
    return agent->send(agent, session, message.str, delivery, err);
}

int dsh_ask_user(dsh_ctx *ctx, dsh_session *session, const dsh_question *question,
                 dsh_cancel *cancel, dsh_buf *said, dsh_error *err)
{
    const dsh_asks_v1 *asks = ctx->service(ctx, DSH_ASKS_V1);
    DSH_BUF(request);
    DSH_BUF(json);

    dsh_jsonf(&request, "{'questions':[{'id':%s,'header':%s,'question':%s", ctx->row,
              question->header, question->text);
    if (question->detail)
        dsh_jsonf(&request, "'detail':%s", question->detail);
    if (question->intent)
        dsh_jsonf(&request, "'intent':{'kind':%s,'approve':%s}", question->intent, question->yes);
    dsh_jsonf(&request, "'options':[{'label':%s},{'label':%s}]}]}", question->yes, question->no);
    if (asks->ask(asks, session, "question", request.str, cancel, &json, err) < 0)
        return -1;
    g_autoptr(cJSON) tree = dsh_json_tree(json.str);
    const cJSON *answer = cJSON_GetArrayItem(dsh_json_get(tree, "answers"), 0);

    dsh_buf_puts(said, dsh_json_string(answer, "custom", ""));
    return dsh_json_has_string(dsh_json_get(answer, "selected"), question->yes);
}

bool dsh_session_compacted_since(dsh_session *session, const char *type)
{
    int64_t seq = session->latest(session, type, NULL);

    return seq >= 0 && session->latest(session, DSH_EVENT_COMPACTION_SUMMARY, NULL) > seq;
}
