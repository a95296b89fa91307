/* A space that was renamed keeps its key, and gains an alias. Either name brings it into scope,
 * and a denial of either keeps it out. */
#include "confluence.h"

#define SPACE "confluence:space:"

static const char *alias_of(const cJSON *space)
{
    const char *alias = text_at(space, "currentActiveAlias") ?: text_at(space, "alias");

    return alias && *alias && !dsh_same(alias, text_at(space, "key")) ? alias : NULL;
}

/* Where no list limits the spaces and even a made-up one is in scope, only a denial takes
 * one out. */
static bool is_open_to_any(dsh_call *call)
{
    return dsh_call_in_scope(call, SPACE "-");
}

const char *space_name_in_scope(const struct op *op, const cJSON *space)
{
    const char *key = text_at(space, "key"), *alias = alias_of(space);

    if (!alias)
        return key;
    bool by_key = dsh_call_in_scope(op->call, SPACE "%s", key);

    if (by_key == dsh_call_in_scope(op->call, SPACE "%s", alias))
        return key;
    const char *inside = by_key ? key : alias, *outside = by_key ? alias : key;
    bool denied = is_open_to_any(op->call) ||
                  !dsh_call_in_scope(op->call, DSH_ALIAS_PREFIX SPACE "%s", outside);

    return denied ? outside : inside;
}

int space_claim(struct op *op, const cJSON *space)
{
    return dsh_call_claim(op->call, op->err, SPACE "%s", space_name_in_scope(op, space));
}

static const cJSON *space_find(struct op *op, const char *name)
{
    const char *key = op_encode(op, name);
    const cJSON *found = site_get(op, op->site->cloud ? op_printf(op, "/api/v2/spaces?keys=%s", key)
                                                      : op_printf(op, "/rest/api/space/%s", key));
    const cJSON *space =
        op->site->cloud ? cJSON_GetArrayItem(dsh_json_get(found, "results"), 0) : found;

    if (found && !text_at(space, "key"))
        dsh_error_set(op->err, "not_found",
                      "there is no such space, or the account may not see it");
    return text_at(space, "key") ? space : NULL;
}

/* A name that leads nowhere is judged as it stands, so a denial does not tell which
 * spaces exist. */
const cJSON *space_resolve(struct op *op)
{
    const char *name = op_arg(op, "space_key");
    const cJSON *space = space_find(op, name);

    if (!space || (!dsh_call_in_scope(op->call, SPACE "%s", name) &&
                   !dsh_call_in_scope(op->call, SPACE "%s", space_name_in_scope(op, space)))) {
        dsh_call_claim(op->call, op->err, SPACE "%s", name);
        return NULL;
    }
    return space_claim(op, space) < 0 ? NULL : space;
}

/* Only Cloud renames spaces. Its search does not always say so, and then the space is asked. */
const cJSON *space_of_hit(struct op *op, const cJSON *hit)
{
    const cJSON *space = dsh_json_get(dsh_json_get(hit, "content"), "space");
    const char *key = text_at(space, "key");

    if (!key || !op->site->cloud || text_at(space, "alias"))
        return key ? space : NULL;
    op->spaces = op->spaces ?: op_keep_tree(op, cJSON_CreateObject());
    if (!dsh_json_get(op->spaces, key))
        cJSON_AddItemToObject(op->spaces, key,
                              cJSON_Duplicate(space_find(op, key), true) ?: cJSON_CreateNull());
    space = dsh_json_get(op->spaces, key);
    return cJSON_IsObject(space) ? space : NULL;
}
