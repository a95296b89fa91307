/* The page's files. They hold no secret, so only the socket asks for a token. */
#include "gateway.h"
#include <libwebsockets.h>

static const char common_headers[] =
    "content-security-policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "x-content-type-options: nosniff\r\n"
    "referrer-policy: no-referrer\r\n"
    "vary: accept-encoding\r\n";

static const struct asset {
    const char *name, *type;
} assets[] = {
    {"index.html", "text/html; charset=utf-8"},
    {"app.js", "text/javascript; charset=utf-8"},
    {"colours.js", "text/javascript; charset=utf-8"},
    {"app.css", "text/css; charset=utf-8"},
    {"icon.svg", "image/svg+xml"},
};

static const struct asset *find_asset(const char *path)
{
    if (dsh_same(path, "/") || g_str_has_prefix(path, "/session/"))
        return assets;
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
        if (*path == '/' && dsh_same(path + 1, assets[i].name))
            return &assets[i];
    return NULL;
}

static bool takes_gzip(struct lws *socket)
{
    char encodings[200];

    return lws_hdr_copy(socket, encodings, sizeof encodings, WSI_TOKEN_HTTP_ACCEPT_ENCODING) > 0 &&
           strstr(encodings, "gzip");
}

int assets_serve(const struct gateway *gateway, struct lws *socket, const char *path)
{
    const struct asset *asset = find_asset(path);
    int status = access_check_host(gateway, socket);

    if (status != HTTP_STATUS_OK || !asset || !lws_hdr_total_length(socket, WSI_TOKEN_GET_URI)) {
        lws_return_http_status(socket, status != HTTP_STATUS_OK ? status : HTTP_STATUS_NOT_FOUND,
                               NULL);
        return -1;
    }
    bool zipped = takes_gzip(socket);
    g_autofree char *file =
        g_strconcat(gateway->ctx->data_dir, "/web/", asset->name, zipped ? ".gz" : "", NULL);
    g_autofree char *headers =
        g_strconcat(common_headers, zipped ? "content-encoding: gzip\r\n" : "", NULL);
    int served = lws_serve_http_file(socket, file, asset->type, headers, (int)strlen(headers));

    return served < 0 || (served > 0 && lws_http_transaction_completed(socket)) ? -1 : 0;
}
