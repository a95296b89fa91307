/* Streamable HTTP: each message is a POST, whose answer is JSON or a stream of events. */
#include "client.h"
#include <dshlib/sse.h>

struct exchange {
    struct client *client;
    dsh_sse events;
    dsh_buf body;
    bool answered;
};

static int take_message(void *data, dsh_str text, G_GNUC_UNUSED dsh_error *err)
{
    struct exchange *exchange = data;
    g_autoptr(cJSON) message = dsh_json_parse_prose(text, NULL);

    exchange->answered |= dsh_json_get(message, "result") || dsh_json_get(message, "error");
    client_receive(exchange->client, text);
    return 0;
}

static int take_bytes(void *data, const dsh_http_response *response, dsh_str bytes, dsh_error *err)
{
    struct exchange *exchange = data;
    g_autofree char *type = dsh_http_header(response->headers.str, "content-type");

    if (type && g_str_has_prefix(type, "text/event-stream"))
        return dsh_sse_feed(&exchange->events, bytes, err) < 0 ? -1 : exchange->answered;
    dsh_buf_add(&exchange->body, bytes);
    if (exchange->body.len > DSH_RPC_MAX_BYTES)
        return dsh_fail(err, "too_large", "its answer passed the limit of 32 MiB");
    return 0;
}

/* Returns whether the request belongs to a session. */
static bool list_headers(struct client *client, GPtrArray *headers)
{
    DSH_LOCK(&client->lock);

    g_ptr_array_add(headers, g_strdup("Content-Type: application/json"));
    g_ptr_array_add(headers, g_strdup("Accept: application/json, text/event-stream"));
    DSH_JSON_EACH(header, dsh_json_get(client->config, "headers"))
        g_ptr_array_add(headers, g_strjoin(": ", header->string, header->valuestring, NULL));
    if (client->revision)
        g_ptr_array_add(headers, g_strconcat("MCP-Protocol-Version: ", client->revision, NULL));
    if (client->session_id)
        g_ptr_array_add(headers, g_strconcat("Mcp-Session-Id: ", client->session_id, NULL));
    return client->session_id;
}

static int send_request(struct client *client, dsh_http_request request,
                        dsh_http_response *response, dsh_error *err)
{
    dsh_ctx *ctx = client->ctx;
    const dsh_http_v1 *http = ctx->service(ctx, DSH_HTTP_V1);
    const char *token_ref = dsh_json_string(client->config, "token_ref", NULL);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    bool in_session = list_headers(client, owned);
    DSH_SECRET(authorization);

    if (token_ref &&
        dsh_http_bearer(ctx->service(ctx, DSH_CREDENTIALS_V1), token_ref, &authorization, err) < 0)
        return -1;
    g_ptr_array_extend(headers, owned, NULL, NULL);
    g_ptr_array_add(headers, token_ref ? authorization.ptr : NULL);
    g_ptr_array_add(headers, NULL);
    request.url = dsh_json_string(client->config, "url", "");
    request.headers = (const char *const *)headers->pdata;
    request.timeout_ms = request.cancel ? -1 : UNASKED_SEND_MS;
    if (http->send(http, &request, response, err) < 0)
        return -1;
    if (response->status == 404 && in_session)
        return dsh_fail(err, E_SESSION_LOST, "it has forgotten the session (status 404)");
    if (response->status / 100 != 2)
        return dsh_fail(err, "bad_response", "it answered with status %d%s", response->status,
                        response->status == 401 ? "; check the credential in token_ref" : "");
    DSH_LOCK(&client->lock);

    if (!client->session_id)
        client->session_id = dsh_http_header(response->headers.str, "mcp-session-id");
    return 0;
}

static int http_send(void *data, dsh_str message, dsh_cancel *cancel, dsh_error *err)
{
    bool is_request = dsh_json_member(message, "method").len && dsh_json_member(message, "id").len;
    struct exchange exchange = {.client = data,
                                .events = {.on_event = take_message, .data = &exchange}};
    const dsh_http_request request = {.method = "POST",
                                      .body = &message,
                                      .body_pieces = 1,
                                      .cancel = cancel,
                                      .on_data = take_bytes,
                                      .data = &exchange};
    DSH_RESPONSE(response);
    int result = send_request(data, request, &response, err);

    if (result == 0 && exchange.body.len)
        take_message(&exchange, exchange.body.str, err);
    if (result == 0 && !exchange.answered)
        dsh_sse_finish(&exchange.events, err);
    if (result == 0 && is_request && !exchange.answered)
        result = dsh_fail(err, "disconnected", "its response ended without an answer");
    dsh_sse_clear(&exchange.events);
    dsh_buf_free(&exchange.body);
    return result;
}

static int http_open(G_GNUC_UNUSED struct client *client, G_GNUC_UNUSED dsh_error *err)
{
    return 0;
}

static void http_close(struct client *client)
{
    DSH_RESPONSE(response);

    if (client->session_id)
        send_request(client, (dsh_http_request){.method = "DELETE"}, &response, &(dsh_error){0});
}

const struct transport http_transport = {http_open, http_send, http_close};
