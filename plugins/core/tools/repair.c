/* Schemas that others wrote. A provider refuses a whole request for one schema that it dislikes,
 * so each is repaired. A repair only ever admits more: the tool's owner still judges its calls. */
#include "tools.h"

enum {
    MAX_KEY_LENGTH = 64,
    BOOLEAN = cJSON_True | cJSON_False,
    SCHEMA = cJSON_Object | BOOLEAN,
};

enum shape {
    PLAIN,
    COUNT,
    POSITIVE,
    NAME_LISTS,
    LIST, /* an array that must not be empty */
    IS_SCHEMA,
    HOLDS_SCHEMAS,
};

static const struct keyword {
    const char *const *names;
    int types;
    enum shape shape;
} keywords[] = {
    {DSH_LIST("description", "title", "format", "pattern", "$ref", "$id", "$schema", "$anchor",
              "$comment"),
     cJSON_String, PLAIN},
    {DSH_LIST("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"), cJSON_Number, PLAIN},
    {DSH_LIST("multipleOf"), cJSON_Number, POSITIVE},
    {DSH_LIST("dependentRequired", "dependencies"), cJSON_Object, NAME_LISTS},
    {DSH_LIST("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
     cJSON_Number, COUNT},
    {DSH_LIST("uniqueItems", "deprecated", "readOnly", "writeOnly"), BOOLEAN, PLAIN},
    {DSH_LIST("required", "examples"), cJSON_Array, PLAIN},
    {DSH_LIST("enum"), cJSON_Array, LIST},
    {DSH_LIST("items", "additionalProperties", "contains", "propertyNames", "not", "if", "then",
              "else", "unevaluatedItems", "unevaluatedProperties"),
     SCHEMA, IS_SCHEMA},
    {DSH_LIST("properties", "patternProperties", "dependentSchemas", "$defs", "definitions"),
     cJSON_Object, HOLDS_SCHEMAS},
    {DSH_LIST("anyOf", "oneOf", "allOf", "prefixItems"), cJSON_Array, HOLDS_SCHEMAS},
};

static const struct keyword *keyword_of(const cJSON *member)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (dsh_list_has(keywords[i].names, member->string))
            return &keywords[i];
    return NULL;
}

static void drop(cJSON *object, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
}

/* Gives `visit` a schema, and then each one in it. Returns whether any was changed. */
static bool each_schema(cJSON *schema, const cJSON *root, bool (*visit)(cJSON *, const cJSON *))
{
    if (!cJSON_IsObject(schema))
        return false;
    bool changed = visit(schema, root);

    for (cJSON *member = schema->child; member; member = member->next) {
        const struct keyword *keyword = keyword_of(member);
        enum shape shape = keyword ? keyword->shape : PLAIN;

        if (shape == IS_SCHEMA)
            changed |= each_schema(member, root, visit);
        for (cJSON *inner = member->child; shape == HOLDS_SCHEMAS && inner; inner = inner->next)
            changed |= each_schema(inner, root, visit);
    }
    return changed;
}

static bool is_repeat(const cJSON *array, const cJSON *name)
{
    for (const cJSON *earlier = array->child; earlier != name; earlier = earlier->next)
        if (dsh_same(earlier->valuestring, name->valuestring))
            return true;
    return false;
}

static bool is_name_list(const cJSON *names)
{
    DSH_JSON_EACH(name, names)
        if (!cJSON_IsString(name) || is_repeat(names, name))
            return false;
    return cJSON_IsArray(names);
}

static bool is_type(const cJSON *type)
{
    DSH_JSON_EACH(choice, type)
        if (!is_type(choice))
            return false;
    return (is_name_list(type) && type->child) ||
           dsh_list_has(
               DSH_LIST("string", "object", "integer", "array", "boolean", "number", "null"),
               type->valuestring);
}

static bool is_valid(const cJSON *member)
{
    const struct keyword *keyword = keyword_of(member);

    if (!keyword)
        return !dsh_same(member->string, "type") || is_type(member);
    if (!(member->type & keyword->types))
        return false;
    DSH_JSON_EACH(names, keyword->shape == NAME_LISTS ? member : NULL)
        if (!is_name_list(names))
            return false;
    if (keyword->shape == POSITIVE)
        return member->valuedouble > 0;
    if (keyword->shape == COUNT)
        return member->valuedouble >= 0 &&
               (member->valuedouble >= INT_MAX || member->valuedouble == member->valueint);
    return keyword->shape == PLAIN || !cJSON_IsArray(member) || member->child;
}

/* What stands where a schema should, and is none, becomes one that admits anything. */
static bool repair_holder(cJSON *holder)
{
    bool changed = false;

    for (cJSON *inner = holder->child; inner; inner = inner->next) {
        if (inner->type & SCHEMA)
            continue;
        cJSON *anything = cJSON_CreateObject();

        anything->string = g_steal_pointer(&inner->string);
        cJSON_ReplaceItemViaPointer(holder, inner, anything);
        inner = anything;
        changed = true;
    }
    return changed;
}

static bool repair_required(cJSON *required)
{
    bool changed = false;

    for (cJSON *name = required ? required->child : NULL, *next; name; name = next) {
        next = name->next;
        if (!cJSON_IsString(name) || is_repeat(required, name)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(required, name));
            changed = true;
        }
    }
    return changed;
}

