#include "network.h"
#include "proxy.h"
#include <dshlib/workers.h>
#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 200, /* each takes a thread and three descriptors */
    FULL_PAUSE_MS = 20,
};

enum way {
    WAY_PROXY,
    WAY_TO_USER,    /* a granted port */
    WAY_TO_MACHINE, /* an opened one */
};

struct listener {
    int fd, port;
    enum way way;
};

struct connection {
    struct network *network;
    struct listener from; /* `fd` is the accepted one */
    dsh_cancel *cut;
    dsh_host host; /* once it is admitted */
};

struct network {
    dsh_ctx *ctx;
    struct keeper *keeper;
    dsh_cancel *stop;
    int epoll;
    pthread_t acceptor;
    dsh_workers workers;

    pthread_mutex_t lock; /* guards the rest, and is held while a watcher is called */
    GArray *listeners;
    GPtrArray *guests, *connections;
};

static struct listener *listener_at(const struct network *network, guint index)
{
    return &g_array_index(network->listeners, struct listener, index);
}

/* Those below need the lock. */

static const struct listener *find_listener(const struct network *network, enum way way, int port)
{
    for (guint i = 0; i < network->listeners->len; i++)
        if (listener_at(network, i)->way == way && listener_at(network, i)->port == port)
            return listener_at(network, i);
    return NULL;
}

static int add_listener(struct network *network, int fd, enum way way, int port)
{
    struct epoll_event event = {EPOLLIN, {.fd = fd}};

    if (fd < 0)
        return -1;
    epoll_ctl(network->epoll, EPOLL_CTL_ADD, fd, &event);
    g_array_append_vals(network->listeners, &(struct listener){fd, port, way}, 1);
    return 0;
}

static void remove_listener(struct network *network, guint index)
{
    int fd = listener_at(network, index)->fd;

    epoll_ctl(network->epoll, EPOLL_CTL_DEL, fd, NULL);
    shutdown(fd, SHUT_RDWR);
    close(fd);
    g_array_remove_index(network->listeners, index);
}

static bool is_granted(const struct network *network, const dsh_host *host)
{
    for (guint i = 0; i < network->guests->len; i++)
        if (dsh_hosts_match(((const struct guest *)network->guests->pdata[i])->hosts, host))
            return true;
    return false;
}

static dsh_host_match admit(void *data, const dsh_host *host, dsh_error *err)
{
    struct connection *connection = data;
    struct network *network = connection->network;
    dsh_host_match best = DSH_HOST_UNGRANTED;
    dsh_host wanted = *host;
    DSH_LOCK(&network->lock);

    for (guint i = 0; i < network->guests->len; i++) {
        const struct guest *guest = network->guests->pdata[i];
        dsh_host_match match = dsh_hosts_match(guest->hosts, host);

        if (match > best && guest->watcher->admits(guest->watcher->data, host->name))
            best = match;
    }
    if (best)
        connection->host = *host;
    wanted.port = host->port == 80 || host->port == 443 ? 0 : host->port;
    g_autofree char *text = dsh_host_text(&wanted);

    if (!best && is_granted(network, host))
        dsh_error_set(err, DSH_E_DENIED, "%s is out of the policy's scope", text);
    else if (!best)
        dsh_error_set(err, DSH_E_DENIED,
                      "%s is not granted. To ask the user for it, repeat the command with "
                      "allow_hosts: [\"%s\"]",
                      text, text);
    return best;
}

/* Nothing says which program made a connection, so all are told. */
static void refused(void *data, const char *why)
{
    struct network *network = ((struct connection *)data)->network;
    DSH_LOCK(&network->lock);

    for (guint i = 0; i < network->guests->len; i++)
        tell(((const struct guest *)network->guests->pdata[i])->watcher,
             DSH_MACHINE_NETWORK_NOTE "%s.", why);
}

static int dial_user(struct connection *connection)
{
    const dsh_host host = {"localhost", connection->from.port};
    dsh_error why;
    int fd = -1;

    if (dsh_gateway_has_port(host.port))
        dsh_error_set(&why, DSH_E_DENIED, "port %d is dshc's gateway, which no grant opens",
                      host.port);
    else if (admit(connection, &host, &why) &&
             (fd = wire_dial_loopback(NULL, host.port, connection->cut)) < 0)
        dsh_error_set(&why, "network", "nothing listens on port %d of the user's machine",
                      host.port);
    if (fd < 0)
        refused(connection, why.message);
    return fd;
}

static void forward(struct connection *connection)
{
    DSH_FD(server) = connection->from.way == WAY_TO_USER
                         ? dial_user(connection)
                         : wire_dial_loopback(connection->network->keeper, connection->from.port,
                                              connection->cut);

    if (server >= 0)
        wire_relay(connection->from.fd, server, NULL, connection->cut);
}

/* Needs the lock. */
static void connection_free(struct connection *connection)
{
    g_ptr_array_remove_fast(connection->network->connections, connection);
    close(connection->from.fd);
    dsh_cancel_release(connection->cut);
    g_free(connection);
}

static void serve(void *data)
{
    struct connection *connection = data;
    struct network *network = connection->network;

    if (connection->from.way == WAY_PROXY)
        proxy_serve(network->ctx, connection->from.fd,
                    &(struct proxy_gate){admit, refused, connection}, connection->cut);
    else
        forward(connection);
    DSH_LOCK(&network->lock);

    connection_free(connection);
}

