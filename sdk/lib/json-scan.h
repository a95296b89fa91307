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

/* Text is scanned a block at a time. A comparison gives -1 in each place where it holds. */
typedef signed char byte_block __attribute__((vector_size(16)));

#define BLOCK_BYTES ((ptrdiff_t)sizeof(byte_block))

static inline byte_block block_at(const char *at)
{
    byte_block bytes;

    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* The first place where a comparison held, or BLOCK_BYTES. */
static inline ptrdiff_t first_hit(byte_block hits)
{
    uint64_t halves[2];

    memcpy(halves, &hits, sizeof halves);
    if (halves[0])
        return __builtin_ctzll(GUINT64_TO_LE(halves[0])) / 8;
    return halves[1] ? 8 + __builtin_ctzll(GUINT64_TO_LE(halves[1])) / 8 : BLOCK_BYTES;
}

/* Passes ASCII that needs no escape. */
static inline const char *skip_plain(const char *at, const char *end)
{
    for (; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        byte_block bytes = block_at(at);
        ptrdiff_t hit = first_hit((bytes < ' ') | (bytes == '"') | (bytes == '\\'));

        if (hit < BLOCK_BYTES)
            return at + hit;
    }
    while (at < end && is_plain(*at))
        at++;
    return at;
}

/* The next quote that may end a string: one after a lone backslash cannot. It reads the two bytes
 * before `at`. */
static inline const char *find_quote(const char *at, const char *end)
{
    for (; end - at >= BLOCK_BYTES; at += BLOCK_BYTES) {
        byte_block lone = (block_at(at - 1) == '\\') & (block_at(at - 2) != '\\');
        ptrdiff_t hit = first_hit((block_at(at) == '"') & ~lone);

        if (hit < BLOCK_BYTES)
            return at + hit;
    }
    while (at < end && *at != '"')
        at++;
    return at;
}

/* Whether an odd number of backslashes comes before a byte inside a string. */
static inline bool is_escaped(const char *at)
{
    const char *run = at;

    while (run[-1] == '\\')
        run--;
    return (at - run) % 2;
}

/* From the opening quote of a string in checked text to just past its closing one. */
static inline const char *skip_string(const char *at, const char *end)
{
    if (end - at <= 2 || at[1] == '"')
        return at + MIN(end - at, 2);
    for (at += 2; (at = find_quote(at, end)) < end; at++)
        if (!is_escaped(at))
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
