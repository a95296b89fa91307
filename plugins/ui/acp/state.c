/* What surrounds the conversation: modes, the model, the plan, the title and the slash commands. */
#include "acp.h"

#define PLAN_MODE "plan"

/* The permission presets, and plan mode. */
static const struct mode {
    const char *id, *name, *description;
} modes[] = {
    {DSH_PRESET_READ_ONLY, "Read only", "Nothing can be written or run"},
    {PLAN_MODE, "Plan", "Only reads, until you approve a plan"},
    {DSH_PRESET_WORKSPACE_WRITE, "Ask", "Asks before edits and commands"},
    {DSH_PRESET_AUTO, "Auto", "Edits, and runs sandboxed commands, without asking"},
    {DSH_PRESET_FULL_ACCESS, "Full access", "No approvals and no sandbox"},
};

static cJSON *state_of(const struct seat *seat)
{
    return dsh_command_call(seat->acp->ctx, seat->session, seat->closing, NULL, "workbench state",
                            "{}");
}

static const char *mode_of(const cJSON *state)
{
    if (dsh_json_bool(dsh_json_get(state, "plan"), "active", false))
        return PLAN_MODE;
    return dsh_json_string(dsh_json_get(state, "permission"), "preset", DSH_PRESET_READ_ONLY);
}

/* A mode's id has one key among the modes, and another among the options. */
static void write_modes(const cJSON *state, const char *key, dsh_buf *json)
{
    const cJSON *allowed = dsh_json_get(dsh_json_get(state, "permission"), "allowed");

    for (const struct mode *mode = modes; mode < modes + G_N_ELEMENTS(modes); mode++)
        if (dsh_same(mode->id, PLAN_MODE) ? cJSON_IsObject(dsh_json_get(state, "plan"))
                                          : dsh_json_has_string(allowed, mode->id))
            dsh_jsonf(json, "{%s:%s,'name':%s,'description':%s}", key, mode->id, mode->name,
                      mode->description);
}

static void begin_option(dsh_buf *json, const char *id, const char *name, const char *current)
{
    dsh_jsonf(json,
              "{'id':%s,'category':%s,'name':%s,'type':'select','currentValue':%s,'options':[", id,
              id, name, current);
}

/* ROW/MODEL, to be freed; NULL if there is none. */
static char *current_model(const cJSON *state)
{
    const cJSON *current = dsh_json_get(dsh_json_get(state, "models"), "current");

    return current ? g_strconcat(dsh_json_string(current, "provider", ""), "/",
                                 dsh_json_string(current, "model", ""), NULL)
                   : NULL;
}

/* Returns the efforts of the current model. */
static const cJSON *write_models(const cJSON *state, dsh_buf *json)
{
    g_autofree char *current = current_model(state);
    const cJSON *efforts = NULL;

    begin_option(json, "model", "Model", current ?: "");
    dsh_jsonf(json, "{'value':%s,'name':%s}", current ?: "", current ?: "None");
    DSH_JSON_EACH(provider, dsh_json_get(dsh_json_get(state, "models"), "providers")) {
        DSH_JSON_EACH(model, dsh_json_get(provider, "models")) {
            g_autofree char *name = g_strconcat(dsh_json_string(provider, "id", ""), "/",
                                                dsh_json_string(model, "id", ""), NULL);

            if (dsh_same(name, current))
                efforts = dsh_json_get(model, "efforts");
            else if (dsh_json_bool(provider, "ready", false))
                dsh_jsonf(json, "{'value':%s,'name':%s}", name, name);
        }
    }
    dsh_jsonf(json, "]}");
    return efforts;
}

static void write_options(const cJSON *state, dsh_buf *json)
{
    const cJSON *current = dsh_json_get(dsh_json_get(state, "models"), "current");
    const char *effort = dsh_json_string(current, "effort", "");

    dsh_jsonf(json, "'configOptions':[");
    begin_option(json, "mode", "Mode", mode_of(state));
    write_modes(state, "value", json);
    dsh_jsonf(json, "]}");
    const cJSON *efforts = write_models(state, json);

    if (cJSON_GetArraySize(efforts)) {
        begin_option(json, "thought_level", "Effort", *effort ? effort : "default");
        dsh_jsonf(json, "{'value':'default','name':'default'}");
        DSH_JSON_EACH(each, efforts)
            dsh_jsonf(json, "{'value':%s,'name':%s}", each->valuestring, each->valuestring);
        dsh_jsonf(json, "]}");
    }
    dsh_jsonf(json, "]");
}

