#include "operation.h"
#include "description.h"
#include "resources.h"
#include "schema.h"
#include "security.h"

enum {
    MAX_PROSE_BYTES = 1000
};

#define FORM_TYPE "application/x-www-form-urlencoded"

struct builder {
    dsh_op *row;
    const cJSON *description, *entry;
    struct endpoint endpoint;
    struct operation *operation;
    cJSON *properties, *required; /* of the tool's input schema */
    GHashTable *seen;             /* "PLACE NAME" of each parameter, and the names alone */
};

#define fail(builder, ...) dsh_op_fail((builder)->row, DSH_E_CONFIG, __VA_ARGS__)

static const cJSON *resolve(const struct builder *builder, const cJSON *node)
{
    return description_resolve(builder->description, node, builder->row->err);
}

static const char *keep(const struct builder *builder, const char *text)
{
    return dsh_op_copy(builder->row, dsh_str_of(text));
}

/* `source` is a parameter or a request body. */
static cJSON *add_argument(struct builder *builder, const char *name, const cJSON *schema,
                           const cJSON *source, bool required)
{
    dsh_str prose = dsh_text_trim(dsh_str_of(dsh_json_string(source, "description", "")));
    cJSON *converted = schema ? schema_convert(builder->description, schema, builder->row->err)
                              : cJSON_CreateObject();

    if (!converted)
        return NULL;
    if (prose.len) {
        const char *own = dsh_json_string(converted, "description", "");
        const char *both =
            dsh_op_printf(builder->row, "%.*s%s%s",
                          DSH_STR_ARG(dsh_text_head(prose, MAX_PROSE_BYTES)), *own ? " " : "", own);

        cJSON_DeleteItemFromObjectCaseSensitive(converted, "description");
        cJSON_AddStringToObject(converted, "description", both);
    }
    cJSON_AddItemToObject(builder->properties, name, converted);
    if (required)
        cJSON_AddItemToArray(builder->required, cJSON_CreateString(name));
    return converted;
}

static int read_style(const struct builder *builder, const cJSON *given, const cJSON *schema,
                      struct parameter *parameter)
{
    bool in_query = parameter->place == IN_QUERY;
    const char *style = dsh_json_string(given, "style", in_query ? "form" : "simple");
    const char *const *known =
        in_query ? DSH_LIST("form", "spaceDelimited", "pipeDelimited", "deepObject")
                 : DSH_LIST("simple");
    const cJSON *items = schema_member(schema, "items", NULL);
    bool deep = dsh_same(style, "deepObject");

    if (!dsh_list_has(known, style))
        return fail(builder, "it has the style '%s', which is not supported", style);
    if (!deep && (schema_admits(schema, "object") || schema_admits(items, "object") ||
                  schema_admits(items, "array")))
        return fail(builder, "it holds objects or nested lists, which only the style deepObject "
                             "keeps apart from other parameters");
    if (deep || (in_query && dsh_json_bool(given, "explode", dsh_same(style, "form"))))
        parameter->delimiter = '\0';
    else if (dsh_same(style, "spaceDelimited"))
        parameter->delimiter = ' ';
    else
        parameter->delimiter = dsh_same(style, "pipeDelimited") ? '|' : ',';
    return 0;
}

static bool same_word(const char *a, const char *b)
{
    return b && g_ascii_strcasecmp(a, b) == 0;
}

/* OpenAPI has the first three ignored. No model may choose the token, or where a request goes. */
static bool is_ours_to_send(const dsh_api *api, const char *place, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);

    if (dsh_same(place, "query"))
        return dsh_same(name, api->token_param);
    return dsh_same(place, "header") &&
           (same_word(name, api->token_header) ||
            dsh_list_has(DSH_LIST("accept", "content-type", "authorization", "proxy-authorization",
                                  "host", "content-length", "transfer-encoding", "connection",
                                  "x-http-method-override"),
                         lower));
}

