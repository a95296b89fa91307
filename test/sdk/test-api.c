/* Each way of paging, against the kit's server. */
#include <dshtest.h>

static const char *list(const char *url, dsh_api_paging paging)
{
    dsh_test_boot("- insert: [{id: http, name: http}]");
    const dsh_api api = {.http = dsh_test_service(DSH_HTTP_V1), .base_url = url};
    const dsh_api_call call = {.path = DSH_LIST("a"),
                               .query = DSH_LIST("no", NULL, "q", "x", "from", "5")};
    DSH_BUF(json);
    dsh_error err;

    return dsh_ctx_printf(dsh_test_ctx(), "%s",
                          dsh_api_list(&api, &call, &paging, &json, &err) < 0 ? err.message
                                                                              : json.ptr);
}

DSH_TEST(by_number_until_a_page_is_empty)
{
    dsh_test_serve(200, "[1]");
    dsh_test_serve(200, "[2]");
    ck_assert_str_eq(
        list(dsh_test_serve(200, "[]"), (dsh_api_paging){DSH_PAGE_BY_NUMBER, .param = "page"}),
        "{\"items\":[1,2],\"more\":false}");
    dsh_assert_contains(dsh_test_requests(), "GET /a?q=x&from=5&page=3 ");
}

DSH_TEST(by_offset_up_to_the_limit)
{
    const dsh_api_paging paging = {DSH_PAGE_BY_OFFSET, "r.0", .total = "n", .param = "at",
                                   .limit = 3};

    dsh_test_serve(200, "{'r': [[1, 2]], 'n': 4}");
    ck_assert_str_eq(list(dsh_test_serve(200, "{'r': [[3, 4]], 'n': 4}"), paging),
                     "{\"items\":[1,2,3],\"more\":true}");
    dsh_assert_contains(dsh_test_requests(), "GET /a?q=x&from=5&at=2 ");
}

DSH_TEST(a_link_gives_its_query_and_is_never_followed)
{
    const dsh_api_paging paging = {DSH_PAGE_BY_LINK, "v", .next = "@odata.nextLink"};

    dsh_test_serve(200, "{'v': [1], '@odata.nextLink': 'https://other.invalid/b?skip=1%2B1'}");
    ck_assert_str_eq(list(dsh_test_serve(200, "{'v': [2]}"), paging),
                     "{\"items\":[1,2],\"more\":false}");
    dsh_assert_contains(dsh_test_requests(), "GET /a?skip=1%2B1 ");
}

DSH_TEST(a_slip_in_the_place_of_the_items_is_no_empty_list)
{
    const char *told =
        list(dsh_test_serve(200, "{'items': [1]}"), (dsh_api_paging){.items = "itmes"});

    dsh_assert_contains(told, "no array at 'itmes'");
}

DSH_TEST(the_next_link_among_others)
{
    const char *headers =
        "x: y\nlink: <a?p=1>; rel=\"prev\", <a?p=3,4>; t=1; rel=\"next\", <z>; rel=last\n";
    g_autofree char *next = dsh_http_next_link(dsh_str_of(headers));

    ck_assert_str_eq(next, "a?p=3,4");
    ck_assert_ptr_null(dsh_http_next_link(dsh_str_of("link: <a>; rel=\"next-archive\"\n")));
}

DSH_TEST(from_the_position_that_the_call_gives)
{
    dsh_test_serve(200, "[1, 2]");
    list(dsh_test_serve(200, "[]"), (dsh_api_paging){DSH_PAGE_BY_OFFSET, .param = "from"});
    dsh_assert_contains(dsh_test_requests(), "GET /a?q=x&from=7 ");
}
