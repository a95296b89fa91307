/* Whether a phone can use an address. The apps trust only their system's authorities, and speak
 * plain ws:// only to private addresses. */
#include "gateway.h"
#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GENERAL_NAMES, GENERAL_NAMES_free)

/* As the apps do, this ignores the subject's common name. */
static const unsigned name_flags = X509_CHECK_FLAG_NEVER_CHECK_SUBJECT;

char *url_host(const char *text)
{
    g_autofree char *url = g_strconcat(strstr(text, "://") ? "" : "http://", text, NULL);
    g_autofree char *host = NULL, *user = NULL;

    if (!g_uri_split(url, G_URI_FLAGS_NONE, NULL, &user, &host, NULL, NULL, NULL, NULL, NULL))
        return NULL;
    return host && !user ? g_ascii_strdown(host, -1) : NULL;
}

static X509 *load_certificate(const char *path)
{
    g_autoptr(BIO) file = path ? BIO_new_file(path, "r") : NULL;

    return file ? PEM_read_bio_X509(file, NULL, NULL, NULL) : NULL;
}

char *certificate_name(const char *path, const char *host)
{
    g_autoptr(X509) certificate = load_certificate(path);
    g_autoptr(GENERAL_NAMES) names =
        certificate ? X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL) : NULL;

    if (names && X509_check_ip_asc(certificate, host, 0) == 1)
        return NULL;
    for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
        const GENERAL_NAME *name = sk_GENERAL_NAME_value(names, i);
        g_autofree char *text =
            name->type == GEN_DNS
                ? g_ascii_strdown((const char *)name->d.dNSName->data, name->d.dNSName->length)
                : NULL;

        if (text && strchr(text, '.') && !text[strspn(text, G_CSET_a_2_z G_CSET_DIGITS "-.")])
            return g_steal_pointer(&text);
    }
    return NULL;
}

static bool is_private(const char *host)
{
    static const struct {
        uint32_t network;
        int bits;
    } ranges[] = {{0x0A000000, 8},  {0x7F000000, 8},  {0x64400000, 10},
                  {0xA9FE0000, 16}, {0xAC100000, 12}, {0xC0A80000, 16}};
    struct in_addr address;

    if (strchr(host, ':'))
        return g_regex_match_simple("^(f[cd]|fe80:|::1$)", host, 0, 0);
    if (inet_pton(AF_INET, host, &address) != 1)
        return dsh_same(host, "localhost") || g_str_has_suffix(host, ".local");
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if ((ntohl(address.s_addr) ^ ranges[i].network) >> (32 - ranges[i].bits) == 0)
            return true;
    return false;
}

static void warn_of_certificate(const char *path, const char *host, dsh_buf *text)
{
    g_autoptr(X509) certificate = load_certificate(path);

    if (!certificate)
        return;
    if (X509_self_signed(certificate, 0) == 1)
        dsh_buf_puts(text, "\nThe certificate is self-signed, and the apps will refuse it. Use one "
                           "from a public authority, or --no-tls on a network that you trust.");
    if (X509_cmp_current_time(X509_get0_notAfter(certificate)) < 0)
        dsh_buf_puts(text, "\nThe certificate has expired.");
    if (X509_check_ip_asc(certificate, host, 0) != 1 &&
        X509_check_host(certificate, host, 0, name_flags, NULL) != 1)
        dsh_buf_printf(text,
                       "\nThe certificate does not name %s, and the apps will refuse it. Give "
                       "`dshc web` a name that it has, with --public-url.",
                       host);
}

void reach_warn(const char *url, const cJSON *listening, dsh_buf *text)
{
    g_autofree char *host = url_host(url);
    g_autofree char *known = url_host(dsh_json_string(listening, "url", ""));
    bool is_secure = g_str_has_prefix(url, "wss:");
    int port = -1;

    if (!host || !g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, NULL, &port, NULL))
        return;
    if (dsh_list_has(DSH_LIST("localhost", "::1"), host) || g_str_has_prefix(host, "127."))
        dsh_buf_puts(text, "\nOnly this machine can reach that; see `dshc help web`.");
    else if (listening && !dsh_same(host, known) &&
             (!g_hostname_is_ip_address(host) || dsh_json_bool(listening, "loopback", false)))
        dsh_buf_printf(text,
                       "\nThe gateway does not know the name %s, and will refuse it. Give it to "
                       "`dshc web` with --public-url.",
                       host);
    if (!is_secure && !is_private(host))
        dsh_buf_puts(text, "\nThe apps use ws:// only with a private IP address or a .local name. "
                           "Use such an address, or TLS.");
    /* On another port, a proxy answers with a certificate of its own. */
    if (is_secure && (port < 0 ? 443 : port) == dsh_json_int(listening, "port", 0))
        warn_of_certificate(dsh_json_string(listening, "certificate", NULL), host, text);
}
