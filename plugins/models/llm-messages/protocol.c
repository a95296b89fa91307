/* A Messages request around its messages. */
#include "messages.h"

#define BREAKPOINT "'cache_control':{'type':'ephemeral'}"

enum {
    LEAST_BUDGET = 1024
};

static const char *const levels[] = {"off", "low", "medium", "high", "xhigh", "max", NULL};

static const char *const *efforts(G_GNUC_UNUSED const char *thinking)
{
    return levels;
}

static void write_image(dsh_buf *out, const char *media_type, const char *base64)
{
    dsh_jsonf(out, "{'type':'image','source':{'type':'base64','media_type':%s,'data':%s}}",
              media_type, base64);
}

static bool caches(const dsh_provider *provider, const dsh_llm_request *request)
{
    return dsh_provider_bool(provider, request->model->id, "cache", true);
}

/* This breakpoint covers the tools and the prompt, which other sessions share. */
static void write_head(const dsh_provider *provider, const dsh_llm_request *request, dsh_buf *out)
{
    if (request->system.len) {
        dsh_jsonf(out, "'system':[{'type':'text','text':%.*s", DSH_STR_ARG(request->system));
        if (caches(provider, request))
            dsh_jsonf(out, BREAKPOINT);
        dsh_jsonf(out, "}]");
    }
    dsh_jsonf(out, "'messages':[");
}

/* Each level doubles the budget, which must leave room for the answer. */
static void write_budget(const dsh_llm_request *request, dsh_buf *out)
{
    int64_t budget = 2L * LEAST_BUDGET;

    for (const char *const *level = levels; *level && !dsh_same(*level, request->model->effort);
         level++)
        budget *= 2;
    budget = MIN(budget, request->max_tokens * 3 / 4);
    if (budget >= LEAST_BUDGET)
        dsh_jsonf(out, "'thinking':{'type':'enabled','budget_tokens':%ld}", budget);
}

static void write_thinking(const dsh_provider *provider, const dsh_llm_request *request,
                           dsh_buf *out)
{
    const char *effort = request->model->effort;
    const char *style = dsh_provider_string(provider, request->model->id, "thinking", NULL);

    if (dsh_list_has(DSH_LIST("off", "none"), effort)) {
        dsh_jsonf(out, "'thinking':{'type':'disabled'}");
    } else if (*effort && dsh_same(style, "budget")) {
        write_budget(request, out);
    } else if (*effort || dsh_same(style, "adaptive")) {
        dsh_jsonf(out, "'thinking':{'type':'adaptive','display':'summarized'}");
        if (*effort)
            dsh_jsonf(out, "'output_config':{'effort':%s}", effort);
    }
}

/* The server puts this breakpoint on the last block itself, so no earlier byte has to change. */
static void write_options(const dsh_provider *provider, const dsh_llm_request *request,
                          dsh_buf *out)
{
    dsh_jsonf(out, "'max_tokens':%ld", request->max_tokens);
    if (caches(provider, request))
        dsh_jsonf(out, BREAKPOINT);
    write_thinking(provider, request, out);
}

static void write_tool(dsh_buf *out, dsh_str tool)
{
    dsh_str name = dsh_json_member(tool, "name"), text = dsh_json_member(tool, "description");
    dsh_str schema = dsh_json_member(tool, "parameters");
    DSH_BUF(typed);

    dsh_json_with(&typed, schema, "type", dsh_str_of("\"object\""));
    dsh_jsonf(out, "{'name':%p,'description':%p,'input_schema':%p}", &name, &text, &typed.str);
}

const dsh_protocol messages_protocol = {
    .name = "Anthropic's Messages",
    .path = "/messages",
    .key_header = "x-api-key",
    .headers = DSH_LIST("anthropic-version: 2023-06-01"),
    .own_members = DSH_LIST("messages", "system", "max_tokens"),
    .text_part = "text",
    .efforts = efforts,
    .write_user = messages_write_user,
    .write_assistant = messages_write_assistant,
    .write_image = write_image,
    .write_head = write_head,
    .write_options = write_options,
    .write_tool = write_tool,
    .state_size = sizeof(struct events),
    .take = events_take,
    .finish = events_finish,
    .clear = events_clear,
};
