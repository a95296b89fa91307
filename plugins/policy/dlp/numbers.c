/* Personal numbers, by their check digits and the ranges that are issued. */
#include "plausible.h"

enum {
    MAX_CODE_CHARACTERS = 40
};

/* Copies the letters and digits, and returns how many there are. */
static size_t without_separators(dsh_str text, char out[MAX_CODE_CHARACTERS + 1])
{
    size_t len = 0;

    for (size_t i = 0; i < text.len && len < MAX_CODE_CHARACTERS; i++)
        if (g_ascii_isalnum(text.ptr[i]))
            out[len++] = text.ptr[i];
    out[len] = '\0';
    return len;
}

static bool has_issuer(const char *digits, size_t len)
{
    static const struct {
        const char *first, *last;
        size_t length;
    } ranges[] = {
        {"4", "4", 16},       {"51", "55", 16}, {"2221", "2720", 16}, {"34", "34", 15},
        {"37", "37", 15},     {"36", "36", 14}, {"300", "305", 14},   {"3528", "3589", 16},
        {"6011", "6011", 16}, {"65", "65", 16}, {"62", "62", 16},     {"62", "62", 19},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        size_t prefix = strlen(ranges[i].first);

        if (len == ranges[i].length && strncmp(digits, ranges[i].first, prefix) >= 0 &&
            strncmp(digits, ranges[i].last, prefix) <= 0)
            return true;
    }
    return false;
}

bool is_card_number(dsh_str text)
{
    char digits[MAX_CODE_CHARACTERS + 1];
    size_t len = without_separators(text, digits);
    int luhn = 0;

    for (size_t i = 0; i < len; i++) {
        int value = (digits[len - 1 - i] - '0') * (i % 2 ? 2 : 1);

        luhn += value / 10 + value % 10;
    }
    /* A round number is a constant. */
    return luhn % 10 == 0 && !g_str_has_suffix(digits, "00000") && has_issuer(digits, len);
}

bool is_iban(dsh_str text)
{
    static const char lengths[] = "AT20BE16CH21CZ24DE22DK18ES24FI18FR27GB22GR27HU28IE22IT27LU20NL18"
                                  "NO15PL28PT25RO24SE24SK24AE23BR29SA24TR26";
    char code[MAX_CODE_CHARACTERS + 1], entry[8];
    size_t len = without_separators(text, code);
    int remainder = 0;

    for (size_t i = 0; i < len; i++) {
        char next = code[(i + 4) % len];

        remainder =
            g_ascii_isdigit(next) ? remainder * 10 + next - '0' : remainder * 100 + next - 'A' + 10;
        remainder %= 97;
    }
    g_snprintf(entry, sizeof entry, "%.2s%zu", code, len);
    return remainder == 1 && strstr(lengths, entry);
}

/* All the same, or counting up or down, as people type a made-up number. */
static bool is_patterned(const char *digits, size_t count)
{
    int step = digits[1] - digits[0];

    for (size_t i = 2; i < count; i++)
        if (digits[i] - digits[i - 1] != step)
            return false;
    return ABS(step) <= 1;
}

/* These numbers have no check digit, but some groups are never issued. */
bool is_social_security_number(dsh_str text)
{
    const char *area = text.ptr, *group = area + 4, *serial = group + 3;

    return *area != '9' && memcmp(area, "000", 3) != 0 && memcmp(area, "666", 3) != 0 &&
           memcmp(group, "00", 2) != 0 && memcmp(serial, "0000", 4) != 0 &&
           !(is_patterned(area, 3) && is_patterned(serial, 4));
}
