/* A provider's row: one server, and the table through which the row `llm` uses it. */
#include "provider-private.h"
#include <dsh/lull.h>

enum {
    DEFAULT_CONTEXT_WINDOW = 128000,
    DEFAULT_MAX_TOKENS = 8192,
};

static int check_effort(const dsh_provider *provider, const char *model, const char *effort,
                        dsh_error *err)
{
    if (!*effort || !dsh_same(dsh_provider_string(provider, model, "thinking", NULL), "none"))
        return 0;
    return dsh_fail(err, DSH_E_CONFIG,
                    "the effort '%s' cannot be sent, since row '%s' has `thinking: none`; remove "
                    "one of the two",
                    effort, provider->ctx->row);
}

static int provider_describe(void *data, dsh_model *model, dsh_error *err)
{
    const dsh_provider *provider = data;
    const char *row = provider->ctx->row, *key = provider->key_ref, *id = model->id;

    if (!*id && g_strlcpy(model->id, provider->model, sizeof model->id) >= sizeof model->id)
        return dsh_fail(err, DSH_E_CONFIG, "the model id of row '%s' is too long", row);
    if (!*model->effort)
        g_strlcpy(model->effort, dsh_provider_string(provider, id, "effort", ""),
                  sizeof model->effort);
    g_snprintf(model->encoding, sizeof model->encoding, "%s %x", provider->fingerprint,
               g_str_hash(id));
    model->context_window =
        dsh_provider_int(provider, id, "context_window", DEFAULT_CONTEXT_WINDOW);
    model->max_tokens = dsh_provider_int(provider, id, "max_tokens", DEFAULT_MAX_TOKENS);

    if (key && !provider->credentials->source(provider->credentials, key))
        return dsh_fail(err, "credential_missing",
                        "'%s' has no key; run `dshc auth set %s`, or set that variable", row, key);
    /* Here rather than at start, so that a bad variable stops no other command. */
    if (provider->http->check_url(provider->http, provider->endpoint,
                                  dsh_json_bool(provider->config, "allow_http", false), err) < 0)
        return dsh_fail_prefix(err, "%s: ", provider->url_origin);
    return check_effort(provider, id, model->effort, err);
}

static void write_model(const dsh_provider *provider, const char *id, GPtrArray *listed,
                        dsh_buf *json)
{
    const char *thinking = dsh_provider_string(provider, id, "thinking", NULL);
    const cJSON *efforts = dsh_provider_get(provider, id, "efforts");
    const cJSON *price = dsh_provider_get(provider, id, "price");

    if (g_ptr_array_find_with_equal_func(listed, id, g_str_equal, NULL))
        return;
    g_ptr_array_add(listed, (char *)id);
    dsh_jsonf(json, "{'id':%s,'efforts':", id);
    if (dsh_same(thinking, "none"))
        dsh_jsonf(json, "[]");
    else if (efforts)
        dsh_json_print(json, efforts);
    else
        dsh_json_list(json, provider->protocol->efforts(thinking));
    if (price)
        dsh_json_put(json, "price", price);
    dsh_jsonf(json, "}");
}

static void provider_models(void *data, dsh_buf *json)
{
    const dsh_provider *provider = data;
    const cJSON *preset = dsh_json_get(provider->preset, "config");
    g_autoptr(GPtrArray) listed = g_ptr_array_new();

    dsh_jsonf(json, "[");
    write_model(provider, provider->model, listed, json);
    DSH_JSON_EACH(id, dsh_json_get(provider->config, "models"))
        write_model(provider, id->valuestring, listed, json);
    DSH_JSON_EACH(model, dsh_json_get(provider->config, "per_model"))
        write_model(provider, model->string, listed, json);
    DSH_JSON_EACH(model, dsh_json_get(provider->config, "served"))
        write_model(provider, model->string, listed, json);
    DSH_JSON_EACH(model, dsh_json_get(preset, "per_model"))
        write_model(provider, model->string, listed, json);
    dsh_jsonf(json, "]");
}

