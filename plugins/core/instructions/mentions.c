/* Finding each @path in an instruction file. */
#include "instructions.h"

/* The first three choices only pass over text in which an @ names nothing. */
static const char pattern[] =
    "^[ \\t>]*(`{3,}+|~{3,}+)[^`\\n]*\\n.*?(?:^[ \\t>]*\\1[`~]*[ \\t]*$|\\z)" /* a code block */
    "|(?<!`)(`++)(?:(?!\\n\\n).)*?(?<!`)\\2(?!`)"                             /* a code span */
    "|<!--.*?(?:-->|\\z)"
    "|(?<![^\\s(*])@(?<path>(?:\\\\ |[^\\s#`])++)";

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
        /* Punctuation after a name belongs to the sentence. */
        while (path->len && strchr(".,;:!?)*'\"", path->str[path->len - 1]))
            g_string_truncate(path, path->len - 1);
        if (path->len)
            g_ptr_array_add(paths, g_strdup(path->str));
    }
    return paths;
}
