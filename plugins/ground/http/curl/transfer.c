/* One exchange over libcurl, polled together with the caller's cancel token. */
#include "client.h"

enum {
    MAX_HEADER_BYTES = 256 * 1024,
    UPLOAD_BUFFER_BYTES = 256 * 1024,
    DOWNLOAD_BUFFER_BYTES = 64 * 1024,
    LONGEST_WAIT_MS = 1000,
    BLIND_WAIT_MS = 20, /* for a token that has no descriptor */
};

/* A callback fails by taking another count of bytes than it was given. */
#define WRITE_FAILED SIZE_MAX

struct transfer {
    const dsh_http_request *request;
    dsh_http_response *response;
    const struct target *guard; /* that judges each address, or NULL */
    bool refused;               /* an address, with `err` set */
    CURL *easy;
    struct curl_slist *headers;
    size_t piece, offset; /* how far the body has been sent */
    int stop;             /* from a callback: 1 to end early, or negative with `err` set */
    dsh_error *err;
    char detail[CURL_ERROR_SIZE];
};

static size_t on_body(char *bytes, G_GNUC_UNUSED size_t one, size_t len, void *data)
{
    struct transfer *transfer = data;

    transfer->stop =
        response_take(transfer->response, transfer->request, (dsh_str){bytes, len}, transfer->err);
    return transfer->stop ? WRITE_FAILED : len;
}

static size_t on_header(char *bytes, G_GNUC_UNUSED size_t one, size_t len, void *data)
{
    struct transfer *transfer = data;
    dsh_buf *headers = &transfer->response->headers;
    g_autofree char *line = g_strndup(bytes, len);
    char *colon = strchr(line, ':');
    long status = 0;

    if (g_str_has_prefix(line, "HTTP/")) {
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
        transfer->response->status = (int)status;
        dsh_buf_set_len(headers, 0);
    } else if (colon) {
        g_autofree char *name = g_ascii_strdown(line, colon - line);

        dsh_buf_printf(headers, "%s: %s\n", name, g_strstrip(colon + 1));
    }
    if (headers->len <= MAX_HEADER_BYTES)
        return len;
    transfer->stop = dsh_fail(transfer->err, "too_large",
                              "the response has more than %d bytes of headers", MAX_HEADER_BYTES);
    return WRITE_FAILED;
}

/* There is no seek callback, so libcurl never repeats a body behind the caller's back. */
static size_t on_upload(char *out, G_GNUC_UNUSED size_t one, size_t room, void *data)
{
    struct transfer *transfer = data;
    size_t filled = 0;

    while (filled < room && transfer->piece < transfer->request->body_pieces) {
        dsh_str piece = transfer->request->body[transfer->piece];
        size_t count = MIN(room - filled, piece.len - transfer->offset);

        if (count)
            memcpy(out + filled, piece.ptr + transfer->offset, count);
        filled += count;
        transfer->offset += count;
        if (transfer->offset == piece.len) {
            transfer->piece++;
            transfer->offset = 0;
        }
    }
    return filled;
}

static curl_socket_t on_socket(void *data, G_GNUC_UNUSED curlsocktype purpose,
                               struct curl_sockaddr *address)
{
    struct transfer *transfer = data;
    const struct target *guard = transfer->guard;

    if (guard && guard->admit(guard->admit_data, &address->addr, transfer->err) < 0) {
        transfer->refused = true;
        return CURL_SOCKET_BAD;
    }
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

static int set_trust(struct http *http, CURL *easy, dsh_error *err)
{
    const curl_version_info_data *built = curl_version_info(CURLVERSION_NOW);
    dsh_error failure;

    if (route_load_trust(http, built->capath, built->cainfo, &failure) < 0)
        return dsh_fail(err, "tls", "%s", failure.message);
    const char *folders = http->ca_folders.len ? http->ca_folders.ptr : NULL;
    g_autofree char *file =
        http->ca_fd >= 0 ? g_strdup_printf("/proc/self/fd/%d", http->ca_fd) : NULL;

    curl_easy_setopt(easy, CURLOPT_CAINFO, file);
    curl_easy_setopt(easy, CURLOPT_CAPATH, folders);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, file);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, folders);
    return 0;
}

static int set_route(struct http *http, const struct target *target, CURL *easy, dsh_error *err)
{
    const char *proxy = route_proxy(http, target);

    curl_easy_setopt(easy, CURLOPT_PROXY, proxy);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, route_direct_hosts(http));
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (target->secure || g_ascii_strncasecmp(proxy, "https:", strlen("https:")) == 0)
        return set_trust(http, easy, err);
    return 0;
}

static void set_request(struct transfer *transfer)
{
    const dsh_http_request *request = transfer->request;
    CURL *easy = transfer->easy;
    curl_off_t size = 0;

    transfer->headers = curl_slist_append(NULL, "Expect:");
    for (const char *const *header = request->headers; header && *header; header++)
        transfer->headers = curl_slist_append(transfer->headers, *header);
    for (size_t i = 0; i < request->body_pieces; i++)
        size += (curl_off_t)request->body[i].len;

    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    if (dsh_same(request->method, "HEAD")) {
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
    } else if (size || dsh_list_has(DSH_LIST("POST", "PUT", "PATCH"), request->method)) {
        curl_easy_setopt(easy, CURLOPT_POST, 1L);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, size);
    }
}

