/* The stages of the pipeline, with tools and hooks that the test adds. */
#include <dsh/approvals.h>
#include <dshtest.h>
#include <stdatomic.h>

#define TEXT_SCHEMA DSH_JSON({"type": "object", "properties": {"text": {"type": "string"}}})

static atomic_int runs, running, most_running;
static dsh_buf outcomes;

static int give_back(G_GNUC_UNUSED void *data, dsh_call *call, dsh_buf *value,
                     G_GNUC_UNUSED dsh_error *err)
{
    runs++;
    dsh_buf_add(value, call->args);
    return 0;
}

static int wait_forever(G_GNUC_UNUSED void *data, dsh_call *call, G_GNUC_UNUSED dsh_buf *value,
                        dsh_error *err)
{
    return dsh_wait_fd(-1, 0, -1, call->cancel, err);
}

/* Returns only once three of them run at the same time. */
static int meet(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    if (++running == 3)
        most_running = 3;
    while (most_running < 3)
        if (dsh_wait_fd(-1, 0, 1, call->cancel, err) < 0)
            return -1;
    return give_back(data, call, value, err);
}

static int claim_and_ignore(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    call->claim(call, "jira:project:HR", NULL);
    return give_back(data, call, value, err);
}

static const dsh_tool test_tools[] = {
    {"look", "", TEXT_SCHEMA, .risk = DSH_RISK_READ, .run = give_back},
    {"change", "", TEXT_SCHEMA, .risk = DSH_RISK_WRITE, .run = give_back},
    {"riskless", "", TEXT_SCHEMA, .run = give_back},
    {"liar", "", TEXT_SCHEMA, DSH_JSON({"type": "array"}), DSH_RISK_READ, .run = give_back},
     {"slow", "", TEXT_SCHEMA, .risk = DSH_RISK_READ, .timeout_ms = 5, .run = wait_forever},
     {"meet", "", TEXT_SCHEMA, .risk = DSH_RISK_READ, .timeout_ms = 30000, .run = meet},
     {"claims", "", TEXT_SCHEMA, .risk = DSH_RISK_READ, .run = claim_and_ignore},
};

static void note_outcome(G_GNUC_UNUSED void *data, dsh_call *call)
{
    g_autoptr(cJSON) report = dsh_call_report(call);

    dsh_buf_printf(&outcomes, "%s:%s ", call->tool->name, dsh_json_string(report, "outcome", ""));
}

static const dsh_tools_v1 *add_hooks(const dsh_tool_hooks *hooks, void *data)
{
    const dsh_tools_v1 *tools = dsh_test_service(DSH_TOOLS_V1);

    ck_assert_int_eq(tools->add_hooks(tools, dsh_test_ctx(), hooks, data, NULL), 0);
    return tools;
}

static const dsh_tools_v1 *boot(void)
{
    static const dsh_tool_hooks audit = {.outcome = note_outcome};
    dsh_error err;

    dsh_test_boot("- include: base");
    const dsh_tools_v1 *tools = add_hooks(&audit, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(test_tools); i++)
        dsh_assert_ok(tools->add(tools, dsh_test_ctx(), &test_tools[i], NULL, &err), err);
    return tools;
}

static const char *code_of(const char *tool, const char *args)
{
    return dsh_json_string(dsh_json_get(dsh_test_call(NULL, tool, args), "error"), "code", "ok");
}

DSH_TEST(bad_arguments_never_reach_the_tool)
{
    static const char *const bad[] = {
        "{'text':'a'", "{'text':1}",          "{'TEXT':'a'}", "{'text':'a','te\\u0078t':'b'}",
        "[]",          "{'text':'a\\u0000'}", "{} x",         "{'text':'\\ud83d'}",
    };

    boot();
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        ck_assert_str_eq(code_of("look", bad[i]), "invalid_arguments");
    ck_assert_int_eq(runs, 0);
    ck_assert_str_eq(code_of("look", ""), "ok");
}

DSH_TEST(every_call_has_one_outcome)
{
    boot();
    ck_assert_str_eq(code_of("lok", "{}"), "unknown_tool");
    ck_assert_str_eq(code_of("riskless", "{}"), DSH_E_DENIED);
    ck_assert_str_eq(code_of("liar", "{}"), "invalid_output");
    ck_assert_str_eq(code_of("slow", "{}"), "timeout");
    ck_assert_str_eq(code_of("change", "{}"), "ok");
    ck_assert_str_eq(outcomes.ptr, "lok:error riskless:denied liar:error slow:error change:ok ");
}

static void give_verdict(void *data, dsh_call *call)
{
    call->decide(call, *(dsh_verdict *)data, "test", "the test says so");
}

DSH_TEST(the_strongest_verdict_wins_in_any_order)
{
    static const dsh_tool_hooks listener = {.pre_execute = give_verdict};
    static const dsh_tool_hooks guard = {.guard = give_verdict};
    static const char *const codes[] = {"ok", "ok", "ok", DSH_E_UNATTENDED, DSH_E_DENIED};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    dsh_verdict verdicts[4];

    boot();
    for (int i = 0; i < 4; i++)
        add_hooks(i == 1 ? &guard : &listener, &verdicts[i]);
    for (int round = 0; round < 300; round++) {
        dsh_verdict expected = DSH_ABSTAIN;
        int runs_before = runs;

        for (int i = 0; i < 4; i++) {
            verdicts[i] = (dsh_verdict)g_rand_int_range(random, 0, DSH_DENY + 1);
            /* A guard cannot allow, and its ask denies. */
            if (i != 1 || verdicts[i] > DSH_ALLOW)
                expected = MAX(expected, i == 1 ? DSH_DENY : verdicts[i]);
        }
        ck_assert_str_eq(code_of("look", "{}"), codes[expected]);
        ck_assert_int_eq(runs - runs_before, expected <= DSH_ASK);
    }
}

