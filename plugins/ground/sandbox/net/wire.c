#include "wire.h"
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

enum {
    DIAL_TIMEOUT_MS = 10000,
    RECEIVE_TIMEOUT_MS = 30000,
    MAX_HEAD_BYTES = 64 << 10,
    RELAY_BYTES = 256 << 10,
    STREAM = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static union address loopback(int family, int port)
{
    union address address = {0};

    if (family == AF_INET)
        address.v4 = (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    else
        address.v6 = (struct sockaddr_in6){AF_INET6, htons(port), .sin6_addr = in6addr_loopback};
    return address;
}

static int open_socket(struct keeper *keeper, int family)
{
    return keeper ? keeper_socket(keeper, family, STREAM, 0) : socket(family, STREAM, 0);
}

static int give_up(int fd)
{
    int cause = errno;

    dsh_fd_close(&fd);
    errno = cause;
    return -1;
}

int wire_listen(struct keeper *keeper, int family, int port)
{
    union address address = loopback(family, port);
    int fd = open_socket(keeper, family);

    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, &address.any, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0)
        return give_up(fd);
    return fd;
}

int wire_port(int listener)
{
    union address address = {0};

    getsockname(listener, &address.any, &(socklen_t){sizeof address});
    return ntohs(address.v4.sin_port);
}

static int connect_socket(int fd, const struct sockaddr *address, socklen_t size,
                          dsh_cancel *cancel)
{
    int failure = ETIMEDOUT;

    if (fd < 0 || (connect(fd, address, size) < 0 && errno != EINPROGRESS))
        return give_up(fd);
    if (dsh_wait_fd(fd, POLLOUT, DIAL_TIMEOUT_MS, cancel, NULL) > 0)
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){sizeof failure});
    errno = failure;
    return failure ? give_up(fd) : fd;
}

int wire_dial(const struct sockaddr *address, socklen_t size, dsh_cancel *cancel)
{
    return connect_socket(open_socket(NULL, address->sa_family), address, size, cancel);
}

int wire_dial_loopback(struct keeper *keeper, int port, dsh_cancel *cancel)
{
    union address first = loopback(AF_INET, port), second = loopback(AF_INET6, port);
    int fd = connect_socket(open_socket(keeper, AF_INET), &first.any, sizeof first, cancel);

    return fd >= 0
               ? fd
               : connect_socket(open_socket(keeper, AF_INET6), &second.any, sizeof second, cancel);
}

bool wire_receive(int fd, dsh_buf *bytes, dsh_cancel *cancel)
{
    ssize_t count = dsh_wait_fd(fd, POLLIN, RECEIVE_TIMEOUT_MS, cancel, NULL) > 0
                        ? recv(fd, dsh_buf_reserve(bytes, MAX_HEAD_BYTES), MAX_HEAD_BYTES, 0)
                        : 0;

    dsh_buf_set_len(bytes, bytes->len + (size_t)MAX(count, 0));
    return count > 0;
}

size_t wire_receive_head(int fd, dsh_buf *bytes, dsh_cancel *cancel)
{
    const char *end;

    while (!(end = memmem(bytes->ptr, bytes->len, "\r\n\r\n", strlen("\r\n\r\n"))))
        if (bytes->len > MAX_HEAD_BYTES || !wire_receive(fd, bytes, cancel))
            return 0;
    return (size_t)(end - bytes->ptr) + strlen("\r\n\r\n");
}

/* Takes what the socket accepts off `bytes`. */
static bool send_some(int fd, dsh_str *bytes)
{
    ssize_t count = send(fd, bytes->ptr, bytes->len, MSG_NOSIGNAL);

    if (count > 0)
        *bytes = (dsh_str){bytes->ptr + count, bytes->len - (size_t)count};
    return count >= 0 || errno == EAGAIN;
}

bool wire_send(int fd, dsh_str bytes, dsh_cancel *cancel)
{
    while (bytes.len)
        if (dsh_wait_fd(fd, POLLOUT, -1, cancel, NULL) < 0 || !send_some(fd, &bytes))
            return false;
    return true;
}

/* One direction of a relay. */
struct flow {
    int from, to;
    char *room;
    dsh_str waiting;
    bool ended;
    wire_edit *edit;
    dsh_buf *held, *passed;
};

static struct pollfd flow_awaits(const struct flow *flow)
{
    if (flow->waiting.len)
        return (struct pollfd){flow->to, POLLOUT, 0};
    return (struct pollfd){flow->ended ? -1 : flow->from, POLLIN, 0};
}

static bool flow_step(struct flow *flow)
{
    if (flow->waiting.len)
        return send_some(flow->to, &flow->waiting);
    ssize_t count = recv(flow->from, flow->room, RELAY_BYTES, 0);

    if (count < 0)
        return errno == EAGAIN;
    flow->waiting = (dsh_str){flow->room, (size_t)count};
    flow->ended = count == 0;
    if (flow->edit && !flow->ended) {
        dsh_buf_add(flow->held, flow->waiting);
        dsh_buf_set_len(flow->passed, 0);
        if (flow->edit(flow->held, flow->passed))
            flow->edit = NULL;
        else if (flow->held->len > MAX_HEAD_BYTES)
            return false;
        flow->waiting = flow->passed->str;
    }
    if (flow->ended)
        shutdown(flow->to, SHUT_WR);
    return flow->ended || send_some(flow->to, &flow->waiting);
}

void wire_relay(int client, int server, wire_edit *edit, dsh_cancel *cancel)
{
    g_autofree char *room = g_malloc(2 * (size_t)RELAY_BYTES);
    DSH_BUF(held);
    DSH_BUF(passed);
    struct flow flows[] = {
        {client, server, .room = room},
        {server, client, room + RELAY_BYTES, .edit = edit, .held = &held, .passed = &passed}};

    for (int i = 0; i < 2; i++)
        setsockopt(flows[i].to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    while (!flows[0].ended || !flows[1].ended) {
        struct pollfd watched[] = {
            flow_awaits(&flows[0]), flow_awaits(&flows[1]), {cancel->fd(cancel), POLLIN, 0}};

        if (watched[2].fd < 0 || poll(watched, G_N_ELEMENTS(watched), -1) < 0 || watched[2].revents)
            return;
        for (int i = 0; i < 2; i++)
            if (watched[i].revents && !flow_step(&flows[i]))
                return;
    }
}
