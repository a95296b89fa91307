/* A provider for DeepSeek and other servers that stream chat completions. One row, one server. */
#include "chat.h"

/* Only this row obeys the DEEPSEEK_ variables. */
#define SHIPPED_ROW "deepseek"

static const char config_schema[] = DSH_JSON({"type": "object", "required": ["base_url", "model"],
    "properties": {
    "base_url": {"type": "string", "minLength": 1,
        "description": "The URL that /chat/completions is added to."},
    "model": {"type": "string", "minLength": 1, "maxLength": 159,
        "description": "The model to use when only the row is named."},
    "models": {"type": "array", "items": {"type": "string"},
        "description": "Further models to list. Any other id can be used too."},
    "key_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$",
        "description": "The name of the key, never the key itself. Without it, none is sent."},
    "allow_http": {"type": "boolean", "default": false,
        "description": "Allows plain http to another machine."},
    "context_window": {"type": "integer", "minimum": 1, "default": 128000,
        "description": "The model's limit in tokens, output included."},
    "max_tokens": {"type": "integer", "minimum": 1, "default": 8192,
        "description": "The limit on one reply."},
    "max_tokens_field": {"enum": ["max_tokens", "max_completion_tokens"], "default": "max_tokens",
        "description": "What the server calls that limit."},
    "thinking": {"enum": ["deepseek", "effort", "none"], "default": "none",
        "description": "How an effort is sent: as DeepSeek takes it, as reasoning_effort, or not."},
    "effort": {"type": "string", "minLength": 1, "maxLength": 15,
        "description": "The effort of a session that has chosen none."},
    "send_reasoning": {"type": "boolean", "default": true,
        "description": "Sends earlier reasoning back as reasoning_content."},
    "images": {"anyOf": [{"type": "boolean"}, {"type": "array", "items": {"type": "string"}}],
        "default": false,
        "description": "Whether the models take images, or a list of those that do."},
    "extra_body": {"type": "object",
        "description": "Further members of each request, such as temperature."},
    "first_token_timeout_ms": {"type": "integer", "minimum": 1, "default": 600000,
        "description": "How long a reply may take to begin."},
    "idle_timeout_ms": {"type": "integer", "minimum": 1, "default": 300000,
        "description": "How long a reply may then be silent. Keep-alive lines count as silence."}
}});

bool chat_takes_images(const struct chat *chat, const dsh_model *model)
{
    const cJSON *images = dsh_json_get(chat->config, "images");

    return cJSON_IsTrue(images) || dsh_json_has_string(images, model->id);
}

static int chat_describe(void *data, dsh_model *model, dsh_error *err)
{
    const struct chat *chat = data;
    const char *key = chat->key_ref;

    if (!*model->id && g_strlcpy(model->id, chat->model, sizeof model->id) >= sizeof model->id)
        return dsh_fail(err, DSH_E_CONFIG, "the model id of row '%s' is too long", chat->ctx->row);
    if (!*model->effort)
        g_strlcpy(model->effort, dsh_json_string(chat->config, "effort", ""), sizeof model->effort);
    g_snprintf(model->encoding, sizeof model->encoding, "chat %s reasoning=%d images=%d",
               chat->thinking, dsh_json_bool(chat->config, "send_reasoning", true),
               chat_takes_images(chat, model));
    model->context_window = dsh_json_int(chat->config, "context_window", 0);
    model->max_tokens = dsh_json_int(chat->config, "max_tokens", 0);

    if (key && !chat->credentials->source(chat->credentials, key))
        return dsh_fail(err, "credential_missing",
                        "'%s' has no key; run `dshc auth set %s`, or set that variable",
                        chat->ctx->row, key);
    /* Here rather than at start, so that a bad variable stops no other command. */
    if (chat->http->check_url(chat->http, chat->url,
                              dsh_json_bool(chat->config, "allow_http", false), err) < 0)
        return dsh_fail_prefix(err, "%s: ", chat->url_origin);
    return 0;
}

