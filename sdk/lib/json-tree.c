/* cJSON trees. */
#include "json-scan.h"

cJSON *dsh_json_tree(dsh_str text)
{
    return text.len ? cJSON_ParseWithLength(text.ptr, text.len) : NULL;
}

cJSON *dsh_json_parse(dsh_str text, dsh_error *err)
{
    return dsh_json_check(text, err) < 0 ? NULL : dsh_json_tree(text);
}

cJSON *dsh_json_parse_prose(dsh_str text, dsh_error *err)
{
    if (dsh_json_check(text, NULL) == 0)
        return dsh_json_tree(text);
    g_autofree char *mended = g_utf8_make_valid(text.ptr, (gssize)text.len);
    const char *end = mended + strlen(mended);

    for (char *at = mended; (at = strchr(at, '\\')) && at[1];) {
        int length = unicode_escape_length(at, end);

        if (!length && read_code_unit(at, end) >= 0)
            memcpy(at + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
        at += length ? length : 2;
    }
    return dsh_json_parse(dsh_str_of(mended), err);
}

cJSON *dsh_json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *dsh_json_string(const cJSON *object, const char *key, const char *fallback)
{
    const cJSON *member = dsh_json_get(object, key);

    return cJSON_IsString(member) ? member->valuestring : fallback;
}

int64_t dsh_json_int(const cJSON *object, const char *key, int64_t fallback)
{
    const double largest_exact = 0x1p53;
    const cJSON *member = dsh_json_get(object, key);

    if (!cJSON_IsNumber(member))
        return fallback;
    return (int64_t)CLAMP(member->valuedouble, -largest_exact, largest_exact);
}

bool dsh_json_bool(const cJSON *object, const char *key, bool fallback)
{
    const cJSON *member = dsh_json_get(object, key);

    return cJSON_IsBool(member) ? cJSON_IsTrue(member) : fallback;
}

bool dsh_json_has_string(const cJSON *array, const char *item)
{
    DSH_JSON_EACH(member, array)
        if (cJSON_IsString(member) && dsh_same(member->valuestring, item))
            return true;
    return false;
}
