#include "resources.h"
#include "schema.h"

enum {
    MAX_RESOURCES = 1000
};

/* The keys that lead to a value. The first may hold dots itself, as "filter.owner" does. */
static GStrv split_place(dsh_str place, bool is_one_key)
{
    g_autofree char *text = g_strndup(place.ptr, place.len);

    return g_strsplit(*text ? text : ".", ".", is_one_key ? 1 : -1);
}

static int check_place(dsh_str place, cJSON *input, dsh_error *err)
{
    g_autofree char *whole = g_strndup(place.ptr, place.len);
    g_auto(GStrv) keys = split_place(place, schema_member(input, "properties", whole));
    cJSON *required = dsh_json_get(input, "required");
    const cJSON *schema = input;

    for (char **key = keys; *key; key++) {
        if (!(schema = schema_member(schema, "properties", *key)))
            return dsh_fail(err, DSH_E_CONFIG, "{%s} names no argument: there is no '%s'", whole,
                            *key);
        schema = schema_member(schema, "items", NULL) ?: schema;
    }
    if (schema_admits(schema, "object"))
        return dsh_fail(err, DSH_E_CONFIG, "{%s} is an object; name one of its members", whole);
    if (!dsh_json_has_string(required, keys[0]))
        cJSON_AddItemToArray(required, cJSON_CreateString(keys[0]));
    return 0;
}

int resources_check(const cJSON *templates, cJSON *input, dsh_error *err)
{
    DSH_JSON_EACH(template, templates) {
        const char *rest = template->valuestring;

        for (dsh_str before, place; template_next(&rest, &before, &place);)
            if (check_place(place, input, err) < 0)
                return dsh_fail_prefix(err, "the resource '%s': ", template->valuestring);
        if (strpbrk(rest, "{}"))
            return dsh_fail(err, DSH_E_CONFIG, "the resource '%s' has a brace without its pair",
                            template->valuestring);
    }
    return 0;
}

/* Some servers read keys in any letter case, and would take the one that was not claimed. */
static bool has_twin(dsh_str object, const char *key)
{
    g_autofree char *folded = g_utf8_casefold(key, -1);
    g_autoptr(cJSON) tree = dsh_json_tree(object);

    DSH_JSON_EACH(member, tree) {
        g_autofree char *other = g_utf8_casefold(member->string, -1);

        if (dsh_same(folded, other) && !dsh_same(key, member->string))
            return true;
    }
    return false;
}

/* False if the value, or any item on the way to it, is missing. */
static bool collect(dsh_str json, char **keys, GPtrArray *values)
{
    guint before = values->len;

    if (json.len && *json.ptr == '[') {
        for (dsh_json_walk walk = {.rest = json}; dsh_json_next(&walk);)
            if (!collect(walk.value, keys, values))
                return false;
        return values->len > before;
    }
    if (*keys)
        return json.len && *json.ptr == '{' && !has_twin(json, *keys) &&
               collect(dsh_json_member(json, *keys), keys + 1, values);
    char *text = value_text(json);

    g_ptr_array_add(values, text);
    return text && *text;
}

static int claim_rest(const char *start, const char *rest, dsh_call *call, int *count,
                      dsh_error *err)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    dsh_str args = dsh_text_trim(call->args), before, place;

    if (!template_next(&rest, &before, &place))
        return ++*count > MAX_RESOURCES
                   ? dsh_fail(err, "invalid_arguments", "one call may name at most %d resources",
                              MAX_RESOURCES)
                   : dsh_call_claim(call, err, "%s%s", start, rest);
    g_autofree char *whole = g_strndup(place.ptr, place.len);
    g_auto(GStrv) keys = split_place(place, dsh_json_member(args, whole).len);

    if (!collect(args, keys, values))
        return dsh_fail(
            err, "invalid_arguments",
            "'%s' must be given, once and not empty, since it names what the call touches", whole);
    for (guint i = 0; i < values->len; i++) {
        g_autofree char *longer =
            g_strdup_printf("%s%.*s%s", start, DSH_STR_ARG(before), (char *)values->pdata[i]);

        if (claim_rest(longer, rest, call, count, err) < 0)
            return -1;
    }
    return 0;
}

int resources_claim(const cJSON *templates, dsh_call *call, dsh_error *err)
{
    int count = 0;

    DSH_JSON_EACH(template, templates)
        if (claim_rest("", template->valuestring, call, &count, err) < 0)
            return -1;
    return 0;
}