/* Each writer adds the members of an update, and returns whether it says more than a session
 * begins with. */
static bool write_plan(const cJSON *state, dsh_buf *json)
{
    const cJSON *todos = dsh_json_get(state, "todos");

    dsh_jsonf(json, "'entries':[");
    DSH_JSON_EACH(todo, todos)
        dsh_jsonf(json, "{'content':%s,'status':%s,'priority':'medium'}",
                  dsh_json_string(todo, "content", ""), dsh_json_string(todo, "status", "pending"));
    dsh_jsonf(json, "]");
    return cJSON_GetArraySize(todos);
}

static bool write_mode(const cJSON *state, dsh_buf *json)
{
    dsh_jsonf(json, "'currentModeId':%s", mode_of(state));
    return false;
}

static bool write_options_again(const cJSON *state, dsh_buf *json)
{
    write_options(state, json);
    return false;
}

static bool write_title(const cJSON *state, dsh_buf *json)
{
    const char *title = dsh_json_string(dsh_json_get(state, "session"), "title", "");

    dsh_jsonf(json, "'title':%s", *title ? title : NULL);
    return *title;
}

static bool write_usage(const cJSON *state, dsh_buf *json)
{
    const cJSON *stats = dsh_json_get(state, "stats");
    int64_t size = dsh_json_int(stats, "contextWindow", 0);

    dsh_jsonf(json, "'used':%ld,'size':%ld", dsh_json_int(stats, "contextTokens", 0), size);
    return size;
}

void state_tell(struct seat *seat)
{
    static const struct {
        const char *kind;
        bool (*write)(const cJSON *state, dsh_buf *json);
    } facts[FACT_COUNT] = {
        [FACT_PLAN] = {"plan", write_plan},
        [FACT_MODE] = {"current_mode_update", write_mode},
        [FACT_OPTIONS] = {"config_option_update", write_options_again},
        [FACT_TITLE] = {"session_info_update", write_title},
        [FACT_USAGE] = {"usage_update", write_usage},
    };
    g_autoptr(cJSON) state = state_of(seat);

    for (size_t i = 0; state && i < FACT_COUNT; i++) {
        dsh_buf *told = &seat->told[i];
        DSH_BUF(update);

        update_begin(seat, facts[i].kind, &update);
        bool says_more = facts[i].write(state, &update);
        bool is_news = told->len ? !dsh_str_equal(told->str, update.str) : says_more;

        dsh_buf_free(told);
        dsh_buf_add(told, update.str);
        if (is_news)
            update_end(seat, &update);
    }
}

void state_write(struct seat *seat, dsh_buf *json)
{
    g_autoptr(cJSON) state = state_of(seat);

    dsh_jsonf(json, "'modes':{'currentModeId':%s,'availableModes':[", mode_of(state));
    write_modes(state, "id", json);
    dsh_jsonf(json, "]}");
    write_options(state, json);
}

static int run_command(const struct seat *seat, const char *name, dsh_str args, dsh_error *err)
{
    g_autoptr(cJSON) result =
        dsh_command_call(seat->acp->ctx, seat->session, seat->closing, err, name, "%p", &args);

    return result ? 0 : -1;
}

static int set_mode(const struct seat *seat, const char *id, dsh_error *err)
{
    DSH_BUF(args);

    if (dsh_same(id, PLAN_MODE))
        return run_command(seat, "plan", dsh_str_of("{\"mode\":\"on\"}"), err);
    dsh_jsonf(&args, "{'name':%s}", id);
    if (run_command(seat, "permission", args.str, err) < 0)
        return -1;
    run_command(seat, "plan", dsh_str_of("{\"mode\":\"off\"}"), NULL); /* its row may be disabled */
    return 0;
}

