/* One request to a JSON service. */
#include <dshlib.h>

enum {
    RETRIES = 2,
    MAX_QUOTED_BYTES = 600,
};

int dsh_api_init(dsh_api *api, dsh_ctx *ctx, dsh_error *err)
{
    const cJSON *config = dsh_ctx_config(ctx);
    const dsh_http_v1 *http = ctx->service(ctx, DSH_HTTP_V1);
    g_autofree char *url = dsh_http_secure_base(http, dsh_json_string(config, "base_url", ""), err);

    if (!url)
        return dsh_fail_prefix(err, "base_url: ");
    *api = (dsh_api){.http = http,
                     .credentials = ctx->service(ctx, DSH_CREDENTIALS_V1),
                     .base_url = dsh_ctx_printf(ctx, "%s", url),
                     .token_ref = dsh_json_string(config, "token_ref", NULL),
                     .ctx = ctx,
                     .retries = RETRIES};
    /* Has a token in the environment masked before its first use. */
    if (api->token_ref && g_getenv(api->token_ref))
        api->credentials->source(api->credentials, api->token_ref);
    return 0;
}

int dsh_api_configure(dsh_api *api, dsh_ctx *ctx, dsh_error *err)
{
    const cJSON *config = dsh_ctx_config(ctx);

    if (dsh_api_init(api, ctx, err) < 0)
        return -1;
    api->user_ref = dsh_json_string(config, "user_ref", NULL);
    api->token_header = dsh_json_string(config, "token_header", NULL);
    api->timeout_ms = dsh_json_int(config, "timeout_ms", 0);
    if (api->user_ref && api->token_header)
        return dsh_fail(err, DSH_E_CONFIG, "give user_ref or token_header, not both");
    if ((api->user_ref || api->token_header) && !api->token_ref)
        return dsh_fail(err, DSH_E_CONFIG, "user_ref and token_header need a token_ref");
    return 0;
}

static const char *name_of(const dsh_api *api)
{
    return api->name ?: "the service";
}

bool dsh_api_only_reads(const dsh_api_call *call)
{
    return call->reads || dsh_list_has(DSH_LIST("GET", "HEAD"), call->method ?: "GET");
}

/* Puts the token into `header`, or into the URL. */
static int authorize(const dsh_api *api, dsh_buf *header, dsh_buf *url, dsh_error *err)
{
    const dsh_credentials_v1 *credentials = api->credentials;
    DSH_SECRET(token);
    DSH_SECRET(pair);

    if (!api->token_ref)
        return 0;
    if (!api->user_ref && !api->token_header && !api->token_param)
        return dsh_http_bearer(credentials, api->token_ref, header, err);
    if (credentials->resolve(credentials, api->token_ref, &token, err) < 0 ||
        (api->user_ref && credentials->resolve(credentials, api->user_ref, &pair, err) < 0))
        return -1;
    if (api->user_ref) {
        dsh_buf_putc(&pair, ':');
        dsh_buf_add(&pair, token.str);
        g_autofree char *encoded = g_base64_encode((const guchar *)pair.ptr, pair.len);

        dsh_buf_puts(header, "Authorization: Basic ");
        dsh_buf_puts(header, encoded);
        explicit_bzero(encoded, strlen(encoded));
    } else if (api->token_header) {
        dsh_buf_printf(header, "%s: ", api->token_header);
        dsh_buf_add(header, token.str);
    } else {
        dsh_url_add_query(url, DSH_LIST(api->token_param, token.ptr));
    }
    return 0;
}

static bool has_header(const char *const *headers, const char *header)
{
    for (; headers && *headers; headers++)
        if (g_ascii_strncasecmp(*headers, header, strcspn(header, ":") + 1) == 0)
            return true;
    return false;
}

static GPtrArray *list_headers(const dsh_api_call *call, const dsh_buf *authorization)
{
    const char *const *usual = DSH_LIST("Accept: application/json",
                                        call->body.len ? "Content-Type: application/json" : NULL);
    GPtrArray *headers = g_ptr_array_new();

    if (authorization->len)
        g_ptr_array_add(headers, authorization->ptr);
    for (; *usual; usual++)
        if (!has_header(call->headers, *usual))
            g_ptr_array_add(headers, (char *)*usual);
    for (const char *const *own = call->headers; own && *own; own++)
        g_ptr_array_add(headers, (char *)*own);
    g_ptr_array_add(headers, NULL);
    return headers;
}

/* It is filtered before the cut, which could leave a part of a secret that no filter knows. */
static void quote_answer(const dsh_api *api, dsh_str body, dsh_buf *quote)
{
    g_autofree char *valid = g_utf8_make_valid(body.len ? body.ptr : "", (gssize)body.len);
    bool is_json = dsh_json_check(dsh_str_of(valid), NULL) == 0;
    DSH_BUF(text);

    dsh_buf_add(&text, dsh_text_trim(dsh_str_of(valid)));
    if (!api->ctx || !text.len ||
        (is_json ? dsh_filter_json : dsh_filter_text)(api->ctx, DSH_TEXT_RESULT, &text, NULL) < 0)
        return;
    dsh_str start = dsh_text_head(text.str, MAX_QUOTED_BYTES);

    dsh_buf_printf(quote, ": %.*s%s", DSH_STR_ARG(start), start.len < text.len ? "…" : "");
}

