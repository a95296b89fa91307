/* One HTTP request to the server, with its token, through redirects and a renewal. */
#include "grant.h"

enum {
    MAX_REDIRECTS = 5
};

static GPtrArray *list_headers(struct client *client)
{
    GPtrArray *headers = g_ptr_array_new_with_free_func(g_free);
    DSH_LOCK(&client->lock);

    DSH_JSON_EACH(header, dsh_json_get(client->config, "headers"))
        g_ptr_array_add(headers, g_strjoin(": ", header->string, header->valuestring, NULL));
    if (client->revision)
        g_ptr_array_add(headers, g_strconcat("MCP-Protocol-Version: ", client->revision, NULL));
    if (client->session_id)
        g_ptr_array_add(headers, g_strconcat("Mcp-Session-Id: ", client->session_id, NULL));
    return headers;
}

static char *endpoint_of(struct client *client)
{
    DSH_LOCK(&client->lock);

    return g_strdup(client->endpoint ?: client->url);
}

static void keep_endpoint(struct client *client, const char *url)
{
    DSH_LOCK(&client->lock);

    g_free(client->endpoint);
    client->endpoint = g_strdup(url);
}

/* Tokens, headers and arguments were meant for this origin, so no other gets them. */
static int redirect(const struct client *client, char **url, const char *location, dsh_error *err)
{
    char *to = g_uri_resolve_relative(*url, location, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *words = g_strdup_printf(
        "it redirects to %.*s, which is another origin; if you trust that, make it the row's url",
        (int)strcspn(location, "?"), location);

    g_free(*url);
    *url = to;
    return url_same_origin(to, client->url)
               ? 0
               : fail_with_words(client->ctx, "redirected", words, err);
}

static int send_following(struct client *client, dsh_http_request request, const GPtrArray *more,
                          dsh_str token, dsh_http_response *response, dsh_error *err)
{
    const dsh_http_v1 *http = client->ctx->service(client->ctx, DSH_HTTP_V1);
    g_autoptr(GPtrArray) own = list_headers(client);
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    g_autofree char *url = endpoint_of(client);
    bool has_moved = false; /* and not just been sent to a page of a proxy's */
    DSH_SECRET(authorization);

    dsh_buf_printf(&authorization, "Authorization: Bearer %.*s", DSH_STR_ARG(token));
    if (more)
        g_ptr_array_extend(headers, (GPtrArray *)more, NULL, NULL);
    g_ptr_array_extend(headers, own, NULL, NULL);
    g_ptr_array_add(headers, token.len ? authorization.ptr : NULL);
    g_ptr_array_add(headers, NULL);
    request.headers = (const char *const *)headers->pdata;
    request.timeout_ms = request.cancel ? -1 : UNASKED_SEND_MS;
    for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
        request.url = url;
        dsh_buf_set_len(&response->headers, 0);
        dsh_buf_set_len(&response->body, 0);
        if (http->send(http, &request, response, err) < 0)
            return -1;
        g_autofree char *location = dsh_http_header(response->headers.str, "location");

        if (has_moved && response->status / 100 == 2)
            keep_endpoint(client, url);
        /* After 303 the request has run, and must not be repeated. */
        if (response->status / 100 != 3 || response->status == 303 || !location)
            return 0;
        has_moved = (has_moved || !hops) && response->status >= 307;
        if (redirect(client, &url, location, err) < 0)
            return -1;
    }
    return dsh_fail(err, "redirected", "it redirects in a circle; check the row's url");
}

int http_refusal(struct client *client, const dsh_http_response *response, dsh_error *err)
{
    g_autoptr(cJSON) body = dsh_json_parse_prose(response->body.str, NULL);
    const char *said = dsh_json_string(dsh_json_get(body, "error"), "message",
                                       dsh_json_string(body, "error_description", NULL));
    g_autofree char *words = g_strdup_printf(
        "it answered with status %d%s%s", response->status, response->body.len ? ": " : "",
        said ?: (response->body.len ? response->body.ptr : ""));

    return fail_with_words(client->ctx, E_REFUSED, words, err);
}

static int fail_unauthorized(struct client *client, const dsh_http_response *response,
                             dsh_error *err)
{
    g_autofree char *scope = challenge_value(response->headers.str, "scope");
    dsh_error said;

    http_refusal(client, response, &said);
    if (!grant_applies(client))
        return dsh_fail(err, "unauthorized", "%s; check the credential in %s", said.message,
                        dsh_json_get(client->config, "token_ref") ? "token_ref" : "headers");
    if (scope)
        grant_want_scope(client, scope);
    return dsh_fail(err, E_LOGIN, "%s; to %s, run `dshc mcp login %s`", said.message,
                    response->status == 401 ? "log in" : "allow more", client->name);
}

int http_request(struct client *client, dsh_http_request request, const GPtrArray *more,
                 dsh_http_response *response, dsh_error *err)
{
    const dsh_credentials_v1 *store = client->ctx->service(client->ctx, DSH_CREDENTIALS_V1);
    const char *token_ref = dsh_json_string(client->config, "token_ref", NULL);
    DSH_SECRET(token);
    DSH_SECRET(renewed);

    if ((token_ref ? store->resolve(store, token_ref, &token, err)
                   : grant_token(client, NULL, &token, err)) < 0 ||
        send_following(client, request, more, token.str, response, err) < 0)
        return -1;
    if (response->status == 401 && token.len && grant_token(client, token.ptr, &renewed, err) < 0)
        return -1;
    if (renewed.len && !dsh_str_equal(renewed.str, token.str) &&
        send_following(client, request, more, renewed.str, response, err) < 0)
        return -1;
    g_autofree char *error =
        response->status == 403 ? challenge_value(response->headers.str, "error") : NULL;

    if (response->status == 401 || dsh_same(error, "insufficient_scope"))
        return fail_unauthorized(client, response, err);
    return 0;
}
