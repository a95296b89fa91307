#include <dsh/spaces.h>
#include <dshlib/file.h>
#include <dshlib/pipeline.h>
#include <fcntl.h>
#include <fnmatch.h>

int dsh_ctx_add_tools(dsh_ctx *ctx, const dsh_tool *tools, size_t count, void *data, dsh_error *err)
{
    const dsh_tools_v1 *service = ctx->service(ctx, DSH_TOOLS_V1);

    for (size_t i = 0; i < count; i++)
        if (service->add(service, ctx, &tools[i], data, err) < 0)
            return -1;
    return 0;
}

int dsh_ctx_add_tool_hooks(dsh_ctx *ctx, const dsh_tool_hooks *hooks, void *data, dsh_error *err)
{
    const dsh_tools_v1 *service = ctx->service(ctx, DSH_TOOLS_V1);

    return service->add_hooks(service, ctx, hooks, data, err);
}

const char *dsh_risk_name(dsh_risk risk)
{
    static const char *const names[] = {"undeclared", "read", "write", "execute"};

    return names[(size_t)risk < G_N_ELEMENTS(names) ? risk : DSH_RISK_UNDECLARED];
}

void dsh_call_decide(dsh_call *call, dsh_verdict verdict, const char *rule, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    call->decide(call, verdict, rule, reason);
}

int dsh_call_claim(dsh_call *call, dsh_error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *resource = g_strdup_vprintf(format, args);
    va_end(args);
    return call->claim(call, resource, err);
}

bool dsh_call_in_scope(dsh_call *call, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *resource = g_strdup_vprintf(format, args);
    va_end(args);
    return call->in_scope(call, resource);
}

static bool is_typed(const char *caller)
{
    return dsh_list_has(DSH_LIST(DSH_CALLER_USER, DSH_CALLER_DOCK), caller);
}

bool dsh_call_is_typed(const dsh_call *call)
{
    return is_typed(call->caller);
}

cJSON *dsh_call_report(dsh_call *call)
{
    DSH_BUF(json);

    call->report(call, &json);
    return dsh_json_tree(json.str);
}

void dsh_tool_request_clear(dsh_tool_request *request)
{
    dsh_buf_free(&request->value);
    dsh_buf_free(&request->text);
}

int dsh_spill_open(dsh_ctx *ctx, dsh_session *session, dsh_buf *path, dsh_error *err)
{
    g_autofree char *folder = g_build_filename(ctx->home, DSH_SPILL_DIR, session->id, NULL);
    g_autofree char *file = g_build_filename(folder, "XXXXXX.txt", NULL);

    if (dsh_dir_make(folder, err) < 0)
        return -1;
    int fd = g_mkstemp_full(file, O_RDWR | O_CLOEXEC, 0600);

    if (fd < 0)
        return dsh_fail_errno(err, "cannot create a file in '%s'", folder);
    dsh_buf_puts(path, file);
    return fd;
}

dsh_risk dsh_risk_parse(const char *name)
{
    for (dsh_risk risk = DSH_RISK_READ; risk <= DSH_RISK_EXECUTE; risk++)
        if (dsh_same(dsh_risk_name(risk), name))
            return risk;
    return DSH_RISK_UNDECLARED;
}

cJSON *dsh_tools_list(dsh_ctx *ctx)
{
    const dsh_tools_v1 *tools = ctx->service(ctx, DSH_TOOLS_V1);
    DSH_BUF(json);

    tools->list(tools, &json);
    return dsh_json_tree(json.str);
}

int dsh_tools_check_name(const cJSON *tools, const char *glob, dsh_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree char *lower = g_ascii_strdown(glob, -1);
    DSH_BUF(hint);

    DSH_JSON_EACH(tool, tools) {
        const char *name = dsh_json_string(tool, "name", "");

        if (fnmatch(glob, name, FNM_CASEFOLD) == 0)
            return 0;
        g_ptr_array_add(names, (char *)name);
    }
    /* A connector's tools are named PREFIX_ACTION. */
    if (strpbrk(glob, "_*") && !strpbrk(glob, " ()") &&
        !dsh_text_near(lower, (const char *const *)names->pdata, names->len))
        return 0;
    dsh_text_suggest(&hint, lower, (const char *const *)names->pdata, names->len);
    return dsh_fail(err, DSH_E_CONFIG, "there is no tool '%s'%s", glob, hint.ptr);
}

cJSON *dsh_tools_explain(const dsh_tools_v1 *tools, const dsh_tool_batch *who, const char *tool,
                         dsh_str args, dsh_error *err)
{
    DSH_CLEANUP(dsh_tool_request_clear) dsh_tool_request request = {.name = tool, .args = args};
    dsh_tool_batch batch = *who;
    DSH_BUF(json);

    batch.calls = &request;
    batch.count = 1;
    return tools->explain(tools, &batch, &json, err) < 0 ? NULL : dsh_json_tree(json.str);
}

int dsh_tools_check_path(const dsh_tools_v1 *tools, const dsh_tool_batch *who, const char *tool,
                         const char *path, dsh_error *err)
{
    DSH_BUF(args);

    dsh_jsonf(&args, "{'path':%s}", path);
    g_autoptr(cJSON) report = dsh_tools_explain(tools, who, tool, args.str, err);
    const char *verdict = dsh_json_string(report, "verdict", "");

    if (!report)
        return -1;
    if (dsh_same(verdict, "allow") || (dsh_same(verdict, "ask") && is_typed(who->caller)))
        return 0;
    return dsh_fail(err, DSH_E_DENIED, "%s",
                    dsh_json_string(report, "reason", "it may not be read"));
}
