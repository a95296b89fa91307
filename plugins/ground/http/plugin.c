/* The HTTP service: checks a request, and gives it to a pooled client or an in-process site. */
#include "http.h"

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "proxy": {"type": "string",
        "description": "A proxy URL, in place of HTTPS_PROXY and its like. Empty for none."},
    "no_proxy": {"type": "string",
        "description": "Hosts to reach directly, separated by commas, in place of NO_PROXY."},
    "ca_file": {"type": "string", "minLength": 1,
        "description": "A PEM file of authorities to trust beside the system's."},
    "connect_timeout_ms": {"type": "integer", "minimum": 1, "maximum": 3600000, "default": 15000,
        "description": "The limit on making a connection."},
    "timeout_ms": {"type": "integer", "minimum": 1, "default": 60000,
        "description": "The limit on an exchange whose caller sets none."},
    "max_bytes": {"type": "integer", "minimum": 1, "default": 16777216,
        "description": "The limit on a response whose caller sets none."}
}});

static int target_read(struct http *http, struct target *target, const char *url, dsh_error *err)
{
    if (!http->transport)
        http->transport = dsh_ctx_load_part(http->ctx, TRANSPORT_LIBRARY, TRANSPORT_SYMBOL, err);
    return http->transport ? http->transport->parse(target, url, err) : -1;
}

static int site_send(dsh_ctx *ctx, const char *host, const dsh_http_request *request,
                     dsh_http_response *response, dsh_error *err)
{
    g_autoptr(dsh_hooks) sites = ctx->hooks(ctx, DSH_HTTP_SITE_V1, host);

    if (!sites->count)
        return dsh_fail(err, "bad_request", "nothing serves '%s'; check the URL", host);
    const dsh_http_site_v1 *site = sites->items->table;

    response->sent = true;
    if (site->serve(sites->items->data, request, response, err) < 0)
        return -1;
    DSH_CLEANUP(dsh_buf_free) dsh_buf body = response->body;

    response->body = (dsh_buf){.str = {"", 0}};
    return body.len && response_take(response, request, body.str, err) < 0 ? -1 : 0;
}

/* The messages quote nothing, since a header may hold a key. */
static int request_check(const dsh_http_request *request, dsh_error *err)
{
    const char *method = request->method;

    if (!*method || method[strspn(method, G_CSET_A_2_Z)])
        return dsh_fail(err, "bad_request", "an HTTP method is a word in capitals");
    for (const char *const *header = request->headers; header && *header; header++)
        if (strpbrk(*header, "\r\n"))
            return dsh_fail(err, "bad_request", "an HTTP header holds a line break");
    return dsh_cancel_check(request->cancel, err);
}

/* `target` has only its guard, if any. */
static int send_to(struct http *http, struct target target, const dsh_http_request *given,
                   dsh_http_response *response, dsh_error *err)
{
    dsh_http_request request = *given;

    request.method = given->method ?: "GET";
    request.timeout_ms = given->timeout_ms ?: dsh_json_int(http->config, "timeout_ms", 0);
    request.max_bytes = given->max_bytes ?: (size_t)dsh_json_int(http->config, "max_bytes", 0);
    /* So that the caller can read both as strings, whatever happens. */
    dsh_buf_reserve(&response->headers, 0);
    dsh_buf_reserve(&response->body, 0);
    if (request_check(&request, err) < 0 || target_read(http, &target, request.url, err) < 0)
        return -1;
    if (target.in_process && target.admit)
        return dsh_fail(err, "network", "no name that ends in .invalid exists");
    if (target.in_process)
        return site_send(http->ctx, target.host, &request, response, err);
    return http->transport->send(http, &target, &request, response, err);
}

static int http_send(const dsh_http_v1 *self, const dsh_http_request *request,
                     dsh_http_response *response, dsh_error *err)
{
    return send_to((struct http *)self, (struct target){0}, request, response, err);
}

static int guarded_send(const dsh_http_guarded_v1 *self, const dsh_http_request *request,
                        dsh_http_admit *admit, void *data, dsh_http_response *response,
                        dsh_error *err)
{
    struct http *http = (struct http *)((char *)self - offsetof(struct http, guarded));

    return send_to(http, (struct target){.admit = admit, .admit_data = data}, request, response,
                   err);
}

static int http_check_url(const dsh_http_v1 *self, const char *url, bool allow_http, dsh_error *err)
{
    struct target target;
    dsh_error failure;

    if (target_read((struct http *)self, &target, url, &failure) < 0)
        return dsh_fail(err, DSH_E_CONFIG, "%s", failure.message);
    if (!target.bare)
        return dsh_fail(err, DSH_E_CONFIG, "a base URL takes no user, password, query or fragment");
    if (!target.secure && !target.loopback && !target.in_process && !allow_http)
        return dsh_fail(err, DSH_E_CONFIG,
                        "plain http to '%s' is not encrypted; use https, or set allow_http",
                        target.host);
    return 0;
}

static void http_clear(void *data)
{
    struct http *http = data;

    if (http->transport)
        http->transport->clear(http);
    dsh_buf_free(&http->ca_folders);
    dsh_fd_close(&http->ca_fd);
}

static int http_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    struct http *http = dsh_ctx_alloc(ctx, sizeof *http);

    *http = (struct http){
        .api = {.send = http_send, .check_url = http_check_url},
        .route = {route_tell_proxy, route_tell_authorities},
        .guarded = {guarded_send},
        .ctx = ctx,
        .config = dsh_ctx_config(ctx),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ca_fd = -1,
    };
    ctx->defer(ctx, http_clear, http);
    ctx->provide(ctx, DSH_HTTP_V1, &http->api);
    ctx->provide(ctx, DSH_HTTP_ROUTE_V1, &http->route);
    ctx->provide(ctx, DSH_HTTP_GUARDED_V1, &http->guarded);
    return 0;
}

DSH_PLUGIN(.id = "http", .summary = "The HTTP client, with proxies and company authorities",
           .provides = DSH_LIST(DSH_HTTP_V1, DSH_HTTP_ROUTE_V1, DSH_HTTP_GUARDED_V1),
           .config_schema = config_schema, .start = http_start);
