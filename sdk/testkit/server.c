/* The mock HTTP server: one connection at a time, one request on each. */
#include "server.h"
#include <dshtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock; /* over the answers and requests */
    GQueue answers;
    dsh_buf requests;
    GSList *copies;
    char *url;
    int listener;
    pthread_t thread;
} server = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_whole(const dsh_buf *request)
{
    static const char field[] = "\r\ncontent-length:";
    const char *body = strstr(request->ptr, "\r\n\r\n");
    const char *length = strcasestr(request->ptr, field);

    return body && request->len - (size_t)(body + 4 - request->ptr) >=
                       (length && length < body ? strtoul(length + strlen(field), NULL, 10) : 0);
}

static char *answer_of(int status, const char *body)
{
    g_autofree char *json = g_strdelimit(g_strdup(body), "'", '"');

    return g_strdup_printf("HTTP/1.1 %d Mock\r\nContent-Type: application/json\r\n"
                           "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
                           status, strlen(json), json);
}

static void serve(int client)
{
    DSH_BUF(request);

    for (ssize_t count = 1; count > 0 && !is_whole(&request);) {
        count = read(client, dsh_buf_reserve(&request, BUFSIZ), BUFSIZ);
        dsh_buf_set_len(&request, request.len + (size_t)MAX(count, 0));
    }
    pthread_mutex_lock(&server.lock);
    dsh_buf_add(&server.requests, request.str);
    g_autofree char *answer = g_queue_pop_head(&server.answers) ?: answer_of(404, "");

    pthread_mutex_unlock(&server.lock);
    if (*answer)
        send(client, answer, strlen(answer), MSG_NOSIGNAL);
    else
        dsh_fd_read(client, SIZE_MAX / 2, &request); /* until the client gives up */
}

static void *accept_clients(G_GNUC_UNUSED void *data)
{
    for (int client; (client = accept4(server.listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        serve(client);
        close(client);
    }
    return NULL;
}

static void server_start(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    dsh_error err;

    server.listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(server.listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(listen(server.listener, SOMAXCONN), 0);
    ck_assert_int_eq(getsockname(server.listener, (struct sockaddr *)&address, &size), 0);
    server.url = g_strdup_printf("http://127.0.0.1:%d", ntohs(address.sin_port));
    dsh_assert_ok(dsh_thread_start(&server.thread, accept_clients, NULL, &err), err);
}

const char *dsh_test_serve(int status, const char *body)
{
    if (!server.url)
        server_start();
    DSH_LOCK(&server.lock);

    g_queue_push_tail(&server.answers, status ? answer_of(status, body) : g_strdup(""));
    return server.url;
}

const char *dsh_test_requests(void)
{
    DSH_LOCK(&server.lock);

    server.copies = g_slist_prepend(server.copies, g_strdup(server.requests.ptr ?: ""));
    return server.copies->data;
}

void server_stop(void)
{
    g_clear_slist(&server.copies, g_free);
    if (!server.url)
        return;
    shutdown(server.listener, SHUT_RDWR);
    pthread_join(server.thread, NULL);
    close(server.listener);
    g_clear_pointer(&server.url, g_free);
    g_queue_clear_full(&server.answers, g_free);
    dsh_buf_free(&server.requests);
}
