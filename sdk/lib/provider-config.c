/* A provider's settings: the user's own first, and then its preset's. */
#include "provider-private.h"

enum {
    MAX_PRESET_BYTES = 1 << 20,
    ORIGIN_LENGTH = 12,
};

GPtrArray *dsh_preset_names(const dsh_ctx *ctx)
{
    g_autofree char *folder = g_build_filename(ctx->data_dir, "presets", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (const char *file; listing && (file = g_dir_read_name(listing));)
        if (g_str_has_suffix(file, ".json"))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(".json")));
    dsh_texts_sort(names);
    return names;
}

cJSON *dsh_preset_read(const dsh_ctx *ctx, const char *name, dsh_error *err)
{
    g_autofree char *path = g_strdup_printf("%s/presets/%s.json", ctx->data_dir, name);
    DSH_BUF(text);
    DSH_BUF(hint);

    if (!strchr(name, '/') && dsh_file_read_text(path, MAX_PRESET_BYTES, &text, NULL) == 0)
        return dsh_json_parse(text.str, err);
    g_autoptr(GPtrArray) names = dsh_preset_names(ctx);

    dsh_text_suggest(&hint, name, (const char *const *)names->pdata, names->len);
    dsh_error_set(err, DSH_E_CONFIG, "there is no preset '%s'%s", name, hint.ptr);
    return NULL;
}

const cJSON *dsh_provider_source(const dsh_provider *provider, const char *model, const char *key)
{
    const cJSON *row = provider->config, *preset = dsh_json_get(provider->preset, "config");
    const cJSON *sources[] = {
        dsh_json_get(dsh_json_get(row, "per_model"), model),
        row,
        dsh_json_get(dsh_json_get(row, "served"), model),
        dsh_json_get(dsh_json_get(preset, "per_model"), model),
        preset,
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (dsh_json_get(sources[i], key))
            return sources[i];
    return NULL;
}

const cJSON *dsh_provider_get(const dsh_provider *provider, const char *model, const char *key)
{
    return dsh_json_get(dsh_provider_source(provider, model, key), key);
}

const char *dsh_provider_string(const dsh_provider *provider, const char *model, const char *key,
                                const char *fallback)
{
    return dsh_json_string(dsh_provider_source(provider, model, key), key, fallback);
}

int64_t dsh_provider_int(const dsh_provider *provider, const char *model, const char *key,
                         int64_t fallback)
{
    return dsh_json_int(dsh_provider_source(provider, model, key), key, fallback);
}

bool dsh_provider_bool(const dsh_provider *provider, const char *model, const char *key,
                       bool fallback)
{
    return dsh_json_bool(dsh_provider_source(provider, model, key), key, fallback);
}

bool provider_takes_images(const dsh_provider *provider, const char *model)
{
    const cJSON *images = dsh_provider_get(provider, model, "images");

    return cJSON_IsTrue(images) || dsh_json_has_string(images, model);
}

/* Behind a router, the start of a model's id says which provider really answers. */
char *provider_origin(const dsh_provider *provider, const char *model)
{
    const char *slash = strchr(model, '/');
    g_autofree char *place =
        g_strdup_printf("%s %.*s", provider->endpoint, slash ? (int)(slash - model) : 0, model);
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, place, -1);

    hash[ORIGIN_LENGTH] = '\0';
    return hash;
}

int dsh_provider_key_header(const dsh_credentials_v1 *credentials, const char *name,
                            const char *key_ref, dsh_buf *header, dsh_error *err)
{
    DSH_SECRET(key);

    if (!name || g_ascii_strcasecmp(name, "Authorization") == 0)
        return dsh_http_bearer(credentials, key_ref, header, err);
    if (credentials->resolve(credentials, key_ref, &key, err) < 0)
        return -1;
    dsh_buf_printf(header, "%s: ", name);
    dsh_buf_add(header, key.str);
    return 0;
}