static void write_model(const struct chat *chat, const char *id, dsh_buf *json)
{
    dsh_jsonf(json, "{'id':%s,'efforts':[", id);
    if (dsh_same(chat->thinking, "deepseek"))
        dsh_jsonf(json, "'off','low','high','max'");
    else if (dsh_same(chat->thinking, "effort"))
        dsh_jsonf(json, "'none','minimal','low','medium','high','xhigh'");
    dsh_jsonf(json, "]}");
}

static void chat_models(void *data, dsh_buf *json)
{
    const struct chat *chat = data;

    dsh_jsonf(json, "[");
    write_model(chat, chat->model, json);
    DSH_JSON_EACH(id, dsh_json_get(chat->config, "models"))
        if (!dsh_same(id->valuestring, chat->model))
            write_model(chat, id->valuestring, json);
    dsh_jsonf(json, "]");
}

/* NULL if the variable is blank, or is not for this row. */
static const char * override(dsh_ctx *ctx, const char *variable)
{
    g_autofree char *value = g_strdup(g_getenv(variable));

    if (!dsh_same(ctx->row, SHIPPED_ROW) || !value || !*g_strstrip(value))
        return NULL;
    if (ctx->locked) {
        dsh_ctx_notice(ctx, "%s is ignored, as the managed layer locks row '%s'", variable,
                       ctx->row);
        return NULL;
    }
    return dsh_ctx_printf(ctx, "%s", value);
}

/* People paste the base with a last slash, or the whole endpoint. */
static const char *endpoint_of(dsh_ctx *ctx, const char *base_url)
{
    static const char path[] = "/chat/completions";
    g_autofree char *base = g_strdup(base_url);

    for (size_t len = strlen(base); len && base[len - 1] == '/'; len--)
        base[len - 1] = '\0';
    return dsh_ctx_printf(ctx, "%s%s", base, g_str_has_suffix(base, path) ? "" : path);
}

static int check_extra_body(const cJSON *config, dsh_error *err)
{
    static const char *const own[] = {"model",
                                      "messages",
                                      "stream",
                                      "stream_options",
                                      "tools",
                                      "max_tokens",
                                      "max_completion_tokens",
                                      NULL};

    DSH_JSON_EACH(member, dsh_json_get(config, "extra_body"))
        if (dsh_list_has(own, member->string))
            return dsh_fail(err, DSH_E_CONFIG, "extra_body cannot set '%s', which the row writes",
                            member->string);
    return 0;
}

static int chat_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_llm_provider_v1 provider = {chat_describe, chat_models, chat_encode,
                                                 chat_stream};
    struct chat *chat = dsh_ctx_alloc(ctx, sizeof *chat);
    const cJSON *config = dsh_ctx_config(ctx);
    const char *base_url = override(ctx, "DEEPSEEK_BASE_URL");

    *chat = (struct chat){
        .ctx = ctx,
        .http = ctx->service(ctx, DSH_HTTP_V1),
        .credentials = ctx->service(ctx, DSH_CREDENTIALS_V1),
        .config = config,
        .url = endpoint_of(ctx, base_url ?: dsh_json_string(config, "base_url", "")),
        .url_origin =
            base_url ? "DEEPSEEK_BASE_URL" : dsh_ctx_printf(ctx, "base_url of row '%s'", ctx->row),
        .model = override(ctx, "DEEPSEEK_MODEL") ?: dsh_json_string(config, "model", ""),
        .key_ref = dsh_json_string(config, "key_ref", NULL),
        .thinking = dsh_json_string(config, "thinking", "none"),
    };
    if (check_extra_body(config, err) < 0)
        return -1;
    /* Has a key in the environment masked, even while another row answers. */
    if (chat->key_ref && g_getenv(chat->key_ref))
        chat->credentials->source(chat->credentials, chat->key_ref);
    return ctx->add_hook(ctx, DSH_LLM_PROVIDER_V1, ctx->row, &provider, chat, err);
}

DSH_PLUGIN(.id = "llm-chat", .summary = "DeepSeek, or any server that streams chat completions",
           .needs = DSH_LIST(DSH_HTTP_V1, DSH_CREDENTIALS_V1), .config_schema = config_schema,
           .start = chat_start);
