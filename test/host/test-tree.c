/* Starting, changing and stopping rows. */
#include <dshtest.h>
#include <poll.h>
#include <stdatomic.h>

#define ROW(id, plugin, more) "- insert: [{id: " id ", name: " FIXTURES "/" plugin ".so" more "}]\n"
#define PAIR(word) ROW("c", "consumer", "") ROW("p", "provider", ", config: {word: " word "}")

static void assert_journal(const char *expected)
{
    DSH_BUF(journal);

    dsh_file_read_text("journal", 4096, &journal, NULL);
    ck_assert_str_eq(journal.ptr, expected);
    remove("journal");
}

static void assert_refused(const char *layer, const char *message)
{
    dsh_error err;

    ck_assert_int_lt(dsh_test_try_boot(layer, &err), 0);
    dsh_assert_contains(err.message, message);
}

DSH_TEST(rows_start_by_need_and_stop_in_reverse)
{
    dsh_test_boot(PAIR("hi"));
    assert_journal("+p.1 +p.2 +c.hi ");
    dsh_test_stop();
    assert_journal("-c.hi -p.2 -p.1 ");
}

DSH_TEST(a_failed_start_is_undone)
{
    assert_refused(ROW("c", "consumer", "") ROW("p", "provider", ", config: {fail: true}"),
                   "row 'p': told to fail");
    assert_journal("+p.1 +p.2 -p.2 -p.1 ");
}

DSH_TEST(errors_name_the_rows)
{
    assert_refused(ROW("c", "consumer", ""),
                   "row 'c': it needs test.word/1, which no row provides");
    assert_refused(PAIR("a") "- {id: p, disabled: true}", "(not running: p)");
    assert_refused(PAIR("a") ROW("q", "provider", ""), "rows 'p' and 'q' both provide test.word/1");
    assert_refused(ROW("c", "consumer", "") ROW("o", "circular", ""), "cycle: 'c' -> 'o' -> 'c'");
    assert_refused(ROW("f", "future", ""), "future.so is built for ABI revision 99, and this dshc "
                                           "has revision 1");
    assert_refused(ROW("m", "missing", ""), "test.yml:1: there is no library");
}

DSH_TEST(an_optional_row_may_fail_but_a_critical_one_may_not_be_optional)
{
    dsh_test_boot(ROW("c", "consumer", ", optional: true") ROW("m", "missing", ", optional: true"));
    assert_refused("- include: base\n" ROW("w", "write-limit", ", optional: true"),
                   "is critical, so its row cannot have 'optional'");
    assert_refused("- include: base\n" ROW("w", "write-limit", ", for: [web]"),
                   "is critical, so its row cannot have 'for'");
    assert_refused("- include: base\n- {id: approvals, for: [web]}", "cannot have 'for'");
}

DSH_TEST(a_reload_restarts_changed_rows_and_their_dependants)
{
    dsh_error err;

    dsh_test_boot(PAIR("one"));
    assert_journal("+p.1 +p.2 +c.one ");
    dsh_assert_ok(dsh_test_reload("# only a comment is new\n" PAIR("one"), &err), err);
    assert_journal("");
    dsh_assert_ok(dsh_test_reload(PAIR("two"), &err), err);
    assert_journal("+p.1 +p.2 +c.two -c.one -p.2 -p.1 ");
    ck_assert_str_eq(dsh_test_service("test.word/1"), "two");
}

DSH_TEST(a_failed_reload_keeps_the_old_rows)
{
    dsh_error err;

    dsh_test_boot(PAIR("one"));
    ck_assert_int_lt(dsh_test_reload(PAIR("two") "- {id: p, set: {fail: true}}", &err), 0);
    ck_assert_int_lt(dsh_test_reload("- insert: [", &err), 0);
    ck_assert_str_eq(dsh_test_service("test.word/1"), "one");
    assert_journal("+p.1 +p.2 +c.one +p.1 +p.2 -p.2 -p.1 ");
}

DSH_TEST(a_reload_refuses_to_restart_a_row_in_use)
{
    dsh_error err;

    dsh_test_boot("- include: base");
    ck_assert_int_lt(dsh_test_reload("- include: base\n- {id: tools, set: {timeout_ms: 5}}", &err),
                     0);
    dsh_assert_contains(err.message, "would restart row 'agent'");
}

DSH_TEST(a_row_stays_loaded_while_a_call_holds_it)
{
    dsh_error err;

    dsh_test_boot(ROW("p", "provider", ""));
    dsh_hooks *held = dsh_test_ctx()->hooks(dsh_test_ctx(), "test.word/1", NULL);

    dsh_assert_ok(dsh_test_reload("", &err), err);
    ck_assert(held->items->stopping->fired(held->items->stopping));
    ck_assert_str_eq(held->items->table, "usual");
    assert_journal("+p.1 +p.2 ");
    held->release(held);
    dsh_test_stop();
    assert_journal("-p.2 -p.1 ");
}

struct caller {
    const dsh_tools_v1 *tools;
    atomic_bool stop;
    atomic_int calls, allowed;
};

static void *keep_calling(void *data)
{
    struct caller *caller = data;

    while (!caller->stop) {
        DSH_CLEANUP(dsh_tool_request_clear)
        dsh_tool_request call = {.name = "write_file",
                                 .args =
                                     dsh_str_of(DSH_JSON({"path": "a", "content": "too long"}))};
        const dsh_tool_batch batch = {&call, 1, NULL, dsh_test_space(), "test", .cancel = NULL};

        caller->tools->run(caller->tools, &batch, NULL);
        caller->allowed += !strstr(call.error.message, "the limit is");
        caller->calls++;
    }
    return NULL;
}

DSH_TEST(no_call_slips_between_a_guard_and_its_replacement)
{
    static const char *const layers[] = {
        "- include: base\n" ROW("w", "write-limit", ", config: {max_bytes: 1}"),
        "- include: base\n" ROW("x", "write-limit", ", config: {max_bytes: 2}"),
    };
    pthread_t thread;
    dsh_error err;

    dsh_test_boot(layers[0]);
    struct caller caller = {.tools = dsh_test_service(DSH_TOOLS_V1)};

    dsh_assert_ok(dsh_thread_start(&thread, keep_calling, &caller, &err), err);
    for (int cycle = 1; cycle <= 1000 || !caller.calls; cycle++)
        dsh_assert_ok(dsh_test_reload(layers[cycle % 2], &err), err);
    caller.stop = true;
    pthread_join(thread, NULL);
    ck_assert_int_eq(caller.allowed, 0);
}

DSH_TEST(a_token_fires_with_either_parent_or_at_its_deadline)
{
    dsh_test_boot("");
    dsh_cancel *root = dsh_test_ctx()->stopping;
    g_autoptr(dsh_cancel) other = root->child(root, NULL, 0);
    g_autoptr(dsh_cancel) both = root->child(root, other, 0);
    g_autoptr(dsh_cancel) timed = root->child(root, NULL, 1);
    g_autoptr(dsh_cancel) below_timed = timed->child(timed, NULL, 0);
    struct pollfd watched = {both->fd(both), POLLIN, 0};
    dsh_error err;

    ck_assert_int_eq(poll(&watched, 1, 0), 0);
    other->fire(other);
    ck_assert_int_eq(poll(&watched, 1, -1), 1);
    ck_assert(both->fired(both) && !both->timed_out(both) && !root->fired(root));
    ck_assert_int_lt(dsh_wait_fd(-1, 0, -1, below_timed, &err), 0);
    ck_assert_str_eq(err.code, "timeout");
}
