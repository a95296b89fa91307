/* A chat-completions request around its messages. */
#include "chat.h"

static const char *const *efforts(const char *thinking)
{
    static const char *const deepseek[] = {"off", "low", "high", "max", NULL};
    static const char *const usual[] = {"none", "minimal", "low", "medium",
                                        "high", "xhigh",   "max", NULL};

    return dsh_same(thinking, "deepseek") ? deepseek : usual;
}

static void write_image(dsh_buf *out, const char *media_type, const char *base64)
{
    dsh_buf_printf(out, "{\"type\":\"image_url\",\"image_url\":{\"url\":\"data:%s;base64,%s\"}}",
                   media_type, base64);
}

static void write_head(G_GNUC_UNUSED const dsh_provider *provider, const dsh_llm_request *request,
                       dsh_buf *out)
{
    dsh_jsonf(out, "'messages':[");
    if (request->system.len)
        dsh_jsonf(out, "{'role':'system','content':%.*s}", DSH_STR_ARG(request->system));
}

static void write_options(const dsh_provider *provider, const dsh_llm_request *request,
                          dsh_buf *out)
{
    const char *model = request->model->id, *effort = request->model->effort;
    bool switched = dsh_same(dsh_provider_string(provider, model, "thinking", NULL), "deepseek");
    bool off = switched && dsh_list_has(DSH_LIST("off", "none"), effort);

    if (dsh_provider_bool(provider, model, "ask_usage", true))
        dsh_jsonf(out, "'stream_options':{'include_usage':true}");
    dsh_jsonf(out, "%s:%ld", dsh_provider_string(provider, model, "max_tokens_field", "max_tokens"),
              request->max_tokens);
    if (*effort && switched)
        dsh_jsonf(out, "'thinking':{'type':%s}", off ? "disabled" : "enabled");
    if (*effort && !off)
        dsh_jsonf(out, "'reasoning_effort':%s", effort);
}

static void write_tool(dsh_buf *out, dsh_str tool)
{
    dsh_jsonf(out, "{'type':'function','function':%p}", &tool);
}

const dsh_protocol chat_protocol = {
    .name = "chat completions",
    .path = "/chat/completions",
    .own_members = DSH_LIST("messages", "stream_options", "max_tokens", "max_completion_tokens"),
    .text_part = "text",
    .efforts = efforts,
    .write_user = chat_write_user,
    .write_assistant = chat_write_assistant,
    .write_image = write_image,
    .write_head = write_head,
    .write_options = write_options,
    .write_tool = write_tool,
    .state_size = sizeof(struct deltas),
    .take = deltas_take,
    .finish = deltas_finish,
    .clear = deltas_clear,
};