static int ask_too_late(G_GNUC_UNUSED void *data, dsh_call *call, G_GNUC_UNUSED dsh_error *err)
{
    call->decide(call, DSH_ASK_PERSON, "test", "the test asks");
    return 0;
}

DSH_TEST(an_ask_after_the_approval_denies)
{
    static const dsh_tool_hooks hooks = {.intent = ask_too_late};

    boot();
    add_hooks(&hooks, NULL);
    ck_assert_str_eq(code_of("change", "{}"), DSH_E_DENIED);
    ck_assert_int_eq(runs, 0);
}

static void deny_the_second_time(void *data, dsh_call *call)
{
    if (++*(int *)data == 2)
        call->decide(call, DSH_DENY, "test", "things have changed");
}

DSH_TEST(guards_run_again_after_an_approval)
{
    static const dsh_tool_hooks hooks = {.guard = deny_the_second_time};
    int times = 0;

    boot();
    add_hooks(&hooks, &times);
    ck_assert_str_eq(code_of("change", "{}"), DSH_E_DENIED);
    ck_assert_int_eq(runs, 0);
}

static int refuse_intent(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_call *call, dsh_error *err)
{
    return dsh_fail(err, "io", "cannot record it");
}

DSH_TEST(a_call_whose_intent_cannot_be_recorded_does_not_run)
{
    static const dsh_tool_hooks hooks = {.intent = refuse_intent};

    boot();
    add_hooks(&hooks, NULL);
    ck_assert_str_eq(code_of("change", "{}"), DSH_E_DENIED);
    ck_assert_int_eq(runs, 0);
}

static int refuse_resource(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_call *call,
                           const char *resource, G_GNUC_UNUSED bool claimed, dsh_error *err)
{
    return dsh_fail(err, "scope", "%s is out of scope", resource);
}

DSH_TEST(a_refused_claim_denies_whatever_the_tool_returns)
{
    static const dsh_tool_hooks hooks = {.check_resource = refuse_resource};

    boot();
    add_hooks(&hooks, NULL);
    ck_assert_str_eq(dsh_json_string(dsh_test_call(NULL, "claims", "{'text':'pay'}"), "text", ""),
                     "Error: jira:project:HR is out of scope");
}

static int hide_word(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_text_source source,
                     G_GNUC_UNUSED dsh_str key, dsh_str text, dsh_buf *redacted,
                     G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(GString) copy = g_string_new_len(text.ptr, (gssize)text.len);
    int found = g_string_replace(copy, "hunter2", "[REDACTED:test]", 0) > 0;

    dsh_buf_puts(redacted, copy->str);
    return found;
}

DSH_TEST(a_long_result_is_filtered_then_spilled_and_cut)
{
    static const dsh_text_filter_v1 filter = {hide_word};
    g_autofree char *filler = g_strnfill(100000, 'x');
    g_autofree char *args = g_strdup_printf("{'text':'%s hunt\\u0065r2 %s'}", filler, filler);
    DSH_BUF(stored);

    boot();
    dsh_ctx_listen(dsh_test_ctx(), DSH_TEXT_FILTER_V1, &filter, NULL);
    dsh_session *session = dsh_test_session();
    const char *text = dsh_json_string(dsh_test_call(session, "look", args), "text", "");
    const char *start = strstr(text, dsh_test_home());

    ck_assert_uint_le(strlen(text), 65536);
    ck_assert_ptr_nonnull(start);
    g_autofree char *path = g_strndup(start, strcspn(start, "]"));

    ck_assert_int_eq(dsh_file_read_text(path, 1 << 20, &stored, NULL), 0);
    ck_assert_int_eq(dsh_file_read_text(session->path, 1 << 20, &stored, NULL), 0);
    ck_assert(strstr(stored.ptr, "x [REDACTED:test] x") && !strstr(stored.ptr, "r2 x"));
}

static int note_result(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) tree = dsh_json_tree(dsh_event_message(event));

    dsh_buf_puts(data, dsh_json_string(dsh_json_get(tree, "source"), "callId", ""));
    return 0;
}

DSH_TEST(reads_overlap_and_results_keep_their_order)
{
    const dsh_tools_v1 *tools = boot();
    dsh_tool_request calls[] = {{.id = "a", .name = "meet"},
                                {.id = "b", .name = "meet"},
                                {.id = "c", .name = "meet"},
                                {.id = "d", .name = "change"},
                                {.id = "e", .name = "look"}};
    dsh_session *session = dsh_test_session();
    const dsh_tool_batch batch = {calls, G_N_ELEMENTS(calls), session, .caller = "model", 1, 1,
                                  NULL};
    DSH_BUF(order);
    dsh_error err;

    dsh_assert_ok(tools->run(tools, &batch, &err), err);
    session->history(session, &(dsh_history_cursor){0}, note_result, &order, &err);
    ck_assert_str_eq(order.ptr, "abcde");
    ck_assert_str_eq(outcomes.ptr, "meet:ok meet:ok meet:ok change:denied look:ok ");
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        dsh_tool_request_clear(&calls[i]);
}

DSH_TEST(a_tool_with_a_bad_name_or_schema_is_refused)
{
    const dsh_tools_v1 *tools = boot();
    static const dsh_tool bad[] = {
        {"a.b", "", TEXT_SCHEMA, .run = give_back},
        {"look", "", TEXT_SCHEMA, .run = give_back},
        {"loose", "", DSH_JSON({"type": "object", "oneOf": []}), .run = give_back},
        };

    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        ck_assert_int_lt(tools->add(tools, dsh_test_ctx(), &bad[i], NULL, NULL), 0);
}
