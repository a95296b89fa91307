#include "ledger.h"

static bool is_on(const struct ledger *ledger, const struct kind *kind)
{
    const cJSON *listed = dsh_json_get(ledger->config, "kinds");

    return listed ? dsh_json_has_string(listed, kind->option) : !ledger->ctx->locked;
}

int ledger_check_kind(const struct ledger *ledger, const struct kind *kind, dsh_error *err)
{
    if (is_on(ledger, kind))
        return 0;
    return dsh_fail(err, DSH_E_DENIED,
                    "%s is off here: %s does not list '%s' in the kinds of row '%s'", kind->key,
                    ledger->ctx->locked ? "the managed layer" : "the config", kind->option,
                    ledger->ctx->row);
}

static cJSON *read_all(struct ledger *ledger, enum term term, dsh_session *session,
                       const char *root)
{
    DSH_BUF(json);

    if (term == TERM_SESSION)
        return dsh_session_setting(session, DSH_EVENT_GRANT_STATE);
    if (term == TERM_SPACE)
        return ledger->reach->saved(ledger->reach, root, &json, NULL) < 0 ? NULL
                                                                          : dsh_json_tree(json.str);
    DSH_LOCK(&ledger->lock);

    return cJSON_Duplicate(ledger->flags, true);
}

cJSON *ledger_read(struct ledger *ledger, enum term term, dsh_session *session, const char *root)
{
    g_autoptr(cJSON) all = read_all(ledger, term, session, root);
    cJSON *grants = cJSON_CreateObject();

    EACH_KIND(kind)
    {
        cJSON *values = cJSON_AddArrayToObject(grants, kind->key);

        DSH_JSON_EACH(value, is_on(ledger, kind) ? dsh_json_get(all, kind->key) : NULL)
            if (cJSON_IsString(value))
                cJSON_AddItemToArray(values, cJSON_Duplicate(value, false));
    }
    return grants;
}

static void set_value(cJSON *grants, const struct kind *kind, const char *value, bool kept)
{
    cJSON *values = dsh_json_get(grants, kind->key) ?: cJSON_AddArrayToObject(grants, kind->key);

    for (cJSON *each = values->child, *next; each; each = next) {
        next = each->next;
        if (dsh_same(cJSON_GetStringValue(each), value))
            cJSON_Delete(cJSON_DetachItemViaPointer(values, each));
    }
    if (kept)
        cJSON_AddItemToArray(values, cJSON_CreateString(value));
}

void ledger_write(struct ledger *ledger, dsh_session *session, const char *root, dsh_buf *json)
{
    g_autoptr(cJSON) all = cJSON_CreateObject();

    for (enum term term = 0; term < TERM_COUNT; term++) {
        g_autoptr(cJSON) grants = ledger_read(ledger, term, session, root);

        EACH_KIND(kind)
        DSH_JSON_EACH(value, dsh_json_get(grants, kind->key))
            set_value(all, kind, value->valuestring, true);
    }
    dsh_json_print(json, all);
}

int ledger_change(struct ledger *ledger, enum term term, dsh_session *session, const char *root,
                  const struct kind *kind, const char *value, bool kept, dsh_error *err)
{
    DSH_BUF(json);

    if (term == TERM_SPACE)
        return ledger->reach->save(ledger->reach, root, kind->key, value, kept, err);
    DSH_LOCK(&ledger->lock);

    if (term == TERM_RUN) {
        set_value(ledger->flags, kind, value, kept);
        return 0;
    }
    dsh_session *owner = session->owner(session);
    g_autoptr(cJSON) grants =
        dsh_session_latest(owner, DSH_EVENT_GRANT_STATE) ?: cJSON_CreateObject();

    set_value(grants, kind, value, kept);
    dsh_json_print(&json, grants);
    return owner->append(owner, DSH_EVENT_GRANT_STATE, json.str, err);
}
