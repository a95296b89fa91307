/* The list of tools, and of the stages that plugins add to the pipeline. */
#include "tools.h"
#include <dsh/approvals.h>

enum {
    MAX_NAME_LENGTH = 64
};

static void registered_free(void *data)
{
    struct registered_tool *registered = data;

    cJSON_Delete(registered->input_schema);
    cJSON_Delete(registered->output_schema);
    g_free(registered->valid_schema);
    g_free(registered->portable_schema);
    g_free(registered);
}

static cJSON *parse_schema(const dsh_tool *tool, const char *text, dsh_error *err)
{
    if (tool->flags & DSH_TOOL_FOREIGN_SCHEMA)
        return dsh_json_parse(dsh_str_of(text), err);
    return dsh_schema_parse(text, err);
}

static int tools_add(G_GNUC_UNUSED const dsh_tools_v1 *self, dsh_ctx *owner, const dsh_tool *tool,
                     void *data, dsh_error *err)
{
    const char *name = tool->name ?: "";
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");

    if (!length || length > MAX_NAME_LENGTH || name[length])
        return dsh_fail(err, "invalid_tool",
                        "a tool's name is 1 to 64 letters, digits, '_' and '-', "
                        "and '%s' is not",
                        name);
    if (!tool->description || !tool->input_schema || !tool->run)
        return dsh_fail(err, "invalid_tool",
                        "the tool '%s' needs a description, an input schema "
                        "and a run function",
                        name);
    struct registered_tool *registered = g_new0(struct registered_tool, 1);

    owner->defer(owner, registered_free, registered);
    registered->tool = tool;
    if (!(registered->input_schema = parse_schema(tool, tool->input_schema, err)))
        return dsh_fail_prefix(err, "the input schema of the tool '%s': ", name);
    if (tool->flags & DSH_TOOL_FOREIGN_SCHEMA)
        repair_schema(registered);
    if (!dsh_same(dsh_json_string(registered->input_schema, "type", NULL), "object"))
        return dsh_fail(err, "invalid_tool",
                        "the input schema of the tool '%s' needs \"type\": "
                        "\"object\"",
                        name);
    registered->has_defaults =
        !(tool->flags & DSH_TOOL_FOREIGN_SCHEMA) && strstr(tool->input_schema, "\"default\"");
    if (tool->output_schema &&
        !(registered->output_schema = parse_schema(tool, tool->output_schema, err)))
        return dsh_fail_prefix(err, "the output schema of the tool '%s': ", name);
    return owner->add_hook(owner, TOOL_POINT, name, registered, data, err);
}

static void tools_remove(G_GNUC_UNUSED const dsh_tools_v1 *self, dsh_ctx *owner, const char *name)
{
    owner->remove_hook(owner, TOOL_POINT, name);
}

static int tools_add_hooks(G_GNUC_UNUSED const dsh_tools_v1 *self, dsh_ctx *owner,
                           const dsh_tool_hooks *hooks, void *data, dsh_error *err)
{
    if (!owner->critical)
        return dsh_fail(err, DSH_E_CONFIG,
                        "a plugin that guards, filters or audits calls must set "
                        ".critical in its descriptor");
    return owner->add_hook(owner, HOOKS_POINT, NULL, hooks, data, err);
}

static void tools_discover(const dsh_tools_v1 *self, dsh_cancel *cancel)
{
    discover_tools(((const struct tools *)self)->ctx, NULL, cancel, &(dsh_error){0});
}

static void tools_list(const dsh_tools_v1 *self, dsh_buf *json)
{
    dsh_ctx *ctx = ((const struct tools *)self)->ctx;
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, TOOL_POINT, NULL);

    dsh_jsonf(json, "[");
    DSH_EACH_HOOK(hook, all) {
        const dsh_tool *tool = TOOL_AT(hook);

        write_tool(hook->table, false, json);
        if (tool->output_schema) {
            dsh_jsonf(json, "'output':");
            dsh_json_compact(json, dsh_str_of(tool->output_schema));
        }
        dsh_jsonf(json, "'risk':%s,'external':%i,'row':%s}", dsh_risk_name(tool->risk),
                  tool->flags & DSH_TOOL_EXTERNAL, hook->row);
    }
    dsh_jsonf(json, "]");
}

static int tools_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_face_v1 face = {TOOL_SEARCH, "search", "Find tools", "query", NULL};
    const cJSON *config = dsh_ctx_config(ctx);
    struct tools *tools = dsh_ctx_alloc(ctx, sizeof *tools);

    *tools = (struct tools){
        .table = {tools_add, tools_remove, tools_add_hooks, tools_discover, offer_write, tools_list,
                  batch_run, batch_explain},
        .ctx = ctx,
        .timeout_ms = dsh_json_int(config, "timeout_ms", 0),
        .max_result_bytes = (size_t)dsh_json_int(config, "max_result_bytes", 1024),
        .max_listed_bytes = (size_t)dsh_json_int(config, "max_listed_bytes", 0),
        .max_parallel = (size_t)dsh_json_int(config, "max_parallel", 1),
    };
    ctx->provide(ctx, DSH_TOOLS_V1, tools);
    ctx->provide(ctx, DSH_LIVE_V1, &live_table);
    if (dsh_ctx_add_faces(ctx, &face, 1, err) < 0)
        return -1;
    return tools_add(&tools->table, ctx, &search_tool, tools, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "timeout_ms": {"type": "integer", "minimum": 1, "default": 120000,
        "description": "The time limit of a tool that names none"},
    "max_result_bytes": {"type": "integer", "minimum": 1024, "maximum": 8388608, "default": 65536,
        "description": "The most that a model reads of one result; the rest goes to a file"},
    "max_listed_bytes": {"type": "integer", "minimum": 0, "default": 32768,
        "description": "The most that MCP tools add to a request; tool_search finds the rest"},
    "max_parallel": {"type": "integer", "minimum": 1, "maximum": 256, "default": 64,
        "description": "How many calls of one reply may run at once"}}});

DSH_PLUGIN(.id = "tools", .summary = "Runs every tool call through one guarded pipeline",
           .provides = DSH_LIST(DSH_TOOLS_V1, DSH_LIVE_V1),
           .uses = DSH_LIST(DSH_APPROVALS_V1, DSH_AUDIT_V1), .config_schema = config_schema,
           .critical = true, .start = tools_start);
