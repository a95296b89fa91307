/* `model add`: from a preset's name to a row that works. The row itself says where code goes and
 * with which key, so that no later release can change that. The figures stay in the preset. */
#include "presets.h"
#include <unistd.h>

enum {
    MOST_LISTED_MODELS = 50,
    COMFORTABLE_WINDOW = 16384,
};

static const struct {
    const char *name, *plugin, *path;
} protocols[] = {
    {"chat", "llm-chat", "/chat/completions"},
    {"messages", "llm-messages", "/messages"},
    {"responses", "llm-responses", "/responses"},
};

struct addition {
    dsh_ctx *ctx;
    dsh_invocation *call;
    char *name;
    cJSON *args, *preset;
    cJSON *existing; /* the row that already has the name, or NULL */
    cJSON *config;   /* the keys to write */
    const char *plugin;
    dsh_buf said;
};

static void addition_clear(struct addition *addition)
{
    g_free(addition->name);
    cJSON_Delete(addition->args);
    cJSON_Delete(addition->preset);
    cJSON_Delete(addition->existing);
    cJSON_Delete(addition->config);
    dsh_buf_free(&addition->said);
}

/* A key as the row will have it. */
static const cJSON *setting(const struct addition *addition, const char *key)
{
    return dsh_json_get(addition->config, key)
               ?: dsh_json_get(dsh_json_get(addition->existing, "config"), key);
}

static const char *setting_text(const struct addition *addition, const char *key)
{
    return cJSON_GetStringValue(setting(addition, key));
}

static void set(struct addition *addition, const char *key, cJSON *value)
{
    g_autoptr(cJSON) unused = cJSON_Compare(setting(addition, key), value, true) ? value : NULL;

    if (unused)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(addition->config, key);
    cJSON_AddItemToObject(addition->config, key, value);
}

/* What follows the host in a URL; "" if nothing does. */
static const char *path_of(const char *url)
{
    const char *host = strstr(url, "://");

    return strchrnul(host ? host + strlen("://") : url, '/');
}

/* A provider's own host needs the path of its preset. Another host may be a gateway that has none,
 * unless the preset knows better. */
static const char *path_for_host(const struct addition *addition, const char *host)
{
    const char *own = dsh_json_string(dsh_json_get(addition->preset, "row"), "base_url", "");

    if (g_str_has_prefix(own, host) && own + strlen(host) == path_of(own))
        return path_of(own);
    return dsh_json_string(addition->preset, "usual_path", "");
}

/* Azure's URL of a deployment says which model it is. */
static void set_deployment(struct addition *addition, const char *base)
{
    const char *name = strstr(base, "/deployments/");

    if (name && dsh_json_get(addition->preset, "plugin_by_url"))
        set(addition, "model", cJSON_CreateString(name + strlen("/deployments/")));
}

/* A pasted endpoint names its protocol, and is cut back to its base. */
static void set_url(struct addition *addition, const char *given)
{
    const char *query = strchrnul(given, '?');
    g_autofree char *base = g_strstrip(g_strndup(given, (size_t)(query - given)));

    while (g_str_has_suffix(base, "/"))
        base[strlen(base) - 1] = '\0';
    DSH_JSON_EACH(rule, dsh_json_get(addition->preset, "plugin_by_url"))
        if (strstr(base, rule->string))
            addition->plugin = rule->valuestring;
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++) {
        if (!g_str_has_suffix(base, protocols[i].path))
            continue;
        base[strlen(base) - strlen(protocols[i].path)] = '\0';
        addition->plugin = protocols[i].plugin;
    }
    g_autofree char *url =
        g_strconcat(base, *path_of(base) ? "" : path_for_host(addition, base), query, NULL);

    set_deployment(addition, base);
    set(addition, "base_url", cJSON_CreateString(url));
}

static int check_url(const struct addition *addition, dsh_error *err)
{
    const dsh_http_v1 *http = addition->ctx->service(addition->ctx, DSH_HTTP_V1);
    const char *url = setting_text(addition, "base_url");

    if (!url)
        return dsh_fail(err, DSH_E_USAGE, "'%s' needs --base-url, such as %s", addition->name,
                        dsh_json_string(addition->preset, "example_url", "https://example.com/v1"));
    g_autofree char *base = g_strndup(url, strcspn(url, "?"));

    if (http->check_url(http, base, cJSON_IsTrue(setting(addition, "allow_http")), err) == 0)
        return 0;
    if (strstr(err->message, "allow_http"))
        dsh_error_set(err, DSH_E_USAGE, "%s (--allow-http)", err->message);
    return dsh_fail_prefix(err, "--base-url: ");
}

