/* Reads a URL with the parser that will also dial it. */
#include "client.h"
#include <arpa/inet.h>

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
