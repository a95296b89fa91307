/* How a URL is reached: through which proxy, and trusting which authorities. */
#include "http.h"
#include <arpa/inet.h>

enum {
    MAX_CA_BYTES = 16 << 20
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

/* `out` may be NULL. False if the part is missing or does not fit. */
static bool url_part(CURLU *url, CURLUPart part, char *out, size_t size)
{
    char *text = NULL;
    bool found = curl_url_get(url, part, &text, 0) == CURLUE_OK &&
                 (!out || g_strlcpy(out, text, size) < size);

    curl_free(text);
    return found;
}

/* libcurl has put an address in its usual form, and never looks up a localhost name. */
static bool is_loopback(const char *host)
{
    struct in_addr address;

    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return dsh_same(host, "[::1]") || dsh_same(host, "localhost") ||
           g_str_has_suffix(host, ".localhost");
}

int target_parse(struct target *target, const char *url, dsh_error *err)
{
    g_autoptr(CURLU) parsed = curl_url();
    char scheme[sizeof "https"];

    if (curl_url_set(parsed, CURLUPART_URL, url, 0) != CURLUE_OK ||
        !url_part(parsed, CURLUPART_SCHEME, scheme, sizeof scheme) ||
        !url_part(parsed, CURLUPART_HOST, target->host, sizeof target->host) ||
        !dsh_list_has(DSH_LIST("http", "https"), scheme))
        return dsh_fail(err, "bad_request", "not a valid URL; write it as https://HOST/PATH");
    for (char *at = target->host; *at; at++)
        *at = g_ascii_tolower(*at);
    target->secure = dsh_same(scheme, "https");
    target->loopback = is_loopback(target->host);
    target->in_process = g_str_has_suffix(target->host, ".invalid");
    target->bare = !url_part(parsed, CURLUPART_USER, NULL, 0) &&
                   !url_part(parsed, CURLUPART_PASSWORD, NULL, 0) && !strpbrk(url, "?#");
    return 0;
}

/* The first of the variables that is set and not empty, or "". */
static const char *environment(const struct http *http, const char *const *names)
{
    for (; !http->ctx->locked && *names; names++) {
        const char *value = g_getenv(*names);

        if (value && *value)
            return value;
    }
    return "";
}

const char *route_proxy(const struct http *http, const struct target *target)
{
    static const char *const secure[] = {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY",
                                         NULL};
    static const char *const plain[] = {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY", NULL};

    if (target->loopback)
        return "";
    return dsh_json_string(http->config, "proxy",
                           environment(http, target->secure ? secure : plain));
}

static int certificates_add(dsh_buf *certificates, const char *path, const char *origin,
                            dsh_error *err)
{
    size_t start = certificates->len;

    if (dsh_file_read_text(path, MAX_CA_BYTES, certificates, err) < 0)
        return dsh_fail_prefix(err, "%s: ", origin);
    if (!strstr(certificates->ptr + start, "-----BEGIN "))
        return dsh_fail(err, "tls", "%s: '%s' holds no PEM certificate", origin, path);
    dsh_buf_putc(certificates, '\n');
    return 0;
}

/* The system's hashed folder is used where there is one, since its bundle would be parsed whole
 * for each connection. */
static int trust_load(struct http *http, CURL *easy, dsh_error *err)
{
    const char *file = environment(http, DSH_LIST("SSL_CERT_FILE"));
    const char *folders = environment(http, DSH_LIST("SSL_CERT_DIR"));
    const char *configured = dsh_json_string(http->config, "ca_file", NULL);
    g_autofree char *own =
        configured ? g_canonicalize_filename(configured, http->ctx->layer_dir) : NULL;
    char *system_folder = NULL, *system_bundle = NULL;
    dsh_buf *certificates = &http->ca_certificates;
    DSH_LOCK(&http->lock);

    if (http->trust_ready)
        return 0;
    curl_easy_getinfo(easy, CURLINFO_CAPATH, &system_folder);
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &system_bundle);
    dsh_buf_set_len(certificates, 0);
    if (!system_folder && system_bundle &&
        certificates_add(certificates, system_bundle, "the system's authorities", err) < 0)
        return -1;
    if (*file && !dsh_same(file, system_bundle) &&
        certificates_add(certificates, file, "SSL_CERT_FILE", err) < 0)
        return -1;
    if (own && certificates_add(certificates, own, "ca_file", err) < 0)
        return -1;
    dsh_buf_printf(&http->ca_folders, "%s%s%s", folders, *folders && system_folder ? ":" : "",
                   system_folder ?: "");
    http->trust_ready = true;
    return 0;
}

static int trust_apply(struct http *http, CURL *easy, dsh_error *err)
{
    dsh_error failure;

    if (trust_load(http, easy, &failure) < 0)
        return dsh_fail(err, "tls", "%s", failure.message);
    const char *folders = http->ca_folders.len ? http->ca_folders.ptr : NULL;
    struct curl_blob blob = {http->ca_certificates.ptr, http->ca_certificates.len,
                             CURL_BLOB_NOCOPY};

    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, folders);
    curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, blob.len ? &blob : NULL);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, folders);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO_BLOB, blob.len ? &blob : NULL);
    return 0;
}

static const char *direct_hosts(const struct http *http)
{
    return dsh_json_string(http->config, "no_proxy",
                           environment(http, DSH_LIST("no_proxy", "NO_PROXY")));
}

int route_apply(struct http *http, const struct target *target, CURL *easy, dsh_error *err)
{
    const char *proxy = route_proxy(http, target);

    curl_easy_setopt(easy, CURLOPT_PROXY, proxy);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, direct_hosts(http));
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (target->secure || g_ascii_strncasecmp(proxy, "https:", strlen("https:")) == 0)
        return trust_apply(http, easy, err);
    return 0;
}

static const struct http *http_of(const dsh_http_route_v1 *route)
{
    return (const struct http *)((const char *)route - offsetof(struct http, route));
}

/* libcurl applies no_proxy only within a transfer of its own. */
void route_tell_proxy(const dsh_http_route_v1 *self, const char *host, bool secure, dsh_buf *url)
{
    g_autofree char *direct = g_ascii_strdown(direct_hosts(http_of(self)), -1);
    g_auto(GStrv) entries = g_strsplit_set(direct, ", ", -1);
    g_autofree char *dotted = g_strconcat(".", host, NULL);

    for (char **entry = entries; *entry; entry++) {
        g_autofree char *ending = g_strconcat(".", *entry + strspn(*entry, "*."), NULL);

        if (dsh_same(*entry, "*") || g_str_has_suffix(dotted, ending))
            return;
    }
    dsh_buf_puts(url, route_proxy(http_of(self), &(struct target){.secure = secure}));
}

bool route_tell_authorities(const dsh_http_route_v1 *self, dsh_buf *pem)
{
    const struct http *http = http_of(self);
    const char *configured = dsh_json_string(http->config, "ca_file", NULL);

    if (!configured)
        return false;
    g_autofree char *own = g_canonicalize_filename(configured, http->ctx->layer_dir);

    for (const char *const *bundle =
             DSH_LIST("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");
         *bundle && certificates_add(pem, *bundle, "", NULL) < 0; bundle++)
        continue;
    return certificates_add(pem, own, "ca_file", NULL) == 0;
}
