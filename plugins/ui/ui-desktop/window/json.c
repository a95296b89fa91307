/* The window's values are JSON trees, and these are the shorthands for them. */
#include "app.h"

cJSON *(json_new)(const char *format, ...)
{
    DSH_BUF(json);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&json, format, args);
    va_end(args);
    return dsh_json_tree(json.str);
}

cJSON *json_set(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, value);
    return object;
}

cJSON *json_copy(const cJSON *tree)
{
    return cJSON_Duplicate(tree, true);
}

void json_free(void *tree)
{
    cJSON_Delete(tree);
}

const char *json_text(const cJSON *object, const char *key)
{
    return dsh_json_string(object, key, "");
}

bool json_is(const cJSON *object, const char *key, const char *text)
{
    return dsh_same(dsh_json_string(object, key, NULL), text);
}

const cJSON *json_find(const cJSON *array, const char *key, const char *text)
{
    DSH_JSON_EACH(item, array)
        if (json_is(item, key, text))
            return item;
    return NULL;
}
