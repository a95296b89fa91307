/* Fills a schema's defaults into checked text. All that was given keeps its spelling. */
#include <dshlib/schema.h>

static void write_value(const cJSON *schema, dsh_str value, dsh_buf *out);

static void write_defaults(const cJSON *properties, dsh_str object, dsh_buf *out)
{
    DSH_JSON_EACH(property, properties) {
        const cJSON *fallback = dsh_json_get(property, "default");
        DSH_BUF(text);

        if (!fallback || dsh_json_member(object, property->string).len ||
            dsh_schema_check(property, fallback, DSH_SCHEMA_CLOSED, NULL, NULL) < 0)
            continue;
        dsh_json_print(&text, fallback);
        dsh_jsonf(out, "%s:", property->string);
        write_value(property, text.str, out);
    }
}

static void write_container(const cJSON *schema, dsh_str value, dsh_buf *out)
{
    const cJSON *properties = dsh_json_get(schema, "properties");
    bool keyed = *value.ptr == '{';
    const cJSON *others = dsh_json_get(schema, keyed ? "additionalProperties" : "items");

    dsh_jsonf(out, keyed ? "{" : "[");
    for (dsh_json_walk walk = {.rest = value}; dsh_json_next(&walk);) {
        g_autofree char *key =
            keyed ? dsh_json_unquote((dsh_str){walk.key.ptr - 1, walk.key.len + 2}) : NULL;

        if (key)
            dsh_jsonf(out, "%s:", key);
        write_value((key ? dsh_json_get(properties, key) : NULL) ?: others, walk.value, out);
    }
    if (keyed)
        write_defaults(properties, value, out);
    dsh_jsonf(out, keyed ? "}" : "]");
}

static const cJSON *first_fit(const cJSON *alternatives, dsh_str value)
{
    g_autoptr(cJSON) tree = alternatives ? dsh_json_tree(value) : NULL;

    DSH_JSON_EACH(alternative, alternatives)
        if (dsh_schema_check(alternative, tree, DSH_SCHEMA_CLOSED, NULL, NULL) == 0)
            return alternative;
    return NULL;
}

static void write_value(const cJSON *schema, dsh_str value, dsh_buf *out)
{
    DSH_BUF(filled);

    if (!cJSON_IsObject(schema) || (*value.ptr != '{' && *value.ptr != '[')) {
        dsh_jsonf(out, "%p", &value);
        return;
    }
    write_container(schema, value, &filled);
    write_value(first_fit(dsh_json_get(schema, "anyOf"), value), filled.str, out);
}

void dsh_schema_fill(const cJSON *schema, dsh_str value, dsh_buf *filled)
{
    write_value(schema, dsh_text_trim(value), filled);
}
