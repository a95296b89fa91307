/* model list, model use and model default. */
#include "llm.h"

static void list_provider(struct llm *llm, const dsh_hook *provider, dsh_buf *result)
{
    g_autoptr(cJSON) models = provider_models(provider);
    dsh_model model = {0};
    dsh_error failure;

    g_strlcpy(model.provider, provider->key, sizeof model.provider);
    bool ready = model_describe(llm, &model, &failure) == 0;

    dsh_jsonf(result, "{'id':%s,'ready':%i,'default_model':%s", provider->key, ready, model.id);
    if (!ready)
        dsh_jsonf(result, "'problem':%s", failure.message);
    dsh_jsonf(result, "'models':");
    dsh_json_print(result, models);
    dsh_jsonf(result, "}");
}

/* What to do when a stand-in answers. A key in the environment is only offered. */
static void write_advice(struct llm *llm, const dsh_invocation *call, dsh_buf *result)
{
    DSH_ACQUIRE(dsh_commands_v1, commands, llm->ctx, DSH_COMMANDS_V1);
    dsh_invocation own = {.cwd = call->cwd, .cancel = call->cancel};
    dsh_error missing = {0};
    struct llm_config config;
    dsh_model wanted;
    DSH_BUF(presets);

    if (llm_config_read(llm, &config, &missing) == 0)
        model_claimed(llm, config.model, &wanted, &missing);
    if (commands)
        commands->run(commands, "model presets", &own, &presets, NULL, NULL);
    g_autofree char *offer = dsh_json_unquote(dsh_json_member(presets.str, "offer"));
    g_autofree char *advice = g_strconcat(missing.message, ".", offer ? " " : NULL, offer, NULL);

    dsh_jsonf(result, "'advice':%s", advice);
}

static int list_run(void *data, dsh_invocation *call, dsh_buf *result, G_GNUC_UNUSED dsh_error *err)
{
    struct llm *llm = data;
    g_autoptr(dsh_hooks) providers = llm->ctx->hooks(llm->ctx, DSH_LLM_PROVIDER_V1, NULL);
    dsh_model model = {0};
    dsh_error failure;

    /* The list is how a user mends a bad choice, so it works without a current model. */
    if (llm_select(&llm->api, call->session, NULL, &model, &failure) < 0)
        dsh_jsonf(result, "{'problem':%s", failure.message);
    else
        dsh_jsonf(result, "{'current':{'provider':%s,'model':%s,'effort':%s,'stand_in':%i}",
                  model.provider, model.id, model.effort, model.stand_in);
    if (model.stand_in)
        write_advice(llm, call, result);
    dsh_jsonf(result, "'providers':[");
    DSH_EACH_HOOK(hook, providers)
        list_provider(llm, hook, result);
    dsh_jsonf(result, "]}");
    return 0;
}

static void render_provider(const cJSON *provider, const cJSON *current, dsh_buf *text)
{
    const char *row = dsh_json_string(provider, "id", "");
    const char *chosen = dsh_same(row, dsh_json_string(current, "provider", NULL))
                             ? dsh_json_string(current, "model", "")
                             : NULL;

    if (chosen)
        dsh_buf_printf(text, "* %s/%s%s\n", row, chosen,
                       dsh_json_bool(current, "stand_in", false) ? " (standing in)" : "");
    DSH_JSON_EACH(model, dsh_json_get(provider, "models")) {
        const char *id = dsh_json_string(model, "id", "");

        if (!dsh_same(id, chosen))
            dsh_buf_printf(text, "  %s/%s\n", row, id);
    }
    if (dsh_json_get(provider, "problem"))
        dsh_buf_printf(text, "    %s\n", dsh_json_string(provider, "problem", ""));
}

static void list_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(provider, dsh_json_get(tree, "providers"))
        render_provider(provider, dsh_json_get(tree, "current"), text);
    if (dsh_json_get(tree, "advice"))
        dsh_buf_printf(text, "\n%s\n", dsh_json_string(tree, "advice", ""));
    if (dsh_json_get(tree, "problem"))
        dsh_buf_printf(text, "No current model: %s\n", dsh_json_string(tree, "problem", ""));
}

