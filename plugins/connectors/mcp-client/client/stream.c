/* Streamable HTTP: each message is a POST, whose answer is JSON or a stream of events. A stream
 * that ends early is resumed from its last event. */
#include "client.h"
#include <dshlib/sse.h>

enum {
    RESUME_MS = 250, /* unless the server says how long to wait */
    MAX_WAIT_MS = 30000,
    ANSWER_MS = 15000,
    MAX_FRUITLESS = 4, /* resumptions in a row that bring no event */
};

struct stream {
    struct client *client;
    dsh_str id; /* of the request that it answers; empty for the listener's */
    dsh_sse events;
    dsh_buf body;
    const dsh_http_response *response;
    bool answered;
};

static void stream_clear(struct stream *stream)
{
    dsh_sse_clear(&stream->events);
    dsh_buf_free(&stream->body);
}

static int take_message(void *data, dsh_str text, G_GNUC_UNUSED dsh_error *err)
{
    struct stream *stream = data;
    g_autoptr(cJSON) message = stream->id.len ? dsh_json_parse_prose(text, NULL) : NULL;
    DSH_BUF(id);

    dsh_json_print(&id, dsh_json_get(message, "id"));
    stream->answered |= dsh_str_equal(id.str, stream->id) &&
                        (dsh_json_get(message, "result") || dsh_json_get(message, "error"));
    client_receive(stream->client, text);
    return 0;
}

static bool is_events(const dsh_http_response *response)
{
    g_autofree char *type = dsh_http_header(response->headers.str, "content-type");

    return response->status / 100 == 2 && type &&
           g_ascii_strncasecmp(type, "text/event-stream", strlen("text/event-stream")) == 0;
}

static void note_session(struct client *client, const dsh_http_response *response)
{
    DSH_LOCK(&client->lock);

    if (!client->session_id && !client->stateless && response->status / 100 == 2)
        client->session_id = dsh_http_header(response->headers.str, "mcp-session-id");
}

static bool has_session(struct client *client)
{
    DSH_LOCK(&client->lock);

    return client->session_id;
}

static int take_bytes(void *data, const dsh_http_response *response, dsh_str bytes, dsh_error *err)
{
    struct stream *stream = data;

    if (is_events(response))
        return dsh_sse_feed(&stream->events, bytes, err) < 0 ? -1 : stream->answered;
    dsh_buf_add(&stream->body, bytes);
    if (stream->body.len > DSH_RPC_MAX_BYTES)
        return dsh_fail(err, "too_large", "its answer passed the limit of 32 MiB");
    return 0;
}

/* A stream with nothing to say yet has only its status to show that it is open. */
static int note_opening(void *data, G_GNUC_UNUSED dsh_error *err)
{
    const struct stream *stream = data;

    if (!stream->id.len && stream->response->status)
        stream->client->heard->fire(stream->client->heard);
    return MAX_WAIT_MS;
}

/* [blocks] Opens the listener's stream, or goes on with one from its last event. */
static int get_events(struct stream *stream, dsh_cancel *cancel, dsh_http_response *response,
                      dsh_error *err)
{
    const dsh_sse before = stream->events;
    const dsh_http_request request = {
        .cancel = cancel, .on_data = take_bytes, .on_wait = note_opening, .data = stream};
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);

    /* Half an event may be left of the last attempt. */
    stream->events.id = (dsh_buf){0};
    stream_clear(stream);
    stream->events = (dsh_sse){take_message, stream, .id = before.id, .retry_ms = before.retry_ms};
    stream->response = response;
    g_ptr_array_add(headers, g_strdup("Accept: text/event-stream"));
    if (before.id.len)
        g_ptr_array_add(headers, g_strconcat("Last-Event-ID: ", before.id.ptr, NULL));
    return http_request(stream->client, request, headers, response, err);
}

static int wait_to_resume(const struct stream *stream, int fruitless, dsh_cancel *cancel,
                          dsh_error *err)
{
    int64_t asked_ms = CLAMP(stream->events.retry_ms, 0, MAX_WAIT_MS);
    int64_t own_ms = MIN((int64_t)RESUME_MS << MIN(fruitless, 8), MAX_WAIT_MS);

    return dsh_wait_fd(-1, 0, asked_ms ? MAX(asked_ms, fruitless ? own_ms : 0) : own_ms, cancel,
                       err);
}

