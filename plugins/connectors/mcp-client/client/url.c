/* The parts of URLs and challenges on which it depends where a token may go. */
#include "grant.h"

char *url_origin(const char *url)
{
    g_autoptr(GUri) uri =
        url ? g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL) : NULL;

    /* Parsers disagree on where the host is in a URL with these. */
    if (!uri || !g_uri_get_host(uri) || g_uri_get_userinfo(uri) || strpbrk(url, "\\ \t\r\n"))
        return NULL;
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    const char *scheme = g_uri_get_scheme(uri);
    int port = g_uri_get_port(uri), usual = dsh_same(scheme, "https") ? 443 : 80;

    return g_uri_join(G_URI_FLAGS_ENCODED, scheme, NULL, host, port == usual ? -1 : port, "", NULL,
                      NULL);
}

char *url_path(const char *url)
{
    char *path = NULL;

    if (g_uri_split(url, G_URI_FLAGS_ENCODED, NULL, NULL, NULL, NULL, &path, NULL, NULL, NULL) &&
        g_str_has_suffix(path, "/"))
        path[strlen(path) - 1] = '\0';
    return path;
}

bool url_same_origin(const char *a, const char *b)
{
    g_autofree char *first = url_origin(a), *second = url_origin(b);

    return first && dsh_same(first, second);
}

char *challenge_value(dsh_str headers, const char *name)
{
    g_autofree char *pattern =
        g_strdup_printf("^www-authenticate:.*?[ ,]%s *= *(?|\"([ !#-~]*)\"|([!#-+--~]+))", name);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match_full(regex, headers.ptr, (gssize)headers.len, 0, 0, &match, NULL)
               ? g_match_info_fetch(match, 1)
               : NULL;
}
