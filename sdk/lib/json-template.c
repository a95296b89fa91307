/* dsh_jsonf. The compiler checks a template as a printf format, so all of printf's forms work. */
#include "json-scan.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <wchar.h>

enum {
    MAX_DECIMALS = 100,
    LONGEST_NUMBER = 512,
};

/* A width or a precision. */
struct amount {
    int value; /* a precision is negative if there is none */
    bool from_argument;
    int position;
};

struct conversion {
    int position; /* of "%2$s"; otherwise 0 */
    dsh_str flags, length;
    struct amount width, precision;
    char letter;
};

union value {
    long long integer;
    double real;
    const void *pointer;
};

struct arguments {
    const char *format;
    va_list all, rest;
};

static dsh_str take_span(const char **at, const char *allowed)
{
    dsh_str span = {*at, strspn(*at, allowed)};

    *at += span.len;
    return span;
}

static int take_position(const char **at)
{
    const char *start = *at;

    if (take_span(at, G_CSET_DIGITS).len && *(*at)++ == '$')
        return (int)strtol(start, NULL, 10);
    *at = start;
    return 0;
}

static struct amount take_amount(const char **at)
{
    if (**at == '*') {
        ++*at;
        return (struct amount){.from_argument = true, .position = take_position(at)};
    }
    dsh_str digits = take_span(at, G_CSET_DIGITS);

    return (struct amount){.value = digits.len ? (int)strtol(digits.ptr, NULL, 10) : 0};
}

/* Reads what follows a '%', and returns where the template goes on. */
static const char *parse_conversion(const char *at, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision.value = -1};
    if (!*at || !strchr("sdpig", *at)) {
        conversion->position = take_position(&at);
        conversion->flags = take_span(&at, "-+ #0'I");
        conversion->width = take_amount(&at);
        if (*at == '.') {
            at++;
            conversion->precision = take_amount(&at);
        }
        conversion->length = take_span(&at, "hlLqjzZt");
    }
    conversion->letter = *at;
    return *at ? at + 1 : at;
}

static bool is_real(const struct conversion *conversion)
{
    return strchr("aefg", g_ascii_tolower(conversion->letter));
}

static bool is_signed(const struct conversion *conversion)
{
    return conversion->letter == 'd' || conversion->letter == 'i';
}

static long long next_integer(const struct conversion *conversion, va_list *args)
{
    if (conversion->length.len && *conversion->length.ptr != 'h')
        return va_arg(*args, long long);
    int number = va_arg(*args, int);

    if (conversion->length.len == strlen("hh"))
        return is_signed(conversion) ? (signed char)number : (unsigned char)number;
    if (conversion->length.len)
        return is_signed(conversion) ? (short)number : (unsigned short)number;
    return is_signed(conversion) ? (long long)number : (unsigned)number;
}

static union value next_value(const struct conversion *conversion, va_list *args)
{
    if (strchr("sSpn", conversion->letter))
        return (union value){.pointer = va_arg(*args, const void *)};
    if (!is_real(conversion))
        return (union value){.integer = next_integer(conversion, args)};
    if (dsh_str_is(conversion->length, "L"))
        return (union value){.real = (double)va_arg(*args, long double)};
    return (union value){.real = va_arg(*args, double)};
}

/* The conversion that takes an argument. One that none takes is a width or a precision. */
static struct conversion conversion_at(const char *format, int position)
{
    for (struct conversion conversion; (format = strchr(format, '%'));) {
        format = parse_conversion(format + 1, &conversion);
        if (conversion.position == position)
            return conversion;
    }
    return (struct conversion){.letter = 'd'};
}

static union value take_value(struct arguments *arguments, const struct conversion *conversion)
{
    if (conversion->position) {
        va_end(arguments->rest);
        va_copy(arguments->rest, arguments->all);
    }
    for (int position = 1; position < conversion->position; position++) {
        struct conversion skipped = conversion_at(arguments->format, position);

        next_value(&skipped, &arguments->rest);
    }
    return next_value(conversion, &arguments->rest);
}

static void fill_amount(struct arguments *arguments, struct amount *amount)
{
    const struct conversion number = {.position = amount->position, .letter = 'd'};

    if (amount->from_argument)
        amount->value = (int)take_value(arguments, &number).integer;
}

static void write_shortest(dsh_buf *out, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    /* Most are counts, which print several times as fast this way. */
    if (number >= 1 && number < 1e15 && number == (double)(int64_t)number) {
        dsh_buf_printf(out, "%ld", (int64_t)number);
        return;
    }
    g_ascii_formatd(digits, sizeof digits, "%.15g", number);
    if (g_ascii_strtod(digits, NULL) != number)
        g_ascii_dtostr(digits, sizeof digits, number);
    dsh_buf_puts(out, digits);
}

