/* In-process sites, and the checks that every request passes. */
#include <dsh/http.h>
#include <dshtest.h>

static int serve_echo(G_GNUC_UNUSED void *data, const dsh_http_request *request,
                      dsh_http_response *response, G_GNUC_UNUSED dsh_error *err)
{
    response->status = 200;
    dsh_buf_printf(&response->body, "%s %s", request->method, request->url);
    return 0;
}

static void boot_site(void)
{
    static const dsh_http_site_v1 site = {serve_echo};
    dsh_error err;

    dsh_test_boot("- insert: [{id: http, name: http}]");
    dsh_ctx *ctx = dsh_test_ctx();

    dsh_assert_ok(ctx->add_hook(ctx, DSH_HTTP_SITE_V1, "echo.invalid", &site, NULL, &err), err);
}

/* `expected` is the body, or the code of the failure. */
static void assert_gives(const dsh_http_request *request, const char *expected)
{
    const dsh_http_v1 *http = dsh_test_service(DSH_HTTP_V1);
    dsh_http_response response = {0};
    dsh_error err;
    int result = http->send(http, request, &response, &err);

    ck_assert_str_eq(result < 0 ? err.code : response.body.ptr, expected);
    dsh_buf_free(&response.headers);
    dsh_buf_free(&response.body);
}

static int collect(void *data, G_GNUC_UNUSED const dsh_http_response *response, dsh_str bytes,
                   G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(data, bytes);
    return 0;
}

DSH_TEST(a_site_answers_as_a_server_would)
{
    const char *url = "https://Echo.invalid/a";
    DSH_BUF(taken);

    boot_site();
    assert_gives(&(dsh_http_request){.url = url}, "GET https://Echo.invalid/a");
    assert_gives(&(dsh_http_request){.url = url, .max_bytes = 5}, "too_large");
    assert_gives(&(dsh_http_request){.url = url, .on_data = collect, .data = &taken}, "");
    ck_assert_str_eq(taken.ptr, "GET https://Echo.invalid/a");
}

DSH_TEST(a_bad_request_is_sent_nowhere)
{
    const char *url = "https://echo.invalid";

    boot_site();
    assert_gives(&(dsh_http_request){.url = "https://other.invalid"}, "bad_request");
    assert_gives(&(dsh_http_request){.url = "ftp://echo.invalid"}, "bad_request");
    assert_gives(&(dsh_http_request){.url = url, .method = "GET /x"}, "bad_request");
    assert_gives(&(dsh_http_request){.url = url, .headers = DSH_LIST("A: b\r\nC: d")},
                 "bad_request");
}
