/* Paired devices: {version, gatewayId, codes: [{digest, expiresAt}], devices: [{id, name,
 * createdAt, digest}]}. `dshc pair` and the gateway are different processes, so each use reads the
 * file. */
#include "gateway.h"
#include <sodium.h>

enum {
    STORE_FORMAT = 1,
    MAX_STORE_BYTES = 1 << 20,
};

/* Locked for as long as it is open, if it is to be changed. */
struct store {
    char *path;
    int lock;
    cJSON *tree; /* NULL if it cannot be read */
};

void secret_new(char out[SECRET_SIZE])
{
    unsigned char bytes[32];

    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2base64(out, SECRET_SIZE, bytes, sizeof bytes,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

static char *digest_of(const char *secret)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
}

static char *store_path(const dsh_ctx *ctx)
{
    return g_build_filename(ctx->home, "devices.json", NULL);
}

static cJSON *read_tree(const char *path, dsh_error *err)
{
    char id[DSH_UUID_SIZE];
    dsh_error why;
    DSH_BUF(text);

    if (dsh_file_read_text(path, MAX_STORE_BYTES, &text, &why) < 0) {
        if (!dsh_error_is(&why, "not_found")) {
            dsh_error_set(err, why.code, "%s", why.message);
            return NULL;
        }
        dsh_uuid(id);
        dsh_jsonf(&text, "{'version':%d,'gatewayId':%s,'codes':[],'devices':[]}", STORE_FORMAT, id);
    }
    g_autoptr(cJSON) tree = dsh_json_parse(text.str, NULL);

    if (dsh_json_int(tree, "version", 0) == STORE_FORMAT &&
        cJSON_IsArray(dsh_json_get(tree, "codes")) && cJSON_IsArray(dsh_json_get(tree, "devices")))
        return g_steal_pointer(&tree);
    dsh_error_set(err, DSH_E_CONFIG,
                  "%s is damaged, or from a later dshc; delete it, and pair each device again",
                  path);
    return NULL;
}

static struct store store_open(const dsh_ctx *ctx, bool to_change, dsh_error *err)
{
    struct store store = {store_path(ctx), -1, NULL};

    if (!to_change || (store.lock = dsh_file_lock(store.path, err)) >= 0)
        store.tree = read_tree(store.path, err);
    return store;
}

static void store_close(struct store *store)
{
    cJSON_Delete(store->tree);
    dsh_fd_close(&store->lock);
    g_free(store->path);
}

#define STORE(name, ...) DSH_CLEANUP(store_close) struct store name = store_open(__VA_ARGS__)

static int store_save(const struct store *store, dsh_error *err)
{
    cJSON *codes = dsh_json_get(store->tree, "codes");
    DSH_BUF(json);

    for (int i = cJSON_GetArraySize(codes); i-- > 0;)
        if (dsh_json_int(cJSON_GetArrayItem(codes, i), "expiresAt", 0) < dsh_unix_ms())
            cJSON_DeleteItemFromArray(codes, i);
    dsh_json_print(&json, store->tree);
    return dsh_file_save(store->path, json.str, err);
}

static cJSON *find(const struct store *store, const char *list, const char *digest)
{
    DSH_JSON_EACH(item, dsh_json_get(store->tree, list))
        if (dsh_same(dsh_json_string(item, "digest", NULL), digest))
            return (cJSON *)item;
    return NULL;
}

int devices_offer(dsh_ctx *ctx, const char *code, int64_t expires_at, dsh_buf *gateway_id,
                  dsh_error *err)
{
    g_autofree char *digest = digest_of(code);
    STORE(store, ctx, true, err);
    DSH_BUF(offer);

    if (!store.tree)
        return -1;
    dsh_buf_puts(gateway_id, dsh_json_string(store.tree, "gatewayId", ""));
    dsh_jsonf(&offer, "{'digest':%s,'expiresAt':%ld}", digest, expires_at);
    cJSON_AddItemToArray(dsh_json_get(store.tree, "codes"), dsh_json_tree(offer.str));
    return store_save(&store, err);
}

static void identify(struct client *client, const struct store *store, const cJSON *device)
{
    DSH_BUF(json);

    dsh_jsonf(&json, "'gatewayId':%s,'gatewayName':%s,'device':{'id':%s,'name':%s,'createdAt':%ld}",
              dsh_json_string(store->tree, "gatewayId", ""), g_get_host_name(),
              dsh_json_string(device, "id", ""), dsh_json_string(device, "name", ""),
              dsh_json_int(device, "createdAt", 0));
    client->device = g_strdup(json.ptr);
    client->device_key = g_strdup(dsh_json_string(device, "digest", ""));
}

int devices_pair(struct client *client, const char *code, const char *name, dsh_error *err)
{
    g_autofree char *digest = digest_of(code);
    STORE(store, client->gateway->ctx, true, err);
    cJSON *offer = find(&store, "codes", digest);
    char token[SECRET_SIZE], id[DSH_UUID_SIZE];
    DSH_BUF(json);

    if (dsh_json_int(offer, "expiresAt", 0) < dsh_unix_ms())
        return store.tree ? dsh_fail(err, "unknown_device", "the code is not valid") : -1;
    cJSON_Delete(cJSON_DetachItemViaPointer(dsh_json_get(store.tree, "codes"), offer));
    secret_new(token);
    dsh_uuid(id);
    g_autofree char *key = digest_of(token);

    dsh_jsonf(&json, "{'id':%s,'name':%s,'createdAt':%ld,'digest':%s}", id, name, dsh_unix_ms(),
              key);
    cJSON *device = dsh_json_tree(json.str);

    cJSON_AddItemToArray(dsh_json_get(store.tree, "devices"), device);
    identify(client, &store, device);
    client->new_token = g_strdup(token);
    return store_save(&store, err);
}

int devices_admit(struct client *client, const char *token, dsh_error *err)
{
    g_autofree char *digest = digest_of(token);
    STORE(store, client->gateway->ctx, false, err);
    const cJSON *device = find(&store, "devices", digest);

    if (!device)
        return store.tree ? dsh_fail(err, "unknown_device", "the token is not valid") : -1;
    identify(client, &store, device);
    return 0;
}

int devices_refusal(struct client *client)
{
    g_autofree char *path = client->device ? store_path(client->gateway->ctx) : NULL;

    if (path && dsh_file_changed(path, &client->devices_seen)) {
        STORE(store, client->gateway->ctx, false, NULL);

        if (!find(&store, "devices", client->device_key))
            client->refusal = store.tree ? CLOSE_REVOKED : CLOSE_OWN_FAULT;
    }
    return client->refusal;
}

cJSON *devices_list(dsh_ctx *ctx, dsh_error *err)
{
    STORE(store, ctx, false, err);

    return cJSON_Duplicate(dsh_json_get(store.tree, "devices"), true);
}

int devices_revoke(dsh_ctx *ctx, const char *prefix, dsh_error *err)
{
    STORE(store, ctx, true, err);
    cJSON *devices = dsh_json_get(store.tree, "devices"), *named = NULL;
    int count = 0;

    if (!devices)
        return -1;
    for (cJSON *device = devices->child; device; device = device->next) {
        if (g_str_has_prefix(dsh_json_string(device, "id", ""), prefix)) {
            named = device;
            count++;
        }
    }
    if (count != 1)
        return dsh_fail(err, DSH_E_USAGE, "'%s' starts the id of %d devices; see `dshc pair list`",
                        prefix, count);
    cJSON_Delete(cJSON_DetachItemViaPointer(devices, named));
    return store_save(&store, err);
}
