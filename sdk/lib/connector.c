/* Turns a connector's tools into the pipeline's. */
#include <dshlib.h>

struct binding {
    const dsh_api *api;
    const dsh_connector_tool *own;
    dsh_tool tool;
};

const char *dsh_job_option(dsh_job *job, const char *name)
{
    dsh_str json = dsh_json_member(job->call->args, name);

    if (!json.len || dsh_str_is(json, "null"))
        return NULL;
    char *text = dsh_json_unquote(json) ?: g_strndup(json.ptr, json.len);

    g_ptr_array_add(job->texts, text);
    return text;
}

const char *dsh_job_arg(dsh_job *job, const char *name)
{
    return dsh_job_option(job, name) ?: "";
}

int dsh_job_get(dsh_job *job, const char *const *path, const char *const *query)
{
    const dsh_api_call get = {.path = path, .query = query, .cancel = job->call->cancel};

    return dsh_api_send(job->api, &get, job->value, job->err);
}

int dsh_job_list(dsh_job *job, const char *const *path, const char *const *query,
                 const dsh_api_paging *paging)
{
    const dsh_api_call get = {.path = path, .query = query, .cancel = job->call->cancel};

    return dsh_api_list(job->api, &get, paging, job->value, job->err);
}

#undef dsh_job_send
int dsh_job_send(dsh_job *job, const char *method, const char *const *path, const char *body, ...)
{
    DSH_BUF(json);
    va_list args;

    va_start(args, body);
    dsh_jsonv(&json, body, args);
    va_end(args);
    return dsh_api_request(job->api, method, path, json.str, job->call->cancel, job->value,
                           job->err);
}

static int work(const struct binding *binding, int (*step)(dsh_job *job), dsh_call *call,
                dsh_buf *value, dsh_error *err)
{
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);

    return step(&(dsh_job){binding->api, call, args, value, err, texts});
}

static int claim(const dsh_connector_tool *own, dsh_call *call, dsh_error *err)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    dsh_job job = {.call = call, .texts = texts};
    const char *name = own->named_by ? dsh_job_option(&job, own->named_by) : NULL;

    return dsh_call_claim(call, err, "%s:%s", own->touches, name ?: "*");
}

static int prepare(void *data, dsh_call *call, dsh_error *err)
{
    const struct binding *binding = data;

    if (binding->own->touches && claim(binding->own, call, err) < 0)
        return -1;
    return binding->own->prepare ? work(binding, binding->own->prepare, call, NULL, err) : 0;
}

static int run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct binding *binding = data;

    return work(binding, binding->own->run, call, value, err);
}

/* A slip in `named_by`, or a list there, would show policy another resource than the one meant. */
static int check_tool(const dsh_connector_tool *own, dsh_error *err)
{
    g_autoptr(cJSON) schema = dsh_json_parse(dsh_str_of(own->input_schema), NULL);

    if (!own->run)
        return dsh_fail(err, DSH_E_CONFIG, "the tool '%s' has no `run`", own->name);
    if (!schema || !own->named_by)
        return 0;
    const cJSON *argument = dsh_json_get(dsh_json_get(schema, "properties"), own->named_by);

    if (own->touches &&
        dsh_list_has(DSH_LIST("string", "integer"), dsh_json_string(argument, "type", "")))
        return 0;
    return dsh_fail(err, DSH_E_CONFIG,
                    "`named_by` of the tool '%s' needs `touches`, and an argument '%s' of type "
                    "string or integer",
                    own->name, own->named_by);
}

int dsh_connector_add_tools(dsh_ctx *ctx, const dsh_connector_tool *tools, size_t count,
                            dsh_error *err)
{
    dsh_api *api = dsh_ctx_alloc(ctx, sizeof *api);

    if (dsh_api_configure(api, ctx, err) < 0)
        return -1;
    for (const dsh_connector_tool *own = tools; own < tools + count; own++) {
        struct binding *binding = dsh_ctx_alloc(ctx, sizeof *binding);

        binding->api = api;
        binding->own = own;
        binding->tool = (dsh_tool){.name = own->name,
                                   .description = own->description,
                                   .input_schema = own->input_schema,
                                   .output_schema = own->output_schema,
                                   .risk = own->risk,
                                   .flags = DSH_TOOL_EXTERNAL,
                                   .prepare = prepare,
                                   .run = run};
        if (check_tool(own, err) < 0 || dsh_ctx_add_tools(ctx, &binding->tool, 1, binding, err) < 0)
            return -1;
    }
    return 0;
}
