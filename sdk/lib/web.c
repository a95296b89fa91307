#include <dshlib/row.h>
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

int dsh_api_init(dsh_api *api, dsh_ctx *ctx, dsh_error *err)
{
    const cJSON *config = dsh_ctx_config(ctx);
    const dsh_http_v1 *http = ctx->service(ctx, DSH_HTTP_V1);
    g_autofree char *url = dsh_http_secure_base(http, dsh_json_string(config, "base_url", ""), err);

    if (!url)
        return dsh_fail_prefix(err, "base_url: ");
    *api = (dsh_api){http, ctx->service(ctx, DSH_CREDENTIALS_V1), dsh_ctx_printf(ctx, "%s", url),
                     dsh_json_string(config, "token_ref", "")};
    return 0;
}

static int write_url(const dsh_api *api, const char *const *path, dsh_buf *url, dsh_error *err)
{
    dsh_buf_puts(url, api->base_url);
    for (; *path; path++) {
        g_autofree char *escaped = g_uri_escape_string(*path, NULL, false);

        if (dsh_list_has(DSH_LIST("", ".", ".."), escaped))
            return dsh_fail(err, "invalid_arguments", "'%s' cannot be part of a URL", escaped);
        dsh_buf_printf(url, "/%s", escaped);
    }
    return 0;
}

static int check_status(const dsh_api *api, int status, dsh_error *err)
{
    if (status == 401 || status == 403)
        return dsh_fail(err, "unauthorized",
                        "the service refused the credential (status %d); the user can replace it "
                        "with `dshc auth set %s`",
                        status, api->token_ref);
    if (status == 404)
        return dsh_fail(err, "not_found", "the service has no such item (status 404)");
    if (status / 100 != 2)
        return dsh_fail(err, "bad_response", "the service answered with status %d", status);
    return 0;
}

int dsh_api_request(const dsh_api *api, const char *method, const char *const *path, dsh_str body,
                    dsh_cancel *cancel, dsh_buf *json, dsh_error *err)
{
    DSH_SECRET(authorization);
    DSH_RESPONSE(response);
    DSH_BUF(url);

    if (write_url(api, path, &url, err) < 0 ||
        dsh_http_bearer(api->credentials, api->token_ref, &authorization, err) < 0)
        return -1;
    const dsh_http_request request = {
        .method = method,
        .url = url.ptr,
        .headers = DSH_LIST(authorization.ptr, "Accept: application/json",
                            body.len ? "Content-Type: application/json" : NULL),
        .body = &body,
        .body_pieces = body.len ? 1 : 0,
        .cancel = cancel,
    };

    if (api->http->send(api->http, &request, &response, err) < 0 ||
        check_status(api, response.status, err) < 0)
        return -1;
    if (response.body.len && dsh_json_check(response.body.str, NULL) < 0)
        return dsh_fail(err, "bad_response", "the service's answer is not valid JSON");
    dsh_json_compact(json, response.body.len ? response.body.str : dsh_str_of("null"));
    return 0;
}
