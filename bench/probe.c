/* A plugin for plugins.py, which times from inside what a process's start would hide. */
#include <dsh/host.h>
#include <dshlib.h>

enum {
    CALLS = 100000,
    RELOADS = 50,
};

static int time_calls(dsh_ctx *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);
    int64_t started_us = g_get_monotonic_time();

    for (int i = 0; i < CALLS; i++) {
        DSH_CLEANUP(dsh_tool_request_clear)
        dsh_tool_request echo = {.name = "echo", .args = dsh_str_of("{\"text\":\"hello\"}")};
        const dsh_tool_batch batch = {&echo, 1, NULL, call->cwd, "cli", .cancel = call->cancel};

        if (tools->run(tools, &batch, err) < 0)
            return -1;
        if (*echo.error.code)
            return dsh_fail(err, echo.error.code, "%s", echo.error.message);
    }
    dsh_jsonf(result, "'call_us':%g", (double)(g_get_monotonic_time() - started_us) / CALLS);
    return 0;
}

/* Each round gives every row of the layer another config. */
static int time_reloads(dsh_ctx *ctx, const char *layer, dsh_buf *result, dsh_error *err)
{
    const dsh_host_v1 *host = ctx->service(ctx, DSH_HOST_V1);
    int64_t spent_us = 0;
    DSH_BUF(text);

    if (dsh_file_read_text(layer, 1 << 20, &text, err) < 0)
        return -1;
    for (int i = 0; i < RELOADS; i++) {
        g_autoptr(GString) edited = g_string_new(text.ptr);
        g_autofree char *name = g_strdup_printf("\"x%d\"", i);
        DSH_BUF(changed);

        g_string_replace(edited, "\"x\"", name, 0);
        if (dsh_file_save(layer, dsh_str_of(edited->str), err) < 0)
            return -1;
        int64_t started_us = g_get_monotonic_time();

        if (host->reload(host, NULL, &changed, err) < 0)
            return -1;
        spent_us += g_get_monotonic_time() - started_us;
        if (dsh_str_is(changed.str, "[]"))
            return dsh_fail(err, "unchanged", "the reload restarted no row");
    }
    dsh_jsonf(result, "'reload_ms':%g", (double)spent_us / 1000 / RELOADS);
    return 0;
}

static int probe_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *layer = dsh_json_unquote(dsh_json_member(call->args, "layer"));

    dsh_jsonf(result, "{");
    if (time_calls(ctx, call, result, err) < 0 || time_reloads(ctx, layer, result, err) < 0)
        return -1;
    dsh_jsonf(result, "}");
    return 0;
}

static const dsh_command_v1 command = {
    .name = "probe",
    .summary = "Time calls and reloads",
    .args_schema = DSH_ARGS(("layer"), DSH_JSON("layer" : {"type" : "string"})),
                            .positional = DSH_LIST("layer"), .run = probe_run,
};

static int probe_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, &command, 1, ctx, err);
}

DSH_PLUGIN(.id = "probe", .summary = "Times the host from inside",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_HOST_V1), .start = probe_start);
