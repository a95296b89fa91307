/* A connector for the my-plugin service. dshlib/api.h describes the requests and the paging. */
#include <dshlib.h>

/* Names what the call touches, before anything is decided. Policy can then refuse it, and audit
 * records it. The connector itself decides no access. A search has no id, and may show any item. */
static int claim_item(G_GNUC_UNUSED void *api, dsh_call *call, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    return dsh_call_claim(call, err, "my-plugin:item:%s", dsh_json_string(args, "id", "*"));
}

static int lookup(void *api, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const dsh_api_call get = {.path = DSH_LIST("items", dsh_json_string(args, "id", "")),
                              .cancel = call->cancel};

    return dsh_api_send(api, &get, value, err);
}

static int search(void *api, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const dsh_api_call get = {.path = DSH_LIST("items"),
                              .query = DSH_LIST("q", dsh_json_string(args, "query", NULL)),
                              .cancel = call->cancel};
    const dsh_api_paging paging = {DSH_PAGE_BY_CURSOR, .items = "items", .next = "next_cursor",
                                   .param = "cursor", .limit = dsh_json_int(args, "limit", 0)};

    return dsh_api_list(api, &get, &paging, value, err);
}

static int comment(void *api, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    DSH_BUF(body);

    dsh_jsonf(&body, "{'text':%s}", dsh_json_string(args, "text", ""));
    const dsh_api_call post = {"POST",
                               DSH_LIST("items", dsh_json_string(args, "id", ""), "comments"),
                               .body = body.str, .cancel = call->cancel};

    return dsh_api_send(api, &post, value, err);
}

#define ID DSH_JSON("id": {"type": "string", "minLength": 1, "description": "The item's id"})
#define AN_OBJECT DSH_JSON({"type": "object"})
#define TEXT DSH_JSON("text": {"type": "string", "minLength": 1})
#define QUERY DSH_JSON("query": {"type": "string"})
#define LIMIT DSH_JSON("limit": {"type": "integer", "minimum": 1, "maximum": 500, "default": 20})

/* A tool that changes something takes DSH_RISK_WRITE, and then needs an approval. */
static const dsh_tool tools[] = {
    {"my_plugin_lookup", "Get one item from my-plugin by its id.", DSH_ARGS(("id"), ID),
     .output_schema = AN_OBJECT, .risk = DSH_RISK_READ, .flags = DSH_TOOL_EXTERNAL,
     .prepare = claim_item, .run = lookup},
    {"my_plugin_search", "Find items in my-plugin.", DSH_ARGS((), QUERY "," LIMIT),
     .risk = DSH_RISK_READ, .flags = DSH_TOOL_EXTERNAL, .prepare = claim_item, .run = search},
    {"my_plugin_comment", "Comment on an item in my-plugin.", DSH_ARGS(("id", "text"), ID "," TEXT),
     .risk = DSH_RISK_WRITE, .flags = DSH_TOOL_EXTERNAL, .prepare = claim_item, .run = comment},
};

DSH_CONNECTOR("my-plugin", "Finds, reads and comments on items in my-plugin", tools);
