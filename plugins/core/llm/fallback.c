/* When a turn's model is down or out of quota, the rest of the turn goes to the next one that the
 * user has named in `fallback`. */
#include "llm.h"

static bool is_outage(const dsh_error *failure)
{
    return dsh_list_has(DSH_LIST("network", "timeout", "server_error", "bad_stream", "rate_limit",
                                 "quota", "circuit_open"),
                        failure->code);
}

static cJSON *read_names(struct llm *llm)
{
    DSH_LOCK(&llm->settings->lock);

    return cJSON_Duplicate(dsh_json_get(dsh_settings_get(llm->settings, NULL), "fallback"), true);
}

static bool is_model(const dsh_model *model, const cJSON *named)
{
    return dsh_same(model->provider, dsh_json_string(named, "provider", NULL)) &&
           dsh_same(model->id, dsh_json_string(named, "model", NULL));
}

/* The retry is what tells every client to drop the text of the failed attempt. */
static int log_switch(const dsh_turn *turn, const dsh_model *next, int position,
                      const cJSON *chosen, const dsh_error *failure)
{
    g_autofree char *message =
        g_strdup_printf("Going on with %s/%s for this turn, as %s/%s failed: %s", next->provider,
                        next->id, turn->model->provider, turn->model->id, failure->message);
    DSH_BUF(first);

    dsh_json_print(&first, chosen);
    if (dsh_session_log(turn->session, NULL, DSH_EVENT_LLM_FALLBACK,
                        "{'turn':%ld,'provider':%s,'model':%s,'position':%d,'chosen':%p,'code':%s}",
                        turn->turn, next->provider, next->id, position, &first.str,
                        failure->code) < 0)
        return -1;
    return dsh_session_log(turn->session, NULL, DSH_EVENT_LLM_RETRY,
                           "{'turn':%ld,'step':%ld,'attempt':0,'delayMs':0,'code':'fallback',"
                           "'message':%s}",
                           turn->turn, turn->step, message);
}

static bool request_failed(void *data, const dsh_turn *turn, const dsh_error *failure)
{
    struct llm *llm = data;
    g_autoptr(cJSON) names = is_outage(failure) ? read_names(llm) : NULL;
    g_autoptr(cJSON) active = fallback_in_force(turn->session);
    g_autoptr(cJSON) current = cJSON_CreateObject();
    const cJSON *chosen = dsh_json_get(active, "chosen") ?: current;
    int position = 0;

    cJSON_AddStringToObject(current, "provider", turn->model->provider);
    cJSON_AddStringToObject(current, "model", turn->model->id);
    DSH_JSON_EACH(name, names) {
        dsh_model next;
        dsh_error unusable;

        if (++position <= dsh_json_int(active, "position", 0))
            continue;
        if (model_claimed(llm, name->valuestring, &next, &unusable) < 0)
            dsh_session_notice(turn->session, "warning", "The fallback '%s' cannot be used: %s",
                               name->valuestring, unusable.message);
        else if (!is_model(&next, current) && !is_model(&next, chosen))
            return log_switch(turn, &next, position, chosen, failure) == 0;
    }
    return false;
}

int fallback_check(void *data, G_GNUC_UNUSED dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                   dsh_error *err)
{
    struct llm *llm = data;
    g_autoptr(cJSON) names = read_names(llm);

    DSH_JSON_EACH(name, names) {
        dsh_model model;

        if (model_claimed(llm, name->valuestring, &model, err) < 0 &&
            !dsh_error_is(err, "credential_missing"))
            return dsh_fail_prefix(err, "`fallback` in the row '%s': ", llm->ctx->row);
    }
    return 0;
}

const dsh_agent_hooks_v1 fallback_hooks = {.request_failed = request_failed};
