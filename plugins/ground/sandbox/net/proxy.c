#include "proxy.h"
#include "names.h"
#include <poll.h>

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

struct request {
    int client;
    dsh_cancel *cancel;
    dsh_buf *bytes; /* all that has come */
    size_t head;    /* the length of the request's head in them */
    char **words;   /* of its first line */
    bool tunnel;
    dsh_host host;
    const char *path; /* in `words`, unless it is a tunnel */
};

static int parse(struct request *request, dsh_error *err)
{
    const char *target = g_strv_length(request->words) == 3 ? request->words[1] : "";

    request->tunnel = dsh_same(request->words[0], "CONNECT");
    if (!request->tunnel && g_ascii_strncasecmp(target, "http://", strlen("http://")) != 0)
        return dsh_fail(err, DSH_E_DENIED, "the proxy takes only CONNECT and http:// requests");
    const char *start = request->tunnel ? target : target + strlen("http://");
    g_autofree char *authority = g_strndup(start, strcspn(start, "/?"));

    request->path = start + strlen(authority);
    if (dsh_host_parse(authority, &request->host, NULL) < 0 || *request->host.name == '*')
        return dsh_fail(err, DSH_E_DENIED, "the proxy was asked for a host with a malformed name");
    request->host.port = request->host.port ?: request->tunnel ? HTTPS_PORT : HTTP_PORT;
    if (dsh_host_judge(&request->host) == DSH_ADDRESS_CLOSED)
        return dsh_fail(
            err, DSH_E_DENIED,
            "the proxy never reaches %s, a loopback or link-local address. A grant of "
            "localhost:PORT brings one port of the user's machine in, without the proxy",
            request->host.name);
    return 0;
}

/* The headers that speak to us are left out. The server closes after one request, since a second
 * on the same connection could name another site. */
static void rewrite(const struct request *request, const struct route *route, dsh_buf *bytes)
{
    dsh_str rest = {request->bytes->ptr, request->head - strlen("\r\n")}, line;
    dsh_host named = request->host;

    named.port = named.port == HTTP_PORT ? 0 : named.port;
    g_autofree char *host = dsh_host_text(&named);

    dsh_buf_printf(bytes, "%s %s%s%s%s %s\r\nHost: %s\r\nConnection: close\r\n%s",
                   request->words[0], route->to_proxy ? "http://" : "", route->to_proxy ? host : "",
                   *request->path == '/' ? "" : "/", request->path, request->words[2], host,
                   route->header.ptr);
    dsh_text_next_line(&rest, &line);
    while (dsh_text_next_line(&rest, &line)) {
        g_autofree char *name = g_ascii_strdown(line.ptr, (gssize)strcspn(line.ptr, ": \t\r\n"));

        if (*name && !g_str_has_prefix(name, "proxy-") &&
            !dsh_list_has(DSH_LIST("host", "connection", "keep-alive"), name))
            dsh_buf_printf(bytes, "%.*s\n", DSH_STR_ARG(line));
    }
    dsh_buf_puts(bytes, "\r\n");
    dsh_buf_add(
        bytes, (dsh_str){request->bytes->ptr + request->head, request->bytes->len - request->head});
}

/* A server need not say that it will close. A client that was not told would send its next request,
 * for whichever host, down the same connection. Interim replies pass as they are. */
static bool close_after_reply(dsh_buf *held, dsh_buf *passed)
{
    for (const char *end; (end = memmem(held->ptr, held->len, "\r\n\r\n", strlen("\r\n\r\n")));) {
        size_t head = (size_t)(end - held->ptr) + strlen("\r\n");
        bool is_final = !g_str_has_prefix(strchrnul(held->ptr, ' '), " 1");

        dsh_buf_add(passed, (dsh_str){held->ptr, head});
        dsh_buf_puts(passed,
                     is_final ? "Connection: close\r\nProxy-Connection: close\r\n\r\n" : "\r\n");
        head += strlen("\r\n");
        memmove(held->ptr, held->ptr + head, held->len - head);
        dsh_buf_set_len(held, held->len - head);
        if (is_final) {
            dsh_buf_add(passed, held->str);
            return true;
        }
    }
    return false;
}

