/* Offers the listed operations of an OpenAPI description as tools. It decides no authorization: it
 * names what each call touches. */
#include "description.h"
#include "request.h"
#include "resources.h"

/* A request that cannot be made is refused before anyone is asked about it. */
static int prepare(void *data, dsh_call *call, dsh_error *err)
{
    const struct operation *operation = data;
    DSH_OP(op, operation->api.ctx, call->cancel, err);
    dsh_api_call request;

    if (resources_claim(operation->resources, call, err) < 0)
        return -1;
    return request_build(op, operation, call->args, &request);
}

static int preview(void *data, dsh_call *call, dsh_buf *json, G_GNUC_UNUSED dsh_error *err)
{
    const struct operation *operation = data;
    DSH_BUF(text);
    DSH_BUF(args);

    /* The arguments are shown as they were given, since a filter knows no escaped secret. */
    dsh_filter_arguments(operation->api.ctx, call->args, &args);
    dsh_buf_printf(&text, "%s %s%s\n", operation->method, operation->api.base_url, operation->path);
    dsh_json_pretty(&text, args.str);
    dsh_jsonf(json, "{'kind':'text','text':%s}", text.ptr);
    return 0;
}

static int run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct operation *operation = data;
    DSH_OP(op, operation->api.ctx, call->cancel, err);
    DSH_RESPONSE(response);
    DSH_BUF(answer);
    dsh_api_call request;

    if (request_build(op, operation, call->args, &request) < 0)
        return -1;
    request.response = &response;
    if (dsh_api_send(&operation->api, &request, &answer, err) < 0)
        return -1;
    g_autofree char *next = dsh_http_next_link(response.headers.str);

    dsh_jsonf(value, "{'status':%d,'body':%p", response.status, &answer.str);
    if (next)
        dsh_jsonf(value, "'next_page':%s", next);
    dsh_jsonf(value, "}");
    return 0;
}

static int add_operation(dsh_op *row, const dsh_api *api, const cJSON *description,
                         const cJSON *entry)
{
    struct operation *operation = operation_new(row, api, description, entry);

    if (!operation)
        return -1;
    operation->tool.prepare = prepare;
    operation->tool.preview = preview;
    operation->tool.run = run;
    if (dsh_ctx_add_tools(row->ctx, &operation->tool, 1, operation, row->err) < 0)
        return dsh_fail_prefix(row->err, "its tool, which 'name' can rename, cannot be added: ");
    return 0;
}

static int add_operations(dsh_ctx *ctx, dsh_error *err)
{
    const cJSON *config = dsh_ctx_config(ctx);
    g_autofree char *path =
        g_canonicalize_filename(dsh_json_string(config, "file", ""), ctx->layer_dir);
    dsh_op *row = dsh_op_begin(ctx, NULL, err);
    dsh_api api;

    ctx->defer(ctx, (void (*)(void *))dsh_op_end, row);
    if (dsh_api_configure(&api, ctx, err) < 0)
        return -1;
    api.name = dsh_ctx_printf(ctx, "the service '%s'", ctx->row);
    g_autoptr(cJSON) description = description_read(path, err);

    DSH_JSON_EACH(entry, description ? dsh_json_get(config, "operations") : NULL)
        if (add_operation(row, &api, description, entry) < 0)
            return dsh_fail_prefix(err, "the operation '%s': ", entry->string);
    return description ? 0 : -1;
}

static int start(dsh_ctx *ctx, dsh_error *err)
{
    dsh_error why;

    return add_operations(ctx, &why) < 0 ? dsh_fail(err, DSH_E_CONFIG, "%s", why.message) : 0;
}

#define OWN_KEYS \
    DSH_JSON("file": {"type": "string", "minLength": 1, \
        "description": "The OpenAPI 3 description, in JSON or YAML, relative to the layer"}, \
    "operations": {"type": "object", \
        "description": "The operations to offer, by operationId or as METHOD /path. Each has a risk, and may have resources, omit, name and description.", \
        "additionalProperties": {"type": "object", "required": ["risk"], "properties": { \
            "risk": {"enum": ["read", "write", "execute"]}, \
            "resources": {"type": "array", "items": {"type": "string", "pattern": "^[^:{}]+:[^:{}]+:."}}, \
            "omit": {"type": "array", "items": {"type": "string"}}, \
            "name": {"type": "string"}, \
            "description": {"type": "string", "minLength": 1}}}})

DSH_PLUGIN(.id = "connector-openapi",
           .summary = "Offers chosen operations of an OpenAPI description as tools",
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_HTTP_V1, DSH_CREDENTIALS_V1),
           .config_schema = DSH_ARGS(("file", "base_url", "operations"), OWN_KEYS "," DSH_API_KEYS),
           .start = start);
