/* Finding each @path in an instruction file. */
#include "instructions.h"

/* The first three choices only pass over text in which an @ names nothing. */
static const char pattern[] =
    "^[ \\t>]*(`{3,}+|~{3,}+)[^`\\n]*\\n.*?(?:^[ \\t>]*\\1[`~]*[ \\t]*$|\\z)" /* a code block */
    "|(?<!`)(`++)(?:(?!\\n\\n).)*?(?<!`)\\2(?!`)"                             /* a code span */
    "|<!--.*?(?:-->|\\z)"
    "|(?<![^\\s(*\\x80-\\xff])@(?<path>(?:\\\\ |[^\\s#`])++)";

/* Chinese and Japanese go on without a space, after an ending or with a mark of their own. */
static size_t length_before_prose(const char *path)
{
    const char *at = path;

    for (bool has_ending = false; *at; at = g_utf8_find_next_char(at, NULL)) {
        gunichar character = g_utf8_get_char_validated(at, -1);

        if (g_unichar_iswide(character) && (has_ending || g_unichar_ispunct(character)))
            break;
        has_ending = (*at == '.' && g_ascii_isalpha(at[1])) || (has_ending && *at != '/');
    }
    return (size_t)(at - path);
}

GPtrArray *mentions_find(dsh_str text)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    if (!memchr(text.ptr, '@', text.len))
        return paths;
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match_full(regex, text.ptr, (gssize)text.len, 0, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *written = g_match_info_fetch_named(match, "path");
        g_autoptr(GString) path = g_string_new(written);

        g_string_replace(path, "\\ ", " ", 0);
        g_string_truncate(path, length_before_prose(path->str));
        /* Punctuation after a name belongs to the sentence. */
        while (path->len && strchr(".,;:!?)*'\"", path->str[path->len - 1]))
            g_string_truncate(path, path->len - 1);
        if (path->len)
            g_ptr_array_add(paths, g_strdup(path->str));
    }
    return paths;
}
