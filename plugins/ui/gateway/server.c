/* The sockets, on libwebsockets. All of this runs on one thread. */
#include "gateway.h"
#include <libwebsockets.h>

enum {
    CLOSE_GATEWAY_OFF = 4004,
    CLOSE_GRACE_S = 2, /* a client that reads nothing cannot be told why it is dropped */
    GOODBYE_MS = 200,
    REVOCATION_CHECK_US = 1000000,
    FRAMES_A_TURN = 64,
    WRITE_BYTES = 256 << 10,
};

static int refuse(struct lws *socket, int status)
{
    return lws_return_http_status(socket, (unsigned)status, NULL) ? -1 : 1;
}

static int confirm_upgrade(struct gateway *gateway, struct lws *socket)
{
    struct client *client = client_new(gateway);
    int status = access_check_upgrade(client, socket);

    if (status == HTTP_STATUS_OK) {
        lws_set_opaque_user_data(socket, client);
        return 0;
    }
    client_release(client);
    return refuse(socket, status);
}

static int close_with(struct lws *socket, int code)
{
    lws_close_reason(socket, (enum lws_close_status)code, NULL, 0);
    return -1;
}

static int receive(struct client *client, dsh_str bytes)
{
    struct lws *socket = client->socket;

    if (client->partial.len + bytes.len + lws_remaining_packet_payload(socket) > MAX_FRAME_BYTES)
        return close_with(socket, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE);
    if (lws_frame_is_binary(socket))
        return close_with(socket, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE);
    dsh_buf_add(&client->partial, bytes);
    if (!lws_is_final_fragment(socket))
        return 0;
    if (devices_refusal(client))
        return close_with(socket, client->refusal);
    requests_take(client, &client->partial);
    return 0;
}

static int write_frames(struct client *client)
{
    if (client->close_code)
        return close_with(client->socket, client->close_code);
    for (int i = 0; i < FRAMES_A_TURN && !lws_partial_buffered(client->socket); i++) {
        g_autofree dsh_buf *frame = client_next_frame(client);

        if (!frame)
            return 0;
        int written = lws_write(client->socket, (unsigned char *)frame->ptr + LWS_PRE,
                                frame->len - LWS_PRE, LWS_WRITE_TEXT);

        dsh_buf_free(frame);
        if (written < 0)
            return -1;
    }
    lws_callback_on_writable(client->socket);
    return 0;
}

static void wake_writers(struct gateway *gateway)
{
    g_autoptr(GPtrArray) pending = clients_take_pending(gateway);

    for (guint i = 0; i < pending->len; i++) {
        const struct client *client = pending->pdata[i];

        if (client->socket && client->close_code)
            lws_set_timeout(client->socket, PENDING_TIMEOUT_CLOSE_SEND, CLOSE_GRACE_S);
        if (client->socket)
            lws_callback_on_writable(client->socket);
    }
}

static void check_device(struct client *client)
{
    if (devices_refusal(client))
        client_drop(client, client->refusal);
    else if (client->device)
        lws_set_timer_usecs(client->socket, REVOCATION_CHECK_US);
}

static void part_with(struct client *client)
{
    client->socket = NULL;
    client_disconnect(client);
    feed_stop(client);
    stream_stop(client);
    transfers_stop(client);
}

static int on_client(struct client *client, struct lws *socket, enum lws_callback_reasons reason,
                     dsh_str bytes)
{
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        client->socket = socket;
        push_greeting(client);
        check_device(client);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        return receive(client, bytes);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return write_frames(client);
    case LWS_CALLBACK_TIMER:
        check_device(client);
        return 0;
    case LWS_CALLBACK_CLOSED:
        part_with(client);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        part_with(client);
        client_release(client);
        return 0;
    default:
        return 0;
    }
}

static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t length)
{
    struct gateway *gateway = lws_context_user(lws_get_context(socket));
    struct client *client = lws_get_opaque_user_data(socket);

    if (client)
        return on_client(client, socket, reason, (dsh_str){in, length});
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return assets_serve(gateway, socket, in);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return g_ascii_strcasecmp(in, "websocket") == 0 ? confirm_upgrade(gateway, socket)
                                                        : refuse(socket, HTTP_STATUS_BAD_REQUEST);
    case LWS_CALLBACK_ESTABLISHED:
        return -1; /* it did not pass confirm_upgrade */
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED:
        wake_writers(gateway);
        return 0;
    default:
        return lws_callback_http_dummy(socket, reason, user, in, length);
    }
}

static const struct lws_protocols protocols[] = {
    {.name = "dsh-mobile-v1", .callback = on_socket, .tx_packet_size = WRITE_BYTES},
    {0},
};

int server_open(struct gateway *gateway, dsh_error *err)
{
    struct address *address = &gateway->address;
    struct lws_context_creation_info info = {
        .iface = address->host,
        .port = address->port,
        .protocols = protocols,
        .user = gateway,
        .uid = -1,
        .gid = -1,
        .alpn = "http/1.1",
        .ssl_cert_filepath = address->certificate,
        .ssl_private_key_filepath = address->key,
        .options = LWS_SERVER_OPTION_VALIDATE_UTF8 | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND |
                   (strchr(address->host, ':') ? 0 : LWS_SERVER_OPTION_DISABLE_IPV6) |
                   (address->certificate ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
    };

    lws_set_log_level(0, NULL);
    struct lws_context *server = lws_create_context(&info);
    struct lws_vhost *host = server ? lws_create_vhost(server, &info) : NULL;

    if (!host) {
        lws_context_destroy(server);
        return dsh_fail(err, "cannot_listen",
                        "cannot listen on %s port %d: another program may have it (choose one with "
                        "--port)%s",
                        address->host, address->port,
                        address->certificate ? ", or the certificate or its key is not valid" : "");
    }
    address->port = lws_get_vhost_listen_port(host);
    DSH_LOCK(&gateway->lock);

    gateway->server = server;
    return 0;
}

/* Keeps the loop turning while the clients are told. */
static void wake_on_close(void *data)
{
    struct gateway *gateway = data;

    dsh_wait_fd(-1, 0, -1, gateway->closing, NULL);
    for (bool open = true; open; dsh_wait_fd(-1, 0, 2, NULL, NULL)) {
        DSH_LOCK(&gateway->lock);

        server_wake(gateway);
        open = gateway->server != NULL;
    }
}

static void say_goodbye(struct gateway *gateway)
{
    int64_t deadline = dsh_clock_ms() + GOODBYE_MS;

    /* Only this thread changes the list. */
    for (const GList *link = gateway->clients.head; link; link = link->next)
        client_drop(link->data, CLOSE_GATEWAY_OFF);
    while (gateway->clients.length && dsh_clock_ms() < deadline)
        lws_service(gateway->server, 0);
}

void server_run(struct gateway *gateway)
{
    struct lws_context *server = gateway->server;

    if (dsh_workers_run(&gateway->workers, wake_on_close, gateway, NULL) == 0) {
        while (!gateway->closing->fired(gateway->closing) && lws_service(server, 0) >= 0)
            continue;
        gateway->closing->fire(gateway->closing);
        say_goodbye(gateway);
    }
    pthread_mutex_lock(&gateway->lock);
    gateway->server = NULL;
    pthread_mutex_unlock(&gateway->lock);
    lws_context_destroy(server);
}
