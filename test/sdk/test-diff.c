/* The line diff. */
#include <dshlib/diff.h>
#include <dshtest.h>
#include <stdlib.h>

enum {
    MOST_LINES = 40
};

/* Appends `before` with the diff applied. False if the diff does not fit it exactly. */
static bool apply(dsh_str before, dsh_str diff, dsh_buf *out)
{
    long old_done = 0, new_done = 0, old_end = 0, new_end = 0;
    dsh_str line, old;

    dsh_text_next_line(&diff, &line);
    dsh_text_next_line(&diff, &line);
    while (dsh_text_next_line(&diff, &line)) {
        if (*line.ptr == '@') {
            char *at;
            long old_start = strtol(line.ptr + 4, &at, 10), old_count = strtol(at + 1, &at, 10);
            long new_start = strtol(at + 2, &at, 10), new_count = strtol(at + 1, &at, 10);

            if (old_done != old_end || new_done != new_end)
                return false;
            for (; old_done < old_start - (old_count > 0); old_done++, new_done++)
                if (dsh_text_next_line(&before, &old))
                    dsh_buf_add(out, (dsh_str){old.ptr, old.len + 1});
            old_end = old_done + old_count;
            new_end = new_start - (new_count > 0) + new_count;
        } else if (*line.ptr != '\\') {
            dsh_str text = {line.ptr + 1, line.len - (diff.len && *diff.ptr == '\\')};

            if (*line.ptr != '+' &&
                (!dsh_text_next_line(&before, &old) ||
                 !dsh_str_equal(text, (dsh_str){old.ptr, (size_t)(before.ptr - old.ptr)})))
                return false;
            if (*line.ptr != '-')
                dsh_buf_add(out, text);
            old_done += *line.ptr != '+';
            new_done += *line.ptr != '-';
        }
    }
    dsh_buf_add(out, before);
    return old_done == old_end && new_done == new_end;
}

static size_t check_diff(dsh_str before, dsh_str after)
{
    DSH_BUF(diff);
    DSH_BUF(patched);
    dsh_diff_counts counts = dsh_diff_unified(&diff, "f", "f", before, after, SIZE_MAX);

    ck_assert_msg(apply(before, diff.str, &patched) && dsh_str_equal(patched.str, after),
                  "wrong diff:\n%.1000s", diff.ptr);
    return counts.added + counts.removed;
}

/* Each letter stands for a line. */
static size_t fewest_changes(const char *a, const char *b)
{
    size_t common[MOST_LINES + 1][MOST_LINES + 1] = {0}, n = strlen(a), m = strlen(b);

    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < m; j++)
            common[i + 1][j + 1] =
                a[i] == b[j] ? common[i][j] + 1 : MAX(common[i][j + 1], common[i + 1][j]);
    return n + m - 2 * common[n][m];
}

/* An "e" is an empty line, and a "z" one without an ending. */
static void add_lines(dsh_buf *text, const char *letters)
{
    for (; *letters; letters++)
        dsh_buf_printf(text, "%.*s%s", *letters != 'e', letters, *letters == 'z' ? "" : "\n");
}

DSH_TEST(the_format_is_unified)
{
    DSH_BUF(before);
    DSH_BUF(after);
    DSH_BUF(diff);

    add_lines(&before, "123456789abcdfz");
    add_lines(&after, "1234X6789abcdf");
    dsh_diff_unified(&diff, "f", "f", before.str, before.str, 1000);
    dsh_diff_unified(&diff, "f", "f", before.str, after.str, 1000);
    dsh_diff_unified(&diff, NULL, "a\nb", dsh_str_of(""), dsh_str_of("x\n"), 1000);
    ck_assert_str_eq(diff.ptr, "--- a/f\n+++ b/f\n"
                               "@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+X\n 6\n 7\n 8\n"
                               "@@ -12,4 +12,3 @@\n c\n d\n f\n-z\n\\ No newline at end of file\n"
                               "--- /dev/null\n+++ b/a?b\n@@ -0,0 +1,1 @@\n+x\n");
}

DSH_TEST(a_cut_diff_says_so_and_still_counts_everything)
{
    DSH_BUF(diff);
    dsh_diff_counts counts =
        dsh_diff_unified(&diff, "f", "f", dsh_str_of("a\n"), dsh_str_of("b\nc\nd\n"), 38);

    ck_assert_str_eq(diff.ptr, "--- a/f\n+++ b/f\n@@ -1,1 +1,3 @@\n-a\n+b\n"
                               "\\ 2 more lines of this diff are not shown\n");
    ck_assert(counts.added == 3 && counts.removed == 1);
}

DSH_TEST(random_diffs_apply_and_are_shortest)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);

    for (int round = 0; round < 4000; round++) {
        char letters[2][MOST_LINES + 1] = {0};
        size_t lengths[2] = {0};
        DSH_BUF(before);
        DSH_BUF(after);

        for (int left = g_rand_int_range(random, 0, MOST_LINES); left >= 0; left--) {
            char letter = (left ? "abce" : "abez")[g_rand_int(random) % 4];

            for (int side = 0; side < 2; side++)
                if (g_rand_int_range(random, 0, 2 + round % 30))
                    letters[side][lengths[side]++] = letter;
        }
        add_lines(&before, letters[0]);
        add_lines(&after, letters[1]);
        ck_assert_uint_eq(check_diff(before.str, after.str),
                          fewest_changes(letters[0], letters[1]));
    }
}

DSH_TEST(large_texts_get_a_right_diff_within_the_budget)
{
    DSH_BUF(before);
    DSH_BUF(edited);
    DSH_BUF(unrelated);

    for (int i = 0; i < 30000; i++) {
        dsh_buf_printf(&before, "line %d\n", i);
        dsh_buf_printf(&edited, "%s %d\n", i % 10 ? "line" : "edit", i);
        dsh_buf_printf(&unrelated, "%d\n", i);
    }
    ck_assert_uint_eq(check_diff(before.str, edited.str), 6000);
    ck_assert_uint_eq(check_diff(before.str, unrelated.str), 60000);
}
