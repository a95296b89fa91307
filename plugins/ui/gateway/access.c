/* Who may connect: a known Host, no foreign Origin, and a token, on loopback too. */
#include "gateway.h"
#include <libwebsockets.h>
#include <sodium.h>

/* To be freed; empty if the request has none. */
static char *header(struct lws *socket, enum lws_token_indexes token)
{
    int size = lws_hdr_total_length(socket, token) + 1;
    char *value = g_malloc0((size_t)size + 1);

    lws_hdr_copy(socket, value, size + 1, token);
    return value;
}

static char *own_header(struct lws *socket, const char *name)
{
    char value[200] = "";

    if (lws_hdr_custom_copy(socket, value, sizeof value, name, (int)strlen(name)) < 0)
        *value = '\0';
    return g_utf8_make_valid(value, -1);
}

/* Another name could be one that a hostile site has pointed at this address. */
int access_check_host(const struct gateway *gateway, struct lws *socket)
{
    const struct address *address = &gateway->address;
    g_autofree char *authority = header(socket, WSI_TOKEN_HOST);
    g_autofree char *host = url_host(authority);
    g_autofree char *public = address->public_url ? url_host(address->public_url) : NULL;
    bool known =
        host && (dsh_list_has(DSH_LIST("localhost", "127.0.0.1", "::1", address->host), host) ||
                 dsh_same(host, public) || dsh_same(host, address->name) ||
                 (!address->is_loopback && g_hostname_is_ip_address(host)));

    return known ? HTTP_STATUS_OK : HTTP_STATUS_FORBIDDEN;
}

/* An app sends none. A browser must be on a page that this gateway, or its proxy, served. */
static bool is_own_origin(const struct gateway *gateway, struct lws *socket)
{
    g_autofree char *origin = header(socket, WSI_TOKEN_ORIGIN);
    g_autofree char *authority = header(socket, WSI_TOKEN_HOST);
    const char *scheme_end = strstr(origin, "://");

    return !*origin || dsh_same(origin, gateway->address.public_url) ||
           (scheme_end && g_ascii_strcasecmp(scheme_end + 3, authority) == 0);
}

/* What follows `prefix` in one of the offered subprotocols, to be freed; or NULL. */
static char *offered(struct lws *socket, const char *prefix)
{
    g_autofree char *list = header(socket, WSI_TOKEN_PROTOCOL);
    g_auto(GStrv) names = g_strsplit_set(list, ", ", -1);

    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, prefix))
            return g_strdup(*name + strlen(prefix));
    return NULL;
}

static char *find_token(struct lws *socket)
{
    g_autofree char *value = header(socket, WSI_TOKEN_HTTP_AUTHORIZATION);

    if (g_ascii_strncasecmp(value, "Bearer ", strlen("Bearer ")) == 0)
        return g_strdup(value + strlen("Bearer "));
    return offered(socket, "dsh-auth.");
}

static bool is_page_token(const struct gateway *gateway, const char *token)
{
    return strlen(token) == SECRET_SIZE - 1 &&
           sodium_memcmp(token, gateway->token, SECRET_SIZE) == 0;
}

/* An app deletes its token on 401, so a store that cannot be read must give another status. */
static int status_of(const struct gateway *gateway, int result, const dsh_error *err)
{
    if (result == 0)
        return HTTP_STATUS_OK;
    if (dsh_error_is(err, "unknown_device"))
        return HTTP_STATUS_UNAUTHORIZED;
    dsh_ctx_notice(gateway->ctx, "a device is turned away: %s", err->message);
    return HTTP_STATUS_SERVICE_UNAVAILABLE;
}

static int authenticate(struct client *client, struct lws *socket)
{
    g_autofree char *token = find_token(socket);
    g_autofree char *code = offered(socket, "dsh-pair.");
    g_autofree char *device = own_header(socket, "x-dsh-device-id:");
    dsh_error err;

    if (code && !*device)
        return HTTP_STATUS_BAD_REQUEST;
    if (code)
        return status_of(client->gateway, devices_pair(client, code, device, &err), &err);
    if (!token)
        return HTTP_STATUS_UNAUTHORIZED;
    if (is_page_token(client->gateway, token))
        return HTTP_STATUS_OK;
    return status_of(client->gateway, devices_admit(client, token, &err), &err);
}

int access_check_upgrade(struct client *client, struct lws *socket)
{
    const struct gateway *gateway = client->gateway;
    g_autofree char *path = header(socket, WSI_TOKEN_GET_URI);

    if (access_check_host(gateway, socket) != HTTP_STATUS_OK || !is_own_origin(gateway, socket))
        return HTTP_STATUS_FORBIDDEN;
    if (!dsh_same(path, "/ws/mobile"))
        return HTTP_STATUS_NOT_FOUND;
    if (gateway->clients.length >= gateway->max_clients)
        return HTTP_STATUS_SERVICE_UNAVAILABLE;
    return authenticate(client, socket);
}