static int add_parameter(struct builder *builder, const cJSON *given, const char *place,
                         const char *name, bool required)
{
    bool taken = dsh_json_get(builder->properties, name);
    struct parameter parameter = {.name = keep(builder, name),
                                  .argument =
                                      taken ? dsh_op_printf(builder->row, "%s_%s", place, name)
                                            : keep(builder, name)};

    if (dsh_same(place, "query"))
        parameter.place = IN_QUERY;
    else if (dsh_same(place, "header"))
        parameter.place = IN_HEADER;
    else if (!dsh_same(place, "path"))
        return fail(builder, "it is sent as a %s, which is not supported", place);
    if (dsh_json_get(given, "content"))
        return fail(builder, "it is described by 'content', which is not supported");
    if (dsh_json_get(builder->properties, parameter.argument))
        return fail(builder, "another parameter has its name");
    if (parameter.place == IN_HEADER &&
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")])
        return fail(builder, "that is no name for a header");
    const cJSON *schema =
        add_argument(builder, parameter.argument, dsh_json_get(given, "schema"), given, required);

    if (!schema || read_style(builder, given, schema, &parameter) < 0)
        return -1;
    DSH_PUSH(builder->operation->parameters, parameter);
    return 0;
}

static bool is_omitted(const struct builder *builder, const char *name)
{
    g_hash_table_add(builder->seen, (char *)name);
    return dsh_json_has_string(dsh_json_get(builder->entry, "omit"), name);
}

static int add_parameters(struct builder *builder, const cJSON *list)
{
    DSH_JSON_EACH(reference, list) {
        const cJSON *given = resolve(builder, reference);
        const char *name = dsh_json_string(given, "name", ""),
                   *place = dsh_json_string(given, "in", "");
        bool required = dsh_json_bool(given, "required", false) || dsh_same(place, "path");

        if (!given)
            return -1;
        if (!g_hash_table_add(builder->seen,
                              (char *)dsh_op_printf(builder->row, "%s %s", place, name)))
            continue;
        bool omitted = is_omitted(builder, name);

        if (is_ours_to_send(&builder->operation->api, place, name) || (omitted && !required))
            continue;
        if (omitted)
            return fail(builder, "the parameter '%s' is required, so it cannot be omitted", name);
        if (add_parameter(builder, given, place, name, required) < 0)
            return dsh_fail_prefix(builder->row->err, "the parameter '%s'%s: ", name,
                                   required ? "" : " (which 'omit' can leave out)");
    }
    return 0;
}

static bool is_json_type(const char *type)
{
    return g_pattern_match_simple("application/json*", type) || strstr(type, "+json") ||
           dsh_same(type, "*/*");
}

static int add_body(struct builder *builder)
{
    const cJSON *reference = dsh_json_get(builder->endpoint.operation, "requestBody");
    const cJSON *body = reference ? resolve(builder, reference) : NULL, *json = NULL, *form = NULL;
    const cJSON *content = dsh_json_get(body, "content");
    bool required = dsh_json_bool(body, "required", false);

    if (!cJSON_IsObject(content) || !content->child)
        return reference && !body ? -1 : 0;
    if (is_omitted(builder, BODY_ARGUMENT))
        return required ? fail(builder, "the body is required, so it cannot be omitted") : 0;
    DSH_JSON_EACH(media, content) {
        json = json ?: is_json_type(media->string) ? media : NULL;
        form = g_str_has_prefix(media->string, FORM_TYPE) ? media : form;
    }
    const cJSON *media = json ?: form;

    if (!media)
        return fail(builder, "its body is %s, and only JSON and " FORM_TYPE " can be sent",
                    content->child->string);
    if (dsh_list_has(DSH_LIST("GET", "HEAD"), builder->endpoint.method))
        return fail(builder, "a %s cannot have a body; 'omit: [body]' leaves an optional one out",
                    builder->endpoint.method);
    builder->operation->body_type =
        strchr(media->string, '*') ? "application/json" : keep(builder, media->string);
    builder->operation->body_is_form = !json;
    return add_argument(builder, BODY_ARGUMENT, dsh_json_get(media, "schema"), body, required) ? 0
                                                                                               : -1;
}

static int read_responses(struct builder *builder)
{
    const char *text = NULL, *other = NULL;

    DSH_JSON_EACH(reference, dsh_json_get(builder->endpoint.operation, "responses")) {
        if (!reference->string || *reference->string != '2')
            continue;
        const cJSON *content =
            dsh_json_get(description_resolve(builder->description, reference, NULL), "content");

        DSH_JSON_EACH(media, cJSON_IsObject(content) ? content : NULL) {
            const char *type = media->string;

            if (is_json_type(type)) {
                builder->operation->accept = strchr(type, '*') ? NULL : keep(builder, type);
                return 0;
            }
            if (g_str_has_prefix(type, "text/") || strstr(type, "xml") || strstr(type, "yaml"))
                text = text ?: type;
            other = type;
        }
    }
    if (other && !text)
        return fail(builder, "it answers with %s, and a tool's value is JSON or text", other);
    builder->operation->accept = text ? keep(builder, text) : NULL;
    return 0;
}

static int check_path(const struct builder *builder)
{
    const char *path = builder->endpoint.path;
    dsh_str before, name;

    if (*path != '/' || strpbrk(path, "?#"))
        return fail(builder, "its path '%s' must start with '/', and hold no '?' or '#'", path);
    while (template_next(&path, &before, &name))
        if (!g_hash_table_contains(builder->seen,
                                   dsh_op_printf(builder->row, "path %.*s", DSH_STR_ARG(name))))
            return fail(builder, "no parameter describes {%.*s} in its path", DSH_STR_ARG(name));
    DSH_EACH(parameter, builder->operation->parameters)
        if (parameter->place == IN_PATH &&
            !strstr(builder->endpoint.path, dsh_op_printf(builder->row, "{%s}", parameter->name)))
            return fail(builder, "its path has no place for the parameter '%s'", parameter->name);
    return 0;
}

static int check_entry(const struct builder *builder)
{
    DSH_JSON_EACH(name, dsh_json_get(builder->entry, "omit"))
        if (!g_hash_table_contains(builder->seen, name->valuestring))
            return fail(builder, "'omit' names '%s', which is no parameter of it",
                        name->valuestring);
    if (dsh_same(dsh_json_string(builder->entry, "risk", NULL), "read") &&
        dsh_list_has(DSH_LIST("PUT", "PATCH", "DELETE"), builder->endpoint.method))
        return fail(builder, "a %s changes something, so its risk cannot be 'read'",
                    builder->endpoint.method);
    return 0;
}

/* "pets" and "getPetById" give pets_get_pet_by_id. */
static const char *tool_name(const struct builder *builder)
{
    const char *words =
        dsh_op_printf(builder->row, "%s %s", builder->row->ctx->row, builder->entry->string);
    dsh_buf *name = dsh_op_buf(builder->row);

    for (const char *at = words; *at; at++) {
        if (!g_ascii_isalnum(*at))
            continue;
        if (name->len &&
            (!g_ascii_isalnum(at[-1]) || (g_ascii_isupper(*at) && g_ascii_islower(at[-1]))))
            dsh_buf_putc(name, '_');
        dsh_buf_putc(name, g_ascii_tolower(*at));
    }
    return dsh_json_string(builder->entry, "name", name->ptr);
}

static const char *tool_description(const struct builder *builder)
{
    const struct endpoint *endpoint = &builder->endpoint;
    const char *summary = dsh_json_string(endpoint->operation, "summary", "");
    dsh_str prose = dsh_str_of(dsh_json_string(endpoint->operation, "description", ""));
    const char *own =
        dsh_op_printf(builder->row, "%s %s: %s\n%.*s", endpoint->method, endpoint->path, summary,
                      DSH_STR_ARG(dsh_text_head(prose, MAX_PROSE_BYTES)));

    return dsh_json_string(builder->entry, "description", g_strchomp((char *)own));
}

struct operation *operation_new(dsh_op *row, const dsh_api *api, const cJSON *description,
                                const cJSON *entry)
{
    g_autoptr(cJSON) input = dsh_json_tree(dsh_str_of(DSH_ARGS((), "")));
    struct operation *operation = dsh_op_new(row, struct operation);
    struct builder builder = {row,
                              description,
                              entry,
                              .operation = operation,
                              dsh_json_get(input, "properties"),
                              dsh_json_get(input, "required"),
                              dsh_op_table(row)};
    const struct endpoint *endpoint = &builder.endpoint;
    dsh_buf *input_text = dsh_op_buf(row);

    operation->api = *api;
    operation->parameters = dsh_op_vector(row, struct parameters);
    operation->resources = dsh_json_get(entry, "resources");
    /* An operation's own parameter takes the place of its path's. */
    if (description_find(description, entry->string, &builder.endpoint, row->err) < 0 ||
        security_choose(row, description, endpoint->operation, &operation->api) < 0 ||
        add_body(&builder) < 0 ||
        add_parameters(&builder, dsh_json_get(endpoint->operation, "parameters")) < 0 ||
        add_parameters(&builder, dsh_json_get(endpoint->item, "parameters")) < 0 ||
        read_responses(&builder) < 0 || check_path(&builder) < 0 || check_entry(&builder) < 0 ||
        resources_check(operation->resources, input, row->err) < 0)
        return NULL;
    dsh_json_print(input_text, input);
    operation->method = endpoint->method;
    operation->path = keep(&builder, endpoint->path);
    operation->tool = (dsh_tool){
        .name = tool_name(&builder),
        .description = tool_description(&builder),
        .input_schema = input_text->ptr,
        .risk = dsh_risk_parse(dsh_json_string(entry, "risk", "")),
        .flags = DSH_TOOL_EXTERNAL,
    };
    return operation;
}
