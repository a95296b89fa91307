/* A server's OAuth tokens: keeping them, and getting new ones. */
#include "grant.h"
#include <dsh/masking.h>

enum {
    FORMAT = 1,
    EARLY_MS = 30000, /* a token is renewed this long before its end, or halfway if that is later */
    TOKEN_MS = 30000,
    MAX_ANSWER_BYTES = 256 << 10,
    MAX_LIFE_SECONDS = 1 << 30,
};

static char *credential_name(const struct client *client)
{
    g_autofree char *upper = g_ascii_strup(client->name, -1);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, client->url, -1);
    g_autofree char *name = g_strdup_printf(
        "MCP_OAUTH_%s_%.24s", g_strcanon(upper, G_CSET_A_2_Z G_CSET_DIGITS, '_'), digest);

    return g_ascii_strup(name, -1);
}

static const dsh_credentials_v1 *store_of(const struct client *client)
{
    return client->ctx->service(client->ctx, DSH_CREDENTIALS_V1);
}

static void mask(const struct client *client, const cJSON *grant)
{
    DSH_ACQUIRE(dsh_masking_v1, masking, client->ctx, DSH_MASKING_V1);
    g_autofree char *name = credential_name(client);

    DSH_JSON_EACH(member, masking ? grant : NULL)
        if (dsh_list_has(DSH_LIST("access_token", "refresh_token", "client_secret"),
                         member->string))
            masking->add(masking, name, dsh_str_of(member->valuestring));
}

bool grant_applies(const struct client *client)
{
    DSH_JSON_EACH(header, dsh_json_get(client->config, "headers"))
        if (g_ascii_strcasecmp(header->string, "authorization") == 0)
            return false;
    return client->url && !dsh_json_get(client->config, "token_ref");
}

void grant_set(cJSON *grant, const char *key, const char *value)
{
    cJSON *text = value ? cJSON_CreateString(value) : NULL;

    cJSON_DeleteItemFromObjectCaseSensitive(grant, key);
    cJSON_AddItemToObject(grant, key, text);
}

static void set_number(cJSON *grant, const char *key, int64_t value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(grant, key);
    cJSON_AddNumberToObject(grant, key, (double)value);
}

cJSON *grant_load(const struct client *client)
{
    const dsh_credentials_v1 *store = store_of(client);
    g_autofree char *name = grant_applies(client) ? credential_name(client) : NULL;
    DSH_SECRET(text);

    if (!name || store->resolve(store, name, &text, &(dsh_error){0}) < 0)
        return NULL;
    g_autoptr(cJSON) grant = dsh_json_parse(text.str, NULL);

    if (dsh_json_int(grant, "version", 0) != FORMAT)
        return NULL;
    mask(client, grant);
    return g_steal_pointer(&grant);
}

static int save(const struct client *client, cJSON *grant, dsh_error *err)
{
    const dsh_credentials_v1 *store = store_of(client);
    g_autofree char *name = credential_name(client);
    DSH_SECRET(text);

    set_number(grant, "version", FORMAT);
    mask(client, grant);
    dsh_json_print(&text, grant);
    return store->set(store, name, text.str, err);
}

/* A refresh token may work only once, so threads and processes take turns to change a grant. */
static int take_turn(const struct client *client, dsh_error *err)
{
    g_autofree char *name = credential_name(client);
    g_autofree char *path = g_build_filename(client->ctx->home, name, NULL);

    return dsh_file_lock(path, err);
}

int grant_remove(const struct client *client, dsh_error *err)
{
    const dsh_credentials_v1 *store = store_of(client);
    g_autofree char *name = credential_name(client);
    DSH_FD(turn) = take_turn(client, err);

    return turn < 0 ? -1 : store->remove(store, name, err);
}

static void write_basic(const char *id, const char *secret, dsh_buf *header)
{
    g_autofree char *user = g_uri_escape_string(id, NULL, false);
    g_autofree char *password = g_uri_escape_string(secret, NULL, false);
    g_autofree char *pair = g_strjoin(":", user, password, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));

    dsh_buf_printf(header, "Authorization: Basic %s", encoded);
}

