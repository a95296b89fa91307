/* Built against the frozen headers of revision 1, without the helper library. It never changes. */
#include <dsh/commands.h>
#include <dsh/tools.h>
#include <stdlib.h>
#include <string.h>

static int append(dsh_buf *to, dsh_str bytes)
{
    char *grown = realloc(to->cap ? to->ptr : NULL, to->len + bytes.len + 1);

    if (!grown)
        return -1;
    memcpy(grown + to->len, bytes.ptr, bytes.len);
    to->ptr = grown;
    to->len += bytes.len;
    to->cap = to->len + 1;
    grown[to->len] = '\0';
    return 0;
}

static int mirror_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    (void)data;
    if (call->cancel->fired(call->cancel) || call->claim(call, "old:item:1", err) < 0)
        return -1;
    return append(value, call->args);
}

static void deny_echo(void *data, dsh_call *call)
{
    (void)data;
    if (strcmp(call->tool->name, "echo") == 0)
        call->decide(call, DSH_DENY, "old", "the old guard denies echo");
}

static int config_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    uint64_t revision = 0;

    (void)call;
    return ctx->config(ctx, &revision, result, err) < 0 ? -1 : 0;
}

static int old_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool mirror = {.name = "mirror",
                                    .description = "Returns its arguments.",
                                    .input_schema = "{\"type\": \"object\"}",
                                    .risk = DSH_RISK_READ,
                                    .run = mirror_run};
    static const dsh_tool_hooks hooks = {.guard = deny_echo};
    static const dsh_command_v1 command = {.name = "old", .summary = "Shows", .run = config_run};
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);

    if (tools->add(tools, ctx, &mirror, NULL, err) < 0 ||
        tools->add_hooks(tools, ctx, &hooks, NULL, err) < 0)
        return -1;
    return ctx->add_hook(ctx, DSH_COMMAND_V1, command.name, &command, ctx, err);
}

DSH_PLUGIN(.id = "old-plugin", .needs = DSH_LIST(DSH_TOOLS_V1), .critical = true,
           .config_schema = "{\"properties\": {\"word\": {\"default\": \"old\"}}}",
           .start = old_start);
