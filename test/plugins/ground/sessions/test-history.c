/* Random appends and replacements, against a plain list, before and after a reopen. */
#include <dshtest.h>

static int collect(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) tree = dsh_json_tree(event->data);

    ck_assert_int_eq(dsh_json_int(tree, "own_seq", -1), event->seq);
    g_array_append_val(data, event->seq);
    return 0;
}

static void assert_history(dsh_session *session, dsh_history_cursor *cursor, GArray *seen,
                           const GArray *expected)
{
    while (session->history(session, cursor, collect, seen, NULL) > 0)
        g_array_set_size(seen, 0);
    ck_assert_uint_eq(seen->len, expected->len);
    ck_assert(!seen->len || memcmp(seen->data, expected->data, seen->len * sizeof(int64_t)) == 0);
}

static void append_at_random(dsh_session *session, GRand *random, GArray *expected)
{
    int64_t seq = session->next_seq(session);
    int kind = g_rand_int_range(random, 0, 10);
    g_autofree char *filler = g_strnfill(1U << g_rand_int_range(random, 0, 18), 'x');
    DSH_BUF(data);
    dsh_error err;

    dsh_jsonf(&data, "{'own_seq':%ld,\n'filler':%s}", seq, filler);
    if (kind < 4) {
        dsh_assert_ok(session->append(session, "test/other", data.str, &err), err);
        return;
    }
    int from = (int)expected->len, count = 0;

    if (kind == 9 && expected->len) {
        from = g_rand_int_range(random, 0, (int)expected->len);
        count = g_rand_int_range(random, 1, (int)expected->len - from + 1);
    }
    const int64_t *seqs = (int64_t *)expected->data;

    dsh_assert_ok(session->append_message(session, "user/message", data.str,
                                          count ? seqs[from] : -1,
                                          count ? seqs[from + count - 1] : -1, &err),
                  err);
    if (count)
        g_array_remove_range(expected, from, count);
    g_array_insert_val(expected, from, seq);
}

DSH_TEST(the_history_is_the_same_live_and_reopened)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) seen = g_array_new(false, false, sizeof(int64_t));
    dsh_history_cursor cursor = {0};

    dsh_test_boot("- insert: [{id: sessions, name: sessions}]");
    const dsh_sessions_v1 *sessions = dsh_test_service(DSH_SESSIONS_V1);
    dsh_session *session = sessions->create(sessions, dsh_str_of(DSH_JSON({"cwd": "/"})), NULL);
    g_autofree char *id = g_strdup(session->id);

    for (int round = 1; round <= 400; round++) {
        append_at_random(session, random, expected);
        if (round % 100 == 0) {
            session->release(session);
            session = sessions->open(sessions, id, true, NULL);
            cursor = (dsh_history_cursor){0};
            g_array_set_size(seen, 0);
        }
        assert_history(session, &cursor, seen, expected);
    }
    session->release(session);
}

DSH_TEST(an_event_that_would_damage_the_log_is_refused)
{
    dsh_test_boot("- insert: [{id: sessions, name: sessions}]");
    dsh_session *session = dsh_test_session();
    dsh_str empty = dsh_str_of("{}");

    ck_assert_int_lt(session->append(session, "a", dsh_str_of("{"), NULL), 0);
    ck_assert_int_lt(session->append(session, "a", dsh_str_of("[]"), NULL), 0);
    ck_assert_int_lt(session->append(session, "a", dsh_str_of("{\"a\":\"\xff\"}"), NULL), 0);
    ck_assert_int_lt(session->append(session, "a\"b", empty, NULL), 0);
    ck_assert_int_lt(session->append_message(session, "user/message", empty, 3, 4, NULL), 0);
    ck_assert_int_eq(session->next_seq(session), 0);
}
