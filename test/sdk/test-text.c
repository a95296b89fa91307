/* Text for terminals, cutting, errors and descriptors. */
#include <dshtest.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

DSH_TEST(controls_become_visible)
{
    static const char *const rows[][2] = {
        {"a\tb\n你好 😀", "a\tb\n你好 😀"},
        {"\x1B[?1049h", "^[[?1049h"},
        {"\x1B]52;c;eA==\a", "^[]52;c;eA==^G"},
        {"safe\rrm\b\x7F", "safe^Mrm^H^?"},
        {"\xC2\x9B"
         "2J",
         "<U+009B>2J"},
        {"\xE2\x80\xAE"
         "cba\xE2\x80\xAC",
         "<U+202E>cba<U+202C>"},
        {"\x9B\xE4\xB8", "\uFFFD\uFFFD\uFFFD"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        DSH_BUF(shown);

        dsh_text_inert(&shown, dsh_str_of(rows[i][0]));
        ck_assert_str_eq(shown.ptr, rows[i][1]);
    }
}

DSH_TEST(any_bytes_become_inert_text)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);

    for (int round = 0; round < 3000; round++) {
        char bytes[24];
        bool has_control = false;
        DSH_BUF(shown);
        DSH_BUF(again);

        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)g_rand_int(random);
        dsh_text_inert(&shown, (dsh_str){bytes, sizeof bytes});
        ck_assert(g_utf8_validate_len(shown.ptr, shown.len, NULL));
        for (const char *at = shown.ptr; *at; at = g_utf8_next_char(at))
            has_control |= *at != '\n' && *at != '\t' && g_unichar_iscntrl(g_utf8_get_char(at));
        ck_assert(!has_control);
        dsh_text_inert(&again, shown.str);
        ck_assert_str_eq(again.ptr, shown.ptr);
    }
}

DSH_TEST(cuts_keep_as_many_whole_characters_as_fit)
{
    dsh_str text = dsh_str_of("a😀中é");
    static const size_t heads[] = {0, 1, 1, 1, 1, 5, 5, 5, 8, 8, 10, 10};
    static const size_t tails[] = {0, 0, 2, 2, 2, 5, 5, 5, 5, 9, 10, 10};

    for (size_t max = 0; max < G_N_ELEMENTS(heads); max++) {
        dsh_str tail = dsh_text_tail(text, max);

        ck_assert_uint_eq(dsh_text_head(text, max).len, heads[max]);
        ck_assert_uint_eq(tail.len, tails[max]);
        ck_assert_ptr_eq(tail.ptr + tail.len, text.ptr + text.len);
    }
}

DSH_TEST(lines_split_on_lf_only)
{
    dsh_str rest = dsh_str_of("a\r\n\nb\u2028c");
    DSH_BUF(lines);

    ck_assert_int_eq(dsh_text_line_at(rest, 4), 3);
    for (dsh_str line; dsh_text_next_line(&rest, &line);)
        dsh_buf_printf(&lines, "<%.*s>", DSH_STR_ARG(line));
    ck_assert_str_eq(lines.ptr, "<a\r><><b\u2028c>");
}

DSH_TEST(a_long_error_is_cut_between_characters)
{
    DSH_BUF(text);
    dsh_error err;

    while (text.len < 2 * sizeof err.message)
        dsh_buf_puts(&text, "中");
    dsh_error_set(&err, "io", "%s", text.ptr);
    dsh_error_prefix(&err, "ab");
    ck_assert(g_str_has_prefix(err.message, "ab中") && g_utf8_validate(err.message, -1, NULL));
}

DSH_TEST(the_nearest_name_is_suggested)
{
    DSH_BUF(hints);

    dsh_text_suggest(&hints, "denny", DSH_LIST("allow", "deny"), 2);
    dsh_text_suggest(&hints, "colour", DSH_LIST("allow", "deny"), 2);
    ck_assert_str_eq(hints.ptr, "; did you mean 'deny'?; use one of: allow, deny");
}

DSH_TEST(reading_stops_one_byte_past_its_limit)
{
    g_autofree char *text = g_strnfill(10000, 'x');
    DSH_BUF(whole);
    DSH_BUF(part);

    dsh_test_write("file", text);
    DSH_FD(fd) = open("file", O_RDONLY);

    ck_assert_int_eq(dsh_fd_read(fd, 10000, &whole), 0);
    ck_assert_str_eq(whole.ptr, text);
    lseek(fd, 0, SEEK_SET);
    ck_assert(dsh_fd_read(fd, 5000, &part) < 0 && errno == EFBIG);
    ck_assert_uint_eq(part.len, 5001);
    ck_assert_int_eq(dsh_wait_fd(fd, POLLIN, INT64_MAX, NULL, NULL), 1);
}
