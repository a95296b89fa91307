#include "route.h"
#include <dsh/http.h>
#include <errno.h>
#include <netdb.h>

void route_clear(struct route *route)
{
    dsh_fd_close(&route->fd);
    dsh_buf_wipe(&route->header);
    dsh_buf_free(&route->received);
}

/* The address that is dialled is the one that was checked. The user's own proxy, for which `match`
 * is NULL, may be anywhere. */
static int dial(const char *name, int port, const dsh_host_match *match, dsh_cancel *cancel,
                dsh_error *err)
{
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *all = NULL;
    int fd = -1, failure = getaddrinfo(name, service, &wanted, &all);

    if (failure)
        return dsh_fail(err, "network", "cannot resolve %s: %s", name, gai_strerror(failure));
    for (const struct addrinfo *each = all; each && fd < 0; each = each->ai_next) {
        if (match && dsh_address_check(each->ai_addr, name, *match, err) < 0)
            continue;
        fd = wire_dial(each->ai_addr, each->ai_addrlen, cancel);
        if (fd < 0)
            dsh_error_set(err, "network", "cannot connect to %s: %s", name, g_strerror(errno));
    }
    freeaddrinfo(all);
    return fd;
}

static int dial_proxy(struct route *route, const char *url, dsh_cancel *cancel, dsh_error *err)
{
    enum {
        USUAL_PORT = 1080 /* as libcurl has it */
    };
    g_autofree char *whole = g_strconcat(strstr(url, "://") ? "" : "http://", url, NULL);
    g_autoptr(GUri) proxy = g_uri_parse(whole, G_URI_FLAGS_NONE, NULL);

    if (!proxy || !g_uri_get_host(proxy) || !dsh_same(g_uri_get_scheme(proxy), "http"))
        return dsh_fail(err, "network", "commands can use the user's proxy only if it is http://");
    const char *user = g_uri_get_userinfo(proxy);
    g_autofree char *encoded = user ? g_base64_encode((const guchar *)user, strlen(user)) : NULL;
    int port = g_uri_get_port(proxy) > 0 ? g_uri_get_port(proxy) : USUAL_PORT;

    if (encoded)
        dsh_buf_printf(&route->header, "Proxy-Authorization: Basic %s\r\n", encoded);
    route->fd = dial(g_uri_get_host(proxy), port, NULL, cancel, err);
    return route->fd < 0 ? dsh_fail_prefix(err, "the user's proxy: ") : 0;
}

static int open_tunnel(struct route *route, const dsh_host *host, dsh_cancel *cancel,
                       dsh_error *err)
{
    g_autofree char *target = dsh_host_text(host);
    DSH_SECRET(request);
    DSH_BUF(reply);

    dsh_buf_printf(&request, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", target, target,
                   route->header.ptr);
    size_t head = wire_send(route->fd, request.str, cancel)
                      ? wire_receive_head(route->fd, &reply, cancel)
                      : 0;
    const char *status = head ? strchrnul(reply.ptr, ' ') : "";

    if (!g_str_has_prefix(status, " 2"))
        return dsh_fail(err, "network", "the user's proxy refused %s:%.4s", target, status);
    dsh_buf_add(&route->received, (dsh_str){reply.ptr + head, reply.len - head});
    return 0;
}

int route_open(struct route *route, dsh_ctx *ctx, const dsh_host *host, dsh_host_match match,
               bool tunnel, dsh_cancel *cancel, dsh_error *err)
{
    DSH_SECRET(proxy);
    {
        DSH_ACQUIRE(dsh_http_route_v1, http, ctx, DSH_HTTP_ROUTE_V1);

        if (http)
            http->proxy(http, host->name, tunnel && host->port != 80, &proxy);
    }
    if (!proxy.len) {
        route->fd = dial(host->name, host->port, &match, cancel, err);
        return route->fd < 0 ? -1 : 0;
    }
    if (dial_proxy(route, proxy.ptr, cancel, err) < 0)
        return -1;
    route->to_proxy = !tunnel;
    return tunnel ? open_tunnel(route, host, cancel, err) : 0;
}
