/* Looks items up in the my-plugin service. */
#include <dshlib.h>

/* Names what the call touches, before anything is decided. Policy can then refuse it, and audit
 * records it. The connector itself decides no access. */
static int lookup_prepare(G_GNUC_UNUSED void *data, dsh_call *call, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    return dsh_call_claim(call, err, "my-plugin:item:%s", dsh_json_string(args, "id", ""));
}

static int lookup_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const dsh_api *api = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *id = dsh_json_string(args, "id", "");
    DSH_BUF(item);

    if (dsh_api_request(api, "GET", DSH_LIST("items", id), dsh_str_of(""), call->cancel, &item,
                        err) < 0)
        return -1;
    dsh_jsonf(value, "{'id':%s,'item':%p}", id, &item.str);
    return 0;
}

static const char lookup_input[] = DSH_JSON({"type": "object", "required": ["id"], "properties": {
    "id": {"type": "string", "minLength": 1, "maxLength": 200, "description": "The item's id"}}});

static const char lookup_output[] =
    DSH_JSON({"type": "object", "required": ["id", "item"],
    "properties": {"id": {"type": "string"}, "item": {"type": "object"}}});

/* A tool that changes something takes DSH_RISK_WRITE, and then needs an approval. */
static const dsh_tool tools[] = {
    {
        .name = "my_plugin_lookup",
        .description = "Get one item from my-plugin by its id.",
        .input_schema = lookup_input,
        .output_schema = lookup_output,
        .risk = DSH_RISK_READ,
        .flags = DSH_TOOL_EXTERNAL,
        .prepare = lookup_prepare,
        .run = lookup_run,
    },
};

/* State lives in the row and not in globals, so that two rows can load this library. */
static int start(dsh_ctx *ctx, dsh_error *err)
{
    dsh_api *api = dsh_ctx_alloc(ctx, sizeof *api);

    if (dsh_api_init(api, ctx, err) < 0)
        return -1;
    return dsh_ctx_add_tools(ctx, tools, G_N_ELEMENTS(tools), api, err);
}

static const char config_schema[] = DSH_JSON({"type": "object",
    "required": ["base_url", "token_ref"], "properties": {
    "base_url": {"type": "string", "description": "The service's URL: HTTPS, or loopback"},
    "token_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$",
        "description": "The name of the credential, never its value"}}});

DSH_PLUGIN(.id = "my-plugin", .summary = "Looks items up in my-plugin",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1),
           .config_schema = config_schema, .start = start);
