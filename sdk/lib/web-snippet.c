#include <dshlib/web.h>

/* Appends the character that `at` starts with or refers to, and returns what follows. */
static const char *copy_character(dsh_buf *out, const char *at)
{
    static const char *const entities[][2] = {{"&amp;", "&"},   {"&lt;", "<"},   {"&gt;", ">"},
                                              {"&quot;", "\""}, {"&apos;", "'"}, {"&nbsp;", " "}};

    for (size_t i = 0; *at == '&' && i < G_N_ELEMENTS(entities); i++)
        if (strncmp(at, entities[i][0], strlen(entities[i][0])) == 0) {
            dsh_buf_puts(out, entities[i][1]);
            return at + strlen(entities[i][0]);
        }
    if (at[0] == '&' && at[1] == '#') {
        char *end, bytes[6];
        guint64 code = g_ascii_strtoull(at + 2 + (at[2] == 'x'), &end, at[2] == 'x' ? 16 : 10);

        if (*end == ';' && code >= ' ' && code <= 0x10FFFF && g_unichar_validate((gunichar)code)) {
            dsh_buf_add(out, (dsh_str){bytes, (size_t)g_unichar_to_utf8((gunichar)code, bytes)});
            return end + 1;
        }
    }
    dsh_buf_putc(out, *at);
    return at + 1;
}

void dsh_snippet_text(dsh_buf *out, const char *snippet)
{
    size_t start = out->len;
    bool space = false;

    for (const char *at = snippet; *at;) {
        const char *end = *at == '<' ? strpbrk(at + 1, "<>") : NULL;

        if (end && *end == '>' && (g_ascii_isalpha(at[1]) || at[1] == '/')) {
            at = end + 1;
        } else if (g_ascii_isspace(*at)) {
            space = out->len > start;
            at++;
        } else {
            dsh_buf_puts(out, space ? " " : "");
            at = copy_character(out, at);
            space = false;
        }
    }
}
