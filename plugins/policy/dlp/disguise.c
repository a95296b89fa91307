#include "disguise.h"

#define ESCAPE '\033'
#define REPLACEMENT "\uFFFD"

enum {
    MAX_CODE = 64,
    LEAST_BASE64 = 24,
    LEAST_WRAPPED_LINE = 60,
    SAMPLE = 16,
};

static bool is_text_byte(char byte)
{
    return g_ascii_isprint(byte) || g_ascii_isspace(byte);
}

static size_t filler_at(dsh_str text, size_t at)
{
    if (at < text.len && !text.ptr[at])
        return 1;
    return text.len - at >= 3 && memcmp(text.ptr + at, REPLACEMENT, 3) == 0 ? 3 : 0;
}

/* How many bytes at that place are no part of the text. */
static size_t noise_at(dsh_str text, size_t at)
{
    size_t end = at + 2;

    if (text.ptr[at] != ESCAPE)
        return at && is_text_byte(text.ptr[at - 1]) ? filler_at(text, at) : 0;
    if (end >= text.len || (text.ptr[at + 1] != '[' && text.ptr[at + 1] != '('))
        return 0;
    while (end + 1 < text.len && end - at < MAX_CODE && text.ptr[end] >= '0' && text.ptr[end] < '@')
        end++;
    return end + 1 - at;
}

/* UTF-16 has a filler after each of its letters, and other data only here and there. */
static bool has_spaced_letters(dsh_str text, char first_byte)
{
    const char *end = text.ptr + text.len;

    for (const char *at = text.ptr; (at = memchr(at, first_byte, (size_t)(end - at))); at++) {
        size_t place = (size_t)(at - text.ptr), letters = 0, filler;

        while (letters < 4 && (filler = filler_at(text, place)) && place + filler < text.len &&
               is_text_byte(text.ptr[place + filler])) {
            place += filler + 1;
            letters++;
        }
        if (letters == 4)
            return true;
    }
    return false;
}

bool disguise_strip(dsh_str text, dsh_buf *plain)
{
    if (!text.len || (!memchr(text.ptr, ESCAPE, text.len) && !has_spaced_letters(text, '\0') &&
                      !has_spaced_letters(text, *REPLACEMENT)))
        return false;
    char *to = dsh_buf_reserve(plain, text.len);

    for (size_t at = 0, noise; at < text.len; at += MAX(noise, 1))
        if (!(noise = noise_at(text, at)))
            *to++ = text.ptr[at];
    dsh_buf_set_len(plain, (size_t)(to - plain->ptr));
    return true;
}

static int by_offset(const void *a, const void *b)
{
    size_t first = **(size_t *const *)a, second = **(size_t *const *)b;

    return (first > second) - (first < second);
}

/* An end is restored as the place of its last byte, so that no span takes the noise after it. */
void disguise_restore(dsh_str text, struct span *first, size_t count, size_t stride)
{
    g_autofree size_t **offsets = g_new(size_t *, 2 * count);
    size_t at = 0, plain_at = 0;

    for (size_t i = 0; i < count; i++) {
        struct span *span = (struct span *)((char *)first + i * stride);

        span->end--;
        offsets[2 * i] = &span->start;
        offsets[2 * i + 1] = &span->end;
    }
    qsort(offsets, 2 * count, sizeof *offsets, by_offset);
    for (size_t i = 0; i < 2 * count; i++) {
        for (size_t noise; (noise = noise_at(text, at)) || plain_at < *offsets[i];) {
            at += MAX(noise, 1);
            plain_at += !noise;
        }
        *offsets[i] = at;
    }
    for (size_t i = 0; i < count; i++)
        ((struct span *)((char *)first + i * stride))->end++;
}

static bool decode_text(dsh_str encoded, dsh_buf *decoded)
{
    int state = 0;
    guint saved = 0;

    dsh_buf_set_len(decoded, 0);
    guchar *to = (guchar *)dsh_buf_reserve(decoded, encoded.len + 3);

    dsh_buf_set_len(decoded, g_base64_decode_step(encoded.ptr, encoded.len, to, &state, &saved));
    for (size_t i = 0; i < MIN(decoded->len, (size_t)SAMPLE); i++)
        if (!is_text_byte(decoded->ptr[i]))
            return false;
    return true;
}

static size_t run_end(dsh_str text, size_t at)
{
    while (at < text.len && is_base64(text.ptr[at]))
        at++;
    return at;
}

/* Takes in the lines that follow, while each is as long as a wrapped one. */
static size_t wrapped_end(dsh_str text, struct span line)
{
    while (line.end - line.start >= LEAST_WRAPPED_LINE && (line.end - line.start) % 4 == 0) {
        size_t next = line.end;

        while (next < text.len && g_ascii_isspace(text.ptr[next]) && next - line.end < MAX_CODE)
            next++;
        size_t end = run_end(text, next);

        if (end == next || !memchr(text.ptr + line.end, '\n', next - line.end) ||
            (end < text.len && !strchr("=\r\n", text.ptr[end])))
            break;
        line = (struct span){next, end};
    }
    while (line.end < text.len && text.ptr[line.end] == '=')
        line.end++;
    return line.end;
}

typedef uint8_t byte_vector __attribute__((vector_size(16)));
typedef uint64_t half_vector __attribute__((vector_size(16)));

/* The start of the next 16 bytes of base64 that lie on an eighth byte from `at`, or else of the
 * last few bytes. Every run that is long enough has such a part. */
static size_t find_long_run(dsh_str text, size_t at)
{
    for (uint64_t before = 0; at + sizeof(byte_vector) <= text.len; at += sizeof(byte_vector)) {
        byte_vector bytes;

        memcpy(&bytes, text.ptr + at, sizeof bytes);
        half_vector fits =
            (half_vector)(((bytes | 0x20) - 'a' < 26) | (bytes - '/' < 11) | (bytes == '+'));

        if ((fits[0] == UINT64_MAX) & ((before == UINT64_MAX) | (fits[1] == UINT64_MAX)))
            return before == UINT64_MAX ? at - sizeof before : at;
        before = fits[1];
    }
    return at - sizeof(uint64_t);
}

bool disguise_next_base64(dsh_str text, struct span *run, dsh_buf *decoded)
{
    for (size_t from = run->end; from + LEAST_BASE64 <= text.len; from = run->end + 1) {
        size_t start = MAX(find_long_run(text, from), from);

        *run = (struct span){start, run_end(text, start)};
        while (run->start > from && is_base64(text.ptr[run->start - 1]))
            run->start--;
        run->start += run->start && text.ptr[run->start - 1] == '\\' && run->start < run->end;
        if (run->end - run->start < LEAST_BASE64 ||
            !decode_text((dsh_str){text.ptr + run->start, SAMPLE}, decoded))
            continue;
        run->end = wrapped_end(text, *run);
        if (decode_text(span_text(text, *run), decoded))
            return true;
    }
    return false;
}
