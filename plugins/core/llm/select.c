/* From a name to a model. */
#include "llm.h"

#define STAND_IN_ROW "llm-local"

static int fail_unknown(struct llm *llm, const char *name, dsh_error *err)
{
    g_autoptr(dsh_hooks) providers = llm->ctx->hooks(llm->ctx, DSH_LLM_PROVIDER_V1, NULL);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autofree char *row = g_strndup(name, strcspn(name, "/"));
    DSH_BUF(hint);

    DSH_EACH_HOOK(hook, providers)
        g_ptr_array_add(rows, (char *)hook->key);
    dsh_text_suggest(&hint, row, (const char *const *)rows->pdata, rows->len);
    return dsh_fail(err, DSH_E_CONFIG,
                    "no running row provides the model '%s' (name one as ROW or ROW/MODEL, with "
                    "--model or `dshc model default`)%s",
                    name, hint.ptr);
}

dsh_hooks *provider_acquire(struct llm *llm, const char *row, dsh_error *err)
{
    g_autoptr(dsh_hooks) held = llm->ctx->hooks(llm->ctx, DSH_LLM_PROVIDER_V1, row);

    if (held->count)
        return g_steal_pointer(&held);
    fail_unknown(llm, row, err);
    return NULL;
}

cJSON *provider_models(const dsh_hook *provider)
{
    const dsh_llm_provider_v1 *table = provider->table;
    DSH_BUF(json);

    table->models(provider->data, &json);
    return dsh_json_tree(json.str);
}

static bool provider_lists(const dsh_hook *provider, const char *id)
{
    g_autoptr(cJSON) models = provider_models(provider);

    DSH_JSON_EACH(model, models)
        if (dsh_same(dsh_json_string(model, "id", NULL), id))
            return true;
    return false;
}

/* What follows the row's id in `name`; NULL if `name` does not start with it. */
static const char *after_row(const dsh_hook *provider, const char *name)
{
    return g_str_has_prefix(name, provider->key) ? name + strlen(provider->key) : NULL;
}

static int model_set(dsh_model *model, const char *row, const char *id, dsh_error *err)
{
    *model = (dsh_model){0};
    if (g_strlcpy(model->provider, row, sizeof model->provider) >= sizeof model->provider ||
        g_strlcpy(model->id, id, sizeof model->id) >= sizeof model->id)
        return dsh_fail(err, DSH_E_USAGE, "the model name '%s/%s' is too long", row, id);
    return 0;
}

/* Fails unless a row claims the name: a default that names a lost row must not send the user's
 * code to another provider. */
static int parse_claimed(struct llm *llm, const char *name, dsh_model *model, dsh_error *err)
{
    g_autoptr(dsh_hooks) providers = llm->ctx->hooks(llm->ctx, DSH_LLM_PROVIDER_V1, NULL);
    const dsh_hook *lister = NULL, *namesake = NULL;

    DSH_EACH_HOOK(hook, providers) {
        const char *rest = after_row(hook, name);

        if (rest && (!*rest || *rest == '/'))
            return model_set(model, hook->key, *rest ? rest + 1 : "", err);
        if (rest && *rest == '-' && !strchr(rest, '/'))
            namesake = hook;
    }
    DSH_EACH_HOOK(hook, providers) {
        if (!provider_lists(hook, name))
            continue;
        if (lister)
            return dsh_fail(err, DSH_E_USAGE, "two rows provide that model; say %s/%s or %s/%s",
                            lister->key, name, hook->key, name);
        lister = hook;
    }
    if (!lister && !namesake)
        return fail_unknown(llm, name, err);
    return model_set(model, (lister ?: namesake)->key, name, err);
}

static int parse_default(struct llm *llm, dsh_model *model, dsh_error *err)
{
    struct llm_config config;

    if (llm_config_read(llm, &config, err) < 0)
        return -1;
    return parse_claimed(llm, config.model, model, err);
}

static bool has_rival(struct llm *llm, const char *row)
{
    g_autoptr(dsh_hooks) providers = llm->ctx->hooks(llm->ctx, DSH_LLM_PROVIDER_V1, NULL);

    DSH_EACH_HOOK(hook, providers)
        if (!dsh_same(hook->key, row) && !dsh_same(hook->key, STAND_IN_ROW))
            return true;
    return false;
}

