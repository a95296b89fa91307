#include "schema.h"
#include "description.h"

enum {
    MAX_LEVELS = 8, /* of objects and arrays */
    MAX_NESTING = 48,
    MAX_STEPS = 20000,
    MAX_SCHEMA_BYTES = 24 << 10,
    MAX_PROSE_BYTES = 300,
};

struct conversion {
    const cJSON *description;
    GPtrArray *open; /* the schemas that are being converted */
    int steps;
    dsh_error *err;
};

static cJSON *convert(struct conversion *conversion, const cJSON *given, int levels);

static bool is_spent(struct conversion *conversion)
{
    return ++conversion->steps > MAX_STEPS;
}

static void set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
}

static void merge(struct conversion *conversion, cJSON *into, const cJSON *from);

static void merge_member(struct conversion *conversion, cJSON *into, const cJSON *member)
{
    cJSON *own = dsh_json_get(into, member->string);

    if (!own) {
        set(into, member->string, cJSON_Duplicate(member, true));
    } else if (dsh_same(member->string, "required")) {
        DSH_JSON_EACH(name, member)
            if (!dsh_json_has_string(own, name->valuestring))
                cJSON_AddItemToArray(own, cJSON_Duplicate(name, true));
    } else if (dsh_same(member->string, "items")) {
        merge(conversion, own, member);
    } else if (dsh_same(member->string, "properties")) {
        DSH_JSON_EACH(property, member)
            merge(conversion,
                  dsh_json_get(own, property->string)
                      ?: cJSON_AddObjectToObject(own, property->string),
                  property);
    }
}

/* Makes `into` say what both do. An object takes only the keys that it names, so what alternatives
 * share has to go into each of them. */
static void merge(struct conversion *conversion, cJSON *into, const cJSON *from)
{
    if (is_spent(conversion))
        return;
    if (dsh_json_get(into, "anyOf")) {
        DSH_JSON_EACH(alternative, dsh_json_get(into, "anyOf"))
            merge(conversion, (cJSON *)alternative, from);
    } else if (dsh_json_get(from, "anyOf")) {
        g_autoptr(cJSON) shared = cJSON_CreateObject();

        shared->child = g_steal_pointer(&into->child);
        DSH_JSON_EACH(member, from)
            merge_member(conversion, into, member);
        merge(conversion, into, shared);
    } else {
        DSH_JSON_EACH(member, from)
            merge_member(conversion, into, member);
    }
}

static bool is_in_subset(const cJSON *keyword)
{
    const char *pattern = dsh_same(keyword->string, "pattern") ? keyword->valuestring : NULL;
    g_autoptr(GRegex) regex = pattern ? g_regex_new(pattern, 0, 0, NULL) : NULL;
    DSH_BUF(alone);

    dsh_jsonf(&alone, "{");
    dsh_json_put(&alone, keyword->string, keyword);
    dsh_jsonf(&alone, "}");
    g_autoptr(cJSON) parsed = dsh_schema_parse(alone.ptr, NULL);

    return parsed && (!pattern || regex);
}

/* A default is the server's to apply, so it is only told. */
static void copy_keywords(const cJSON *schema, cJSON *out)
{
    const char *const *kept =
        DSH_LIST("type", "enum", "const", "required", "minimum", "maximum", "minLength",
                 "maxLength", "pattern", "minItems", "maxItems", "uniqueItems", "format");
    dsh_str prose = dsh_text_trim(dsh_str_of(dsh_json_string(schema, "description", "")));
    DSH_BUF(text);

    DSH_JSON_EACH(keyword, cJSON_IsObject(schema) ? schema : NULL)
        if (dsh_list_has(kept, keyword->string) && is_in_subset(keyword))
            set(out, keyword->string, cJSON_Duplicate(keyword, true));
    dsh_buf_add(&text, dsh_text_head(prose, MAX_PROSE_BYTES));
    if (dsh_json_get(schema, "default")) {
        DSH_BUF(value);

        dsh_json_print(&value, dsh_json_get(schema, "default"));
        dsh_buf_printf(&text, "%s(default: %s)", text.len ? " " : "", value.ptr);
    }
    if (text.len)
        cJSON_AddStringToObject(out, "description", text.ptr);
}

static void admit_null(cJSON *schema)
{
    const char *type = dsh_json_string(schema, "type", NULL);

    if (type)
        set(schema, "type", cJSON_CreateStringArray(DSH_LIST(type, "null"), 2));
    if (dsh_json_get(schema, "enum"))
        cJSON_AddItemToArray(dsh_json_get(schema, "enum"), cJSON_CreateNull());
    DSH_JSON_EACH(alternative, dsh_json_get(schema, "anyOf"))
        admit_null((cJSON *)alternative);
}

static int convert_into(struct conversion *conversion, const cJSON *schema, int levels, cJSON *out,
                        const char *key)
{
    cJSON *converted = convert(conversion, schema, levels);

    if (converted)
        set(out, key, converted);
    return converted ? 0 : -1;
}

static int convert_members(struct conversion *conversion, const cJSON *schema, int levels,
                           cJSON *out)
{
    const cJSON *items = dsh_json_get(schema, "items");
    const cJSON *others = dsh_json_get(schema, "additionalProperties");
    const cJSON *properties = dsh_json_get(schema, "properties");

    if (cJSON_IsObject(items) && convert_into(conversion, items, levels, out, "items") < 0)
        return -1;
    if (others && !cJSON_IsFalse(others) &&
        convert_into(conversion, others, levels, out, "additionalProperties") < 0)
        return -1;
    DSH_JSON_EACH(property, cJSON_IsObject(properties) ? properties : NULL)
        if (convert_into(conversion, property, levels,
                         dsh_json_get(out, "properties")
                             ?: cJSON_AddObjectToObject(out, "properties"),
                         property->string) < 0)
            return -1;
    return 0;
}

