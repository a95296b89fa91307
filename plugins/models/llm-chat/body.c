/* The parts of a request around its history. All that can change between two steps comes after
 * the messages, so a request starts with the bytes of the one before. */
#include "chat.h"

static void write_tools(dsh_buf *out, dsh_str tools)
{
    dsh_json_walk walk = {.rest = tools};

    if (!dsh_json_next(&walk))
        return;
    dsh_jsonf(out, "'tools':[");
    do
        dsh_jsonf(out, "{'type':'function','function':%p}", &walk.value);
    while (dsh_json_next(&walk));
    dsh_jsonf(out, "]");
}

/* A member of extra_body wins over the session's effort. */
static void write_effort(dsh_buf *out, const char *style, const char *effort, const cJSON *extra)
{
    bool switched = dsh_same(style, "deepseek"), off = switched && dsh_same(effort, "off");

    if (!*effort || dsh_same(style, "none"))
        return;
    if (switched && !dsh_json_get(extra, "thinking"))
        dsh_jsonf(out, "'thinking':{'type':%s}", off ? "disabled" : "enabled");
    if (!off && !dsh_json_get(extra, "reasoning_effort"))
        dsh_jsonf(out, "'reasoning_effort':%s", effort);
}

static void write_tail(dsh_buf *out, const struct chat *chat, const dsh_llm_request *request)
{
    const cJSON *extra = dsh_json_get(chat->config, "extra_body");

    dsh_jsonf(out, "],'stream':true,'stream_options':{'include_usage':true},%s:%ld",
              dsh_json_string(chat->config, "max_tokens_field", "max_tokens"),
              request->max_tokens ?: request->model->max_tokens);
    write_effort(out, chat->thinking, request->model->effort, extra);
    DSH_JSON_EACH(member, extra) {
        dsh_jsonf(out, "%s:", member->string);
        dsh_json_print(out, member);
    }
    write_tools(out, request->tools);
    dsh_jsonf(out, "}");
}

void body_init(struct body *body, const struct chat *chat, const dsh_llm_request *request)
{
    dsh_str history = request->messages;

    *body = (struct body){0};
    dsh_jsonf(&body->head, "{'model':%s,'messages':[", request->model->id);
    if (request->system.len)
        dsh_jsonf(&body->head, "{'role':'system','content':%.*s}", DSH_STR_ARG(request->system));
    else if (history.len)
        history = (dsh_str){history.ptr + strlen(","), history.len - strlen(",")};
    write_tail(&body->tail, chat, request);
    body->pieces[0] = body->head.str;
    body->pieces[1] = history;
    body->pieces[2] = body->tail.str;
}

void body_clear(struct body *body)
{
    dsh_buf_free(&body->head);
    dsh_buf_free(&body->tail);
}
