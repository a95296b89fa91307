/* From an MCP server to its authorization server (RFC 9728, RFC 8414). Each document comes from
 * someone who could lie, so each must name what it was fetched for. */
#include "servers.h"
#include <dshlib/net.h>

enum {
    REQUEST_MS = 20000,
    MAX_DOCUMENT_BYTES = 256 << 10,
};

int plain_request(const struct client *client, const char *url, dsh_str body, dsh_cancel *cancel,
                  dsh_http_response *response, dsh_error *err)
{
    const dsh_http_v1 *http = client->ctx->service(client->ctx, DSH_HTTP_V1);
    const dsh_http_request request = {
        .method = body.len ? "POST" : NULL,
        .url = url,
        .headers = DSH_LIST("Accept: application/json, text/event-stream",
                            body.len ? "Content-Type: application/json" : NULL),
        .body = body.len ? &body : NULL,
        .body_pieces = body.len > 0,
        .timeout_ms = REQUEST_MS,
        .max_bytes = MAX_DOCUMENT_BYTES,
        .cancel = cancel,
    };

    return http->send(http, &request, response, err);
}

static bool is_on_this_machine(const char *url)
{
    g_autofree char *origin = url_origin(url);
    dsh_host host;

    return !origin || dsh_host_parse(strstr(origin, "://") + strlen("://"), &host, NULL) < 0 ||
           dsh_host_judge(&host) == DSH_ADDRESS_CLOSED;
}

/* A server elsewhere cannot point dshc, or the browser, at this machine or at plain HTTP. */
static int check_url(const struct client *client, const char *url, dsh_error *err)
{
    const dsh_http_v1 *http = client->ctx->service(client->ctx, DSH_HTTP_V1);
    g_autofree char *origin = url_origin(url);

    if (origin && http->check_url(http, origin, false, &(dsh_error){0}) == 0 &&
        (is_on_this_machine(client->url) || !is_on_this_machine(url)))
        return 0;
    return dsh_fail(err, E_OAUTH,
                    "its login leads to '%.200s', which is no HTTPS address of another machine",
                    url);
}

/* Leaves `*document` as it is if that is set, or if there is none at the URL. */
G_GNUC_PRINTF(5, 6)
static int try_document(const struct client *client, dsh_cancel *cancel, cJSON **document,
                        dsh_error *err, const char *format, ...)
{
    DSH_RESPONSE(response);
    va_list args;

    va_start(args, format);
    g_autofree char *url = g_strdup_vprintf(format, args);
    va_end(args);
    if (*document)
        return 0;
    if (check_url(client, url, err) < 0 ||
        plain_request(client, url, dsh_str_of(""), cancel, &response, err) < 0)
        return -1;
    if (response.status >= 500)
        return dsh_fail(err, E_OAUTH, "%.200s answered with status %d", url, response.status);
    g_autoptr(cJSON) tree = response.status == 200 ? dsh_json_parse(response.body.str, NULL) : NULL;

    *document = cJSON_IsObject(tree) ? g_steal_pointer(&tree) : NULL;
    return 0;
}

/* A request without a token, for the challenge with which it is refused. */
static int provoke(const struct client *client, dsh_cancel *cancel, dsh_http_response *response,
                   dsh_error *err)
{
    dsh_str list = dsh_str_of(DSH_JSON({"jsonrpc": "2.0", "id": 0, "method": "tools/list"}));

    if (plain_request(client, client->url, list, cancel, response, err) < 0)
        return dsh_error_is(err, "too_large") ? 0 : -1;
    g_autofree char *location = dsh_http_header(response->headers.str, "location");
    g_autofree char *moved =
        location ? g_uri_resolve_relative(client->url, location, G_URI_FLAGS_ENCODED, NULL) : NULL;

    if (!url_same_origin(moved, client->url))
        return 0;
    dsh_buf_set_len(&response->body, 0);
    return plain_request(client, moved, list, cancel, response, err);
}

static int fetch_resource(const struct client *client, dsh_str challenge, dsh_cancel *cancel,
                          cJSON **document, dsh_error *err)
{
    static const char place[] = "/.well-known/oauth-protected-resource";
    g_autofree char *named = challenge_value(challenge, "resource_metadata");
    g_autofree char *origin = url_origin(client->url), *path = url_path(client->url);

    if ((named && try_document(client, cancel, document, err, "%s", named) < 0) ||
        (*path && try_document(client, cancel, document, err, "%s%s%s", origin, place, path) < 0))
        return -1;
    return try_document(client, cancel, document, err, "%s%s", origin, place);
}

/* Else a server could ask for a token that is meant for another one. */
static int check_resource(const struct client *client, const char *resource, dsh_error *err)
{
    g_autofree char *own = url_path(client->url), *named = url_path(resource);

    if (url_same_origin(resource, client->url) && g_str_has_prefix(own, named) &&
        (!own[strlen(named)] || own[strlen(named)] == '/'))
        return 0;
    return dsh_fail(err, E_OAUTH, "it asks for a token for '%.200s', which is not its own address",
                    resource);
}

