/* Globs. ripgrep lists the files and the pattern is matched here, since its own --glob would bring
 * back ignored files. */
#include "search.h"

static void add_literal(dsh_buf *regex, char byte)
{
    if (g_ascii_ispunct(byte))
        dsh_buf_putc(regex, '\\');
    dsh_buf_putc(regex, byte);
}

/* `at` is the opening bracket. Returns the closing one, or NULL. */
static const char *add_class(dsh_buf *regex, const char *at)
{
    bool negated = at[1] == '!' || at[1] == '^';
    const char *first = at + 1 + negated;
    const char *closing = *first ? strchr(first + 1, ']') : NULL;

    dsh_buf_puts(regex, negated ? "[^/" : "[");
    for (at = first; closing && at < closing; at++) {
        if (*at == '-' && at > first)
            dsh_buf_putc(regex, '-');
        else
            add_literal(regex, *at);
    }
    dsh_buf_putc(regex, ']');
    return closing;
}

static GRegex *compile(const char *glob, dsh_error *err)
{
    const char *at = glob + (g_str_has_prefix(glob, "./") ? 2 : 0);
    int depth = 0;
    DSH_BUF(regex);

    dsh_buf_puts(&regex, strchr(glob, '/') ? "^" : "^(?:.*/)?");
    for (; at && *at; at = at ? at + 1 : NULL) {
        size_t stars = strspn(at, "*");

        if (stars > 1 && at[stars] == '/') {
            dsh_buf_puts(&regex, "(?:.*/)?");
            at += stars;
        } else if (stars) {
            dsh_buf_puts(&regex, stars > 1 ? ".*" : "[^/]*");
            at += stars - 1;
        } else if (*at == '?') {
            dsh_buf_puts(&regex, "[^/]");
        } else if (*at == '[') {
            at = add_class(&regex, at);
        } else if (*at == '{' || (depth && strchr(",}", *at))) {
            dsh_buf_puts(&regex, *at == '{' ? "(?:" : (*at == ',' ? "|" : ")"));
            depth += (*at == '{') - (*at == '}');
        } else {
            at += *at == '\\' && at[1];
            add_literal(&regex, *at);
        }
    }
    dsh_buf_puts(&regex, "\\z");
    GRegex *compiled =
        at ? g_regex_new(regex.ptr, G_REGEX_DOTALL | G_REGEX_OPTIMIZE, 0, NULL) : NULL;

    if (!compiled)
        dsh_error_set(err, "invalid_pattern", "the pattern has an open [ or {, or a bad range");
    return compiled;
}

static bool name_matches(const GRegex *regex, const char *name)
{
    g_autofree char *valid = g_utf8_validate(name, -1, NULL) ? NULL : g_utf8_make_valid(name, -1);

    return g_regex_match(regex, valid ?: name, 0, NULL);
}

int names_keep_matching(GPtrArray *paths, const char *glob, dsh_str folder, dsh_cancel *cancel,
                        dsh_error *err)
{
    g_autoptr(GRegex) regex = compile(glob, err);
    size_t skipped = *glob == '/' ? 0 : folder.len + !dsh_str_is(folder, "/");

    if (!regex)
        return -1;
    for (guint i = paths->len; i-- > 0;) {
        if (dsh_cancel_check(cancel, err) < 0)
            return -1;
        if (!name_matches(regex, (char *)paths->pdata[i] + skipped))
            g_ptr_array_remove_index_fast(paths, i);
    }
    return 0;
}