/* A model that its row does not list takes any effort. */
static int check_effort(struct llm *llm, const dsh_model *model, const char *effort, dsh_error *err)
{
    g_autoptr(dsh_hooks) held = provider_acquire(llm, model->provider, err);

    if (!held)
        return -1;
    g_autoptr(cJSON) models = provider_models(held->items);

    DSH_JSON_EACH(known, models) {
        const cJSON *efforts = dsh_json_get(known, "efforts");
        DSH_BUF(names);

        if (!dsh_same(dsh_json_string(known, "id", NULL), model->id) ||
            dsh_json_has_string(efforts, effort))
            continue;
        dsh_json_print(&names, efforts);
        return dsh_fail(err, DSH_E_USAGE, "%s/%s has no effort '%s'; its efforts are %s",
                        model->provider, model->id, effort, names.ptr);
    }
    return 0;
}

static int use_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct llm *llm = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    const char *effort = dsh_json_string(args, "effort", NULL);
    DSH_BUF(event);
    dsh_model model;

    if (llm_select(&llm->api, NULL, dsh_json_string(args, "name", ""), &model, err) < 0 ||
        (effort && check_effort(llm, &model, effort, err) < 0))
        return -1;
    g_strlcpy(model.effort, effort ?: "", sizeof model.effort);
    if (model_describe(llm, &model, err) < 0)
        return -1;
    dsh_jsonf(&event, "{'provider':%s,'model':%s", model.provider, model.id);
    if (effort)
        dsh_jsonf(&event, "'reasoningEffort':%s", effort);
    dsh_jsonf(&event, "}");
    if (call->session->append(call->session, DSH_EVENT_MODEL_SELECTED, event.str, err) < 0)
        return -1;
    g_autofree char *message =
        g_strdup_printf("This session uses %s/%s.", model.provider, model.id);

    dsh_jsonf(result, "{'provider':%s,'model':%s,'message':%s}", model.provider, model.id, message);
    return 0;
}

static int set_default(void *data, dsh_str current, dsh_buf *edited, G_GNUC_UNUSED dsh_error *err)
{
    DSH_BUF(name);

    dsh_json_quote(&name, dsh_str_of(data));
    dsh_json_with(edited, current, "model", name.str);
    return 0;
}

static int default_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct llm *llm = data;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    dsh_model model;

    if (model_name_parse(llm, dsh_json_string(args, "name", ""), &model, err) < 0)
        return -1;
    g_autofree char *name = g_strconcat(model.provider, *model.id ? "/" : "", model.id, NULL);
    g_autofree char *message = g_strdup_printf("The default model is %s.", name);

    if (llm->ctx->edit_settings(llm->ctx, set_default, name, err) < 0)
        return -1;
    dsh_jsonf(result, "{'model':%s,'message':%s}", name, message);
    return 0;
}

static const char use_schema[] = DSH_JSON({"type": "object", "required": ["name"], "properties": {
    "name": {"type": "string", "minLength": 1, "description": "ROW, ROW/MODEL or MODEL."},
    "effort": {"type": "string", "minLength": 1, "maxLength": 15,
        "description": "How hard the model reasons, such as off, low, high or max."}
}});

static const char default_schema[] = DSH_JSON({"type": "object", "required": ["name"],
    "properties": {
    "name": {"type": "string", "minLength": 1, "description": "ROW, ROW/MODEL or MODEL."}
}});

static const dsh_command_v1 commands[] = {
    {
        .name = "model list",
        .summary = "List the providers and their models",
        .run = list_run,
        .render = list_render,
    },
    {
        .name = "model use",
        .summary = "Choose the model of a session",
        .args_schema = use_schema,
        .positional = DSH_LIST("name"),
        .flags = DSH_COMMAND_NEEDS_SESSION,
        .run = use_run,
    },
    {
        .name = "model default",
        .summary = "Choose the model of new sessions",
        .args_schema = default_schema,
        .positional = DSH_LIST("name"),
        .run = default_run,
    },
    {
        .name = "config-check fallback",
        .summary = "Check that the fallback models exist",
        .flags = DSH_COMMAND_HIDDEN,
        .run = fallback_check,
    },
};

int llm_add_commands(struct llm *llm, dsh_error *err)
{
    return dsh_ctx_add_commands(llm->ctx, commands, G_N_ELEMENTS(commands), llm, err);
}
