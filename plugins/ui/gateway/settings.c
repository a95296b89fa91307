/* The mobile requests for models, presets and statistics. An app's "agent preset" is a setup. */
#include "request.h"

static void write_selection(const cJSON *list, const char *key, dsh_buf *reply)
{
    const cJSON *current = dsh_json_get(list, "current");
    const char *effort = dsh_json_string(current, "effort", "");

    dsh_jsonf(reply, "%s:{'provider':%s,'model':%s", key, dsh_json_string(current, "provider", ""),
              dsh_json_string(current, "model", ""));
    if (*effort)
        dsh_jsonf(reply, "'reasoningEffort':%s", effort);
    dsh_jsonf(reply, "}");
}

int selection_write(struct request *request, const char *key)
{
    g_autoptr(cJSON) list = request_call(request, "model list", "{}");

    write_selection(list, key, request->reply);
    return list ? 0 : -1;
}

static void write_model(const cJSON *model, dsh_buf *reply)
{
    const char *id = dsh_json_string(model, "id", "");
    const cJSON *efforts = dsh_json_get(model, "efforts");

    dsh_jsonf(reply, "{'id':%s,'name':%s", id, id);
    if (cJSON_GetArraySize(efforts)) {
        dsh_jsonf(reply, "'reasoning':{'efforts':[");
        DSH_JSON_EACH(effort, efforts)
            dsh_jsonf(reply, "{'id':%s,'name':%s}", effort->valuestring, effort->valuestring);
        dsh_jsonf(reply, "]}");
    }
    dsh_jsonf(reply, "}");
}

static int models(struct request *request)
{
    g_autoptr(cJSON) list = request_call(request, "model list", "{}");

    dsh_jsonf(request->reply, "'failures':[],'groups':[");
    DSH_JSON_EACH(provider, dsh_json_get(list, "providers")) {
        const char *id = dsh_json_string(provider, "id", "");

        dsh_jsonf(request->reply, "{'id':%s,'name':%s,'models':[", id, id);
        DSH_JSON_EACH(model, dsh_json_get(provider, "models"))
            write_model(model, request->reply);
        dsh_jsonf(request->reply, "]}");
    }
    dsh_jsonf(request->reply, "]");
    if (request->session) {
        write_selection(list, "current", request->reply);
        dsh_jsonf(request->reply, "'routable':%i", cJSON_IsObject(dsh_json_get(list, "current")));
    }
    return list ? 0 : -1;
}

static int providers(struct request *request)
{
    g_autoptr(cJSON) list = request_call(request, "model list", "{}");

    dsh_jsonf(request->reply, "'providers':[");
    DSH_JSON_EACH(provider, dsh_json_get(list, "providers"))
        dsh_jsonf(request->reply, "{'provider':%s,'displayName':%s,'active':%i}",
                  dsh_json_string(provider, "id", ""), dsh_json_string(provider, "id", ""),
                  dsh_json_bool(provider, "ready", false));
    dsh_jsonf(request->reply, "]");
    return list ? 0 : -1;
}

static int choose_model(struct request *request, const char *command, const char *key)
{
    const char *provider = request_need(request, "provider"),
               *model = request_need(request, "model");
    const char *effort = dsh_json_string(request->args, "reasoningEffort", NULL);
    DSH_BUF(args);

    if (!provider || !model)
        return -1;
    g_autofree char *name = g_strconcat(provider, "/", model, NULL);

    dsh_jsonf(&args, "'name':%s", name);
    if (effort && request->session)
        dsh_jsonf(&args, "'effort':%s", effort);
    return request_done(request_call(request, command, "{%p}", &args.str))
               ?: selection_write(request, key);
}

static int select_model(struct request *request)
{
    return choose_model(request, "model use", "selected");
}

static int save_default_model(struct request *request)
{
    return choose_model(request, "model default", "saved");
}

static int default_model(struct request *request)
{
    return selection_write(request, "selection");
}

static int permission_options(struct request *request)
{
    g_autoptr(cJSON) state = request_call(request, "permission", "{}");

    dsh_jsonf(request->reply, "'namespace':{'ns':'permission','value':{'defaultPreset':%s}}",
              dsh_json_string(state, "default", ""));
    if (!request->session)
        return state ? 0 : -1;
    dsh_jsonf(request->reply, "'sessionPermissions':{'currentValue':%s,'options':[",
              dsh_json_string(state, "preset", ""));
    DSH_JSON_EACH(name, dsh_json_get(state, "allowed"))
        dsh_jsonf(request->reply, "{'value':%s,'name':%s}", name->valuestring, name->valuestring);
    dsh_jsonf(request->reply, "]}");
    return state ? 0 : -1;
}

static int permission(struct request *request)
{
    const char *name = request_need(request, "name");
    g_autoptr(cJSON) state = name ? request_call(request, "permission", "{'name':%s}", name) : NULL;
    char id[DSH_UUID_SIZE];

    dsh_uuid(id);
    dsh_jsonf(request->reply, "'set':%s,'commandId':%s,'result':{'kind':'success','text':%s}", name,
              id, dsh_json_string(state, "message", ""));
    return state ? 0 : -1;
}

