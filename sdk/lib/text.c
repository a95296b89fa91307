#include <dshlib/text.h>
#include <sys/random.h>

enum {
    LONGEST_SEQUENCE = 4,
    SHORT_NAME = 5, /* two changes make another word of it */
    LONGEST_NAME = 64,
    MOST_NAMES_LISTED = 24
};

bool dsh_list_has(const char *const *list, const char *item)
{
    return list && item && g_strv_contains(list, item);
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

dsh_str dsh_text_head(dsh_str text, size_t max)
{
    if (text.len <= max)
        return text;
    for (int back = 1; back < LONGEST_SEQUENCE && max && is_continuation(text.ptr[max]); back++)
        max--;
    return (dsh_str){text.ptr, max};
}

dsh_str dsh_text_tail(dsh_str text, size_t max)
{
    if (text.len <= max)
        return text;
    const char *end = text.ptr + text.len;

    for (int on = 1; on < LONGEST_SEQUENCE && max && is_continuation(*(end - max)); on++)
        max--;
    return (dsh_str){end - max, max};
}

dsh_str dsh_text_trim(dsh_str text)
{
    static const char bom[] = "\xEF\xBB\xBF";

    if (text.len >= strlen(bom) && memcmp(text.ptr, bom, strlen(bom)) == 0)
        text = (dsh_str){text.ptr + strlen(bom), text.len - strlen(bom)};
    while (text.len && g_ascii_isspace(*text.ptr))
        text = (dsh_str){text.ptr + 1, text.len - 1};
    while (text.len && g_ascii_isspace(text.ptr[text.len - 1]))
        text.len--;
    return text;
}

bool dsh_text_next_line(dsh_str *rest, dsh_str *line)
{
    if (!rest->len)
        return false;
    const char *end = memchr(rest->ptr, '\n', rest->len);
    size_t taken = end ? (size_t)(end - rest->ptr) + 1 : rest->len;

    *line = (dsh_str){rest->ptr, end ? taken - 1 : taken};
    *rest = (dsh_str){rest->ptr + taken, rest->len - taken};
    return true;
}

int dsh_text_line_at(dsh_str text, size_t offset)
{
    int line = 1;

    for (size_t i = 0; i < offset && i < text.len; i++)
        line += text.ptr[i] == '\n';
    return line;
}

static bool reorders_text(gunichar c)
{
    return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

void dsh_text_inert(dsh_buf *out, dsh_str text)
{
    const char *end = text.ptr + text.len, *plain = text.ptr;

    for (const char *at = text.ptr; at < end;) {
        if ((*at >= ' ' && *at < 0x7F) || *at == '\n' || *at == '\t') {
            at++;
            continue;
        }
        gunichar c = *at ? g_utf8_get_char_validated(at, end - at) : 0;
        bool valid = c <= 0x10FFFF;
        const char *next = valid ? g_utf8_next_char(at) : at + 1;

        if (valid && c >= 0xA0 && !reorders_text(c)) {
            at = next;
            continue;
        }
        dsh_buf_add(out, (dsh_str){plain, (size_t)(at - plain)});
        if (!valid)
            dsh_buf_puts(out, "\uFFFD");
        else if (c < 0x80)
            dsh_buf_printf(out, "^%c", (char)(c ^ 0x40));
        else
            dsh_buf_printf(out, "<U+%04X>", c);
        plain = at = next;
    }
    dsh_buf_add(out, (dsh_str){plain, (size_t)(end - plain)});
}

void dsh_print_inert(FILE *stream, const char *format, ...)
{
    DSH_BUF(shown);
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    dsh_text_inert(&shown, dsh_str_of(text));
    fwrite(shown.ptr, 1, shown.len, stream);
}

/* Levenshtein's, ignoring case, over the first LONGEST_NAME bytes. Two swapped letters
 * count once. */
static size_t edit_distance(const char *typed, const char *name)
{
    g_autofree char *a = g_ascii_strdown(typed, (gssize)strnlen(typed, LONGEST_NAME));
    g_autofree char *b = g_ascii_strdown(name, (gssize)strnlen(name, LONGEST_NAME));
    size_t a_len = strlen(a), b_len = strlen(b);
    size_t rows[3][LONGEST_NAME + 1] = {0};

    for (size_t i = 0; i <= a_len; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

        row[0] = i;
        for (size_t j = 1; j <= b_len; j++) {
            row[j] =
                i ? MIN(above[j - 1] + (a[i - 1] != b[j - 1]), MIN(above[j], row[j - 1]) + 1) : j;
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_len % 3][b_len];
}

static const char *nearest_within(size_t most, const char *wrong, const char *const *names,
                                  size_t count)
{
    const char *nearest = NULL;

    for (size_t i = count; i-- > 0;) {
        size_t distance = edit_distance(wrong, names[i]);

        if (distance <= most) {
            most = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

const char *dsh_text_near(const char *wrong, const char *const *names, size_t count)
{
    return nearest_within(strlen(wrong) > SHORT_NAME ? 2 : 1, wrong, names, count);
}

void dsh_text_suggest(dsh_buf *out, const char *wrong, const char *const *names, size_t count)
{
    size_t most = count > MOST_NAMES_LISTED ? SIZE_MAX : MAX(2U, strlen(wrong) / 3);
    const char *nearest = nearest_within(most, wrong, names, count);

    if (nearest) {
        dsh_buf_printf(out, "; did you mean '%s'?", nearest);
        return;
    }
    for (size_t i = 0; i < count; i++)
        dsh_buf_printf(out, "%s%s", i ? ", " : "; use one of: ", names[i]);
}

void dsh_uuid(char out[DSH_UUID_SIZE])
{
    static const char digits[] = "0123456789abcdef";
    uint8_t bytes[16];

    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        g_error("the kernel gave no random bytes");
    bytes[6] = (bytes[6] & 0x0F) | 0x40;
    bytes[8] = (bytes[8] & 0x3F) | 0x80;
    for (size_t i = 0; i < sizeof bytes; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *out++ = '-';
        *out++ = digits[bytes[i] >> 4];
        *out++ = digits[bytes[i] & 0x0F];
    }
    *out = '\0';
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void dsh_texts_sort(GPtrArray *texts)
{
    g_ptr_array_sort(texts, by_name);
}
