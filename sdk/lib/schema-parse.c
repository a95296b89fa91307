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
} keywords[] =
    {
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
},
  composing[] = {
      {"$ref", cJSON_String, NONE},
      {"$defs", cJSON_Object, HOLDS_SCHEMAS},
      {"definitions", cJSON_Object, HOLDS_SCHEMAS},
      {"allOf", cJSON_Array, HOLDS_SCHEMAS},
      {"oneOf", cJSON_Array, HOLDS_SCHEMAS},
      {"not", cJSON_Object | BOOLEAN, IS_SCHEMA},
      {"prefixItems", cJSON_Array, HOLDS_SCHEMAS},
      {"propertyNames", cJSON_Object | BOOLEAN, IS_SCHEMA},
      {"minProperties", cJSON_Number, NONE},
      {"maxProperties", cJSON_Number, NONE},
      {"exclusiveMinimum", cJSON_Number, NONE},
      {"exclusiveMaximum", cJSON_Number, NONE},
      {"multipleOf", cJSON_Number, NONE},
      {"discriminator", cJSON_Object, NONE},
      {"$id", cJSON_String, NONE},
};

/* `root` is the whole of a composed schema, and NULL for any other. */
static int check_subset(const cJSON *root, const cJSON *schema, dsh_error *err);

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

const cJSON *dsh_schema_find(const cJSON *root, const char *reference)
{
    g_autofree char *pointer = g_uri_unescape_string(reference, NULL);
    g_auto(GStrv) steps = g_strsplit(pointer ?: "", "/", -1);

    if (!dsh_same(steps[0], "#"))
        return NULL;
    for (char **step = steps + 1; root && *step; step++) {
        g_autoptr(GString) key = g_string_new(*step);

        g_string_replace(key, "~1", "/", 0);
        g_string_replace(key, "~0", "~", 0);
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(key->str, NULL, 10))
                                   : dsh_json_get(root, key->str);
    }
    return root;
}

static const struct keyword *find_keyword(const struct keyword *known, size_t count,
                                          const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(known[i].name, name) == 0)
            return &known[i];
    return NULL;
}

static int check_keyword(const cJSON *root, const cJSON *member, dsh_error *err)
{
    const struct keyword *keyword =
        find_keyword(keywords, G_N_ELEMENTS(keywords), member->string)
            ?: find_keyword(composing, root ? G_N_ELEMENTS(composing) : 0, member->string);

    if (!keyword)
        return dsh_fail(err, "invalid_schema", "the schema keyword '%s' is not supported",
                        member->string);
    if (!(member->type & keyword->types))
        return dsh_fail(err, "invalid_schema", "the schema keyword '%s' has the wrong type",
                        member->string);
    DSH_JSON_EACH(name, dsh_same(member->string, "required") ? member : NULL)
        if (!cJSON_IsString(name))
            return dsh_fail(err, "invalid_schema", "'required' must list names");
    if (dsh_same(member->string, "$ref") && !dsh_schema_find(root, member->valuestring))
        return dsh_fail(err, "invalid_schema", "the $ref '%s' names no part of this schema",
                        member->valuestring);
    if (keyword->nesting == IS_SCHEMA)
        return check_subset(root, member, err);
    DSH_JSON_EACH(child, keyword->nesting == HOLDS_SCHEMAS ? member : NULL)
        if (check_subset(root, child, err) < 0)
            return -1;
    return dsh_same(member->string, "type") ? check_type_names(member, err) : 0;
}

static int check_subset(const cJSON *root, const cJSON *schema, dsh_error *err)
{
    if (!cJSON_IsObject(schema) && !cJSON_IsBool(schema))
        return dsh_fail(err, "invalid_schema", "a schema must be an object");
    DSH_JSON_EACH(member, schema)
        if (check_keyword(root, member, err) < 0)
            return -1;
    return 0;
}

cJSON *dsh_schema_parse(const char *text, dsh_error *err)
{
    g_autoptr(cJSON) schema = dsh_json_parse(dsh_str_of(text), err);

    return schema && check_subset(NULL, schema, err) == 0 ? g_steal_pointer(&schema) : NULL;
}

cJSON *dsh_schema_parse_composed(const char *text, dsh_error *err)
{
    g_autoptr(cJSON) schema = dsh_json_parse(dsh_str_of(text), err);

    return schema && check_subset(schema, schema, err) == 0 ? g_steal_pointer(&schema) : NULL;
}