static int agent_presets(struct request *request)
{
    g_autoptr(cJSON) list = request_call(request, "setup list", "{}");

    dsh_jsonf(request->reply, "'authorable':false,'hasDocument':false,'presets':[");
    DSH_JSON_EACH(setup, dsh_json_get(list, "setups")) {
        const char *id = dsh_json_string(setup, "id", "");

        dsh_jsonf(request->reply, "{'id':%s,'name':%s,'isDefault':%i}", id,
                  dsh_json_string(setup, "name", id),
                  dsh_same(id, dsh_json_string(list, "default", "")));
    }
    dsh_jsonf(request->reply, "]");
    return 0;
}

static int session_preset(struct request *request)
{
    g_autoptr(cJSON) list = request_call(request, "setup list", "{}");

    /* A session's setup can be changed at any time. */
    dsh_jsonf(request->reply, "'agentPreset':%s,'locked':false",
              dsh_json_string(list, "current", "standard"));
    return 0;
}

static int select_preset(struct request *request)
{
    const char *name = request_need(request, "agentPreset");

    if (!name || request_done(request_call(request, "setup use", "{'name':%s}", name)) < 0)
        return -1;
    return session_preset(request);
}

static int defaults(struct request *request)
{
    g_autoptr(cJSON) setups = request_call(request, "setup list", "{}");
    g_autoptr(cJSON) presets = request_call(request, "permission", "{}");

    dsh_jsonf(request->reply, "'agentPresetDefault':%s,'permissionDefault':%s",
              dsh_json_string(setups, "default", "standard"),
              dsh_json_string(presets, "default", ""));
    return presets ? 0 : -1;
}

static int set_default(struct request *request)
{
    const char *target = request_need(request, "target"), *value = request_need(request, "value");

    if (!target || !value)
        return -1;
    dsh_jsonf(request->reply, "'target':%s,'value':%s,'applied':true", target, value);
    if (dsh_same(target, "agent-preset"))
        return request_done(request_call(request, "setup default", "{'name':%s}", value));
    if (dsh_same(target, "permission"))
        return request_done(
            request_call(request, "permission", "{'name':%s,'default':true}", value));
    return dsh_fail(request->err, DSH_E_USAGE, "the target is agent-preset or permission");
}

int statistics_write(struct request *request)
{
    const dsh_transcript_v1 *transcript = request->gateway->transcript;
    dsh_buf *reply = request->reply;
    DSH_BUF(stats);

    if (transcript->stats(transcript, request->session, &stats, request->err) < 0)
        return -1;
    int64_t input = dsh_json_count(stats.str, "inputTokens");
    int64_t output = dsh_json_count(stats.str, "outputTokens");
    int64_t cached = dsh_json_count(stats.str, "cacheReadTokens");
    int64_t context = dsh_json_count(stats.str, "contextTokens");

    dsh_jsonf(reply,
              "'tokenUsage':{'uncachedInputTokens':%ld,'outputTokens':%ld,'cacheReadTokens':%ld,"
              "'cacheWriteTokens':0",
              input, output, cached);
    dsh_jsonf(reply, "'totals':{'inputTokens':%ld,'outputTokens':%ld,'cacheReadTokens':%ld}}",
              input, output, cached);
    dsh_jsonf(reply,
              "'contextPressure':{'pressureTokens':%ld,'projectedTokens':%ld,'contextWindow':%ld}",
              context, context, dsh_json_count(stats.str, "contextWindow"));
    dsh_jsonf(reply, "'sessionStats':%p", &stats.str);
    return 0;
}

static int statistics(struct request *request)
{
    dsh_jsonf(request->reply, "'asOfSeq':%ld", request->session->next_seq(request->session) - 1);
    return statistics_write(request);
}

static int host(struct request *request)
{
    struct gateway *gateway = request->gateway;
    g_autoptr(cJSON) list = request_call(request, "model list", "{}");
    const cJSON *current = dsh_json_get(list, "current");
    DSH_LOCK(&gateway->lock);

    dsh_jsonf(request->reply,
              "'version':%s,'cwd':%s,'home':%s,'provider':%s,'model':%s,'attachedSessions':%d,"
              "'canOpenPath':false",
              DSH_PLUGIN_VERSION, gateway->cwd, g_get_home_dir(),
              dsh_json_string(current, "provider", ""), dsh_json_string(current, "model", ""),
              (int)g_hash_table_size(gateway->audiences));
    return 0;
}

const struct handler settings_handlers[] = {
    {"host", .answer = host},
    {"models", models, .flags = READS | OPTIONAL},
    {"providers", .answer = providers},
    {"select-model", select_model, WRITES, .error = "model-unavailable"},
    {"default-model", .answer = default_model},
    {"save-default-model", save_default_model, .error = "model-unavailable"},
    {"permission-options", permission_options, .flags = READS | OPTIONAL},
    {"permission", permission, .flags = WRITES},
    {"agent-presets", .answer = agent_presets},
    {"session-agent-preset", session_preset, .flags = READS},
    {"select-agent-preset", select_preset, WRITES, .error = "agent-preset/invalid"},
    {"defaults", .answer = defaults},
    {"set-default", .answer = set_default},
    {"context-usage", statistics, .flags = READS},
    {"session-stats", statistics, .flags = READS},
    {0},
};
