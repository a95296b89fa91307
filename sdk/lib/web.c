#include <dshlib/web.h>

void dsh_http_response_clear(dsh_http_response *response)
{
    dsh_buf_free(&response->headers);
    dsh_buf_free(&response->body);
}

int dsh_http_bearer(const dsh_credentials_v1 *credentials, const char *name, dsh_buf *header,
                    dsh_error *err)
{
    static const char start[] = "Authorization: Bearer ";
    DSH_SECRET(token);

    if (credentials->resolve(credentials, name, &token, err) < 0)
        return -1;
    dsh_buf_reserve(header, sizeof start + token.len);
    dsh_buf_puts(header, start);
    dsh_buf_add(header, token.str);
    return 0;
}

char *dsh_http_secure_base(const dsh_http_v1 *http, const char *url, dsh_error *err)
{
    size_t length = strlen(url);

    if (http->check_url(http, url, true, err) < 0)
        return NULL;
    if (http->check_url(http, url, false, err) < 0) {
        dsh_error_set(err, DSH_E_CONFIG, "plain http would expose the token; use https");
        return NULL;
    }
    while (url[length - 1] == '/')
        length--;
    return g_strndup(url, length);
}

int dsh_url_add_path(dsh_buf *url, const char *const *segments, dsh_error *err)
{
    for (; segments && *segments; segments++) {
        g_autofree char *escaped = g_uri_escape_string(*segments, NULL, false);

        if (dsh_list_has(DSH_LIST("", ".", ".."), escaped))
            return dsh_fail(err, "invalid_arguments", "'%s' cannot be part of a URL", escaped);
        dsh_buf_printf(url, "/%s", escaped);
    }
    return 0;
}

void dsh_url_add_query(dsh_buf *url, const char *const *pairs)
{
    for (; pairs && *pairs; pairs += 2) {
        if (!pairs[1])
            continue;
        g_autofree char *name = g_uri_escape_string(pairs[0], NULL, false);
        g_autofree char *value = g_uri_escape_string(pairs[1], NULL, false);

        dsh_buf_printf(url, "%c%s=%s", url->len && strchr(url->ptr, '?') ? '&' : '?', name, value);
    }
}

char *dsh_http_next_link(dsh_str headers)
{
    g_autoptr(GRegex) next = g_regex_new(
        "^link:.*?<([^<>\\n]*)>[^<\\n]*?;\\s*rel\\s*=\\s*(\"([^\"]* )?next[ \"]|next(?![\\w-]))",
        G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!headers.len ||
        !g_regex_match_full(next, headers.ptr, (gssize)headers.len, 0, 0, &match, NULL))
        return NULL;
    return g_match_info_fetch(match, 1);
}
