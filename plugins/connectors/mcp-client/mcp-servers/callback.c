/* The port on loopback to which a browser brings the outcome of a login. */
#include "servers.h"
#include <arpa/inet.h>
#include <poll.h>
#include <unistd.h>

enum {
    MAX_REQUEST_BYTES = 32 << 10,
    SILENCE_MS = 1000, /* browsers open connections that they never use */
    BACKLOG = 8,
};

int callback_listen(int *port, dsh_error *err)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(listener, (struct sockaddr *)&address, size) < 0 || listen(listener, BACKLOG) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) < 0) {
        dsh_error_errno(err, "cannot wait for the browser on port %d", *port);
        dsh_fd_close(&listener);
        return -1;
    }
    *port = ntohs(address.sin_port);
    return listener;
}

static GHashTable *read_query(int peer, dsh_cancel *cancel)
{
    static const char start[] = "GET /callback?";
    DSH_SECRET(request);
    char *head = dsh_buf_reserve(&request, MAX_REQUEST_BYTES);
    ssize_t count = 1;

    while (count > 0 && !memmem(head, request.len, "\r\n\r\n", 4) &&
           dsh_wait_fd(peer, POLLIN, SILENCE_MS, cancel, NULL) > 0) {
        count = read(peer, head + request.len, MAX_REQUEST_BYTES - request.len);
        dsh_buf_set_len(&request, request.len + (size_t)MAX(count, 0));
    }
    if (!request.len || !g_str_has_prefix(head, start))
        return NULL;
    const char *query = head + strlen(start);

    return g_uri_parse_params(query, (gssize)strcspn(query, " \r\n"), "&", G_URI_PARAMS_WWW_FORM,
                              NULL);
}

static void reply(int peer, const char *status, const char *text)
{
    g_autofree char *response =
        g_strdup_printf("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                        "Cache-Control: no-store\r\nConnection: close\r\n\r\n%s",
                        status, strlen(text), text);

    send(peer, response, strlen(response), MSG_NOSIGNAL);
}

GHashTable *callback_wait(int listener, const char *state, dsh_cancel *cancel, dsh_error *err)
{
    while (dsh_wait_fd(listener, POLLIN, -1, cancel, err) > 0) {
        DSH_FD(peer) = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        g_autoptr(GHashTable) query = peer < 0 ? NULL : read_query(peer, cancel);

        if (query && dsh_same(g_hash_table_lookup(query, "state"), state)) {
            reply(peer, "200 OK", "You can close this page, and go back to dshc.\n");
            return g_steal_pointer(&query);
        }
        if (peer >= 0)
            reply(peer, "404 Not Found", "This is not the login that dshc is waiting for.\n");
    }
    return NULL;
}