/* The server tells oneOf from anyOf. */
static int convert_parts(struct conversion *conversion, const cJSON *schema, int levels, cJSON *out)
{
    const cJSON *alternatives = dsh_json_get(schema, "oneOf") ?: dsh_json_get(schema, "anyOf");
    g_autoptr(cJSON) choice = cJSON_CreateObject();

    DSH_JSON_EACH(part, dsh_json_get(schema, "allOf")) {
        g_autoptr(cJSON) converted = convert(conversion, part, levels);

        if (!converted)
            return -1;
        merge(conversion, out, converted);
    }
    DSH_JSON_EACH(alternative, alternatives) {
        cJSON *converted = convert(conversion, alternative, levels);

        if (!converted)
            return -1;
        cJSON_AddItemToArray(
            dsh_json_get(choice, "anyOf") ?: cJSON_AddArrayToObject(choice, "anyOf"), converted);
    }
    merge(conversion, out, choice);
    return 0;
}

static cJSON *convert(struct conversion *conversion, const cJSON *given, int levels)
{
    const cJSON *schema = description_resolve(conversion->description, given, conversion->err);
    g_autoptr(cJSON) out = cJSON_CreateObject();
    GPtrArray *open = conversion->open;

    if (!schema)
        return NULL;
    if (is_spent(conversion) || open->len == MAX_NESTING)
        return g_steal_pointer(&out);
    copy_keywords(schema, out);
    if (!g_ptr_array_find(open, schema, NULL)) {
        g_ptr_array_add(open, (cJSON *)schema);
        if ((levels && convert_members(conversion, schema, levels - 1, out) < 0) ||
            convert_parts(conversion, schema, levels, out) < 0)
            return NULL;
        g_ptr_array_remove_index(open, open->len - 1);
    } else {
        cJSON_DeleteItemFromObjectCaseSensitive(out, "required");
    }
    if (!levels)
        cJSON_DeleteItemFromObjectCaseSensitive(out, "required");
    if (dsh_json_bool(schema, "nullable", false))
        admit_null(out);
    if (dsh_json_bool(schema, "readOnly", false) || dsh_json_bool(given, "readOnly", false))
        set(out, "readOnly", cJSON_CreateTrue());
    return g_steal_pointer(&out);
}

/* Once all parts are merged: a request has no property that only answers have, and every property
 * that it must have. */
static void settle(cJSON *schema)
{
    cJSON *properties = dsh_json_get(schema, "properties");
    cJSON *required = dsh_json_get(schema, "required");

    for (cJSON *name = required ? required->child : NULL, *next; name; name = next) {
        const cJSON *property = dsh_json_get(properties, name->valuestring);

        next = name->next;
        if (dsh_json_get(property, "readOnly"))
            cJSON_Delete(cJSON_DetachItemViaPointer(required, name));
        else if (properties && !property)
            cJSON_AddObjectToObject(properties, name->valuestring);
    }
    for (cJSON *property = properties ? properties->child : NULL, *next; property;
         property = next) {
        next = property->next;
        if (dsh_json_get(property, "readOnly"))
            cJSON_Delete(cJSON_DetachItemViaPointer(properties, property));
        else
            settle(property);
    }
    DSH_JSON_EACH(alternative, dsh_json_get(schema, "anyOf"))
        settle((cJSON *)alternative);
    for (const char *const *key = DSH_LIST("items", "additionalProperties"); *key; key++)
        if (dsh_json_get(schema, *key))
            settle(dsh_json_get(schema, *key));
}

cJSON *schema_convert(const cJSON *description, const cJSON *schema, dsh_error *err)
{
    for (int levels = MAX_LEVELS; levels > 0; levels--) {
        g_autoptr(GPtrArray) open = g_ptr_array_new();
        struct conversion conversion = {description, open, .err = err};
        g_autoptr(cJSON) converted = convert(&conversion, schema, levels);
        DSH_BUF(text);

        if (!converted)
            return NULL;
        if (conversion.steps > MAX_STEPS)
            continue;
        settle(converted);
        dsh_json_print(&text, converted);
        if (text.len <= MAX_SCHEMA_BYTES || levels == 1)
            return g_steal_pointer(&converted);
    }
    dsh_error_set(err, DSH_E_CONFIG, "its schema has too many alternatives to offer to a model");
    return NULL;
}

bool schema_admits(const cJSON *schema, const char *type)
{
    const cJSON *types = dsh_json_get(schema, "type");

    DSH_JSON_EACH(alternative, dsh_json_get(schema, "anyOf"))
        if (schema_admits(alternative, type))
            return true;
    if (types)
        return dsh_same(types->valuestring, type) || dsh_json_has_string(types, type);
    return dsh_same(type, "object") && dsh_json_get(schema, "properties");
}

const cJSON *schema_member(const cJSON *schema, const char *keyword, const char *name)
{
    const cJSON *member = dsh_json_get(schema, keyword);
    const cJSON *found = name ? dsh_json_get(member, name) : member;

    DSH_JSON_EACH(alternative, dsh_json_get(schema, "anyOf"))
        found = found ?: schema_member(alternative, keyword, name);
    return found;
}
