/* Any OpenAPI description: an operation is refused, or its tool has a schema that the SDK takes and
 * a request can be tried from the description's own "x-arguments". */
#include "fuzz.h"
#include "request.h"

static void try_operation(const cJSON *description, const char *method, const char *path)
{
    dsh_error err;
    DSH_OP(op, fuzz_host("[]"), NULL, &err);
    g_autoptr(cJSON) entries = cJSON_CreateObject();
    cJSON *entry = cJSON_AddObjectToObject(entries, dsh_op_printf(op, "%s %s", method, path));
    const dsh_api api = {.ctx = op->ctx, .base_url = "http://service.invalid"};
    dsh_api_call request;
    DSH_BUF(args);

    cJSON_AddStringToObject(entry, "risk", "read");
    const struct operation *operation = operation_new(op, &api, description, entry);

    if (!operation)
        return;
    g_autoptr(cJSON) schema = dsh_schema_parse(operation->tool.input_schema, &err);

    if (!schema)
        g_error("%s in %s", err.message, operation->tool.input_schema);
    dsh_json_print(&args, dsh_json_get(description, "x-arguments"));
    request_build(op, operation, args.str, &request);
}

void fuzz(dsh_str input)
{
    g_autoptr(cJSON) description = dsh_json_parse(input, NULL);

    DSH_JSON_EACH(path, dsh_json_get(description, "paths"))
        DSH_JSON_EACH(method, path)
            if (path->string && method->string)
                try_operation(description, method->string, path->string);
}
