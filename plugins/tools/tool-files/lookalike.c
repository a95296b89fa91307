#include "lookalike.h"

enum {
    MOST_NAMED = 3
};

/* For what Unicode's own decompositions leave alone. 0 if the character cannot be seen. */
static gunichar plain_of(gunichar character)
{
    if (character >= 0x2018 && character <= 0x201F)
        return character < 0x201C ? '\'' : '"';
    switch (g_unichar_type(character)) {
    case G_UNICODE_DASH_PUNCTUATION:
        return '-';
    case G_UNICODE_FORMAT:
        return 0;
    default:
        return character == 0x2212 ? '-' : character;
    }
}

static void fold_character(dsh_buf *out, gunichar character)
{
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    gsize count = g_unichar_fully_decompose(character, true, parts, G_N_ELEMENTS(parts));
    char bytes[6];

    for (gsize i = 0; i < count; i++)
        if (plain_of(parts[i]))
            dsh_buf_add(out,
                        (dsh_str){bytes, (size_t)g_unichar_to_utf8(plain_of(parts[i]), bytes)});
}

void lookalike_fold(dsh_buf *out, dsh_str text)
{
    for (const char *at = text.ptr; at < text.ptr + text.len; at = g_utf8_next_char(at)) {
        if ((unsigned char)*at < 0x80)
            dsh_buf_putc(out, *at);
        else
            fold_character(out, g_utf8_get_char(at));
    }
}

static bool has_lookalike(gunichar character)
{
    gunichar first;

    g_unichar_fully_decompose(character, true, &first, 1);
    return plain_of(first) != character || g_unichar_ismark(character);
}

static void name_own(dsh_buf *out, const char *owner, dsh_str text, dsh_str other)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    int named = 0;

    for (const char *at = other.ptr; at < other.ptr + other.len; at = g_utf8_next_char(at))
        g_hash_table_add(known, GUINT_TO_POINTER(g_utf8_get_char(at)));
    for (const char *at = text.ptr; at < text.ptr + text.len; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (named < MOST_NAMED && has_lookalike(character) &&
            g_hash_table_add(known, GUINT_TO_POINTER(character)))
            dsh_buf_printf(out, "%s U+%04X", named++ ? "," : owner, character);
    }
    dsh_buf_puts(out, named ? "." : "");
}

void lookalike_explain(dsh_buf *out, dsh_str found, dsh_str given)
{
    name_own(out, " It has", found, given);
    name_own(out, " Yours has", given, found);
}
