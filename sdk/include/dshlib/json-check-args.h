/* Refuses, at compile time, an argument that no JSON template can take. printf's own check lets any
 * pointer through for %p, which takes a dsh_str here. */
#ifndef DSHLIB_JSON_CHECK_ARGS_H
#define DSHLIB_JSON_CHECK_ARGS_H

#include <dsh/base.h>

#if defined __clang__ || defined __cplusplus
/* Only GCC's C lets a transparent union have members of different sizes. */
#define DSH_JSON_CHECK_ARGS(...) (void)0
#else
/* If the compiler points here: write a cJSON value with dsh_json_put or dsh_json_print. */
typedef union __attribute__((transparent_union)) dsh_json_arg {
    const dsh_str *json;
    const dsh_buf *buffer;
    const char *text;
    const signed char *signed_text;
    const unsigned char *unsigned_text;
    bool flag;
    char character;
    signed char i8;
    unsigned char u8;
    short i16;
    unsigned short u16;
    int i32;
    unsigned u32;
    long i64;
    unsigned long u64;
    long long longest;
    unsigned long long unsigned_longest;
    float single;
    double real;
} dsh_json_arg;

#define DSH_JSON_TIMES_8(x) x, x, x, x, x, x, x, x
#define DSH_JSON_TIMES_24(x) DSH_JSON_TIMES_8(x), DSH_JSON_TIMES_8(x), DSH_JSON_TIMES_8(x)
/* It is never called. */
int dsh_json_template_takes_only_text_numbers_and_dsh_str(DSH_JSON_TIMES_24(dsh_json_arg), ...);
#define DSH_JSON_CHECK_ARGS(...)                                                    \
    (void)sizeof dsh_json_template_takes_only_text_numbers_and_dsh_str(__VA_ARGS__, \
                                                                       DSH_JSON_TIMES_24(0))
#endif

#endif
