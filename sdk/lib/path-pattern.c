/* Patterns of paths, as rules give them. */
#include <dshlib/file.h>
#include <dshlib/space.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#define WILDCARDS "*?["

/* Each doubled star and its slash, from byte `from` on, may stand for no folder at all. */
static bool matches_with_drops(const char *glob, size_t from, const char *path, int flags)
{
    const char *any_depth = strstr(glob + from, "**/");

    if (!any_depth)
        return fnmatch(glob, path, flags | FNM_LEADING_DIR) == 0;
    size_t at = (size_t)(any_depth - glob);
    g_autofree char *flat = g_strdup_printf("%.*s%s", (int)at, glob, any_depth + strlen("**/"));

    return matches_with_drops(glob, at + strlen("**/"), path, flags) ||
           matches_with_drops(flat, at, path, flags);
}

static bool glob_matches(const char *glob, const char *path, int flags)
{
    return matches_with_drops(glob, 0, path, flags);
}

/* What follows `folder` and its slash in `path`; NULL if it lies elsewhere. */
static const char *below(const char *folder, const char *path)
{
    if (!dsh_path_within(path, folder))
        return NULL;
    return path + strlen(folder) + (path[strlen(folder)] == '/');
}

/* The folders before the first wildcard are a plain path, whatever characters the base has. */
static bool matches_from(const char *base, const char *pattern, const char *real, bool loosely)
{
    const char *wildcard = pattern + strcspn(pattern, WILDCARDS), *glob = wildcard;

    while (*wildcard && glob > pattern && glob[-1] != '/')
        glob--;
    g_autofree char *plain = g_strndup(pattern, (size_t)(glob - pattern));
    g_autofree char *start = g_canonicalize_filename(plain, base);
    g_autofree char *linked = loosely ? realpath(start, NULL) : NULL;
    g_autofree char *folded = loosely ? g_strndup(real, strlen(start)) : NULL;
    const char *rest =
        below(folded && g_ascii_strcasecmp(folded, start) == 0 ? folded : start, real);

    rest = rest ?: (linked ? below(linked, real) : NULL);
    return rest && (!*glob || glob_matches(glob, rest, loosely ? FNM_CASEFOLD : 0));
}

static bool matches_at_any_depth(const char *name, const char *path, bool loosely)
{
    for (const char *at = path; at; at = strchr(at, '/')) {
        at += *at == '/';
        if (fnmatch(name, at, FNM_PATHNAME | FNM_LEADING_DIR | (loosely ? FNM_CASEFOLD : 0)) == 0)
            return true;
    }
    return false;
}

static bool matches(const char *given, const char *root, const char *real, bool loosely)
{
    g_autofree char *pattern = g_strdup(given);
    size_t length = strlen(pattern);

    if (length > 1 && pattern[length - 1] == '/')
        pattern[length - 1] = '\0';
    if (g_str_has_prefix(pattern, "~/"))
        return matches_from(g_get_home_dir(), pattern + 2, real, loosely);
    if (!strchr(pattern, '/') && matches_at_any_depth(pattern, below(root, real), loosely))
        return true;
    return *pattern && matches_from(root, pattern, real, loosely);
}

bool dsh_path_matches(const char *pattern, const char *root, const char *real)
{
    return matches(pattern, root, real, false);
}

/* "/secret" is how .gitignore names the project's own, and the system has no such folder. */
static bool is_anchored(const char *pattern)
{
    if (*pattern != '/')
        return false;
    size_t slashes = strspn(pattern, "/");
    g_autofree char *first = g_strndup(pattern, slashes + strcspn(pattern + slashes, "/"));

    return access(first, F_OK) < 0;
}

/* One path as a shell, Windows or another program's settings would spell it. It edits `given`. */
static bool matches_respelt(char *given, const char *root, const char *real)
{
    char *pattern = g_strstrip(given);
    size_t length = strlen(pattern);

    if (length > 1 && strchr("\"'`", *pattern) && pattern[length - 1] == *pattern) {
        pattern[length - 1] = '\0';
        pattern++;
    }
    g_strdelimit(pattern, "\\", '/');
    if (g_str_has_prefix(pattern, "file:") || g_str_has_prefix(pattern, "path:"))
        pattern = g_strchug(strchr(pattern, ':') + 1);
    if (g_str_has_prefix(pattern, "$HOME/")) {
        pattern += strlen("$HOME") - 1;
        *pattern = '~';
    }
    return matches(pattern, root, real, true) ||
           (is_anchored(pattern) && matches_from(root, pattern + strspn(pattern, "/"), real, true));
}

/* Tries each choice in braces, and each item of a list. */
static bool matches_any_reading(const char *pattern, const char *root, const char *real)
{
    const char *close = strchr(pattern, '}');
    const char *open = close ? memrchr(pattern, '{', (size_t)(close - pattern)) : NULL;
    g_autofree char *list =
        open ? g_strndup(open + 1, (size_t)(close - open - 1)) : g_strdup(pattern);
    g_auto(GStrv) items = g_strsplit_set(list, ",|", -1);

    for (char **item = items; *item; item++) {
        g_autofree char *chosen =
            open ? g_strdup_printf("%.*s%s%s", (int)(open - pattern), pattern, *item, close + 1)
                 : NULL;

        if (chosen ? matches_any_reading(chosen, root, real) : matches_respelt(*item, root, real))
            return true;
    }
    return false;
}

static bool may_match(const char *pattern, const char *root, const char *real)
{
    bool is_plain = *pattern != '/' && !strpbrk(pattern, "{,|\"'`\\:$ ");

    return matches(pattern, root, real, true) ||
           (!is_plain && matches_any_reading(pattern, root, real));
}

bool dsh_path_may_match(const char *pattern, const char *root, const char *real)
{
    if (may_match(pattern, root, real))
        return true;
    g_autofree char *top = dsh_git_top(root);

    return top && !dsh_same(top, root) && may_match(pattern, top, real);
}