static int set_model(const struct seat *seat, const char *name, const char *effort, dsh_error *err)
{
    DSH_BUF(args);

    dsh_jsonf(&args, "{'name':%s", name);
    if (!dsh_same(effort, "default"))
        dsh_jsonf(&args, "'effort':%s", effort);
    dsh_jsonf(&args, "}");
    return run_command(seat, "model use", args.str, err);
}

static int set_option(const struct seat *seat, const char *id, const char *value, dsh_error *err)
{
    if (dsh_same(id, "mode"))
        return set_mode(seat, value, err);
    if (dsh_same(id, "model"))
        return set_model(seat, value, "default", err);
    if (!dsh_same(id, "thought_level"))
        return dsh_fail(err, DSH_E_USAGE, "the options are mode, model and thought_level");
    g_autoptr(cJSON) state = state_of(seat);
    g_autofree char *model = current_model(state);

    return set_model(seat, model ?: "", value, err);
}

int state_set_mode(struct request *request, dsh_error *err)
{
    dsh_jsonf(request->answer, "{}");
    return set_mode(request->seat, dsh_json_string(request->params, "modeId", ""), err);
}

int state_set_option(struct request *request, dsh_error *err)
{
    if (set_option(request->seat, dsh_json_string(request->params, "configId", ""),
                   dsh_json_string(request->params, "value", ""), err) < 0)
        return -1;
    g_autoptr(cJSON) state = state_of(request->seat);

    dsh_jsonf(request->answer, "{");
    write_options(state, request->answer);
    dsh_jsonf(request->answer, "}");
    return 0;
}

/* An editor's command is one word, so `/model list` and `/model use` are /model with a hint. */
static void write_command(const cJSON *items, const char *word, dsh_buf *json)
{
    const char *description = NULL;
    DSH_BUF(verbs);

    DSH_JSON_EACH(item, items) {
        g_auto(GStrv) words = g_strsplit(dsh_json_string(item, "insert", "/") + 1, " ", 2);

        if (dsh_same(words[0], word) && words[1] && *words[1])
            dsh_buf_printf(&verbs, "%s%s", verbs.len ? " | " : "", words[1]);
        else if (dsh_same(words[0], word))
            description = dsh_json_string(item, "detail", "");
    }
    dsh_jsonf(json, "{'name':%s,'description':%s", word, description ?: verbs.ptr);
    if (verbs.len)
        dsh_jsonf(json, "'input':{'hint':%s}", verbs.ptr);
    dsh_jsonf(json, "}");
}

static void tell_commands(const struct seat *seat)
{
    const char *const *editors_own = DSH_LIST("new", "clear", "resume", "key", "dock");
    g_autoptr(cJSON) found = dsh_command_call(seat->acp->ctx, seat->session, seat->closing, NULL,
                                              "workbench complete", "{'text':'/'}");
    const cJSON *items = dsh_json_get(found, "items");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    DSH_BUF(update);

    update_begin(seat, "available_commands_update", &update);
    dsh_jsonf(&update, "'availableCommands':[");
    DSH_JSON_EACH(item, items) {
        const char *line = dsh_json_string(item, "insert", "/") + 1;
        g_autofree char *word = g_strndup(line, strcspn(line, " "));

        if (!dsh_list_has(editors_own, word) && g_hash_table_add(seen, g_strdup(word)))
            write_command(items, word, &update);
    }
    dsh_jsonf(&update, "]");
    update_end(seat, &update);
}

/* An editor may refuse a command that is not in the list. Prompts of MCP servers are commands too,
 * but a server can be slow to start, so the others are told first. */
void state_tell_commands(void *data)
{
    const struct seat *seat = data;

    tell_commands(seat);
    g_autoptr(cJSON) listed =
        dsh_command_call(seat->acp->ctx, seat->session, seat->closing, NULL, "mcp list", "{}");

    if (cJSON_GetArraySize(dsh_json_get(listed, "servers")))
        tell_commands(seat);
}