static int check_name(const struct request *request, const char *name, dsh_error *err)
{
    dsh_host named;

    if (name && dsh_host_parse(name, &named, NULL) == 0 && dsh_same(named.name, request->host.name))
        return 0;
    return dsh_fail(err, DSH_E_DENIED,
                    "a connection to %s named another site, or none, in its TLS or HTTP greeting",
                    request->host.name);
}

/* Reads the client's first message into `first`. On a port that the grant had to name, a protocol
 * that is not TLS passes as it is, and its server may speak first. */
static int check_greeting(const struct request *request, int server, dsh_buf *first, dsh_error *err)
{
    dsh_cancel *cancel = request->cancel;
    bool is_web = request->host.port == HTTP_PORT || request->host.port == HTTPS_PORT;
    struct pollfd watched[] = {{request->client, POLLIN, 0},
                               {is_web ? -1 : server, POLLIN, 0},
                               {cancel->fd(cancel), POLLIN, 0}};
    int whole;
    DSH_BUF(name);

    if (!first->len && (watched[2].fd < 0 || poll(watched, G_N_ELEMENTS(watched), -1) < 0 ||
                        !watched[0].revents || !wire_receive(request->client, first, cancel)))
        return watched[1].revents ? 0 : dsh_fail(err, DSH_E_CANCELLED, "it was closed");
    if (!names_is_tls(first->str) && !is_web)
        return 0;
    if (!names_is_tls(first->str)) {
        size_t head = wire_receive_head(request->client, first, cancel);
        g_autofree char *host = names_of_request((dsh_str){first->ptr, head});

        return check_name(request, host, err);
    }
    while (!(whole = names_of_hello(first->str, &name)) &&
           wire_receive(request->client, first, cancel))
        continue;
    if (whole > 0 && !name.len && g_hostname_is_ip_address(request->host.name))
        return 0;
    return check_name(request, whole > 0 ? name.ptr : NULL, err);
}

static void answer_failure(const struct request *request, const dsh_error *why)
{
    DSH_BUF(reply);

    dsh_buf_printf(&reply,
                   "HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                   "Connection: close\r\n\r\n%s\n",
                   dsh_error_is(why, DSH_E_DENIED) ? "403 Forbidden" : "502 Bad Gateway",
                   strlen(why->message) + 1, why->message);
    wire_send(request->client, reply.str, request->cancel);
}

static void pass(const struct request *request, const struct route *route,
                 const struct proxy_gate *gate)
{
    dsh_error why;
    DSH_SECRET(first);

    if (request->tunnel) {
        dsh_buf_add(&first, (dsh_str){request->bytes->ptr + request->head,
                                      request->bytes->len - request->head});
        wire_send(request->client, dsh_str_of("HTTP/1.1 200 Connection established\r\n\r\n"),
                  request->cancel);
        wire_send(request->client, route->received.str, request->cancel);
    } else {
        rewrite(request, route, &first);
    }
    if (request->tunnel && check_greeting(request, route->fd, &first, &why) < 0) {
        if (dsh_error_is(&why, DSH_E_DENIED))
            gate->refused(gate->data, why.message);
    } else if (wire_send(route->fd, first.str, request->cancel)) {
        wire_relay(request->client, route->fd, request->tunnel ? NULL : close_after_reply,
                   request->cancel);
    }
}

void proxy_serve(dsh_ctx *ctx, int client, const struct proxy_gate *gate, dsh_cancel *cancel)
{
    DSH_BUF(bytes);
    size_t head = wire_receive_head(client, &bytes, cancel);
    g_autofree char *line = g_strndup(bytes.ptr, strcspn(bytes.ptr, "\r\n"));
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    struct request request = {client, cancel, &bytes, head, .words = words};
    dsh_host_match match;
    dsh_error why;
    ROUTE(route);

    if (!head)
        return;
    if (parse(&request, &why) == 0 && (match = gate->admit(gate->data, &request.host, &why)) &&
        route_open(&route, ctx, &request.host, match, request.tunnel, cancel, &why) == 0) {
        pass(&request, &route, gate);
        return;
    }
    gate->refused(gate->data, why.message);
    answer_failure(&request, &why);
}