static int fetch_metadata(const struct client *client, const char *issuer, dsh_cancel *cancel,
                          cJSON **metadata, dsh_error *err)
{
    static const char oauth[] = "/.well-known/oauth-authorization-server";
    static const char openid[] = "/.well-known/openid-configuration";
    g_autofree char *origin = url_origin(issuer), *path = url_path(issuer);

    if (check_url(client, issuer, err) < 0 ||
        try_document(client, cancel, metadata, err, "%s%s%s", origin, oauth, path) < 0 ||
        try_document(client, cancel, metadata, err, "%s%s%s", origin, openid, path) < 0)
        return -1;
    return *path ? try_document(client, cancel, metadata, err, "%s%s%s", origin, path, openid) : 0;
}

/* Revision 2025-03-26 let a server be its own authority, at fixed paths. */
static cJSON *assume_metadata(const char *origin)
{
    DSH_BUF(json);

    dsh_jsonf(&json,
              "{'issuer':%s,'authorization_endpoint':'%s/authorize','token_endpoint':'%s/token',"
              "'registration_endpoint':'%s/register'}",
              origin, origin, origin, origin);
    return dsh_json_tree(json.str);
}

static bool is_same_issuer(const char *a, const char *b)
{
    g_autofree char *first = url_path(a), *second = url_path(b);

    return url_same_origin(a, b) && dsh_same(first, second);
}

static int check_metadata(const struct client *client, const char *issuer, const cJSON *metadata,
                          dsh_error *err)
{
    const cJSON *methods = dsh_json_get(metadata, "code_challenge_methods_supported");

    if (!metadata)
        return dsh_fail(err, E_OAUTH, "its authorization server %.200s does not describe itself",
                        issuer);
    if (!is_same_issuer(dsh_json_string(metadata, "issuer", ""), issuer))
        return dsh_fail(err, E_OAUTH, "its authorization server %.200s calls itself '%.200s'",
                        issuer, dsh_json_string(metadata, "issuer", ""));
    if (methods && !dsh_json_has_string(methods, "S256"))
        return dsh_fail(err, E_OAUTH, "its authorization server %.200s has no PKCE with S256",
                        issuer);
    for (const char *const *key = DSH_LIST("registration_endpoint", "revocation_endpoint"); *key;
         key++)
        if (dsh_json_string(metadata, *key, NULL) &&
            check_url(client, dsh_json_string(metadata, *key, ""), err) < 0)
            return -1;
    if (check_url(client, dsh_json_string(metadata, "authorization_endpoint", ""), err) < 0)
        return -1;
    return check_url(client, dsh_json_string(metadata, "token_endpoint", ""), err);
}

/* The row's issuer stands whatever the server says, so its secret can go to no other. */
static const char *choose_issuer(const struct client *client, const cJSON *resource,
                                 const char *origin)
{
    const cJSON *first = cJSON_GetArrayItem(dsh_json_get(resource, "authorization_servers"), 0);

    return dsh_json_string(dsh_json_get(client->config, "oauth"), "issuer",
                           cJSON_GetStringValue(first) ?: origin);
}

static char *join_scopes(const cJSON *scopes)
{
    dsh_buf text = {0};

    DSH_JSON_EACH(scope, scopes)
        if (cJSON_IsString(scope))
            dsh_buf_printf(&text, "%s%s", text.len ? " " : "", scope->valuestring);
    return text.ptr;
}

int authority_find(const struct client *client, dsh_cancel *cancel, struct authority *authority,
                   dsh_error *err)
{
    const cJSON *chosen = dsh_json_get(dsh_json_get(client->config, "oauth"), "scopes");
    g_autofree char *origin = url_origin(client->url);
    g_autoptr(cJSON) resource = NULL;
    DSH_RESPONSE(refusal);

    if (check_url(client, client->url, err) < 0 || provoke(client, cancel, &refusal, err) < 0 ||
        fetch_resource(client, refusal.headers.str, cancel, &resource, err) < 0)
        return -1;
    const char *issuer = choose_issuer(client, resource, origin);
    g_autofree char *own = g_strndup(client->url, strcspn(client->url, "?#"));

    authority->resource = g_strdup(dsh_json_string(resource, "resource", own));
    authority->scope = chosen ? join_scopes(chosen)
                              : challenge_value(refusal.headers.str, "scope")
                                    ?: join_scopes(dsh_json_get(resource, "scopes_supported"));
    if (check_resource(client, authority->resource, err) < 0 ||
        fetch_metadata(client, issuer, cancel, &authority->metadata, err) < 0)
        return -1;
    if (!authority->metadata && !resource && refusal.status != 401)
        return dsh_fail(err, DSH_E_USAGE, "it asks for no login");
    if (!authority->metadata && !resource && issuer == origin)
        authority->metadata = assume_metadata(origin);
    return check_metadata(client, issuer, authority->metadata, err);
}

void authority_clear(struct authority *authority)
{
    cJSON_Delete(authority->metadata);
    g_free(authority->resource);
    g_free(authority->scope);
}
