/* Lexical steps that the JSON gate, the slices and the writer share. */
#ifndef DSHLIB_JSON_SCAN_H
#define DSHLIB_JSON_SCAN_H

#include <dshlib/json.h>

static inline const char *skip_space(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

static inline bool is_plain(char byte)
{
    return (signed char)byte >= ' ' && byte != '"' && byte != '\\';
}

/* Passes ASCII that needs no escape, sixteen bytes at a time. */
static inline const char *skip_plain(const char *at, const char *end)
{
    typedef signed char block __attribute__((vector_size(16)));

    for (; end - at >= (ptrdiff_t)sizeof(block); at += sizeof(block)) {
        block bytes;
        uint64_t halves[2];

        memcpy(&bytes, at, sizeof bytes);
        bytes = (bytes < ' ') | (bytes == '"') | (bytes == '\\');
        memcpy(halves, &bytes, sizeof halves);
        if (halves[0])
            return at + __builtin_ctzll(GUINT64_TO_LE(halves[0])) / 8;
        if (halves[1])
            return at + 8 + __builtin_ctzll(GUINT64_TO_LE(halves[1])) / 8;
    }
    while (at < end && is_plain(*at))
        at++;
    return at;
}

/* From the opening quote of a string in checked text to just past its closing one. */
static inline const char *skip_string(const char *at, const char *end)
{
    for (at++; (at = skip_plain(at, end)) < end; at += *at == '\\' && at + 1 < end ? 2 : 1)
        if (*at == '"')
            return at + 1;
    return end;
}

/* The code unit of the \uXXXX at `at`, or -1. */
static inline int read_code_unit(const char *at, const char *end)
{
    int unit = 0;

    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return -1;
        unit = unit << 4 | g_ascii_xdigit_value(at[i]);
    }
    return unit;
}

/* The length of the \u escape at `at`, with its pair; 0 if it is malformed, NUL or half a pair. */
static inline int unicode_escape_length(const char *at, const char *end)
{
    int unit = read_code_unit(at, end);

    if (unit <= 0 || (unit & 0xFC00) == 0xDC00)
        return 0;
    if ((unit & 0xFC00) != 0xD800)
        return 6;
    int low = read_code_unit(at + 6, end);

    return low > 0 && (low & 0xFC00) == 0xDC00 ? 12 : 0;
}

/* Appends a comma, if a value or a member ends just before. */
static inline void separate(dsh_buf *out)
{
    if (out->len && !strchr("{[:,\n", out->ptr[out->len - 1]))
        dsh_buf_putc(out, ',');
}

#endif
