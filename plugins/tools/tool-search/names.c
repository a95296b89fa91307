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

/* Models write "*.c, *.h" for "{*.c,*.h}". */
static char *with_braces(const char *glob)
{
    if (!strchr(glob, ',') || !strchr(glob, '*') || strpbrk(glob, "{["))
        return g_strdup(glob);
    GString *braced = g_string_new(NULL);

    g_string_printf(braced, "{%s}", glob);
    g_string_replace(braced, ", ", ",", 0);
    return g_string_free(braced, false);
}

static const char *below(const char *path, const char *folder)
{
    return path + strlen(folder) + !dsh_same(folder, "/");
}

/* A glob with a slash may start at the folder that is searched, or at the root. */
static bool path_matches(const GRegex *regex, const char *path, const char *folder,
                         const char *root)
{
    return name_matches(regex, below(path, folder)) ||
           (!dsh_same(folder, root) && dsh_path_within(folder, root) &&
            name_matches(regex, below(path, root)));
}

/* Unlike --glob, a type brings back no ignored file. The pattern's plain end is enough to spare
 * ripgrep from printing most of a tree. */
char *names_as_type(const char *glob)
{
    g_autofree char *braced = with_braces(glob);
    const char *end = braced + strlen(braced);

    while (*glob != '!' && end > braced && (g_ascii_isalnum(end[-1]) || strchr("._-", end[-1])))
        end--;
    return g_strconcat("--type-add=wanted:*", end, NULL);
}

int names_keep_matching(GPtrArray *paths, const char *glob, const char *folder,
                        const dsh_call *call, dsh_error *err)
{
    bool excludes = *glob == '!';
    g_autofree char *braced = with_braces(glob + excludes);
    g_autoptr(GRegex) regex = compile(braced, err);

    if (!regex)
        return -1;
    for (guint i = paths->len; i-- > 0;) {
        const char *path = paths->pdata[i];

        if (dsh_cancel_check(call->cancel, err) < 0)
            return -1;
        if ((*braced == '/' ? name_matches(regex, path)
                            : path_matches(regex, path, folder, call->root)) == excludes)
            g_ptr_array_remove_index_fast(paths, i);
    }
    return 0;
}
