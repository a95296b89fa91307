/* Refuses, at compile time, an argument that a JSON template would misread. printf's own check lets
 * any pointer through for %p, which takes a dsh_str here.
 *
 * The arguments go to a function that is never called, whose parameters' types follow from the
 * template. A macro for each argument would be simpler, but would cut `&(dsh_str){p, n}` in two. */
#ifndef DSHLIB_JSON_CHECK_ARGS_H
#define DSHLIB_JSON_CHECK_ARGS_H

#include <dsh/base.h>

#ifdef __cplusplus
#define DSH_JSON_CHECK_ARGS(...) (void)0
#else
/* If the compiler points here: %p takes a pointer to a dsh_str or a dsh_buf. Write a string with
 * %s, and a cJSON value with dsh_json_put or dsh_json_print. */
typedef union __attribute__((transparent_union)) dsh_json_needs_a_dsh_str_pointer {
    const dsh_str *json;
    const dsh_buf *buffer;
} dsh_json_needs_a_dsh_str_pointer;

typedef union __attribute__((transparent_union)) dsh_json_needs_text_or_a_number {
    const dsh_str *json;
    const dsh_buf *buffer;
    const char *text;
    const signed char *signed_text;
    const unsigned char *unsigned_text;
    long i64;
#ifndef __clang__ /* which converts any number to the one above, and allows no other size */
    bool flag;
    char character;
    signed char i8;
    unsigned char u8;
    short i16;
    unsigned short u16;
    int i32;
    unsigned u32;
    unsigned long u64;
    long long longest;
    unsigned long long unsigned_longest;
    float single;
    double real;
#endif
} dsh_json_needs_text_or_a_number;

/* A fact about the template, or `unknown` if that is no literal. */
#define DSH_JSON_FACT(fact, unknown) \
    __builtin_choose_expr(__builtin_constant_p(fact), fact, unknown)
#define DSH_JSON_HAS(format, at, text) \
    (__builtin_strncmp(&(format)[at], text, sizeof(text) - 1) == 0)
/* The offset of the next '%', or else of the end; and whether a letter is in a set. Each compiler
 * works out other functions. */
#ifdef __clang__
#define DSH_JSON_FIND(format, from) \
    (__builtin_strlen(format) - __builtin_strlen(__builtin_strchr(&(format)[from], '%') ?: ""))
#define DSH_JSON_IS_IN(format, at, set) __builtin_strchr(set, (format)[at])
#else
#define DSH_JSON_FIND(format, from) ((from) + __builtin_strcspn(&(format)[from], "%"))
#define DSH_JSON_IS_IN(format, at, set) __builtin_strspn(&(format)[at], set)
#endif
/* From the offset of what takes one argument to that of the next: a '%', or the '*' of "%.*s".
 * After a rarer form, such as "%%", "%*d" or "%2$s", the places are unknown: it gives the end. */
#define DSH_JSON_STEP(format, at, after)                                            \
    (DSH_JSON_HAS(format, at, "%.*")                 ? (at) + 2UL                   \
     : DSH_JSON_IS_IN(format, after, "sdpiugfcxlz.") ? DSH_JSON_FIND(format, after) \
                                                     : (size_t)dsh_json_end)

#define DSH_JSON_PLACE(format, n, next)                                              \
    dsh_json_is_p##n = DSH_JSON_FACT(DSH_JSON_HAS(format, dsh_json_at##n, "%p"), 0), \
    dsh_json_after##n = dsh_json_at##n + (dsh_json_at##n < dsh_json_end),            \
    dsh_json_at##next =                                                              \
        DSH_JSON_FACT(DSH_JSON_STEP(format, dsh_json_at##n, dsh_json_after##n), dsh_json_end),
#define DSH_JSON_PARAMETER(format, n, next)                                                   \
    __typeof__(__builtin_choose_expr(dsh_json_is_p##n, (dsh_json_needs_a_dsh_str_pointer){0}, \
                                     (dsh_json_needs_text_or_a_number){0})),
// clang-format off
#define DSH_JSON_FIRST_16(each, format)                                                     \
    each(format, 1, 2) each(format, 2, 3) each(format, 3, 4) each(format, 4, 5)             \
    each(format, 5, 6) each(format, 6, 7) each(format, 7, 8) each(format, 8, 9)             \
    each(format, 9, 10) each(format, 10, 11) each(format, 11, 12) each(format, 12, 13)      \
    each(format, 13, 14) each(format, 14, 15) each(format, 15, 16) each(format, 16, 17)
#define DSH_JSON_TIMES_8(x) x, x, x, x, x, x, x, x
#define DSH_JSON_CHECKER(format, ...)                                                       \
    __extension__({                                                                         \
        enum {                                                                              \
            dsh_json_end = DSH_JSON_FACT(__builtin_strlen(format), 0),                      \
            dsh_json_at1 = DSH_JSON_FACT(DSH_JSON_FIND(format, 0), dsh_json_end),           \
            DSH_JSON_FIRST_16(DSH_JSON_PLACE, format)                                       \
        };                                                                                  \
        (int (*)(const char *, DSH_JSON_FIRST_16(DSH_JSON_PARAMETER, format)                \
                 DSH_JSON_TIMES_8(dsh_json_needs_text_or_a_number), ...))0;                 \
    })
// clang-format on
#define DSH_JSON_CHECK_ARGS(...)                                                   \
    (void)sizeof DSH_JSON_CHECKER(__VA_ARGS__, )(__VA_ARGS__, DSH_JSON_TIMES_8(0), \
                                                 DSH_JSON_TIMES_8(0), DSH_JSON_TIMES_8(0))
#endif

#endif
