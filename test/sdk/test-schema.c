/* The JSON Schema subset. */
#include <dshtest.h>

#define SUITE "/usr/share/json-schema-test-suite/tests/draft7/"

/* Returns how many cases it ran: none if the schema uses a keyword outside the subset. */
static int run_group(const cJSON *group)
{
    DSH_BUF(text);
    int count = 0;

    dsh_json_print(&text, dsh_json_get(group, "schema"));
    g_autoptr(cJSON) schema = dsh_schema_parse(text.ptr, NULL);

    DSH_JSON_EACH(test, schema ? dsh_json_get(group, "tests") : NULL) {
        bool valid = dsh_schema_check(schema, dsh_json_get(test, "data"), 0, NULL, NULL) == 0;

        ck_assert_msg(valid == dsh_json_bool(test, "valid", false), "%s: %s", text.ptr,
                      dsh_json_string(test, "description", ""));
        count++;
    }
    return count;
}

DSH_TEST(the_official_suite_passes_for_each_keyword_in_the_subset)
{
    static const char *const keywords[] = {
        "type",     "enum",     "const",       "properties", "required",  "additionalProperties",
        "items",    "minimum",  "maximum",     "minLength",  "maxLength", "pattern",
        "minItems", "maxItems", "uniqueItems", "anyOf",      "default",   "boolean_schema"};
    int total = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        g_autofree char *path = g_strconcat(SUITE, keywords[i], ".json", NULL);
        DSH_BUF(text);
        dsh_error err;
        int count = 0;

        dsh_assert_ok(dsh_file_read_text(path, 1 << 20, &text, &err), err);
        g_autoptr(cJSON) groups = dsh_json_parse_prose(text.str, &err);

        DSH_JSON_EACH(group, groups)
            count += run_group(group);
        ck_assert_msg(count > 0, "no case of %s ran", keywords[i]);
        total += count;
    }
    ck_assert_int_ge(total, 180);
}

/* Empty if the value is valid; else the pointer and the message. In both texts, ' stands for ". */
static const char *verdict(const char *schema_text, const char *value_text)
{
    static dsh_error err;
    g_autofree char *schema_json = g_strdelimit(g_strdup(schema_text), "'", '"');
    g_autofree char *value_json = g_strdelimit(g_strdup(value_text), "'", '"');
    g_autoptr(cJSON) schema = dsh_schema_parse(schema_json, &err);
    g_autoptr(cJSON) value = dsh_json_parse(dsh_str_of(value_json), NULL);
    DSH_BUF(where);

    ck_assert_ptr_nonnull(value);
    if (schema && dsh_schema_check(schema, value, DSH_SCHEMA_CLOSED, &where, &err) == 0)
        return "";
    dsh_error_prefix(&err, "%s ", where.ptr);
    return err.message;
}

DSH_TEST(a_schema_outside_the_subset_is_refused)
{
    dsh_assert_contains(verdict("{'items':{'oneOf':[]}}", "1"), "'oneOf' is not supported");
    dsh_assert_contains(verdict("{'minimum':'1'}", "1"), "wrong type");
    dsh_assert_contains(verdict("{'type':'int'}", "1"), "no JSON type");
    dsh_assert_contains(verdict("{'required':[1]}", "{}"), "must list names");
}

DSH_TEST(a_fault_names_its_place_but_not_its_value)
{
    const char *schema = "{'properties':{'deny':{'items':{'enum':['a']}}}}";

    ck_assert_str_eq(verdict(schema, "{'denny':1}"),
                     "/denny 'denny' is an unknown key; did you mean 'deny'?");
    ck_assert_str_eq(verdict(schema, "{'deny':['a','secret']}"),
                     "/deny/1 'deny[1]' must be one of \"a\"");
    dsh_assert_contains(verdict("{'pattern':'^a$'}", "'a\\n'"), "must match");
}

DSH_TEST(a_pattern_is_read_as_javascript_reads_it)
{
    const char *schema = "{'pattern':'^[\\\\w-.]+\\\\u0020\\\\d-\\\\\\\\u0020$'}";

    ck_assert_str_eq(verdict(schema, "'a-b.c 1-\\\\u0020'"), "");
    dsh_assert_contains(verdict(schema, "'a/b 1-\\\\u0020'"), "must match");
}

DSH_TEST(equality_is_exact_and_ignores_the_order_of_keys)
{
    dsh_assert_contains(verdict("{'const':5000000000000001}", "5000000000000002"), "must be");
    ck_assert_str_eq(verdict("{'const':{'a':0,'b':[1]}}", "{'b':[1.0],'a':-0}"), "");
    ck_assert_str_eq(verdict("{'uniqueItems':true}", "[[],{},'1',1,[1],{'1':1},null,1e999]"), "");
}

DSH_TEST(unique_items_copes_with_deep_and_long_arrays)
{
    g_autofree char *closing = g_strnfill(60, '}');
    DSH_BUF(deep);
    DSH_BUF(list);

    for (int i = 0; i < 60; i++)
        dsh_buf_puts(&deep, "{'a':");
    dsh_buf_printf(&list, "[%s1%s", deep.ptr, closing);
    for (int i = 0; i < 30000; i++)
        dsh_buf_printf(&list, ",%d", i);
    dsh_buf_printf(&list, ",%s1%s]", deep.ptr, closing);
    dsh_assert_contains(verdict("{'uniqueItems':true}", list.ptr), "'[30001]' repeats");
}
