#include "saved.h"
#include "place.h"
#include <dsh/reach.h>

#define BY_SPACE "by_space"
#define PERMISSION "permission"

static char *space_key(const char *root)
{
    DSH_CLEANUP(place_clear) struct place place = {0};

    place_find(&place, root);
    return g_steal_pointer(&place.local);
}

int saved_write(dsh_settings *settings, const char *root, dsh_buf *json, dsh_error *err)
{
    DSH_LOCK(&settings->lock);
    const cJSON *config = dsh_settings_get(settings, err);
    const cJSON *by_space = dsh_json_get(config, BY_SPACE);
    g_autofree char *space = by_space && by_space->child ? space_key(root) : NULL;
    const cJSON *own = space ? dsh_json_get(by_space, space) : NULL;

    if (!config)
        return -1;
    dsh_jsonf(json, "{'" PERMISSION "':%s", dsh_json_string(own, PERMISSION, NULL));
    for (const char *const *key = DSH_LIST(DSH_GRANT_HOSTS, DSH_GRANT_READ, DSH_GRANT_WRITE); *key;
         key++) {
        dsh_jsonf(json, "%s:[", *key);
        DSH_JSON_EACH(value, dsh_json_get(config, *key))
            dsh_json_print(json, value);
        DSH_JSON_EACH(value, dsh_json_get(own, *key))
            dsh_json_print(json, value);
        dsh_jsonf(json, "]");
    }
    dsh_jsonf(json, "}");
    return 0;
}

struct change {
    const char *space, *key, *value;
    bool kept;
};

static void drop_value(cJSON *owner, const struct change *change)
{
    cJSON *values = dsh_json_get(owner, change->key);

    for (cJSON *value = values ? values->child : NULL, *next; value; value = next) {
        next = value->next;
        if (dsh_same(cJSON_GetStringValue(value), change->value))
            cJSON_Delete(cJSON_DetachItemViaPointer(values, value));
    }
    if (values && !values->child)
        cJSON_DeleteItemFromObjectCaseSensitive(owner, change->key);
}

static int edit_file(void *data, dsh_str current, dsh_buf *edited, G_GNUC_UNUSED dsh_error *err)
{
    const struct change *change = data;
    g_autoptr(cJSON) file = dsh_json_tree(current) ?: cJSON_CreateObject();
    cJSON *by_space = dsh_json_get(file, BY_SPACE) ?: cJSON_AddObjectToObject(file, BY_SPACE);
    cJSON *own =
        dsh_json_get(by_space, change->space) ?: cJSON_AddObjectToObject(by_space, change->space);

    drop_value(own, change);
    if (!change->kept)
        drop_value(file, change);
    else if (dsh_same(change->key, PERMISSION))
        cJSON_AddStringToObject(own, PERMISSION, change->value);
    else
        cJSON_AddItemToArray(dsh_json_get(own, change->key)
                                 ?: cJSON_AddArrayToObject(own, change->key),
                             cJSON_CreateString(change->value));
    if (!own->child)
        cJSON_DeleteItemFromObjectCaseSensitive(by_space, change->space);
    dsh_json_print(edited, file);
    return 0;
}

int saved_change(dsh_ctx *ctx, const char *root, const char *key, const char *value, bool kept,
                 dsh_error *err)
{
    g_autofree char *space = space_key(root);
    struct change change = {space, key, value, kept};

    return ctx->edit_settings(ctx, edit_file, &change, err);
}
