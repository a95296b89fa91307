#include "json.h"

const char *json_text(const cJSON *object, const char *key)
{
    return dsh_json_string(object, key, "");
}

void json_drop(dsh_op *op, cJSON *object, const char *key)
{
    dsh_op_json(op, cJSON_DetachItemFromObjectCaseSensitive(object, key));
}

void json_put(dsh_op *op, cJSON *object, const char *key, cJSON *value)
{
    json_drop(op, object, key);
    cJSON_AddItemToObject(object, key, value);
}

void json_set(dsh_op *op, cJSON *object, const char *key, const char *format, ...)
{
    DSH_BUF(value);
    va_list args;

    va_start(args, format);
    dsh_jsonv(&value, format, args);
    va_end(args);
    json_put(op, object, key, dsh_json_tree(value.str));
}

cJSON *swap_json(const dsh_git_swap *swap)
{
    DSH_BUF(json);

    swap->journal(swap, &json);
    return dsh_json_tree(json.str);
}