/* "32k" is 32,000, since a window that is set too small does no harm. */
static int take_window(struct addition *addition, dsh_error *err)
{
    const cJSON *given = dsh_json_get(addition->args, "context_window");
    g_autofree char *text = g_ascii_strdown(cJSON_GetStringValue(given) ?: "", -1);
    char *unit = text;

    if (!given)
        return 0;
    double tokens = cJSON_IsNumber(given) ? given->valuedouble : g_ascii_strtod(text, &unit);

    g_strstrip(unit);
    tokens *= dsh_same(unit, "k") ? 1e3 : dsh_same(unit, "m") ? 1e6 : !*unit;
    if (!(tokens >= 1 && tokens < 1e9))
        return dsh_fail(err, DSH_E_USAGE,
                        "--context-window takes a number of tokens, as in 32768, 32k or 1m");
    set(addition, "context_window", cJSON_CreateNumber((double)(int64_t)tokens));
    return 0;
}

static int take_arguments(struct addition *addition, dsh_error *err)
{
    const cJSON *args = addition->args;

    addition->plugin = dsh_json_string(addition->existing, "name",
                                       dsh_json_string(addition->preset, "plugin", ""));
    set(addition, "preset", cJSON_CreateString(addition->name));
    DSH_JSON_EACH(member, dsh_json_get(addition->preset, "row"))
        if (!setting(addition, member->string))
            set(addition, member->string, cJSON_Duplicate(member, true));
    if (dsh_json_get(args, "base_url"))
        set_url(addition, dsh_json_string(args, "base_url", ""));
    for (const char *const *key = DSH_LIST("model", "key_ref", "allow_http"); *key; key++)
        if (dsh_json_get(args, *key))
            set(addition, *key, cJSON_Duplicate(dsh_json_get(args, *key), true));
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++)
        if (dsh_same(dsh_json_string(args, "protocol", NULL), protocols[i].name))
            addition->plugin = protocols[i].plugin;
    return take_window(addition, err) ?: check_url(addition, err);
}

static bool has_key(const struct addition *addition)
{
    const dsh_credentials_v1 *keys = addition->ctx->service(addition->ctx, DSH_CREDENTIALS_V1);
    const char *name = setting_text(addition, "key_ref");

    return name && keys->source(keys, name);
}

/* A router has hundreds of models, of which only the chosen one is kept, beside earlier ones. */
static void keep_models(struct addition *addition, cJSON *models)
{
    set(addition, "model", cJSON_CreateString(models->child->string));
    if (cJSON_GetArraySize(models) > MOST_LISTED_MODELS) {
        while (models->child->next)
            cJSON_DeleteItemFromArray(models, 1);
        DSH_JSON_EACH(earlier, setting(addition, "served"))
            if (!dsh_json_get(models, earlier->string))
                cJSON_AddItemToObject(models, earlier->string, cJSON_Duplicate(earlier, true));
    }
    set(addition, "served", cJSON_Duplicate(models, true));
}

static int discover(struct addition *addition, dsh_error *err)
{
    const char *wanted = setting_text(addition, "model");
    const struct server server = {addition->ctx, addition->call,
                                  dsh_json_string(addition->preset, "discover", NULL),
                                  setting_text(addition, "base_url"),
                                  has_key(addition) ? setting_text(addition, "key_ref") : NULL};
    g_autoptr(cJSON) models = cJSON_CreateObject();

    if (!server.kind)
        return wanted ? 0 : dsh_fail(err, DSH_E_USAGE, "'%s' needs --model", addition->name);
    if (discover_models(&server, wanted, models, err) == 0) {
        keep_models(addition, models);
        return 0;
    }
    if (dsh_error_is(err, DSH_E_USAGE) || dsh_error_is(err, DSH_E_CANCELLED))
        return -1;
    if (!wanted)
        return dsh_fail(err, err->code,
                        "cannot ask %s for its models: %s. Start the server, or give its address "
                        "with --base-url, or a model with --model",
                        server.base_url, err->message);
    dsh_buf_printf(&addition->said, "The server could not be asked about its models: %s\n",
                   err->message);
    return 0;
}

static void describe_window(struct addition *addition, const dsh_provider *row, const char *model)
{
    const cJSON *source = dsh_provider_source(row, model, "context_window");
    int64_t window = dsh_json_int(source, "context_window", 0);

    if (!source || source == dsh_json_get(addition->preset, "config"))
        dsh_buf_printf(&addition->said,
                       "The window of %s is not known. Give it with --context-window.\n", model);
    else
        dsh_buf_printf(&addition->said, "Its window is %ld tokens.\n", window);
    if (source && window < COMFORTABLE_WINDOW)
        dsh_buf_printf(&addition->said,
                       "dshc will keep within %ld tokens, which is little for work on code. Give "
                       "the server a larger window, and run this again.\n",
                       window);
}

