/* What a route does with the site and with its answer. */
#include "sample.h"

cJSON *sample_find(const struct exchange *exchange, const char *list, const char *path,
                   const char *value)
{
    DSH_JSON_EACH(item, dsh_json_get(exchange->site, list))
        if (value && g_ascii_strcasecmp(text_at(item, path) ?: "", value) == 0)
            return (cJSON *)item;
    return NULL;
}

cJSON *sample_add(struct exchange *exchange, cJSON *list, const char *format, ...)
{
    cJSON *last_id = dsh_json_get(exchange->site, "lastId");
    DSH_BUF(json);
    va_list args;

    cJSON_SetNumberHelper(last_id, last_id->valuedouble + 1);
    dsh_jsonf(&json, "{'id':'%d'", last_id->valueint);
    va_start(args, format);
    dsh_jsonv(&json, format, args);
    va_end(args);
    dsh_jsonf(&json, "}");
    cJSON *item = dsh_json_tree(json.str);

    cJSON_AddItemToArray(list, item);
    return item;
}

void sample_set(cJSON *object, const char *key, const cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    cJSON_AddItemToObject(object, key, cJSON_Duplicate(value, true));
}

int sample_answer(struct exchange *exchange, const cJSON *item)
{
    dsh_json_print(exchange->answer, item);
    return item ? 200 : 404;
}

int sample_answer_list(struct exchange *exchange, const char *key, const cJSON *list)
{
    dsh_jsonf(exchange->answer, "{%s:", key);
    dsh_json_print(exchange->answer, list);
    dsh_jsonf(exchange->answer, "}");
    return list ? 200 : 404;
}

int sample_reject(struct exchange *exchange, const char *message)
{
    dsh_buf_set_len(exchange->answer, 0);
    dsh_jsonf(exchange->answer, "{'errorMessages':[%s]}", message);
    return 400;
}
