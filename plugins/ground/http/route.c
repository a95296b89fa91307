/* How a URL is reached: through which proxy, and trusting which authorities. */
#include "http.h"
#include <dshlib/net.h>
#include <sys/mman.h>

enum {
    MAX_CA_BYTES = 16 << 20
};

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
 * for each connection. libcurl takes the others as one file, which is kept in memory. */
int route_load_trust(struct http *http, const char *system_folder, const char *system_bundle,
                     dsh_error *err)
{
    const char *file = environment(http, DSH_LIST("SSL_CERT_FILE"));
    const char *folders = environment(http, DSH_LIST("SSL_CERT_DIR"));
    const char *configured = dsh_json_string(http->config, "ca_file", NULL);
    g_autofree char *own =
        configured ? g_canonicalize_filename(configured, http->ctx->layer_dir) : NULL;
    DSH_BUF(certificates);
    DSH_LOCK(&http->lock);

    if (http->trust_ready)
        return 0;
    if (!system_folder && system_bundle &&
        certificates_add(&certificates, system_bundle, "the system's authorities", err) < 0)
        return -1;
    if (*file && !dsh_same(file, system_bundle) &&
        certificates_add(&certificates, file, "SSL_CERT_FILE", err) < 0)
        return -1;
    if (own && certificates_add(&certificates, own, "ca_file", err) < 0)
        return -1;
    dsh_fd_close(&http->ca_fd);
    if (certificates.len && ((http->ca_fd = memfd_create("authorities", MFD_CLOEXEC)) < 0 ||
                             dsh_fd_write(http->ca_fd, certificates.str) < 0))
        return dsh_fail_errno(err, "cannot keep the authorities");
    dsh_buf_printf(&http->ca_folders, "%s%s%s", folders, *folders && system_folder ? ":" : "",
                   system_folder ?: "");
    http->trust_ready = true;
    return 0;
}

const char *route_direct_hosts(const struct http *http)
{
    return dsh_json_string(http->config, "no_proxy",
                           environment(http, DSH_LIST("no_proxy", "NO_PROXY")));
}

static const struct http *http_of(const dsh_http_route_v1 *route)
{
    return (const struct http *)((const char *)route - offsetof(struct http, route));
}

/* libcurl applies no_proxy only within a transfer of its own. */
void route_tell_proxy(const dsh_http_route_v1 *self, const char *host, bool secure, dsh_buf *url)
{
    g_autofree char *direct = g_ascii_strdown(route_direct_hosts(http_of(self)), -1);
    g_auto(GStrv) entries = g_strsplit_set(direct, ", ", -1);
    g_autofree char *dotted = g_strconcat(".", host, NULL);
    bool is_address = g_hostname_is_ip_address(host);

    for (char **entry = entries; *entry; entry++) {
        g_autofree char *ending = g_strconcat(".", *entry + strspn(*entry, "*."), NULL);

        if (dsh_same(*entry, "*") ||
            (is_address ? dsh_address_in_range(host, *entry) : g_str_has_suffix(dotted, ending)))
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
