/* One attempt: sends the request, and watches the stream until it ends or falls silent. */
#include "provider-private.h"
#include <dshlib/sse.h>

enum {
    MAX_ERROR_BYTES = 1 << 20,
    /* After the last event, the body's end is worth this wait, since it keeps the connection. */
    CLOSING_GRACE_MS = 200,
    SEND_AGAIN = 1,
    STILL_OPEN_MS = 30000, /* servers keep an idle connection at least this long */
    CONNECT_AHEAD_MS = 5000,
};

struct transfer {
    dsh_attempt attempt;
    struct body body;
    dsh_sse sse;
    dsh_http_response response;
    size_t progress; /* as last seen, at `progress_ms` */
    int64_t progress_ms;
};

static void transfer_clear(struct transfer *transfer)
{
    const dsh_protocol *protocol = transfer->attempt.provider->protocol;

    if (protocol->clear)
        protocol->clear(transfer->attempt.state);
    g_free(transfer->attempt.state);
    provider_body_clear(&transfer->body);
    dsh_sse_clear(&transfer->sse);
    dsh_http_response_clear(&transfer->response);
}

static int on_event(void *data, dsh_str event, dsh_error *err)
{
    dsh_attempt *attempt = data;

    return attempt->done ? 0 : attempt->provider->protocol->take(attempt, event, err);
}

static int on_data(void *data, G_GNUC_UNUSED const dsh_http_response *response, dsh_str bytes,
                   dsh_error *err)
{
    struct transfer *transfer = data;

    return dsh_sse_feed(&transfer->sse, bytes, err);
}

static int on_wait(void *data, dsh_error *err)
{
    struct transfer *transfer = data;
    const dsh_attempt *attempt = &transfer->attempt;
    const char *setting = attempt->progress ? "idle_timeout_ms" : "first_token_timeout_ms";
    int64_t limit =
        attempt->done ? CLOSING_GRACE_MS : dsh_json_int(attempt->provider->config, setting, 0);
    int64_t now = dsh_clock_ms();
    int due_ms = attempt->stream->flush(attempt->stream, err);

    if (due_ms < 0)
        return -1;
    if (transfer->progress != attempt->progress) {
        transfer->progress = attempt->progress;
        transfer->progress_ms = now;
    }
    int64_t left = transfer->progress_ms + limit - now;

    if (left <= 0)
        return dsh_fail(err, "timeout",
                        "'%s' sent nothing for %ld ms; try again, or raise %s in that row",
                        attempt->provider->ctx->row, limit, setting);
    return (int)MIN(left, due_ms);
}

static GPtrArray *list_headers(const dsh_provider *provider, const char *model)
{
    GPtrArray *headers = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(headers, g_strdup("Content-Type: application/json"));
    g_ptr_array_add(headers, g_strdup("Accept: text/event-stream"));
    for (const char *const *header = provider->protocol->headers; header && *header; header++)
        g_ptr_array_add(headers, g_strdup(*header));
    DSH_JSON_EACH(header, dsh_provider_get(provider, model, "headers"))
        g_ptr_array_add(headers, g_strdup_printf("%s: %s", header->string, header->valuestring));
    return headers;
}

static int transfer_send(struct transfer *transfer, dsh_error *err)
{
    const dsh_provider *provider = transfer->attempt.provider;
    const char *model = transfer->attempt.request->model->id;
    const char *key_header =
        dsh_provider_string(provider, model, "key_header", provider->protocol->key_header);
    g_autofree char *url = g_strconcat(provider->endpoint, provider->query, NULL);
    g_autoptr(GPtrArray) plain = list_headers(provider, model);
    g_autofree const char **headers = g_new0(const char *, plain->len + 2);
    DSH_SECRET(key);

    if (provider->key_ref && dsh_provider_key_header(provider->credentials, key_header,
                                                     provider->key_ref, &key, err) < 0)
        return -1;
    memcpy(headers, plain->pdata, plain->len * sizeof *headers);
    headers[plain->len] = key.len ? key.ptr : NULL;
    const dsh_http_request request = {
        .method = "POST",
        .url = url,
        .headers = headers,
        .body = (const dsh_str *)transfer->body.pieces->data,
        .body_pieces = transfer->body.pieces->len,
        .timeout_ms = -1,
        .max_bytes = MAX_ERROR_BYTES,
        .cancel = transfer->attempt.request->cancel,
        .on_data = on_data,
        .on_wait = on_wait,
        .data = transfer,
    };

    return provider->http->send(provider->http, &request, &transfer->response, err);
}

