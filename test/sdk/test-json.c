/* The gate, slices and the writer. */
#include <dshtest.h>
#include <math.h>

static void assert_refused(dsh_str text, const char *reason)
{
    /* A copy of the exact size, so that a sanitizer sees any read past the end. */
    g_autofree char *copy = g_memdup2(text.len ? text.ptr : " ", MAX(text.len, 1U));
    dsh_error err;

    ck_assert_msg(!dsh_json_parse((dsh_str){copy, text.len}, &err), "accepted %s", text.ptr);
    ck_assert_str_eq(err.code, "invalid_json");
    dsh_assert_contains(err.message, reason);
}

DSH_TEST(the_gate_refuses_what_cjson_would_misread)
{
    static const char *const rows[][2] = {
        {"\"ok.txt\\u0000/../x\"", "NUL"},
        {"{\"a\\u0000b\":1}", "NUL"},
        {"\"a\\uZZZZ\"", "malformed"},
        {"\"\\ud83d\"", "surrogate"},
        {"\"\\ude00\"", "surrogate"},
        {"\"\\ud83d\\u0041\"", "surrogate"},
        {"\"\\x41\"", "unknown escape"},
        {"\"\xFF\"", "UTF-8"},
        {"\"\xC0\xAF\"", "UTF-8"},
        {"\"\xED\xA0\x80\"", "UTF-8"},
        {"\"\xF4\x90\x80\x80\"", "UTF-8"},
        {"\"a\nb\"", "control"},
        {"\"a\x01\"", "control"},
        {"\x01 1", "expected a value"},
        {"01", "text follows"},
        {"[1.]", "digit"},
        {"[1e]", "exponent"},
        {"[+1]", "expected a value"},
        {"[NaN]", "expected a value"},
        {"{\"a\":1,\"a\":2}", "twice"},
        {"{\"a\":1,\"\\u0061\":2}", "twice"},
        {"{\"\\/\":1,\"/\":2}", "twice"},
        {"[{\"k\":{\"a\":1,\"a\":1}}]", "twice"},
        {"{} x", "text follows"},
        {"{}{}", "text follows"},
        {"[1,]", "expected a value"},
        {"{\"a\":1,}", "expected a key"},
        {"\xEF\xBB\xBF{}", "expected a value"},
        {"", "ends too early"},
        {"{\n\"a\": 1,\n\"b\" 2}", "3: "},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_refused(dsh_str_of(rows[i][0]), rows[i][1]);
    assert_refused((dsh_str){"{}\0x", 4}, "text follows");
    assert_refused((dsh_str){"\"a\0\"", 4}, "control");
}

DSH_TEST(every_truncation_of_a_document_is_refused)
{
    const char *text = "{\"a\":[-1.5e+3,true,null],\"\\ud83d\\ude00\":\"中\\n\",\"b\":{}}";

    ck_assert_int_eq(dsh_json_check(dsh_str_of(text), NULL), 0);
    for (size_t len = 0; len < strlen(text); len++)
        assert_refused((dsh_str){text, len}, "invalid JSON");
}

DSH_TEST(nesting_and_numbers_have_limits)
{
    g_autofree char *open = g_strnfill(100000, '['), *close = g_strnfill(DSH_JSON_MAX_DEPTH, ']');
    g_autofree char *deepest = g_strdup_printf("%.*s%s", DSH_JSON_MAX_DEPTH, open, close);
    g_autofree char *deeper = g_strdup_printf("[%s]", deepest), *digits = g_strnfill(64, '7');
    g_autoptr(cJSON) nested = dsh_json_parse(dsh_str_of(deepest), NULL);
    g_autoptr(cJSON) number = dsh_json_parse(dsh_str_of(digits + 1), NULL);

    ck_assert(nested && number->valuedouble > 7e62);
    assert_refused(dsh_str_of(deeper), "deeper");
    assert_refused(dsh_str_of(open), "deeper");
    assert_refused(dsh_str_of(digits), "longer");
}

DSH_TEST(a_duplicate_is_found_among_many_keys)
{
    DSH_BUF(text);
    int sum = 0;

    dsh_jsonf(&text, "{");
    for (int i = 0; i < 50000; i++)
        dsh_buf_printf(&text, "\"k%d\":1,", i);
    size_t len = text.len;

    dsh_jsonf(&text, "'last':1}");
    g_autoptr(cJSON) tree = dsh_json_parse(text.str, NULL);

    DSH_JSON_EACH(member, tree)
        sum += member->valueint;
    ck_assert_int_eq(sum, 50001);
    dsh_buf_set_len(&text, len);
    dsh_jsonf(&text, "'k3':1}");
    assert_refused(text.str, "twice");
}

DSH_TEST(lookups_respect_case_and_large_integers)
{
    dsh_str text = dsh_str_of(DSH_JSON({"PATH": "a", "path": "b", "n": 5000000000, "far": 1e999}));
    g_autoptr(cJSON) tree = dsh_json_parse(text, NULL);

    ck_assert_str_eq(dsh_json_string(tree, "path", NULL), "b");
    ck_assert(dsh_str_is(dsh_json_member(text, "path"), "\"b\""));
    ck_assert_ptr_null(dsh_json_get(tree, "Path"));
    ck_assert_int_eq(dsh_json_int(tree, "n", 0), 5000000000);
    ck_assert_int_eq(dsh_json_int(tree, "far", 0), INT64_C(1) << 53);
    ck_assert_int_eq(dsh_json_int(tree, "path", -1), -1);
}

DSH_TEST(numbers_are_passed_on_exactly)
{
    dsh_str text = dsh_str_of("{ \"id\": 9007199254740993, \"far\": 1e999 }");
    g_autoptr(cJSON) tree = dsh_json_parse(dsh_str_of("[5000000000000001,0.1]"), NULL);
    DSH_BUF(out);

    dsh_json_compact(&out, text);
    dsh_json_print(&out, tree);
    dsh_jsonf(&out, "%ld,%zu,%g", INT64_MIN, SIZE_MAX, NAN);
    ck_assert_str_eq(out.ptr, "{\"id\":9007199254740993,\"far\":1e999},[5000000000000001,0.1],"
                              "-9223372036854775808,18446744073709551615,null");
}

DSH_TEST(prose_is_repaired_but_structure_is_not)
{
    g_autoptr(cJSON) tree =
        dsh_json_parse_prose(dsh_str_of("\"a\xFF\\u0000\\ud83d \\ud83d\\ude00 \\\\u0000\""), NULL);

    ck_assert_str_eq(tree->valuestring, "a\uFFFD\uFFFD\uFFFD 😀 \\u0000");
    ck_assert_ptr_null(dsh_json_parse_prose(dsh_str_of("{\"a\":1,\"a\":2}"), NULL));
}

static void *refuse_at_line(void *data)
{
    int line = GPOINTER_TO_INT(data);
    g_autofree char *breaks = g_strnfill((size_t)line - 1, '\n');
    g_autofree char *text = g_strconcat(breaks, "[x]", NULL);
    dsh_error err;

    for (int i = 0; i < 2000; i++)
        if (dsh_json_parse(dsh_str_of(text), &err) ||
            g_ascii_strtoll(err.message, NULL, 10) != line)
            return NULL;
    return data;
}

DSH_TEST(each_thread_gets_its_own_error)
{
    pthread_t thread;
    void *result;

    ck_assert_int_eq(dsh_thread_start(&thread, refuse_at_line, GINT_TO_POINTER(3), NULL), 0);
    ck_assert_ptr_nonnull(refuse_at_line(GINT_TO_POINTER(7)));
    pthread_join(thread, &result);
    ck_assert_ptr_nonnull(result);
}

DSH_TEST(slices_keep_their_bytes)
{
    dsh_str text =
        dsh_str_of(" {\"a\" : \"}\\\"\\\\\",\n\"\\u0062\":[ 1, {\"a/b\":\n\"]\"},\n-2e+1 ] } ");
    dsh_str list = dsh_json_member(text, "b");
    g_autofree char *decoded = dsh_json_unquote(dsh_json_member(text, "a"));
    DSH_BUF(items);

    ck_assert_str_eq(decoded, "}\"\\");
    for (dsh_json_walk walk = {.rest = list}; dsh_json_next(&walk);)
        dsh_buf_printf(&items, "<%.*s>", DSH_STR_ARG(walk.value));
    ck_assert_str_eq(items.ptr, "<1><{\"a/b\":\n\"]\"}><-2e+1>");
    ck_assert_uint_eq(dsh_json_member(text, "a/b").len, 0);
    ck_assert_uint_eq(dsh_json_member(list, "").len, 0);
    ck_assert_ptr_null(dsh_json_unquote(list));
    ck_assert_int_eq(dsh_json_line_of(text, "/b/1/a~1b"), 2);
    ck_assert_int_eq(dsh_json_line_of(text, "/b/2"), 4);
    ck_assert_int_eq(dsh_json_line_of(text, "/b/9"), 2);
}

DSH_TEST(a_member_is_set_added_or_dropped)
{
    dsh_str object = dsh_str_of("{\"a\":1.0,\"b\":2}");
    DSH_BUF(out);

    dsh_json_with(&out, object, "b", dsh_str_of("[]"));
    dsh_json_with(&out, object, "a", dsh_str_of(""));
    dsh_json_with(&out, dsh_str_of(""), "c", dsh_str_of("3"));
    ck_assert_str_eq(out.ptr, "{\"a\":1.0,\"b\":[]},{\"b\":2},{\"c\":3}");
}

DSH_TEST(nothing_that_reads_as_a_line_break_is_written_raw)
{
    DSH_BUF(out);

    dsh_jsonf(&out, "%s", "\n\u2028\xC2\x85\x1B'");
    dsh_json_compact(&out, dsh_str_of("[ \"\\\\\u2029 中\\\"\" ]"));
    ck_assert_str_eq(out.ptr, "\"\\n\\u2028\\u0085\\u001b'\",[\"\\\\\\u2029 中\\\"\"]");
}

static void add_random_bytes(GRand *random, dsh_buf *bytes)
{
    static const char *const pieces[] = {"\"", "\\",     "\n",  "中",
                                         "😀",  "\u2028", "\\u", "plain ASCII text"};

    for (int count = g_rand_int_range(random, 0, 40); count > 0; count--) {
        if (g_rand_int_range(random, 0, 4))
            dsh_buf_puts(bytes, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
        else
            dsh_buf_putc(bytes, (char)g_rand_int(random));
    }
}

DSH_TEST(any_bytes_are_written_as_valid_json_and_read_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 5000; round++) {
        DSH_BUF(bytes);
        DSH_BUF(json);
        DSH_BUF(pretty);
        DSH_BUF(compact);
        double number = g_rand_double(random) * (round % 2 ? 1e300 : 1e3);

        add_random_bytes(random, &bytes);
        dsh_jsonf(&json, "{'text':%.*s,'more':[{},%i],'number':%g}", DSH_STR_ARG(bytes), true,
                  number);
        g_autoptr(cJSON) tree = dsh_json_parse(json.str, NULL);
        g_autofree char *expected = g_utf8_make_valid(bytes.ptr, (gssize)bytes.len);
        g_autofree char *unquoted = dsh_json_unquote(dsh_json_member(json.str, "text"));

        ck_assert_pstr_eq(unquoted, expected);
        ck_assert_pstr_eq(dsh_json_string(tree, "text", NULL), expected);
        ck_assert(dsh_json_get(tree, "number")->valuedouble == number && !strchr(json.ptr, '\n'));
        dsh_json_pretty(&pretty, json.str);
        dsh_json_compact(&compact, pretty.str);
        ck_assert_str_eq(compact.ptr, json.ptr);

        /* Whatever the gate lets through after damage, cJSON must be able to read. */
        json.ptr[g_rand_int(random) % json.len] = (char)g_rand_int(random);
        g_autoptr(cJSON) damaged = dsh_json_parse(json.str, NULL);

        ck_assert((damaged != NULL) == (dsh_json_check(json.str, NULL) == 0));
    }
}
