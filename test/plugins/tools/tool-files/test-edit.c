/* Replacing text in bytes. */
#include "edit.h"
#include <dshtest.h>

/* The result, or the error's code and message. */
static const char *edited(const char *text, const char *old, const char *new, bool all)
{
    static char result[4000];
    DSH_BUF(out);
    dsh_error err;

    if (edit_apply(&(struct edit){dsh_str_of(old), dsh_str_of(new), all}, dsh_str_of(text), 1000,
                   &out, &err) < 0)
        snprintf(result, sizeof result, "%s: %s", err.code, err.message);
    else
        g_strlcpy(result, out.ptr, sizeof result);
    return result;
}

DSH_TEST(new_lines_end_as_their_neighbours_do)
{
    static const char *const rows[][4] = {
        {"a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n"},
        {"a\r\nb", "b", "b\nc\n", "a\r\nb\r\nc\r\n"},
        {"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
        {"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"},
        {"a\r\nb\nc\r\n", "b", "b\nx", "a\r\nb\nx\nc\r\n"},
        {"a\r\nb\r\n", "\nb", "", "a\r\n"},
        {"a\rb\n", "b", "c", "a\rc\n"},
        {"a", "a", "a\r\nb", "a\r\nb"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        ck_assert_str_eq(edited(rows[i][0], rows[i][1], rows[i][2], false), rows[i][3]);
}

DSH_TEST(a_refusal_shows_the_candidates)
{
    const char *text = "if (a)\r\n\treturn 1;\r\nif (b)\r\n\treturn 1;\r\n";

    dsh_assert_contains(edited(text, "if (b)\n    return 1;", "", false),
                        "copy it exactly:\n3\tif (b)\n4\t\treturn 1;");
    dsh_assert_contains(edited(text, "return 1;", "", false),
                        "It is at:\n2\t\treturn 1;\n4\t\treturn 1;");
    dsh_assert_contains(edited(text, "if (b)\n\tbreak;", "", false), "is like:\n3\tif (b)");
    dsh_assert_contains(edited(text, "  ", "", false), "no_match");
    dsh_assert_contains(edited("aaa", "aa", "b", false), "ambiguous_match");
    dsh_assert_contains(edited("a", "a", "a", false), "no_change");
}

DSH_TEST(a_result_past_the_limit_is_refused)
{
    g_autofree char *many = g_strnfill(100, 'a');

    dsh_assert_contains(edited(many, "a", many, true), "too_large");
}

static GString *random_text(GRand *random, int least, int most)
{
    static const char *const pieces[] = {"a", "b", "\n", "\n", "\t", "\xE9", "中"};
    GString *text = g_string_new("");

    for (int count = g_rand_int_range(random, least, most); count > 0; count--)
        g_string_append(text, pieces[g_rand_int(random) % G_N_ELEMENTS(pieces)]);
    return text;
}

DSH_TEST(random_edits_agree_with_a_plain_replace_under_either_line_ending)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int applied = 0;

    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text =
            g_string_append(random_text(random, 0, 30), round % 2 ? "\n" : "\nb");
        g_autoptr(GString) old = random_text(random, 1, 4);
        g_autoptr(GString) new = random_text(random, 0, 6);
        g_autoptr(GString) expected = g_string_new(text->str);

        if (!g_string_replace(expected, old->str, new->str, 0)) {
            dsh_assert_contains(edited(text->str, old->str, new->str, true), "no_match");
        } else if (!g_string_equal(old, new)) {
            ck_assert_str_eq(edited(text->str, old->str, new->str, true), expected->str);
            g_string_replace(text, "\n", "\r\n", 0);
            g_string_replace(expected, "\n", "\r\n", 0);
            ck_assert_str_eq(edited(text->str, old->str, new->str, true), expected->str);
            applied++;
        }
    }
    ck_assert_int_gt(applied, 1000);
}
