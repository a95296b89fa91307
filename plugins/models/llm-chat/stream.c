/* One attempt: sends the request, and watches the stream until it ends or falls silent. */
#include "deltas.h"
#include <dshlib/sse.h>

enum {
    MAX_ERROR_BYTES = 1 << 20,
    /* After [DONE], the body's end is worth this wait, since it keeps the connection. */
    CLOSING_GRACE_MS = 200,
};

struct attempt {
    dsh_sse sse;
    struct deltas deltas;
    dsh_http_response response;
    size_t progress; /* as last seen, at `progress_ms` */
    int64_t progress_ms;
};

static void attempt_clear(struct attempt *attempt)
{
    dsh_sse_clear(&attempt->sse);
    deltas_clear(&attempt->deltas);
    dsh_buf_free(&attempt->response.headers);
    dsh_buf_free(&attempt->response.body);
}

static int on_data(void *data, G_GNUC_UNUSED const dsh_http_response *response, dsh_str bytes,
                   dsh_error *err)
{
    struct attempt *attempt = data;

    return dsh_sse_feed(&attempt->sse, bytes, err);
}

static int on_wait(void *data, dsh_error *err)
{
    struct attempt *attempt = data;
    const struct deltas *deltas = &attempt->deltas;
    const char *setting = deltas->progress ? "idle_timeout_ms" : "first_token_timeout_ms";
    int64_t limit =
        deltas->done ? CLOSING_GRACE_MS : dsh_json_int(deltas->chat->config, setting, 0);
    int64_t now = dsh_clock_ms();
    int due_ms = deltas->stream->flush(deltas->stream, err);

    if (due_ms < 0)
        return -1;
    if (attempt->progress != deltas->progress) {
        attempt->progress = deltas->progress;
        attempt->progress_ms = now;
    }
    int64_t left = attempt->progress_ms + limit - now;

    if (left <= 0)
        return dsh_fail(err, "timeout",
                        "'%s' sent nothing for %ld ms; try again, or raise %s in that row",
                        deltas->chat->ctx->row, limit, setting);
    return (int)MIN(left, due_ms);
}

static int write_authorization(const struct chat *chat, dsh_buf *header, dsh_error *err)
{
    DSH_SECRET(key);

    if (!chat->key_ref)
        return 0;
    if (chat->credentials->resolve(chat->credentials, chat->key_ref, &key, err) < 0)
        return -1;
    dsh_buf_puts(header, "Authorization: Bearer ");
    dsh_buf_add(header, key.str);
    return 0;
}

/* `sent` is what the HTTP client returned. */
static int attempt_conclude(struct attempt *attempt, int sent, dsh_error *err)
{
    const dsh_http_response *response = &attempt->response;
    struct deltas *deltas = &attempt->deltas;
    struct refusal refusal = {response->status, response->headers.str, response->body.str};

    if (response->status >= 300)
        return refusal_report(deltas->chat, &refusal, deltas->stream, err);
    if (deltas->done && (sent == 0 || dsh_error_is(err, "timeout") || dsh_error_is(err, "network")))
        return deltas_finish(deltas, err);
    if (sent < 0) {
        if (dsh_error_is(err, "network") || dsh_error_is(err, "timeout"))
            deltas->stream->retry(deltas->stream, 0);
        return -1;
    }
    if (dsh_sse_finish(&attempt->sse, err) < 0)
        return -1;
    refusal.body = attempt->sse.stray.str;
    if (refusal.body.len && !deltas->progress && !deltas->finished)
        return refusal_report(deltas->chat, &refusal, deltas->stream, err);
    return deltas_finish(deltas, err);
}

int chat_stream(void *data, const dsh_llm_request *request, dsh_llm_stream *stream, dsh_error *err)
{
    const struct chat *chat = data;
    DSH_SECRET(authorization);

    if (write_authorization(chat, &authorization, err) < 0)
        return -1;
    DSH_CLEANUP(body_clear) struct body body;
    DSH_CLEANUP(attempt_clear)
    struct attempt attempt = {
        .sse = {.on_event = deltas_take, .data = &attempt.deltas},
        .deltas = {.chat = chat, .stream = stream},
        .progress_ms = dsh_clock_ms(),
    };

    body_init(&body, chat, request);
    dsh_http_request http = {
        .method = "POST",
        .url = chat->url,
        .headers = DSH_LIST("Content-Type: application/json", "Accept: text/event-stream",
                            authorization.len ? authorization.ptr : NULL),
        .body = body.pieces,
        .body_pieces = G_N_ELEMENTS(body.pieces),
        .timeout_ms = -1,
        .max_bytes = MAX_ERROR_BYTES,
        .cancel = request->cancel,
        .on_data = on_data,
        .on_wait = on_wait,
        .data = &attempt,
    };
    int sent = chat->http->send(chat->http, &http, &attempt.response, err);

    return attempt_conclude(&attempt, sent, err);
}
