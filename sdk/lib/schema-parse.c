/* Holds a schema to the subset that schema-check.c enforces, so that no keyword is ignored. */
#include <dshlib/schema.h>

enum {
    BOOLEAN = cJSON_True | cJSON_False,
    ANY = 0xFF
};

enum nesting {
    NONE,
    IS_SCHEMA,
    HOLDS_SCHEMAS
};

static const struct keyword {
    const char *name;
    int types;
    enum nesting nesting;
} keywords[] = {
    {"type", cJSON_String | cJSON_Array, NONE},
    {"description", cJSON_String, NONE},
    {"properties", cJSON_Object, HOLDS_SCHEMAS},
    {"required", cJSON_Array, NONE},
    {"default", ANY, NONE},
    {"enum", cJSON_Array, NONE},
    {"const", ANY, NONE},
    {"additionalProperties", cJSON_Object | BOOLEAN, IS_SCHEMA},
    {"items", cJSON_Object | BOOLEAN, IS_SCHEMA},
    {"minimum", cJSON_Number, NONE},
    {"maximum", cJSON_Number, NONE},
    {"minLength", cJSON_Number, NONE},
    {"maxLength", cJSON_Number, NONE},
    {"pattern", cJSON_String, NONE},
    {"minItems", cJSON_Number, NONE},
    {"maxItems", cJSON_Number, NONE},
    {"uniqueItems", BOOLEAN, NONE},
    {"anyOf", cJSON_Array, HOLDS_SCHEMAS},
    {"title", cJSON_String, NONE},
    {"examples", cJSON_Array, NONE},
    {"format", cJSON_String, NONE},
    {"deprecated", BOOLEAN, NONE},
    {"readOnly", BOOLEAN, NONE},
    {"writeOnly", BOOLEAN, NONE},
    {"$comment", cJSON_String, NONE},
    {"$schema", cJSON_String, NONE},
};

static int check_subset(const cJSON *schema, dsh_error *err);

static int check_type_names(const cJSON *type, dsh_error *err)
{
    DSH_JSON_EACH(item, type)
        if (check_type_names(item, err) < 0)
            return -1;
    if (cJSON_IsArray(type) ||
        dsh_list_has((const char *const[]){"string", "object", "integer", "array", "boolean",
                                           "number", "null", NULL},
                     type->valuestring))
        return 0;
    return dsh_fail(err, "invalid_schema", "'type' names no JSON type");
}

static int check_keyword(const cJSON *member, dsh_error *err)
{
    const struct keyword *keyword = keywords, *end = keywords + G_N_ELEMENTS(keywords);

    while (keyword < end && strcmp(keyword->name, member->string) != 0)
        keyword++;
    if (keyword == end)
        return dsh_fail(err, "invalid_schema", "the schema keyword '%s' is not supported",
                        member->string);
    if (!(member->type & keyword->types))
        return dsh_fail(err, "invalid_schema", "the schema keyword '%s' has the wrong type",
                        member->string);
    DSH_JSON_EACH(name, dsh_same(member->string, "required") ? member : NULL)
        if (!cJSON_IsString(name))
            return dsh_fail(err, "invalid_schema", "'required' must list names");
    if (keyword->nesting == IS_SCHEMA)
        return check_subset(member, err);
    DSH_JSON_EACH(child, keyword->nesting == HOLDS_SCHEMAS ? member : NULL)
        if (check_subset(child, err) < 0)
            return -1;
    return dsh_same(member->string, "type") ? check_type_names(member, err) : 0;
}

static int check_subset(const cJSON *schema, dsh_error *err)
{
    if (!cJSON_IsObject(schema) && !cJSON_IsBool(schema))
        return dsh_fail(err, "invalid_schema", "a schema must be an object");
    DSH_JSON_EACH(member, schema)
        if (check_keyword(member, err) < 0)
            return -1;
    return 0;
}

cJSON *dsh_schema_parse(const char *text, dsh_error *err)
{
    g_autoptr(cJSON) schema = dsh_json_parse(dsh_str_of(text), err);

    return schema && check_subset(schema, err) == 0 ? g_steal_pointer(&schema) : NULL;
}
