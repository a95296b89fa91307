/* A guard: it denies the tools that the config lists. */
#include <dshlib.h>

static bool is_denied(const cJSON *config, const dsh_tool *tool)
{
    return dsh_json_has_string(dsh_json_get(config, "denied_tools"), tool->name);
}

/* It sees every call, whoever makes it, and nothing can lift its denial. The arguments are in
 * call->args. */
static void guard(void *config, dsh_call *call)
{
    if (is_denied(config, call->tool))
        dsh_call_decide(call, DSH_DENY, "my-plugin:denied-tools", "'%s' is denied by my-plugin",
                        call->tool->name);
}

/* The model is not offered what it could never use. */
static bool offers(void *config, G_GNUC_UNUSED dsh_session *session, const dsh_tool *tool)
{
    return !is_denied(config, tool);
}

static int start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_hooks hooks = {.offers = offers, .guard = guard};

    return dsh_ctx_add_tool_hooks(ctx, &hooks, (void *)dsh_ctx_config(ctx), err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "denied_tools": {"type": "array", "items": {"type": "string"}, "default": [],
        "description": "The names of the tools that may never run"}}});

/* Being critical, it stops dshc if it cannot start, so no call ever runs without it. */
DSH_PLUGIN(.id = "my-plugin", .summary = "Denies the listed tools", .needs = DSH_LIST(DSH_TOOLS_V1),
           .config_schema = config_schema, .critical = true, .start = start);
