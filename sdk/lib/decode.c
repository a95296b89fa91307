/* From a file's bytes to text. */
#include <dshlib/text.h>

#define UTF8_BOM "\xEF\xBB\xBF"

static bool starts_with(dsh_str bytes, const char *mark)
{
    return bytes.len >= strlen(mark) && memcmp(bytes.ptr, mark, strlen(mark)) == 0;
}

const char *dsh_text_utf16(dsh_str bytes)
{
    if (starts_with(bytes, "\xFF\xFE"))
        return "UTF-16LE";
    return starts_with(bytes, "\xFE\xFF") ? "UTF-16BE" : NULL;
}

static dsh_str from(const dsh_buf *text, size_t start)
{
    return (dsh_str){text->ptr + start, text->len - start};
}

static int convert(dsh_buf *text, size_t start, const char *charset, dsh_error *err)
{
    gsize length;
    g_autofree char *converted = g_convert(text->ptr + start, (gssize)(text->len - start), "UTF-8",
                                           charset, NULL, &length, NULL);

    if (!converted)
        return dsh_fail(err, "invalid_text",
                        "1: it starts as UTF-16 does, but is not valid UTF-16");
    dsh_buf_set_len(text, start);
    dsh_buf_add(text, (dsh_str){converted, length});
    explicit_bzero(converted, length); /* it may be a key */
    return 0;
}

int dsh_text_decode(dsh_buf *text, size_t start, dsh_error *err)
{
    const char *charset = dsh_text_utf16(from(text, start)), *bad;

    if (charset && convert(text, start, charset, err) < 0)
        return -1;
    if (starts_with(from(text, start), UTF8_BOM)) {
        dsh_str rest = from(text, start + strlen(UTF8_BOM));

        memmove(text->ptr + start, rest.ptr, rest.len);
        dsh_buf_set_len(text, start + rest.len);
    }
    dsh_str decoded = from(text, start);

    if (g_utf8_validate_len(decoded.ptr, decoded.len, &bad))
        return 0;
    return dsh_fail(err, "invalid_text", "%d: not UTF-8 text%s; save it as UTF-8",
                    dsh_text_line_at(decoded, (size_t)(bad - decoded.ptr)),
                    *bad ? "" : " (it holds a NUL, as binary data and UTF-16 without a BOM do)");
}
