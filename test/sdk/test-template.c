/* Every form of printf in a JSON template. */
#include <dshtest.h>
#include <limits.h>
#include <math.h>

#define assert_writes(expected, ...)                        \
    ({                                                      \
        DSH_BUF(out);                                       \
        dsh_jsonf(&out, __VA_ARGS__);                       \
        ck_assert_str_eq(out.ptr, expected);                \
        ck_assert_int_eq(dsh_json_check(out.str, NULL), 0); \
    })

DSH_TEST(numbers_of_every_size_and_form)
{
    assert_writes("[3.14,2.500000,1.0e+03,0.1,null]", "[%.2f,%f,%.1e,%G,%.2f]", 3.14159, 2.5, 1e3,
                  0.1, NAN);
    assert_writes("[4294967295,18446744073709551615,-1,-2,255]", "[%u,%llu,%zd,%jd,%hhu]", UINT_MAX,
                  ULLONG_MAX, (ssize_t)-1, (intmax_t)-2, 511);
    assert_writes("[7,7,7,2,1.25,5]", "[%05d,%+d,%*d,%.0f,%.*f,%li]", 7, 7, 4, 7, 2.0, 2, 1.25, 5L);
}

DSH_TEST(what_json_has_no_number_for_is_a_string)
{
    assert_writes("[\"00ff\",\"\\\"\",\"ab\",\"é\"]", "[%04x,%c,%.2s,%lc]", 255, '"', "abc", 0xE9);
}

DSH_TEST(a_conversion_between_quotes_adds_to_the_string)
{
    assert_writes("{\"a\\\"-007\":\"5.0% \\n\",\"b\":true}", "{'%s-%03d':'%.1f%% %s','b':%i}",
                  "a\"", 7, 5.0, "\n", 1);
}

DSH_TEST(arguments_by_position)
{
    assert_writes("[\"a\",1.5,2,\"a\"]", "[%3$s,%1$g,%2$d,%3$s]", 1.5, 2, "a");
}