/* What a server refuses in the history it would refuse in every later request too. So the images
 * or the opaque data that it blames are left out from now on. */
static bool lighten(dsh_provider *provider, const struct transfer *transfer,
                    const struct refusal *refusal)
{
    const dsh_llm_request *request = transfer->attempt.request;
    const struct body *body = &transfer->body;
    const char *dropped = NULL;

    if (provider_refusal_names_opaque(refusal) && provider_drop_opaque(provider, request))
        dropped = "its earlier reasoning";
    else if ((refusal->status == 413 || provider_refusal_names_images(refusal)) &&
             provider_drop_images(provider, body, body->images->len / 2))
        dropped = body->images->len > 1 ? "the older images" : "an image";
    if (dropped && request->session)
        dsh_session_notice(request->session, "warning",
                           "'%s' refused the request (HTTP %d), so it goes on without %s.",
                           provider->ctx->row, refusal->status, dropped);
    return dropped != NULL;
}

/* `sent` is what the HTTP client returned. */
static int transfer_conclude(dsh_provider *provider, struct transfer *transfer, int sent,
                             dsh_error *err)
{
    const dsh_http_response *response = &transfer->response;
    dsh_attempt *attempt = &transfer->attempt;
    struct refusal refusal = {response->status, response->headers.str, response->body.str};
    bool broke = sent < 0 && (dsh_error_is(err, "network") || dsh_error_is(err, "timeout"));

    if (response->status >= 300 && lighten(provider, transfer, &refusal))
        return SEND_AGAIN;
    if (response->status >= 300)
        return provider_refusal_report(attempt, &refusal, err);
    if (attempt->done && (sent == 0 || broke))
        return dsh_attempt_finish(attempt, err);
    if (broke)
        attempt->stream->retry(attempt->stream, 0);
    if (sent < 0 || dsh_sse_finish(&transfer->sse, err) < 0)
        return -1;
    refusal.body = transfer->sse.stray.str;
    if (refusal.body.len && !attempt->progress && !attempt->finished)
        return provider_refusal_report(attempt, &refusal, err);
    return dsh_attempt_finish(attempt, err);
}

int provider_stream(void *data, const dsh_llm_request *given, dsh_llm_stream *stream,
                    dsh_error *err)
{
    dsh_provider *provider = data;
    DSH_ACQUIRE(dsh_llm_blocks_v1, blocks, provider->ctx, DSH_LLM_BLOCKS_V1);
    dsh_llm_request request = *given;
    int result = SEND_AGAIN;

    request.max_tokens = request.max_tokens ?: request.model->max_tokens;
    while (result == SEND_AGAIN) {
        DSH_CLEANUP(transfer_clear)
        struct transfer transfer = {
            .attempt = {provider, &request, stream, blocks,
                        g_malloc0(provider->protocol->state_size)},
            .sse = {.on_event = on_event, .data = &transfer.attempt},
        };

        provider_body_init(&transfer.body, provider, &request);
        transfer.progress_ms = dsh_clock_ms();
        result = transfer_conclude(provider, &transfer, transfer_send(&transfer, err), err);
    }
    provider->contacted_at = dsh_clock_ms();
    return result;
}

/* libcurl keeps only a connection that has carried a request. This one has no key and no body, and
 * its answer does not matter. Without TLS there is too little to gain. */
void provider_connect(void *data, const dsh_model *model, dsh_cancel *cancel)
{
    dsh_provider *provider = data;
    int64_t now = dsh_clock_ms(), last = provider->contacted_at;
    const dsh_http_request request = {.method = "HEAD",
                                      .url = provider->endpoint,
                                      .timeout_ms = CONNECT_AHEAD_MS,
                                      .cancel = cancel};
    DSH_CLEANUP(dsh_http_response_clear) dsh_http_response response = {0};

    if (!dsh_same(model->provider, provider->ctx->row) ||
        !g_str_has_prefix(provider->endpoint, "https:") || (last && now - last < STILL_OPEN_MS))
        return;
    provider->contacted_at = now;
    provider->http->send(provider->http, &request, &response, &(dsh_error){0});
}
