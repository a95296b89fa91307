/* Writing JSON. Whatever bytes go in, valid UTF-8 on one line comes out. */
#include "json-scan.h"
#include <math.h>

/* Writes the character at `at`, which is not plain, and returns the next one. */
static const char *quote_special(dsh_buf *out, const char *at, const char *end)
{
    static const char short_escapes[] = {
        ['\n'] = 'n', ['\t'] = 't', ['\r'] = 'r', ['"'] = '"', ['\\'] = '\\'};
    unsigned char byte = (unsigned char)*at;

    if (byte < sizeof short_escapes && short_escapes[byte]) {
        dsh_buf_add(out, (dsh_str){(char[]){'\\', short_escapes[byte]}, 2});
        return at + 1;
    }
    gunichar c = g_utf8_get_char_validated(at, end - at);

    if (!byte || c > 0x10FFFF) {
        dsh_buf_puts(out, "\uFFFD");
        return at + 1;
    }
    const char *next = g_utf8_next_char(at);

    /* Some readers take U+0085, U+2028 and U+2029 for line breaks, and terminals obey C1. */
    if (c < 0xA0 || c == 0x2028 || c == 0x2029)
        dsh_buf_printf(out, "\\u%04x", c);
    else
        dsh_buf_add(out, (dsh_str){at, (size_t)(next - at)});
    return next;
}

void dsh_json_quote(dsh_buf *out, dsh_str text)
{
    const char *end = text.ptr + text.len;

    dsh_buf_reserve(out, text.len + text.len / 8 + 2);
    dsh_buf_putc(out, '"');
    for (const char *at = text.ptr; at < end;) {
        const char *special = skip_plain(at, end);

        dsh_buf_add(out, (dsh_str){at, (size_t)(special - at)});
        at = special < end ? quote_special(out, special, end) : end;
    }
    dsh_buf_putc(out, '"');
}

static void separate(dsh_buf *out)
{
    if (out->len && !strchr("{[:,\n", out->ptr[out->len - 1]))
        dsh_buf_putc(out, ',');
}

static void write_integer(dsh_buf *out, int64_t number)
{
    char digits[24];

    dsh_buf_add(out, (dsh_str){digits, (size_t)snprintf(digits, sizeof digits, "%ld", number)});
}

static void write_double(dsh_buf *out, double number)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(digits, sizeof digits, "%.15g", number);
    if (g_ascii_strtod(digits, NULL) != number)
        g_ascii_dtostr(digits, sizeof digits, number);
    dsh_buf_puts(out, isfinite(number) ? digits : "null");
}

/* Writes the conversion that starts after a '%', and returns where the template goes on. */
static const char *write_conversion(dsh_buf *out, const char *format, va_list *args)
{
    const char *text;
    const dsh_str *json;
    int length;

    switch (*format) {
    case 's':
        text = va_arg(*args, const char *);
        if (text)
            dsh_json_quote(out, dsh_str_of(text));
        else
            dsh_buf_puts(out, "null");
        return format + 1;
    case '.':
        length = va_arg(*args, int);
        dsh_json_quote(out, (dsh_str){va_arg(*args, const char *), (size_t)length});
        return format + strlen(".*s");
    case 'p':
        json = va_arg(*args, const dsh_str *);
        dsh_buf_add(out, json->len ? *json : dsh_str_of("null"));
        return format + 1;
    case 'i':
        dsh_buf_puts(out, va_arg(*args, int) ? "true" : "false");
        return format + 1;
    case 'd':
        write_integer(out, va_arg(*args, int));
        return format + 1;
    case 'z':
        dsh_buf_printf(out, "%zu", va_arg(*args, size_t));
        return format + 2;
    case 'l':
        write_integer(out, va_arg(*args, int64_t));
        return format + 2;
    case 'g':
        write_double(out, va_arg(*args, double));
        return format + 1;
    default:
        g_error("dsh_jsonf has no conversion %%%c", *format);
    }
}

void dsh_jsonv(dsh_buf *out, const char *format, va_list args)
{
    va_list rest;

    va_copy(rest, args);
    if (!strchr("}],:", *format))
        separate(out);
    while (*format) {
        size_t literal = strcspn(format, "%");
        char *to = dsh_buf_reserve(out, literal);

        for (size_t i = 0; i < literal; i++)
            to[i] = (char)(format[i] == '\'' ? '"' : format[i]);
        dsh_buf_set_len(out, out->len + literal);
        format += literal;
        if (*format)
            format = write_conversion(out, format + 1, &rest);
    }
    va_end(rest);
}

void dsh_jsonf(dsh_buf *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    dsh_jsonv(out, format, args);
    va_end(args);
}

void dsh_json_print(dsh_buf *out, const cJSON *tree)
{
    if (cJSON_IsObject(tree) || cJSON_IsArray(tree)) {
        bool keyed = cJSON_IsObject(tree);

        dsh_jsonf(out, keyed ? "{" : "[");
        DSH_JSON_EACH(member, tree) {
            if (keyed)
                dsh_jsonf(out, "%s:", member->string);
            dsh_json_print(out, member);
        }
        dsh_jsonf(out, keyed ? "}" : "]");
    } else if (cJSON_IsNumber(tree)) {
        dsh_jsonf(out, "%g", tree->valuedouble);
    } else if (cJSON_IsBool(tree)) {
        dsh_jsonf(out, "%i", cJSON_IsTrue(tree));
    } else {
        dsh_jsonf(out, "%s", cJSON_IsString(tree) ? tree->valuestring : NULL);
    }
}

void dsh_json_list(dsh_buf *out, const char *const *items)
{
    dsh_jsonf(out, "[");
    for (; items && *items; items++)
        dsh_jsonf(out, "%s", *items);
    dsh_jsonf(out, "]");
}

/* Escapes that are there stay as they are; raw characters get the ones that the writer gives. */
static void copy_string(dsh_buf *out, const char *at, const char *end)
{
    while (at < end) {
        const char *special = skip_plain(at, end);

        if (special < end && (*special == '"' || *special == '\\'))
            special++;
        if (special > at)
            dsh_buf_add(out, (dsh_str){at, (size_t)(special - at)});
        at = special > at ? special : quote_special(out, at, end);
    }
}

void dsh_json_compact(dsh_buf *out, dsh_str text)
{
    const char *end = text.ptr + text.len;

    separate(out);
    for (const char *at = text.ptr; (at = skip_space(at, end)) < end;) {
        const char *next = *at == '"' ? skip_string(at, end) : at + 1;

        copy_string(out, at, next);
        at = next;
    }
}

static void write_indented(dsh_buf *out, dsh_str value, int indent)
{
    dsh_json_walk walk = {.rest = value};
    bool any = false;

    for (; dsh_json_next(&walk); any = true) {
        dsh_buf_printf(out, "%c\n%*s", any ? ',' : walk.container, indent + 2, "");
        if (walk.container == '{')
            dsh_buf_printf(out, "\"%.*s\": ", DSH_STR_ARG(walk.key));
        write_indented(out, walk.value, indent + 2);
    }
    if (any)
        dsh_buf_printf(out, "\n%*s%c", indent, "", walk.container == '{' ? '}' : ']');
    else
        dsh_buf_add(out, value);
}

void dsh_json_pretty(dsh_buf *out, dsh_str text)
{
    write_indented(out, text, 0);
}

void dsh_json_put(dsh_buf *out, const char *key, const cJSON *tree)
{
    dsh_jsonf(out, tree ? "%s:" : "%s:null", key);
    if (tree)
        dsh_json_print(out, tree);
}
