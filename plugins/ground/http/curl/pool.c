/* Clients that are kept between requests, with their connections. */
#include "client.h"

static void client_free(struct client *client)
{
    curl_easy_cleanup(client->easy);
    curl_multi_cleanup(client->multi);
}

static int client_take(struct http *http, struct client *client, dsh_error *err)
{
    DSH_LOCK(&http->lock);

    if (http->idle_count) {
        *client = http->idle[--http->idle_count];
        return 0;
    }
    if (!http->curl_ready && curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return dsh_fail(err, "network", "cannot initialise libcurl");
    http->curl_ready = true;
    *client = (struct client){curl_easy_init(), curl_multi_init()};
    if (client->easy && client->multi)
        return 0;
    client_free(client);
    return dsh_fail(err, "network", "cannot create an HTTP client");
}

static void client_put_back(struct http *http, struct client *client)
{
    curl_easy_reset(client->easy);
    DSH_LOCK(&http->lock);

    if (http->idle_count < MAX_IDLE_CLIENTS)
        http->idle[http->idle_count++] = *client;
    else
        client_free(client);
}

static int pool_send(struct http *http, const struct target *target,
                     const dsh_http_request *request, dsh_http_response *response, dsh_error *err)
{
    struct client client;

    if (client_take(http, &client, err) < 0)
        return -1;
    int result = transfer_run(http, &client, target, request, response, err);

    client_put_back(http, &client);
    return result;
}

static void pool_clear(struct http *http)
{
    while (http->idle_count)
        client_free(&http->idle[--http->idle_count]);
}

__attribute__((visibility("default")))
const struct transport http_transport = {target_parse, pool_send, pool_clear};