/* Without flags and width, since JSON allows no plus sign and no leading zero. */
static void write_number(dsh_buf *out, const struct conversion *conversion, union value value)
{
    int decimals = conversion->precision.value;
    char digits[LONGEST_NUMBER], format[16];

    if (!is_real(conversion)) {
        g_snprintf(digits, sizeof digits, is_signed(conversion) ? "%lld" : "%llu", value.integer);
        dsh_buf_puts(out, digits);
    } else if (!isfinite(value.real)) {
        dsh_buf_puts(out, "null");
    } else if (decimals < 0 && strchr("ag", g_ascii_tolower(conversion->letter))) {
        write_shortest(out, value.real);
    } else {
        g_snprintf(format, sizeof format, "%%.%d%c", decimals < 0 ? 6 : MIN(decimals, MAX_DECIMALS),
                   g_ascii_tolower(conversion->letter) == 'a' ? 'g' : conversion->letter);
        dsh_buf_puts(out, g_ascii_formatd(digits, sizeof digits, format, value.real));
    }
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
/* A number or a character, as printf prints it. */
static void print_scalar(dsh_buf *text, const struct conversion *conversion, union value value)
{
    int width = conversion->width.value, precision = conversion->precision.value;
    bool is_character = g_ascii_tolower(conversion->letter) == 'c';
    g_autofree char *format = g_strdup_printf("%%%.*s*.*%s%c", DSH_STR_ARG(conversion->flags),
                                              is_real(conversion) ? "" : "ll", conversion->letter);
    char bytes[8];

    if (is_character && (conversion->length.len || conversion->letter == 'C'))
        dsh_buf_add(text, (dsh_str){bytes, (size_t)g_unichar_to_utf8(value.integer, bytes)});
    else if (is_character)
        dsh_buf_putc(text, (char)value.integer);
    else if (is_real(conversion))
        dsh_buf_printf(text, format, width, precision, value.real);
    else
        dsh_buf_printf(text, format, width, precision, value.integer);
}
#pragma GCC diagnostic pop

static dsh_str string_of(const struct conversion *conversion, const char *text)
{
    struct amount precision = conversion->precision;

    if (!text || precision.value < 0)
        return dsh_str_of(text);
    /* With DSH_STR_ARG it is the length of bytes that may hold a NUL. */
    return (dsh_str){text, precision.from_argument ? (size_t)precision.value
                                                   : strnlen(text, (size_t)precision.value)};
}

static void write_text(dsh_buf *out, dsh_str text, bool in_string)
{
    DSH_BUF(quoted);

    dsh_json_quote(in_string ? &quoted : out, text);
    if (in_string)
        dsh_buf_add(out, (dsh_str){quoted.ptr + 1, quoted.len - 2});
}

static void write_value(dsh_buf *out, const struct conversion *conversion, union value value,
                        bool in_string)
{
    const dsh_str *json = value.pointer;
    char letter = conversion->letter;
    DSH_BUF(text);

    if (letter == 'p') {
        dsh_str given = json && json->len ? *json : dsh_str_of("null");

        if (in_string)
            write_text(out, given, true);
        else
            dsh_buf_add(out, given);
    } else if (letter == 's' && !value.pointer && !conversion->precision.from_argument) {
        dsh_buf_puts(out, "null");
    } else if (letter == 'S' || (letter == 's' && conversion->length.len)) {
        g_autofree char *narrow = g_ucs4_to_utf8(value.pointer ?: L"", -1, NULL, NULL, NULL);

        write_text(out, string_of(conversion, narrow), in_string);
    } else if (letter == 's') {
        write_text(out, string_of(conversion, value.pointer), in_string);
    } else if (letter == 'i' && !conversion->length.len) {
        dsh_buf_puts(out, value.integer ? "true" : "false");
    } else if (!in_string && (is_real(conversion) || strchr("diu", letter))) {
        write_number(out, conversion, value);
    } else if (letter != 'n') {
        print_scalar(&text, conversion, value);
        write_text(out, text.str, in_string);
    }
}

static const char *write_conversion(dsh_buf *out, const char *at, struct arguments *arguments,
                                    bool in_string)
{
    struct conversion conversion;

    at = parse_conversion(at, &conversion);
    fill_amount(arguments, &conversion.width);
    fill_amount(arguments, &conversion.precision);
    if (conversion.letter == '%' || !conversion.letter)
        dsh_buf_putc(out, '%');
    else if (conversion.letter == 'm')
        write_text(out, dsh_str_of(g_strerror(errno)), in_string);
    else
        write_value(out, &conversion, take_value(arguments, &conversion), in_string);
    return at;
}

void dsh_jsonv(dsh_buf *out, const char *format, va_list args)
{
    struct arguments arguments = {.format = format};
    bool in_string = false, escaped = false;

    va_copy(arguments.all, args);
    va_copy(arguments.rest, args);
    if (!strchr("}],:", *format))
        separate(out);
    while (*format) {
        size_t literal = strcspn(format, "%");
        char *to = dsh_buf_reserve(out, literal);

        for (size_t i = 0; i < literal; i++) {
            to[i] = (char)(format[i] == '\'' ? '"' : format[i]);
            in_string ^= to[i] == '"' && !escaped;
            escaped = to[i] == '\\' && !escaped;
        }
        dsh_buf_set_len(out, out->len + literal);
        format += literal;
        if (*format)
            format = write_conversion(out, format + 1, &arguments, in_string);
    }
    va_end(arguments.rest);
    va_end(arguments.all);
}

#undef dsh_jsonf
void dsh_jsonf(dsh_buf *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    dsh_jsonv(out, format, args);
    va_end(args);
}
