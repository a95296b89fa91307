/* A Responses request around its input. */
#include "responses.h"

enum {
    LEAST_OUTPUT_TOKENS = 16
};

static const char *const *efforts(G_GNUC_UNUSED const char *thinking)
{
    static const char *const levels[] = {"none", "minimal", "low", "medium",
                                         "high", "xhigh",   "max", NULL};

    return levels;
}

static void write_image(dsh_buf *out, const char *media_type, const char *base64)
{
    dsh_buf_printf(
        out, "{\"type\":\"input_image\",\"detail\":\"auto\",\"image_url\":\"data:%s;base64,%s\"}",
        media_type, base64);
}

static void write_head(G_GNUC_UNUSED const dsh_provider *provider, const dsh_llm_request *request,
                       dsh_buf *out)
{
    if (request->system.len)
        dsh_jsonf(out, "'instructions':%.*s", DSH_STR_ARG(request->system));
    dsh_jsonf(out, "'input':[");
}

static void write_reasoning(const char *style, const char *effort, dsh_buf *out)
{
    bool summary = dsh_same(style, "summary") && !dsh_same(effort, "none");

    if (dsh_same(style, "none"))
        return;
    dsh_jsonf(out, "'include':['reasoning.encrypted_content']");
    if (!*effort && !summary)
        return;
    dsh_jsonf(out, "'reasoning':{");
    if (*effort)
        dsh_jsonf(out, "'effort':%s", effort);
    if (summary)
        dsh_jsonf(out, "'summary':'auto'");
    dsh_jsonf(out, "}");
}

static void write_options(const dsh_provider *provider, const dsh_llm_request *request,
                          dsh_buf *out)
{
    const dsh_model *model = request->model;

    dsh_jsonf(out, "'store':false,'max_output_tokens':%ld",
              MAX(request->max_tokens, LEAST_OUTPUT_TOKENS));
    write_reasoning(dsh_provider_string(provider, model->id, "thinking", NULL), model->effort, out);
    /* It leads a session's requests to the machine that has their start in its cache. */
    if (request->session && dsh_provider_bool(provider, model->id, "cache", true))
        dsh_jsonf(out, "'prompt_cache_key':%s", request->session->id);
}

/* Strict is the default here, and would make every optional argument a required one. */
static void write_tool(dsh_buf *out, dsh_str tool)
{
    dsh_str name = dsh_json_member(tool, "name"), text = dsh_json_member(tool, "description");
    dsh_str schema = dsh_json_member(tool, "parameters");

    dsh_jsonf(out, "{'type':'function','name':%p,'description':%p,'parameters':%p,'strict':false}",
              &name, &text, &schema);
}

const dsh_protocol responses_protocol = {
    .name = "OpenAI's Responses",
    .path = "/responses",
    .own_members = DSH_LIST("input", "instructions", "max_output_tokens", "store",
                            "previous_response_id", "conversation"),
    .text_part = "input_text",
    .efforts = efforts,
    .write_user = responses_write_user,
    .write_assistant = responses_write_assistant,
    .write_image = write_image,
    .write_head = write_head,
    .write_options = write_options,
    .write_tool = write_tool,
    .state_size = sizeof(struct events),
    .take = events_take,
};
