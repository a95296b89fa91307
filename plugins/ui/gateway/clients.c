/* Who is connected, what each follows, and the frames that wait for it. */
#include "gateway.h"

enum {
    CLOSE_GONE = 1006,
};

static void frame_free(void *frame)
{
    dsh_buf_free(frame);
    g_free(frame);
}

struct client *client_new(struct gateway *gateway)
{
    struct client *client = g_new(struct client, 1);

    *client = (struct client){.gateway = gateway, .references = 1, .link.data = client};
    return client;
}

struct client *client_retain(struct client *client)
{
    client->references++;
    return client;
}

void client_release(struct client *client)
{
    if (--client->references)
        return;
    g_queue_clear_full(&client->outbox, frame_free);
    dsh_buf_free(&client->partial);
    g_free(client->device);
    g_free(client->device_key);
    g_free(client->new_token);
    g_free(client);
}

static void leave_audience(struct client *client)
{
    struct gateway *gateway = client->gateway;
    GPtrArray *audience = client->followed
                              ? g_hash_table_lookup(gateway->audiences, client->followed->id)
                              : gateway->unfiltered;

    g_ptr_array_remove_fast(audience, client);
    if (client->followed && !audience->len)
        g_hash_table_remove(gateway->audiences, client->followed->id);
}

static void join_audience(struct client *client)
{
    struct gateway *gateway = client->gateway;

    if (!client->followed) {
        if (client->connected && !client->is_page)
            g_ptr_array_add(gateway->unfiltered, client);
        return;
    }
    GPtrArray *audience = g_hash_table_lookup(gateway->audiences, client->followed->id);

    if (!audience)
        g_hash_table_insert(gateway->audiences, g_strdup(client->followed->id),
                            audience = g_ptr_array_new());
    g_ptr_array_add(audience, client);
}

/* Returns the session to release, which must happen outside the lock. */
static dsh_session *swap_followed(struct client *client, dsh_session *session)
{
    DSH_LOCK(&client->gateway->lock);
    dsh_session *before = client->followed;

    if (session && !client->connected)
        return session;
    leave_audience(client);
    client->followed = session;
    join_audience(client);
    return before;
}

void client_follow(struct client *client, dsh_session *session)
{
    dsh_session *before = swap_followed(client, session ? session->retain(session) : NULL);

    if (before)
        before->release(before);
}

void client_connect(struct client *client)
{
    DSH_LOCK(&client->gateway->lock);

    client->connected = true;
    g_queue_push_tail_link(&client->gateway->clients, &client->link);
    join_audience(client);
}

void client_become_page(struct client *client)
{
    DSH_LOCK(&client->gateway->lock);

    if (client->is_page || !client->connected)
        return;
    client->is_page = true;
    g_ptr_array_add(client->gateway->pages, client);
    g_ptr_array_remove_fast(client->gateway->unfiltered, client);
}

void client_disconnect(struct client *client)
{
    struct gateway *gateway = client->gateway;

    pthread_mutex_lock(&gateway->lock);
    if (client->connected)
        g_queue_unlink(&gateway->clients, &client->link);
    client->connected = false;
    client->close_code = client->close_code ?: CLOSE_GONE;
    g_ptr_array_remove_fast(gateway->pages, client);
    pthread_mutex_unlock(&gateway->lock);
    client_follow(client, NULL);
}

static void mark_pending(struct client *client)
{
    struct gateway *gateway = client->gateway;

    if (client->is_pending)
        return;
    client->is_pending = true;
    g_ptr_array_add(gateway->pending, client_retain(client));
    if (gateway->pending->len == 1)
        server_wake(gateway);
}

static void drop(struct client *client, int close_code)
{
    client->close_code = client->close_code ?: close_code;
    g_queue_clear_full(&client->outbox, frame_free);
    mark_pending(client);
}

static void enqueue(struct client *client, dsh_str text)
{
    if (client->close_code)
        return;
    if (client->unread_bytes > MAX_UNREAD_BYTES) {
        drop(client, CLOSE_TOO_SLOW);
        return;
    }
    dsh_buf *frame = g_new0(dsh_buf, 1);

    dsh_buf_reserve(frame, server_header_room() + text.len);
    dsh_buf_set_len(frame, server_header_room());
    dsh_buf_add(frame, text);
    client->unread_bytes += frame->len;
    g_queue_push_tail(&client->outbox, frame);
    mark_pending(client);
}

void client_send(struct client *client, dsh_str frame)
{
    DSH_LOCK(&client->gateway->lock);

    enqueue(client, frame);
}

void client_drop(struct client *client, int close_code)
{
    DSH_LOCK(&client->gateway->lock);

    drop(client, close_code);
}

dsh_buf *client_next_frame(struct client *client)
{
    DSH_LOCK(&client->gateway->lock);
    dsh_buf *frame = g_queue_pop_head(&client->outbox);

    client->unread_bytes -= frame ? frame->len : 0;
    return frame;
}

GPtrArray *clients_take_pending(struct gateway *gateway)
{
    DSH_LOCK(&gateway->lock);
    GPtrArray *taken = gateway->pending;

    gateway->pending = g_ptr_array_new_with_free_func((GDestroyNotify)client_release);
    for (guint i = 0; i < taken->len; i++)
        ((struct client *)taken->pdata[i])->is_pending = false;
    return taken;
}

static enum audience kind_of(const struct client *client)
{
    if (client->is_page)
        return TO_PAGES;
    return client->is_streaming ? TO_STREAMING : TO_PLAIN;
}

static void send_to(const GPtrArray *clients, enum audience audience, dsh_str frame)
{
    for (guint i = 0; clients && i < clients->len; i++)
        if (kind_of(clients->pdata[i]) & audience)
            enqueue(clients->pdata[i], frame);
}

void clients_send(struct gateway *gateway, enum audience audience, const char *session_id,
                  dsh_str frame)
{
    DSH_LOCK(&gateway->lock);

    if (session_id) {
        send_to(g_hash_table_lookup(gateway->audiences, session_id), audience, frame);
        send_to(gateway->unfiltered, audience, frame);
    } else if (audience == TO_PAGES) {
        send_to(gateway->pages, audience, frame);
    } else {
        for (const GList *link = gateway->clients.head; link; link = link->next)
            if (kind_of(link->data) & audience)
                enqueue(link->data, frame);
    }
}

enum audience clients_following(struct gateway *gateway, const char *session_id)
{
    DSH_LOCK(&gateway->lock);
    const GPtrArray *clients = g_hash_table_lookup(gateway->audiences, session_id);
    enum audience audience = gateway->unfiltered->len ? TO_PLAIN : 0;

    for (guint i = 0; clients && i < clients->len; i++)
        audience |= kind_of(clients->pdata[i]);
    return audience;
}
