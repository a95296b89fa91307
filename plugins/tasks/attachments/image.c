#include "image.h"

static bool has_at(dsh_str bytes, size_t offset, const char *text)
{
    return offset + strlen(text) <= bytes.len && !memcmp(bytes.ptr + offset, text, strlen(text));
}

/* Both are 0 past the end. */
static int64_t big_endian(dsh_str bytes, size_t offset, size_t size)
{
    int64_t number = 0;

    for (size_t i = 0; i < size && offset + size <= bytes.len; i++)
        number = number << 8 | (unsigned char)bytes.ptr[offset + i];
    return number;
}

static int64_t little_endian(dsh_str bytes, size_t offset, size_t size)
{
    int64_t number = 0;

    for (size_t i = size; i-- > 0;)
        number = number << 8 | big_endian(bytes, offset + i, 1);
    return number;
}

/* The size is in the first start-of-frame segment: C0 to CF, except C4, C8 and CC. */
static struct image identify_jpeg(dsh_str bytes)
{
    for (size_t at = 2; has_at(bytes, at, "\xFF"); at += 2 + (size_t)big_endian(bytes, at + 2, 2)) {
        int64_t marker = big_endian(bytes, at + 1, 1);

        if (marker >> 4 == 0xC && (marker == 0xC0 || marker % 4))
            return (struct image){"image/jpeg", big_endian(bytes, at + 7, 2),
                                  big_endian(bytes, at + 5, 2)};
    }
    return (struct image){"image/jpeg", 0, 0};
}

static struct image identify_webp(dsh_str bytes)
{
    if (has_at(bytes, 12, "VP8X"))
        return (struct image){"image/webp", little_endian(bytes, 24, 3) + 1,
                              little_endian(bytes, 27, 3) + 1};
    if (has_at(bytes, 12, "VP8L"))
        return (struct image){"image/webp", (little_endian(bytes, 21, 4) & 0x3FFF) + 1,
                              (little_endian(bytes, 21, 4) >> 14 & 0x3FFF) + 1};
    return (struct image){"image/webp", little_endian(bytes, 26, 2) & 0x3FFF,
                          little_endian(bytes, 28, 2) & 0x3FFF};
}

struct image image_identify(dsh_str bytes)
{
    if (has_at(bytes, 0, "\x89PNG\r\n\x1A\n"))
        return (struct image){"image/png", big_endian(bytes, 16, 4), big_endian(bytes, 20, 4)};
    if (has_at(bytes, 0, "GIF87a") || has_at(bytes, 0, "GIF89a"))
        return (struct image){"image/gif", little_endian(bytes, 6, 2), little_endian(bytes, 8, 2)};
    if (has_at(bytes, 0, "\xFF\xD8\xFF"))
        return identify_jpeg(bytes);
    if (has_at(bytes, 0, "RIFF") && has_at(bytes, 8, "WEBP"))
        return identify_webp(bytes);
    return (struct image){0};
}
