#include "signature.h"
#include <dshlib/schema.h>

static bool is_buffer(const struct native_type *type)
{
    return type->kind == NATIVE_BYTES || type->kind == NATIVE_OUTPUT;
}

static const cJSON *find_parameter(const cJSON *parameters, const char *key, const char *name)
{
    DSH_JSON_EACH(parameter, parameters)
        if (dsh_same(dsh_json_string(parameter, key, NULL), name))
            return parameter;
    return NULL;
}

static void write_schema(const cJSON *parameter, dsh_buf *json)
{
    const struct native_type *type = native_type_of(parameter, "type");
    const char *description = dsh_json_string(parameter, "description", NULL);
    const char *encoding = dsh_json_string(parameter, "encoding", "text");

    if (native_is_integer(type))
        dsh_jsonf(json, "{'type':'integer','minimum':%ld,'maximum':%zu", native_minimum(type),
                  native_maximum(type));
    else
        dsh_jsonf(json, "{'type':%s",
                  type->kind == NATIVE_REAL   ? "number"
                  : type->kind == NATIVE_BOOL ? "boolean"
                                              : "string");
    if (dsh_same(encoding, "base64"))
        dsh_jsonf(json, "'title':'base64'");
    if (description)
        dsh_jsonf(json, "'description':%s", description);
    dsh_jsonf(json, "}");
}

static int check_fixed_value(const cJSON *parameter, const cJSON *value, dsh_error *err)
{
    const struct native_type *type = native_type_of(parameter, "type");
    DSH_BUF(text);

    if (type->kind == NATIVE_OUTPUT || dsh_json_get(parameter, "length_of"))
        return dsh_fail(err, DSH_E_CONFIG, "cannot have a 'value'");
    if (cJSON_IsNull(value) && (type->kind == NATIVE_STRING || type->kind == NATIVE_BYTES))
        return 0;
    write_schema(parameter, &text);
    g_autoptr(cJSON) schema = dsh_json_tree(text.str);

    if (dsh_schema_check(schema, value, 0, NULL, err) < 0)
        return dsh_fail(err, DSH_E_CONFIG, "has a 'value' that is no %s", type->name);
    return 0;
}

/* The model never chooses a buffer's length, so it cannot make the function read past the end. */
static int check_parameter(const cJSON *parameters, const cJSON *parameter, dsh_error *err)
{
    const struct native_type *type = native_type_of(parameter, "type");
    const char *name = dsh_json_string(parameter, "name", "");
    const char *of = dsh_json_string(parameter, "length_of", NULL);
    const struct native_type *measured =
        native_type_of(of ? find_parameter(parameters, "name", of) : NULL, "type");
    const cJSON *value = dsh_json_get(parameter, "value");

    if (find_parameter(parameters, "name", name) != parameter || dsh_same(name, "result"))
        return dsh_fail(err, DSH_E_CONFIG, "needs another name, since this one is taken");
    if (of &&
        !(native_is_integer(type) && (is_buffer(measured) || measured->kind == NATIVE_STRING)))
        return dsh_fail(err, DSH_E_CONFIG,
                        "must be an integer, and its 'length_of' must name a string or a buffer");
    if (is_buffer(type) && !value && !find_parameter(parameters, "length_of", name))
        return dsh_fail(err, DSH_E_CONFIG, "needs another parameter with 'length_of: %s'", name);
    if (type->kind == NATIVE_OUTPUT && !dsh_json_get(parameter, "max_bytes"))
        return dsh_fail(err, DSH_E_CONFIG, "needs 'max_bytes', which is the buffer's size");
    return value ? check_fixed_value(parameter, value, err) : 0;
}

static void add_property(const cJSON *parameter, dsh_buf *properties, dsh_buf *required)
{
    const char *name = dsh_json_string(parameter, "name", "");

    dsh_jsonf(required, "%s", name);
    dsh_jsonf(properties, "%s:", name);
    write_schema(parameter, properties);
}

int signature_schemas(const cJSON *signature, dsh_buf *input, dsh_buf *output, dsh_error *err)
{
    const cJSON *parameters = dsh_json_get(signature, "parameters");
    DSH_BUF(given);
    DSH_BUF(filled);

    dsh_jsonf(input, "{'type':'object','properties':{");
    dsh_jsonf(output, "{'type':'object','properties':{'result':{}");
    dsh_jsonf(&given, "[");
    dsh_jsonf(&filled, "['result'");
    DSH_JSON_EACH(parameter, parameters) {
        if (check_parameter(parameters, parameter, err) < 0)
            return dsh_fail_prefix(err, "the parameter '%s' ",
                                   dsh_json_string(parameter, "name", ""));
        if (native_type_of(parameter, "type")->kind == NATIVE_OUTPUT)
            add_property(parameter, output, &filled);
        else if (!dsh_json_get(parameter, "value") && !dsh_json_get(parameter, "length_of"))
            add_property(parameter, input, &given);
    }
    dsh_jsonf(input, "},'required':%p]}", &given.str);
    dsh_jsonf(output, "},'required':%p]}", &filled.str);
    return 0;
}