int model_name_parse(struct llm *llm, const char *name, dsh_model *model, dsh_error *err)
{
    dsh_error failure;
    dsh_model fallback;

    if (parse_claimed(llm, name, model, &failure) == 0)
        return 0;
    /* A bare id that no row claims is for the default row, unless it could be a slip
     * for another. */
    if (dsh_error_is(&failure, DSH_E_CONFIG) && *name && !strchr(name, '/') &&
        parse_default(llm, &fallback, NULL) == 0 && !has_rival(llm, fallback.provider))
        return model_set(model, fallback.provider, name, err);
    return dsh_fail(err, failure.code, "%s", failure.message);
}

int model_describe(struct llm *llm, dsh_model *model, dsh_error *err)
{
    g_autoptr(dsh_hooks) held = provider_acquire(llm, model->provider, err);

    if (!held)
        return -1;
    const dsh_llm_provider_v1 *provider = held->items->table;

    return provider->describe(held->items->data, model, err);
}

int model_claimed(struct llm *llm, const char *name, dsh_model *model, dsh_error *err)
{
    return parse_claimed(llm, name, model, err) < 0 ? -1 : model_describe(llm, model, err);
}

static int select_default(struct llm *llm, dsh_model *model, dsh_error *err)
{
    dsh_model local = {.provider = STAND_IN_ROW, .stand_in = true};
    dsh_error failure;

    if (parse_default(llm, model, err) < 0)
        return -1;
    if (model_describe(llm, model, &failure) == 0)
        return 0;
    if (!dsh_error_is(&failure, "credential_missing") || model_describe(llm, &local, NULL) < 0)
        return dsh_fail(err, failure.code, "%s", failure.message);
    *model = local;
    return 0;
}

cJSON *fallback_in_force(dsh_session *session)
{
    int64_t since = session ? session->latest(session, DSH_EVENT_LLM_FALLBACK, NULL) : -1;

    for (const char *const *end =
             DSH_LIST(DSH_EVENT_TURN_START, DSH_EVENT_TURN_END, DSH_EVENT_MODEL_SELECTED);
         since >= 0 && *end; end++)
        if (session->latest(session, *end, NULL) > since)
            return NULL;
    return since < 0 ? NULL : dsh_session_latest(session, DSH_EVENT_LLM_FALLBACK);
}

/* A session stays with the model that it has been talking to, whatever the default becomes. A
 * stand-in was nobody's choice, and a fallback was one for a single turn. */
static cJSON *model_in_use(dsh_session *session)
{
    g_autoptr(cJSON) fallback = dsh_session_latest(session, DSH_EVENT_LLM_FALLBACK);

    if (fallback)
        return cJSON_DetachItemFromObjectCaseSensitive(fallback, "chosen");
    g_autoptr(cJSON) used = dsh_session_latest(session, DSH_EVENT_REQUEST_CONTEXT)
                                ?: dsh_session_setting(session, DSH_EVENT_REQUEST_CONTEXT);

    return dsh_same(dsh_json_string(used, "provider", NULL), STAND_IN_ROW) ? NULL
                                                                           : g_steal_pointer(&used);
}

int llm_select(const dsh_llm_v1 *self, dsh_session *session, const char *name, dsh_model *model,
               dsh_error *err)
{
    struct llm *llm = (struct llm *)self;

    if (name && *name)
        return model_name_parse(llm, name, model, err) < 0 ? -1 : model_describe(llm, model, err);
    g_autoptr(cJSON) chosen =
        fallback_in_force(session) ?: dsh_session_latest(session, DSH_EVENT_MODEL_SELECTED) ?: model_in_use(session);

    if (!chosen)
        return select_default(llm, model, err);
    if (model_set(model, dsh_json_string(chosen, "provider", ""),
                  dsh_json_string(chosen, "model", ""), err) < 0)
        return -1;
    g_strlcpy(model->effort, dsh_json_string(chosen, "reasoningEffort", ""), sizeof model->effort);
    return model_describe(llm, model, err);
}
