#include <dsh/agent.h>
#include <dshtest.h>

static void until_logged(dsh_session *session, const char *type)
{
    while (session->latest(session, type, NULL) < 0)
        dsh_wait_fd(-1, 0, 5, NULL, NULL);
}

static void start_job(dsh_session *session, const char *args)
{
    const dsh_tools_v1 *tools = dsh_test_service(DSH_TOOLS_V1);
    DSH_CLEANUP(dsh_tool_request_clear)
    dsh_tool_request request = {.name = "bash", .args = dsh_str_of(args)};
    const dsh_tool_batch batch = {&request, 1, session, .caller = "model"};
    dsh_error err;

    dsh_assert_ok(tools->run(tools, &batch, &err), err);
    ck_assert_str_eq(request.error.message, "");
}

static dsh_session *boot(void)
{
    dsh_test_write("~/permissions.json", "{\"default\": \"danger-full-access\"}");
    dsh_test_boot("- include: base");
    return dsh_test_session();
}

DSH_TEST(a_finished_job_wakes_an_idle_agent)
{
    dsh_session *session = boot();
    DSH_BUF(message);

    start_job(session, DSH_JSON({"command": "exit 3", "background": true}));
    until_logged(session, "turn/end");
    session->latest(session, "agent/inbox/spliced", &message);
    dsh_assert_contains(message.ptr, "job-1 exited with code 3");
}

DSH_TEST(a_front_end_lists_and_kills_only_its_own_sessions_jobs)
{
    dsh_session *session = boot();
    const dsh_commands_v1 *commands = dsh_test_service(DSH_COMMANDS_V1);
    dsh_invocation own = {.session = session, .cancel = dsh_test_ctx()->stopping};
    dsh_invocation other = {.session = dsh_test_session(), .cancel = own.cancel};
    DSH_BUF(result);
    DSH_BUF(text);
    dsh_error err;

    start_job(session, DSH_JSON({"command": "sleep 999", "background": true}));
    ck_assert_int_lt(commands->run_line(commands, "/job kill job-1", &other, &result, NULL, &err),
                     0);
    ck_assert_str_eq(err.code, "job_not_found");
    dsh_assert_ok(commands->run_line(commands, "/job list", &own, &result, &text, &err), err);
    ck_assert_str_eq(text.ptr, "job-1 is running: sleep 999\n");
    dsh_buf_set_len(&result, 0);
    dsh_assert_ok(commands->run_line(commands, "/job kill job-1", &own, &result, NULL, &err), err);
    dsh_assert_contains(result.ptr, "\"killed\"");
    ck_assert_int_lt(session->latest(session, "turn/start", NULL), 0);
}