/* Returns false if there is no room for another. */
static bool accept_one(struct network *network, int listening)
{
    DSH_LOCK(&network->lock);

    for (guint i = 0; i < network->listeners->len; i++) {
        struct listener from = *listener_at(network, i);

        if (from.fd != listening)
            continue;
        if (network->connections->len >= MAX_CONNECTIONS)
            return false;
        if ((from.fd = accept4(listening, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) < 0)
            return errno == EAGAIN;
        struct connection *connection = g_new(struct connection, 1);

        *connection =
            (struct connection){network, from, .cut = network->stop->child(network->stop, NULL, 0)};
        g_ptr_array_add(network->connections, connection);
        if (dsh_workers_run(&network->workers, serve, connection, NULL) < 0)
            connection_free(connection);
    }
    return true;
}

static void *accept_all(void *data)
{
    struct network *network = data;
    struct epoll_event event;

    while (dsh_wait_fd(network->epoll, POLLIN, -1, network->stop, NULL) > 0)
        if (epoll_wait(network->epoll, &event, 1, 0) > 0 && !accept_one(network, event.data.fd))
            dsh_wait_fd(-1, 0, FULL_PAUSE_MS, network->stop, NULL);
    return NULL;
}

static void network_clear(struct network *network)
{
    while (network->listeners->len)
        remove_listener(network, 0);
    dsh_fd_close(&network->epoll);
    dsh_cancel_release(network->stop);
    g_array_unref(network->listeners);
    g_ptr_array_unref(network->guests);
    g_ptr_array_unref(network->connections);
    g_free(network);
}

struct network *network_new(dsh_ctx *ctx, struct keeper *keeper, dsh_error *err)
{
    struct network *network = g_new(struct network, 1);

    *network = (struct network){.ctx = ctx,
                                .keeper = keeper,
                                .stop = ctx->stopping->child(ctx->stopping, NULL, 0),
                                .epoll = epoll_create1(EPOLL_CLOEXEC),
                                .workers = DSH_WORKERS_INIT,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .listeners = g_array_new(false, false, sizeof(struct listener)),
                                .guests = g_ptr_array_new(),
                                .connections = g_ptr_array_new()};
    if (network->epoll < 0)
        dsh_error_errno(err, "cannot start the sandbox's network");
    else if (dsh_thread_start(&network->acceptor, accept_all, network, err) == 0)
        return network;
    network_clear(network);
    return NULL;
}

void network_free(struct network *network)
{
    network->stop->fire(network->stop);
    pthread_join(network->acceptor, NULL);
    dsh_workers_join(&network->workers);
    network_clear(network);
}

static void bring_in(struct network *network, const struct guest *guest, int port)
{
    if (find_listener(network, WAY_TO_USER, port))
        return;
    if (add_listener(network, wire_listen(network->keeper, AF_INET, port), WAY_TO_USER, port) == 0)
        add_listener(network, wire_listen(network->keeper, AF_INET6, port), WAY_TO_USER, port);
    else
        tell(guest->watcher,
             DSH_MACHINE_NETWORK_NOTE
             "the user's localhost:%d was not brought in, as a job of this "
             "session has that port.",
             port);
}

int network_admit(struct network *network, const struct guest *guest, dsh_error *err)
{
    dsh_host host;
    DSH_LOCK(&network->lock);

    if (!find_listener(network, WAY_PROXY, PROXY_PORT) &&
        add_listener(network, wire_listen(network->keeper, AF_INET, PROXY_PORT), WAY_PROXY,
                     PROXY_PORT) < 0)
        return dsh_fail(err, "wrapper_failed", "cannot start the sandbox's proxy");
    g_ptr_array_add(network->guests, (void *)guest);
    DSH_JSON_EACH(text, guest->hosts)
        if (dsh_host_parse(text->valuestring, &host, NULL) == 0 && host.port &&
            dsh_same(host.name, "localhost"))
            bring_in(network, guest, host.port);
    return 0;
}

void network_dismiss(struct network *network, const struct guest *guest)
{
    DSH_LOCK(&network->lock);

    g_ptr_array_remove(network->guests, (void *)guest);
    for (guint i = network->listeners->len; i-- > 0;)
        if (listener_at(network, i)->way == WAY_TO_USER &&
            !is_granted(network, &(dsh_host){"localhost", listener_at(network, i)->port}))
            remove_listener(network, i);
    for (guint i = 0; i < network->connections->len; i++) {
        const struct connection *connection = network->connections->pdata[i];

        if (*connection->host.name && !is_granted(network, &connection->host))
            connection->cut->fire(connection->cut);
    }
}

int network_open(struct network *network, int port, dsh_error *err)
{
    DSH_LOCK(&network->lock);

    if (!find_listener(network, WAY_TO_MACHINE, port) &&
        add_listener(network, wire_listen(NULL, AF_INET, port), WAY_TO_MACHINE, port) < 0 &&
        add_listener(network, wire_listen(NULL, AF_INET, 0), WAY_TO_MACHINE, port) < 0)
        return dsh_fail_errno(err, "cannot open port %d", port);
    return wire_port(find_listener(network, WAY_TO_MACHINE, port)->fd);
}

int network_opened(struct network *network, int port)
{
    DSH_LOCK(&network->lock);
    const struct listener *listener = find_listener(network, WAY_TO_MACHINE, port);

    return listener ? wire_port(listener->fd) : 0;
}

void network_close(struct network *network, int port)
{
    DSH_LOCK(&network->lock);
    const struct listener *listener = find_listener(network, WAY_TO_MACHINE, port);

    if (listener)
        remove_listener(network, (guint)(listener - listener_at(network, 0)));
    for (guint i = 0; i < network->connections->len; i++) {
        const struct connection *connection = network->connections->pdata[i];

        if (connection->from.way == WAY_TO_MACHINE && connection->from.port == port)
            connection->cut->fire(connection->cut);
    }
}