int grant_post(const struct client *client, const cJSON *grant, const char *url,
               const char *const *form, dsh_cancel *cancel, dsh_http_response *response,
               dsh_error *err)
{
    const dsh_http_v1 *http = client->ctx->service(client->ctx, DSH_HTTP_V1);
    const char *id = dsh_json_string(grant, "client_id", "");
    const char *method = dsh_json_string(grant, "auth_method", "none");
    const char *secret =
        dsh_same(method, "none") ? NULL : dsh_json_string(grant, "client_secret", NULL);
    DSH_SECRET(query);
    DSH_SECRET(basic);

    dsh_url_add_query(&query, form);
    if (secret && dsh_same(method, "client_secret_basic"))
        write_basic(id, secret, &basic);
    else
        dsh_url_add_query(&query, DSH_LIST("client_id", id, "client_secret", secret));
    const dsh_http_request request = {
        .method = "POST",
        .url = url,
        .headers = DSH_LIST("Content-Type: application/x-www-form-urlencoded",
                            "Accept: application/json", basic.len ? basic.ptr : NULL),
        .body = &(dsh_str){query.ptr + 1, query.len - 1},
        .body_pieces = 1,
        .timeout_ms = TOKEN_MS,
        .max_bytes = MAX_ANSWER_BYTES,
        .cancel = cancel,
    };

    return http->send(http, &request, response, err);
}

static int fail_redeeming(const struct client *client, int status, const cJSON *answer,
                          dsh_error *err)
{
    g_autofree char *words = g_strdup_printf("the token endpoint answered with status %d: %s %s",
                                             status, dsh_json_string(answer, "error", "no token"),
                                             dsh_json_string(answer, "error_description", ""));

    /* A proxy's refusal or page names no OAuth error, and must not cost the user their login. */
    bool is_refusal = dsh_json_string(answer, "error", NULL) && status != 429 && status < 500;

    return fail_with_words(client->ctx, is_refusal ? E_LOGIN : "network", words, err);
}

static int redeem(const struct client *client, cJSON *grant, const char *const *form,
                  dsh_cancel *cancel, dsh_error *err)
{
    DSH_RESPONSE(response);

    if (grant_post(client, grant, dsh_json_string(grant, "token_endpoint", ""), form, cancel,
                   &response, err) < 0)
        return -1;
    g_autoptr(cJSON) answer = dsh_json_parse(response.body.str, NULL);
    int64_t life_ms = CLAMP(dsh_json_int(answer, "expires_in", 0), 0, MAX_LIFE_SECONDS) * 1000;

    if (response.status != 200 || !*dsh_json_string(answer, "access_token", ""))
        return fail_redeeming(client, response.status, answer, err);
    DSH_JSON_EACH(member, answer)
        if (cJSON_IsString(member) &&
            dsh_list_has(DSH_LIST("access_token", "refresh_token", "scope"), member->string))
            grant_set(grant, member->string, member->valuestring);
    set_number(grant, "expires_at",
               life_ms ? dsh_unix_ms() + life_ms - MIN(EARLY_MS, life_ms / 2) : 0);
    return save(client, grant, err);
}

int grant_redeem(const struct client *client, cJSON *grant, const char *const *form,
                 dsh_cancel *cancel, dsh_error *err)
{
    DSH_FD(turn) = take_turn(client, err);

    return turn < 0 ? -1 : redeem(client, grant, form, cancel, err);
}

static bool is_due(const cJSON *grant, const char *refused)
{
    int64_t end = dsh_json_int(grant, "expires_at", 0);

    return dsh_json_get(grant, "refresh_token") &&
           ((end && end <= dsh_unix_ms()) ||
            dsh_same(dsh_json_string(grant, "access_token", ""), refused));
}

/* No cancel ends it: the issuer may have spent the old token, so its answer must be stored. */
static int renew(const struct client *client, const char *refused, dsh_error *err)
{
    DSH_FD(turn) = take_turn(client, err);
    g_autoptr(cJSON) grant = turn < 0 ? NULL : grant_load(client);

    if (!is_due(grant, refused))
        return turn < 0 ? -1 : 0;
    const char *const *form = DSH_LIST("grant_type", "refresh_token", "refresh_token",
                                       dsh_json_string(grant, "refresh_token", ""), "resource",
                                       dsh_json_string(grant, "resource", NULL));

    if (redeem(client, grant, form, NULL, err) == 0)
        return 0;
    if (!dsh_error_is(err, E_LOGIN))
        return dsh_fail_prefix(err, "cannot renew the login: ");
    grant_set(grant, "refresh_token", NULL);
    return save(client, grant, err);
}

int grant_token(const struct client *client, const char *refused, dsh_buf *token, dsh_error *err)
{
    g_autoptr(cJSON) stored = grant_load(client);
    bool due = is_due(stored, refused);

    if (due && renew(client, refused, err) < 0)
        return -1;
    g_autoptr(cJSON) renewed = due ? grant_load(client) : NULL;

    dsh_buf_puts(token, dsh_json_string(due ? renewed : stored, "access_token", ""));
    return 0;
}

void grant_want_scope(const struct client *client, const char *scope)
{
    DSH_FD(turn) = take_turn(client, NULL);
    g_autoptr(cJSON) grant = turn < 0 ? NULL : grant_load(client);

    if (!grant)
        return;
    grant_set(grant, "wanted_scope", scope);
    save(client, grant, &(dsh_error){0});
}
