/* The blocks of a session, sent to a page as they change. */
#include "gateway.h"

/* About a screenful. The page asks for more once it has drawn that. */
static const dsh_view_limits first_page = {.blocks = 40, .bytes = 1 << 20};

struct feed {
    struct client *client;
    dsh_session *session;
    dsh_view_watch *watch;
};

static void send_change(void *data, dsh_str change)
{
    const struct feed *feed = data;
    DSH_BUF(frame);

    dsh_jsonf(&frame, "{'kind':'view','sessionId':%s,'change':%p}", feed->session->id, &change);
    client_send(feed->client, frame.str);
}

static void feed_free(struct feed *feed)
{
    const dsh_view_v1 *view = feed->client->gateway->view;

    if (feed->watch)
        view->unwatch(view, feed->watch);
    dsh_session_release(feed->session);
    client_release(feed->client);
    g_free(feed);
}

/* Returns the feed that is left over. The sink takes the lock, so that one is freed outside it. */
static struct feed *swap_feed(struct client *client, struct feed *feed)
{
    DSH_LOCK(&client->gateway->lock);
    struct feed *before = client->feed;

    if (feed && !client->connected)
        return feed;
    client->feed = feed;
    return before;
}

void feed_stop(struct client *client)
{
    struct feed *feed = swap_feed(client, NULL);

    g_clear_pointer(&feed, feed_free);
}

int feed_start(struct client *client, dsh_session *session, dsh_error *err)
{
    const dsh_view_v1 *view = client->gateway->view;
    struct feed *feed = g_new(struct feed, 1);

    feed_stop(client);
    *feed = (struct feed){client_retain(client), .session = session->retain(session)};
    feed->watch = view->watch(view, session, first_page, send_change, feed, err);
    int result = feed->watch ? 0 : -1;

    if (feed->watch)
        feed = swap_feed(client, feed);
    g_clear_pointer(&feed, feed_free);
    return result;
}