static void set_options(struct transfer *transfer, const cJSON *config)
{
    CURL *easy = transfer->easy;
    const struct curl_easyoption *quick_exit = curl_easy_option_by_name("QUICK_EXIT");

    /* A client has one transfer at a time, so HTTP/2 would add only its flow control. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "dshc/" DSH_PLUGIN_VERSION);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* Or a cancelled transfer would wait for its name lookup, as it does before libcurl 7.87. */
    if (quick_exit)
        curl_easy_setopt(easy, quick_exit->id, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)dsh_json_int(config, "connect_timeout_ms", 0));
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS,
                     (long)CLAMP(transfer->request->timeout_ms, 0, INT_MAX));
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)DOWNLOAD_BUFFER_BYTES);
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, (long)UPLOAD_BUFFER_BYTES);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->detail);

    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, on_upload);
    curl_easy_setopt(easy, CURLOPT_READDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

/* Whether a proxy is used is settled here, so that libcurl cannot go straight unjudged. A pooled
 * connection would not have been judged either. */
static void set_guard(struct transfer *transfer, const struct http *http,
                      const struct target *target)
{
    DSH_SECRET(proxy);

    if (!target->loopback)
        route_tell_proxy(&http->route, target->host, target->secure, &proxy);
    transfer->guard = proxy.len ? NULL : target;
    curl_easy_setopt(transfer->easy, CURLOPT_PROXY, proxy.ptr);
    curl_easy_setopt(transfer->easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(transfer->easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(transfer->easy, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(transfer->easy, CURLOPT_ACCEPT_ENCODING, "");
}

static void transfer_clear(struct transfer *transfer)
{
    for (struct curl_slist *header = transfer->headers; header; header = header->next)
        explicit_bzero(header->data, strlen(header->data));
    curl_slist_free_all(transfer->headers);
}

static int wait_for_network(CURLM *multi, const dsh_http_request *request, dsh_error *err)
{
    dsh_cancel *cancel = request->cancel;
    int wait_ms = request->on_wait ? request->on_wait(request->data, err) : LONGEST_WAIT_MS;
    struct curl_waitfd token = {cancel ? cancel->fd(cancel) : -1, CURL_WAIT_POLLIN, 0};
    int longest = cancel && token.fd < 0 ? BLIND_WAIT_MS : LONGEST_WAIT_MS;

    if (wait_ms < 0)
        return -1;
    CURLMcode code = curl_multi_poll(multi, &token, token.fd >= 0, MIN(wait_ms, longest), NULL);

    if (code != CURLM_OK)
        return dsh_fail(err, "network", "cannot wait for the network: %s",
                        curl_multi_strerror(code));
    return dsh_cancel_check(cancel, err);
}

/* Returns libcurl's verdict on the transfer, or fails before there is one. */
static int drive(CURLM *multi, const dsh_http_request *request, dsh_error *err)
{
    for (;;) {
        int running, queued;
        CURLMcode code = curl_multi_perform(multi, &running);
        const CURLMsg *done = curl_multi_info_read(multi, &queued);

        if (done)
            return (int)done->data.result;
        if (code != CURLM_OK || !running)
            return dsh_fail(err, "network", "the HTTP client failed: %s",
                            curl_multi_strerror(code));
        if (wait_for_network(multi, request, err) < 0)
            return -1;
    }
}

/* libcurl counts its request for a proxy's tunnel among the bytes sent. In doubt, it was sent. */
static bool may_have_arrived(CURL *easy, int verdict)
{
    long sent_bytes = 0, tunnel_status = 0;

    curl_easy_getinfo(easy, CURLINFO_REQUEST_SIZE, &sent_bytes);
    curl_easy_getinfo(easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    if (!tunnel_status)
        return sent_bytes > 0;
    return tunnel_status / 100 == 2 && verdict != CURLE_SSL_CONNECT_ERROR &&
           verdict != CURLE_PEER_FAILED_VERIFICATION;
}

static int fail_transfer(const struct transfer *transfer, CURLcode code, const char *host,
                         const char *proxy, dsh_error *err)
{
    /* libcurl quotes a malformed proxy URL, password and all. */
    bool quotable = *transfer->detail && !(strchr(proxy, '@') && strstr(transfer->detail, "'"));
    const char *detail = quotable ? transfer->detail : curl_easy_strerror(code);

    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return dsh_fail(err, "tls",
                        "cannot trust %s: %s; if your company has its own authority, name its PEM "
                        "file in SSL_CERT_FILE, or as ca_file in the row 'http'",
                        host, detail);
    return dsh_fail(err, code == CURLE_OPERATION_TIMEDOUT ? "timeout" : "network",
                    "%s %s: %s; check the URL, the network%s",
                    transfer->response->sent ? "lost the connection to" : "cannot reach", host,
                    detail, *proxy ? " and the proxy" : " and that the server is running");
}

int transfer_run(struct http *http, const struct client *client, const struct target *target,
                 const dsh_http_request *request, dsh_http_response *response, dsh_error *err)
{
    DSH_CLEANUP(transfer_clear)
    struct transfer transfer = {
        .request = request, .response = response, .easy = client->easy, .err = err};

    if (set_route(http, target, client->easy, err) < 0)
        return -1;
    set_options(&transfer, http->config);
    set_request(&transfer);
    if (target->admit)
        set_guard(&transfer, http, target);
    curl_multi_add_handle(client->multi, client->easy);
    int verdict = drive(client->multi, request, err);

    response->sent = response->status || may_have_arrived(client->easy, verdict);
    curl_multi_remove_handle(client->multi, client->easy);
    if (verdict < 0 || transfer.stop < 0 || (verdict == CURLE_COULDNT_CONNECT && transfer.refused))
        return -1;
    if (transfer.refused && err)
        *err = (dsh_error){0};
    if (verdict == CURLE_OK || transfer.stop)
        return 0;
    return fail_transfer(&transfer, verdict, target->host, route_proxy(http, target), err);
}