static int save(struct addition *addition, dsh_error *err)
{
    const cJSON *existing = addition->existing;
    bool changes = addition->config->child ||
                   !dsh_same(dsh_json_string(existing, "name", NULL), addition->plugin) ||
                   dsh_json_bool(existing, "disabled", false);

    if (changes && dsh_json_bool(existing, "locked", false))
        return dsh_fail(err, DSH_E_DENIED, "the managed layer locks row '%s'", addition->name);
    if (changes && !addition->config->child)
        cJSON_AddStringToObject(addition->config, "preset", addition->name);
    if (changes && dsh_row_save(addition->ctx, addition->name, addition->plugin, addition->config,
                                existing != NULL, err) < 0)
        return -1;
    g_autoptr(cJSON) saved = dsh_row_find(addition->ctx, addition->name);
    const dsh_provider row = {.config = dsh_json_get(saved, "config"), .preset = addition->preset};
    const char *model = setting_text(addition, "model");

    if (changes)
        dsh_buf_printf(&addition->said, "%s the row '%s' in %s/patch.yml",
                       existing ? "Changed" : "Added", addition->name, addition->ctx->home);
    else
        dsh_buf_printf(&addition->said, "Kept the row '%s' as it is", addition->name);
    dsh_buf_printf(&addition->said, ": %s at %s.\n", model, setting_text(addition, "base_url"));
    describe_window(addition, &row, model);
    return 0;
}

static void get_key(struct addition *addition)
{
    const dsh_commands_v1 *commands = addition->ctx->service(addition->ctx, DSH_COMMANDS_V1);
    const char *name = setting_text(addition, "key_ref");
    dsh_invocation own = *addition->call;
    DSH_BUF(args);
    DSH_BUF(result);

    if (!name || has_key(addition))
        return;
    dsh_jsonf(&args, "{'name':%s}", name);
    own.args = args.str;
    if (!own.in_shell || !isatty(STDIN_FILENO) ||
        commands->run(commands, "auth set", &own, &result, NULL, NULL) < 0)
        dsh_buf_printf(&addition->said, "It needs a key: run `dshc auth set %s`.\n", name);
}

/* A default that works is the user's choice, and stays. */
static bool offer_as_default(struct addition *addition, const char *working_default)
{
    const char *name = addition->name;
    bool wanted = !working_default || dsh_json_bool(addition->args, "default", false);
    dsh_error failure;
    g_autoptr(cJSON) made = wanted
                                ? dsh_command_call(addition->ctx, NULL, addition->call->cancel,
                                                   &failure, "model default", "{'name':%s}", name)
                                : NULL;

    if (made)
        dsh_buf_puts(&addition->said, "It is now the default model. `dshc doctor` tries it.");
    else if (wanted)
        dsh_buf_printf(&addition->said, "It could not be made the default: %s", failure.message);
    else if (dsh_same(working_default, name))
        dsh_buf_puts(&addition->said, "This row has the default model. `dshc doctor` tries it.");
    else
        dsh_buf_printf(&addition->said,
                       "Use it with `--model %s`, or for all new sessions with `dshc model default "
                       "%s`.",
                       name, name);
    return made || dsh_same(working_default, name);
}

/* The row of the default model; NULL if that cannot answer. */
static char *find_working_default(dsh_ctx *ctx, dsh_cancel *cancel)
{
    g_autoptr(cJSON) models = dsh_command_call(ctx, NULL, cancel, NULL, "model list", "{}");
    const cJSON *current = dsh_json_get(models, "current");

    return dsh_json_bool(current, "stand_in", true)
               ? NULL
               : g_strdup(dsh_json_string(current, "provider", NULL));
}

static int add_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    DSH_CLEANUP(addition_clear)
    struct addition addition = {data, call, .args = dsh_json_tree(call->args),
                                .config = cJSON_CreateObject()};

    addition.name = g_ascii_strdown(dsh_json_string(addition.args, "preset", ""), -1);
    addition.preset = dsh_preset_read(data, addition.name, err);
    addition.existing = dsh_row_find(data, addition.name);
    g_autofree char *working_default = find_working_default(data, call->cancel);

    if (!addition.preset || take_arguments(&addition, err) < 0 || discover(&addition, err) < 0 ||
        save(&addition, err) < 0)
        return -1;
    get_key(&addition);
    bool is_default = offer_as_default(&addition, working_default);

    dsh_jsonf(result, "{'row':%s,'plugin':%s,'model':%s,'default':%i", addition.name,
              addition.plugin, setting_text(&addition, "model"), is_default);
    return dsh_result_end(result, "%s", addition.said.ptr);
}

static const char args_schema[] = DSH_JSON({"required": ["preset"], "properties": {
    "preset": {"type": "string", "description": "One of those that `model presets` lists"},
    "base_url": {"type": "string", "minLength": 1, "description": "The server, if not the usual one"},
    "model": {"type": "string", "minLength": 1, "maxLength": 159, "description": "The model's id"},
    "protocol": {"enum": ["chat", "messages", "responses"], "description": "If not the usual one"},
    "key_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$",
        "description": "The name of the key, never the key itself"},
    "context_window": {"type": ["string", "integer"],
        "description": "The model's limit in tokens, as in 32768 or 32k"},
    "allow_http": {"type": "boolean", "description": "Allow plain http to another machine"},
    "default": {"type": "boolean", "description": "Make it the model of new sessions"}}});

const dsh_command_v1 add_command = {
    .name = "model add",
    .summary = "Add a provider from a preset",
    .args_schema = args_schema,
    .positional = DSH_LIST("preset"),
    .run = add_run,
};