static bool make_valid(cJSON *schema, G_GNUC_UNUSED const cJSON *root)
{
    cJSON *items = dsh_json_get(schema, "items");
    bool changed = cJSON_IsArray(items) && !dsh_json_get(schema, "prefixItems");

    /* Older drafts wrote a tuple so. */
    if (changed)
        cJSON_AddItemToObject(schema, "prefixItems", cJSON_DetachItemViaPointer(schema, items));
    for (cJSON *member = schema->child, *next; member; member = next) {
        const struct keyword *keyword = keyword_of(member);

        next = member->next;
        if (!is_valid(member)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(schema, member));
            changed = true;
        } else if (keyword && keyword->shape == HOLDS_SCHEMAS) {
            changed |= repair_holder(member);
        }
    }
    return repair_required(dsh_json_get(schema, "required")) || changed;
}

/* Each provider compiles a pattern with an engine of its own. These are what they differ on. */
static bool is_portable(const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);

    return regex && !g_regex_match_simple("\\\\[pPkc]|\\(\\?[^:]|\\\\[wdsWDS]-[^]]", pattern, 0, 0);
}

static bool make_portable(cJSON *schema, const cJSON *root)
{
    const cJSON *type = dsh_json_get(schema, "type");
    const char *reference = dsh_json_string(schema, "$ref", NULL);
    const char *pattern = dsh_json_string(schema, "pattern", NULL);
    bool dangles = reference && !cJSON_IsObject(dsh_schema_find(root, reference));
    bool is_odd = pattern && !is_portable(pattern);
    bool lacks_items = !dsh_json_get(schema, "items") && type &&
                       (dsh_same(type->valuestring, "array") || dsh_json_has_string(type, "array"));

    /* With these a schema can claim the name of another, and no $ref that is left needs them. */
    bool is_named = dsh_json_get(schema, "$id") || dsh_json_get(schema, "$anchor");

    drop(schema, "$id");
    drop(schema, "$anchor");
    if (is_odd) {
        const char *said = dsh_json_string(schema, "description", "");
        g_autofree char *both = g_strconcat(said, *said ? " " : "", "Pattern: ", pattern, NULL);

        drop(schema, "pattern");
        drop(schema, "description");
        cJSON_AddStringToObject(schema, "description", both);
    }
    if (dangles)
        drop(schema, "$ref");
    if (lacks_items)
        cJSON_AddObjectToObject(schema, "items");
    return is_named || is_odd || dangles || lacks_items;
}

/* A property that the branches describe in different ways admits any of them. */
static void merge_properties(cJSON *merged, const cJSON *branch, const cJSON *root)
{
    const char *reference = dsh_json_string(branch, "$ref", NULL);
    const cJSON *target = reference ? dsh_schema_find(root, reference) : branch;

    DSH_JSON_EACH(property, target == root ? NULL : dsh_json_get(target, "properties")) {
        if (dsh_json_get(dsh_json_get(root, "properties"), property->string))
            continue;
        cJSON *choice = dsh_json_get(merged, property->string)
                            ?: cJSON_AddObjectToObject(merged, property->string);

        cJSON_AddItemToArray(dsh_json_get(choice, "anyOf")
                                 ?: cJSON_AddArrayToObject(choice, "anyOf"),
                             cJSON_Duplicate(property, true));
    }
}

/* Providers want an object with properties at the top, and no choice between forms. */
static bool flatten_root(cJSON *root)
{
    g_autoptr(cJSON) merged = cJSON_CreateObject();
    bool changed = !dsh_json_get(root, "properties");

    merge_properties(merged, root, root);
    for (const char *const *key = DSH_LIST("allOf", "anyOf", "oneOf"); *key; key++)
        DSH_JSON_EACH(branch, dsh_json_get(root, *key))
            merge_properties(merged, branch, root);
    for (const char *const *key =
             DSH_LIST("allOf", "anyOf", "oneOf", "not", "enum", "const", "$ref");
         *key; key++) {
        changed |= dsh_json_get(root, *key) != NULL;
        drop(root, *key);
    }
    cJSON *properties =
        dsh_json_get(root, "properties") ?: cJSON_AddObjectToObject(root, "properties");

    DSH_JSON_EACH(property, merged) {
        const cJSON *forms = dsh_json_get(property, "anyOf");

        cJSON_AddItemToObject(properties, property->string,
                              cJSON_Duplicate(forms->child->next ? property : forms->child, true));
    }
    return changed;
}

/* Anthropic's rule. */
static bool is_plain_key(const char *key)
{
    size_t length = strspn(key, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-");

    return length && length <= MAX_KEY_LENGTH && !key[length];
}

/* Text that needs no change stays as it is, since printing a tree can round its numbers. */
static char *text_of(const cJSON *schema, bool changed, const char *before)
{
    dsh_buf text = {0};

    if (changed)
        dsh_json_print(&text, schema);
    else
        dsh_buf_puts(&text, before);
    return text.ptr;
}

void repair_schema(struct registered_tool *registered)
{
    cJSON *schema = registered->input_schema;

    if (!cJSON_IsObject(schema))
        return;
    bool changed = each_schema(schema, schema, make_valid);
    const cJSON *type = dsh_json_get(schema, "type");

    if (!type || dsh_json_has_string(type, "object")) {
        drop(schema, "type");
        cJSON_AddStringToObject(schema, "type", "object");
        changed = true;
    }
    registered->valid_schema = text_of(schema, changed, registered->tool->input_schema);
    g_autoptr(cJSON) portable = cJSON_Duplicate(schema, true);

    changed = flatten_root(portable);
    changed |= each_schema(portable, portable, make_portable);
    DSH_JSON_EACH(property, dsh_json_get(portable, "properties"))
        registered->has_odd_keys |= !is_plain_key(property->string);
    registered->portable_schema = text_of(portable, changed, registered->valid_schema);
}
