/* Writing JSON. Whatever bytes go in, valid UTF-8 on one line comes out. */
#include "json-scan.h"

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
