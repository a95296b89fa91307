/* Each test loads the built plugin through the real host, and needs no key. */
#include <dshtest.h>

static void boot(void)
{
    dsh_test_boot_plugin("my-plugin", PLUGIN, "{'denied_tools':['write_file']}");
}

DSH_TEST(a_listed_tool_does_not_run)
{
    boot();
    const cJSON *outcome = dsh_test_call(NULL, "write_file", "{'path': 'a.txt', 'content': 'x'}");

    ck_assert_str_eq(dsh_test_error_code(outcome), "denied");
    ck_assert(!g_file_test("a.txt", G_FILE_TEST_EXISTS));
}

DSH_TEST(another_tool_does)
{
    boot();
    ck_assert_str_eq(dsh_test_error_code(dsh_test_call(NULL, "echo", "{'text': 'hi'}")), "");
}

DSH_TEST(a_listed_tool_is_not_offered)
{
    boot();
    const dsh_tools_v1 *tools = dsh_test_service(DSH_TOOLS_V1);
    DSH_BUF(offered);

    tools->offered(tools, dsh_test_session(), &offered);
    dsh_assert_contains(offered.ptr, "\"read_file\"");
    ck_assert_ptr_null(strstr(offered.ptr, "\"write_file\""));
}