static int provider_encode(void *data, const dsh_model *model, dsh_str message, dsh_buf *encoded,
                           G_GNUC_UNUSED dsh_error *err)
{
    const dsh_provider *provider = data;
    dsh_encoder encoder = {provider, model, .out = encoded};
    dsh_str blocks = dsh_json_member(message, "content");

    if (!dsh_str_is(dsh_json_member(message, "role"), "\"assistant\"")) {
        provider->protocol->write_user(&encoder, blocks);
        return 0;
    }
    encoder.own = dsh_message_is_from(message, provider->ctx->row);
    provider->protocol->write_assistant(&encoder, blocks);
    return 0;
}

/* People paste the base with a last slash, or the whole endpoint. */
static void set_url(dsh_provider *provider, const char *base_url)
{
    const char *path = provider->protocol->path;
    size_t length = strcspn(base_url, "?");
    g_autofree char *base = g_strndup(base_url, length);

    provider->query = dsh_ctx_printf(provider->ctx, "%s", base_url + length);
    while (length && base[length - 1] == '/')
        base[--length] = '\0';
    provider->endpoint =
        dsh_ctx_printf(provider->ctx, "%s%s", base, g_str_has_suffix(base, path) ? "" : path);
}

/* Changes with everything that shapes an encoded message, apart from the model's id. */
static const char *fingerprint_of(const dsh_provider *provider)
{
    DSH_BUF(text);

    dsh_jsonf(&text, "%s,%s", provider->ctx->row, provider->endpoint);
    dsh_json_print(&text, provider->config);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text.ptr, -1);

    return dsh_ctx_printf(provider->ctx, "%.32s", hash);
}

static int check_config(const dsh_provider *provider, dsh_error *err)
{
    const char *model = provider->model;

    DSH_JSON_EACH(member, dsh_json_get(provider->config, "extra_body"))
        if (dsh_list_has(DSH_LIST("model", "stream", "tools"), member->string) ||
            dsh_list_has(provider->protocol->own_members, member->string))
            return dsh_fail(err, DSH_E_CONFIG, "extra_body cannot set '%s', which the row writes",
                            member->string);
    return check_effort(provider, model, dsh_provider_string(provider, model, "effort", ""), err);
}

static void provider_clear(void *data)
{
    dsh_provider *provider = data;

    cJSON_Delete((cJSON *)provider->preset);
    g_hash_table_unref(provider->refused);
}

int dsh_provider_start(dsh_ctx *ctx, const dsh_protocol *protocol,
                       const dsh_provider_overrides *overrides, dsh_error *err)
{
    static const dsh_llm_provider_v1 table = {provider_describe, provider_models, provider_encode,
                                              provider_stream};
    static const dsh_lull_v1 lull = {.person_types = provider_connect};
    const dsh_provider_overrides given = overrides ? *overrides : (dsh_provider_overrides){0};
    const cJSON *config = dsh_ctx_config(ctx);
    const char *preset = dsh_json_string(config, "preset", NULL);
    dsh_provider *provider = dsh_ctx_alloc(ctx, sizeof *provider);

    *provider = (dsh_provider){
        .ctx = ctx,
        .protocol = protocol,
        .http = ctx->service(ctx, DSH_HTTP_V1),
        .credentials = ctx->service(ctx, DSH_CREDENTIALS_V1),
        .config = config,
        .preset = preset ? dsh_preset_read(ctx, preset, err) : NULL,
        .url_origin = given.base_url ? given.url_origin
                                     : dsh_ctx_printf(ctx, "base_url of row '%s'", ctx->row),
        .model = given.model ?: dsh_json_string(config, "model", ""),
        .key_ref = dsh_json_string(config, "key_ref", NULL),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .refused = g_hash_table_new(NULL, NULL),
    };
    ctx->defer(ctx, provider_clear, provider);
    if ((preset && !provider->preset) || check_config(provider, err) < 0)
        return -1;
    set_url(provider, given.base_url ?: dsh_json_string(config, "base_url", ""));
    provider->fingerprint = fingerprint_of(provider);
    /* Has a key in the environment masked, even while another row answers. */
    if (provider->key_ref && g_getenv(provider->key_ref))
        provider->credentials->source(provider->credentials, provider->key_ref);
    dsh_ctx_listen(ctx, DSH_LULL_V1, &lull, provider);
    return ctx->add_hook(ctx, DSH_LLM_PROVIDER_V1, ctx->row, &table, provider, err);
}