int dsh_api_check_status(const dsh_api *api, const dsh_api_call *call,
                         const dsh_http_response *response, dsh_error *err)
{
    const char *name = name_of(api);
    int status = response->status;
    DSH_BUF(quote);

    if (status / 100 == 2)
        return 0;
    if (status == 429)
        return dsh_fail(err, "rate_limit",
                        "%s is limiting requests, and did nothing; try again in %ld s", name,
                        MAX(dsh_http_retry_after_ms(response->headers.str) / 1000, 1));
    /* The refusal of a token may show a part of it. */
    if (status != 401)
        quote_answer(api, response->body.str, &quote);
    if ((status == 401 || status == 403) && !api->token_ref)
        return dsh_fail(err, "unauthorized",
                        "%s wants a credential (status %d), and the row has no token_ref%s", name,
                        status, quote.ptr);
    if (status == 401 || status == 403)
        return dsh_fail(err, "unauthorized",
                        "%s refused the credential (status %d); the user can replace it with "
                        "`dshc auth set %s`%s",
                        name, status, api->token_ref, quote.ptr);
    if (status == 404)
        return dsh_fail(err, "not_found", "%s has no such item (status 404)%s", name, quote.ptr);
    bool unsure = status >= 500 && !dsh_api_only_reads(call);

    return dsh_fail(err, "bad_response", "%s answered with status %d%s%s", name, status,
                    unsure ? ", and may have made the change" : "", quote.ptr);
}

static int fail_unanswered_write(const dsh_api *api, dsh_error *err)
{
    if (!err)
        return -1;
    g_autofree char *cause = g_strdup(err->code);

    if (dsh_same(cause, DSH_E_CANCELLED))
        return dsh_fail(err, DSH_E_CANCELLED, "cancelled; the change may have been made");
    return dsh_fail(err, "outcome_unknown",
                    "%s may or may not have made the change (%s); read or search before trying "
                    "again",
                    name_of(api), cause);
}

static int read_answer(const dsh_api *api, const dsh_api_call *call, dsh_str body, dsh_buf *json,
                       dsh_error *err)
{
    body = body.len ? dsh_text_trim(body) : body;
    if (!body.len || dsh_json_check(body, NULL) == 0) {
        dsh_json_compact(json, body.len ? body : dsh_str_of("null"));
        return 0;
    }
    g_autoptr(cJSON) mended = dsh_json_parse_prose(body, NULL);

    if (mended)
        dsh_json_print(json, mended);
    else if (call->takes_text)
        dsh_jsonf(json, "%.*s", DSH_STR_ARG(body));
    else
        return dsh_fail(err, "bad_response", "the answer of %s is not valid JSON%s", name_of(api),
                        dsh_api_only_reads(call) ? "" : "; it may have made the change");
    return 0;
}

int dsh_api_send(const dsh_api *api, const dsh_api_call *call, dsh_buf *json, dsh_error *err)
{
    DSH_SECRET(authorization);
    DSH_SECRET(url);
    DSH_RESPONSE(own_response);
    dsh_http_response *response = call->response ?: &own_response;
    bool reads = dsh_api_only_reads(call);

    dsh_http_response_clear(response);
    *response = (dsh_http_response){.headers.str = {"", 0}, .body.str = {"", 0}};
    dsh_buf_printf(&url, "%s%s", api->base_url, call->target ?: "");
    if (dsh_url_add_path(&url, call->path, err) < 0)
        return -1;
    dsh_url_add_query(&url, call->query);
    if (authorize(api, &authorization, &url, err) < 0)
        return -1;
    g_autoptr(GPtrArray) headers = list_headers(call, &authorization);
    const dsh_http_request request = {
        .method = call->method,
        .url = url.ptr,
        .headers = (const char *const *)headers->pdata,
        .body = &call->body,
        .body_pieces = call->body.len ? 1 : 0,
        .timeout_ms = api->timeout_ms,
        .max_bytes = api->max_bytes,
        .cancel = call->cancel,
    };

    if (dsh_http_send_retrying(api->http, &request, reads, api->retries, response, err) < 0)
        return !reads && response->sent ? fail_unanswered_write(api, err) : -1;
    if ((api->check ?: dsh_api_check_status)(api, call, response, err) < 0)
        return -1;
    return read_answer(api, call, response->body.str, json, err);
}

int dsh_api_request(const dsh_api *api, const char *method, const char *const *path, dsh_str body,
                    dsh_cancel *cancel, dsh_buf *json, dsh_error *err)
{
    const dsh_api_call call = {.method = method, .path = path, .body = body, .cancel = cancel};

    return dsh_api_send(api, &call, json, err);
}