/* The request has reached the server by now, so it is never sent again. */
static int resume(struct stream *stream, dsh_cancel *cancel, dsh_error *err)
{
    for (int fruitless = 0; stream->events.id.len && fruitless < MAX_FRUITLESS;) {
        g_autofree char *last = g_strdup(stream->events.id.ptr);
        DSH_RESPONSE(response);

        if (wait_to_resume(stream, fruitless, cancel, err) < 0 ||
            (get_events(stream, cancel, &response, err) < 0 && !dsh_error_is(err, "network")))
            return -1;
        if (stream->answered)
            return 0;
        if (response.status / 100 == 4) {
            http_refusal(stream->client, &response, err);
            return dsh_fail_prefix(
                err, "its answer broke off, and the call may have taken effect. On resuming, ");
        }
        fruitless = dsh_same(last, stream->events.id.ptr) ? fruitless + 1 : 0;
    }
    return dsh_fail(err, "disconnected",
                    "its response ended without an answer; the call may have taken effect");
}

/* The protocol says 404, but the reference server and those made after it say 400. */
static bool is_forgotten(const dsh_http_response *response)
{
    return response->status == 404 || (response->status == 400 && response->body.len &&
                                       (strcasestr(response->body.ptr, "session") ||
                                        strcasestr(response->body.ptr, "initializ")));
}

static int take_refusal(struct stream *stream, const dsh_http_response *response, dsh_error *err)
{
    dsh_error said;

    if (has_session(stream->client) && is_forgotten(response)) {
        http_refusal(stream->client, response, &said);
        return dsh_fail(err, E_SESSION_LOST, "it has forgotten the session: %s", said.message);
    }
    if (stream->id.len)
        take_message(stream, response->body.str, err);
    return stream->answered ? 0 : http_refusal(stream->client, response, err);
}

static int post(struct stream *stream, dsh_str message, dsh_cancel *cancel,
                dsh_http_response *response, dsh_error *err)
{
    const dsh_http_request request = {.method = "POST",
                                      .body = &message,
                                      .body_pieces = 1,
                                      .cancel = cancel,
                                      .on_data = take_bytes,
                                      .data = stream};
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(headers, g_strdup("Content-Type: application/json"));
    g_ptr_array_add(headers, g_strdup("Accept: application/json, text/event-stream"));
    if (stream->client->stateless)
        headers_mirror(stream->client, message, headers);
    return http_request(stream->client, request, headers, response, err);
}

static int http_send(void *data, dsh_str message, dsh_cancel *cancel, dsh_error *err)
{
    struct client *client = data;
    bool has_method = dsh_json_member(message, "method").len;
    DSH_CLEANUP(stream_clear)
    struct stream stream = {.client = client,
                            .id = has_method ? dsh_json_member(message, "id") : dsh_str_of(""),
                            .events = {take_message, &stream}};
    DSH_RESPONSE(response);

    /* Without a session, it is closing its stream that cancels a request. */
    if (client->stateless && !stream.id.len)
        return 0;
    /* An answer may hold what the user has typed, so it gets longer than a notice does. */
    g_autoptr(dsh_cancel) patient =
        has_method ? NULL : client->stopping->child(client->stopping, NULL, ANSWER_MS);
    bool is_whole = post(&stream, message, cancel ?: patient, &response, err) == 0;

    if (!is_whole && !(dsh_error_is(err, "network") && stream.events.id.len))
        return -1;
    if (response.status / 100 != 2)
        return take_refusal(&stream, &response, err);
    note_session(client, &response);
    if (stream.body.len)
        take_message(&stream, stream.body.str, err);
    if (is_whole && !stream.answered)
        dsh_sse_finish(&stream.events, err);
    if (!stream.id.len || stream.answered)
        return 0;
    if (stream.body.len) {
        dsh_buf_add(&response.body, stream.body.str);
        http_refusal(client, &response, err);
        return dsh_fail_prefix(err, "that is no answer in MCP: ");
    }
    return resume(&stream, cancel, err);
}

void stream_listen(struct client *client, dsh_cancel *cancel)
{
    DSH_CLEANUP(stream_clear) struct stream stream = {.client = client};
    dsh_error err;

    for (int fruitless = 0; has_session(client); fruitless++) {
        int64_t opened_ms = dsh_clock_ms();
        DSH_RESPONSE(response);
        bool is_whole = get_events(&stream, cancel, &response, &err) == 0;

        client->heard->fire(client->heard);
        if (is_whole && !is_events(&response) && response.status < 500) {
            /* It had a stream before, so it has started anew, perhaps with other tools. */
            client->tools_changed = client->tools_changed || (fruitless && is_forgotten(&response));
            break;
        }
        if (dsh_clock_ms() - opened_ms > MAX_WAIT_MS)
            fruitless = 0;
        if (wait_to_resume(&stream, fruitless, cancel, &err) < 0)
            break;
    }
}

static int http_open(G_GNUC_UNUSED struct client *client, G_GNUC_UNUSED dsh_error *err)
{
    return 0;
}

static void http_close(struct client *client)
{
    DSH_RESPONSE(response);

    if (has_session(client))
        http_request(client, (dsh_http_request){.method = "DELETE"}, NULL, &response,
                     &(dsh_error){0});
}

const struct transport http_transport = {http_open, http_send, http_close};
