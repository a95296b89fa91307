/* Each test loads the built plugin through the real host, and needs no key. */
#include <dshtest.h>

static void boot_with_answer(int status, const char *body)
{
    setenv("TEST_TOKEN", "made-up-token-1234", true);
    dsh_test_boot_plugin("my-plugin", PLUGIN, "{'base_url':%s,'token_ref':'TEST_TOKEN'}",
                         dsh_test_serve(status, body));
}

DSH_TEST(it_gets_an_item_with_the_credential)
{
    boot_with_answer(200, "{'title': 'First'}");
    const cJSON *outcome = dsh_test_call(NULL, "my_plugin_lookup", "{'id': '42'}");

    dsh_assert_contains(dsh_json_string(outcome, "text", ""), "\"title\":\"First\"");
    dsh_assert_contains(dsh_test_requests(), "GET /items/42 ");
    dsh_assert_contains(dsh_test_requests(), "Authorization: Bearer made-up-token-1234");
}

DSH_TEST(an_id_cannot_reach_another_path)
{
    boot_with_answer(404, "");
    const cJSON *outcome = dsh_test_call(NULL, "my_plugin_lookup", "{'id': '../admin?all'}");

    ck_assert_str_eq(dsh_test_error_code(outcome), "not_found");
    dsh_assert_contains(dsh_test_requests(), "GET /items/..%2Fadmin%3Fall ");
}

DSH_TEST(an_answer_of_the_wrong_shape_is_an_error)
{
    boot_with_answer(200, "[]");
    const cJSON *outcome = dsh_test_call(NULL, "my_plugin_lookup", "{'id': '42'}");

    ck_assert_str_eq(dsh_test_error_code(outcome), "invalid_output");
}

DSH_TEST(it_stops_waiting_when_told_to)
{
    boot_with_answer(0, NULL);
    const cJSON *outcome = dsh_test_call_for(200, NULL, "my_plugin_lookup", "{'id': '42'}");

    ck_assert_str_eq(dsh_test_error_code(outcome), "timeout");
}
