#include "settings.h"

enum {
    MAX_SETTINGS_BYTES = 4 << 20
};

/* One key of an INI or TOML file, with the further lines of its value, or a section's header. */
static const char entry_pattern[] = "^[ \\t]*(?:\\[([^\\]\\n]+)\\]|([^\\s=#;\\[]+)[ \\t]*=[ \\t]*"
                                    "(\\[[^\\]]*\\]|.*(?:\\n[ \\t]+[^\\s=]+[ \\t\\r]*$)*))";

/* The two groups leave out an address's user and its query. A user of ssh stays, as it is
 * no token. */
static const char address_pattern[] =
    "(?i)(?|(https?://)(?:[^/\\s]*@)?|(://)(?:[^/\\s:]*:[^/\\s]*@)?)"
    "([^\\s\"'<?#,|]*)(?:[?#][^\\s\"'<]*)?";
/* Each finds a comment, or as its first group a text that only looks like one. */
static const char line_comment[] = "(\"(?:\\\\.|[^\"\\\\\\n])*+\"|'[^'\\n]*')|[#;].*";
static const char xml_comment[] = "(?s)()<!--.*?-->";

/* A registry's address without its credentials still keeps a private package's name from going to
 * the public registry. */
char *settings_strip_addresses(const char *text)
{
    if (!strstr(text, "://"))
        return g_strdup(text);
    g_autoptr(GRegex) address = g_regex_new(address_pattern, G_REGEX_RAW, 0, NULL);

    return g_regex_replace(address, text, -1, 0, "\\1\\2", 0, NULL);
}

/* The entries are found in the file without its credentials and comments, where old ones lie. */
static GMatchInfo *read_entries(const char *source, const char *comment, const char *pattern,
                                dsh_buf *text)
{
    GMatchInfo *match = NULL;
    DSH_SECRET(whole);

    if (dsh_file_read_text(source, MAX_SETTINGS_BYTES, &whole, NULL) < 0)
        return NULL;
    g_autoptr(GRegex) comments = g_regex_new(comment, 0, 0, NULL);
    g_autoptr(GRegex) entries = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *stripped = settings_strip_addresses(whole.ptr);
    g_autofree char *bare = g_regex_replace(comments, stripped ?: "", -1, 0, "\\1", 0, NULL);

    dsh_buf_puts(text, bare ?: "");
    g_regex_match(entries, text->ptr, 0, &match);
    return match;
}

static char *fetch(const GMatchInfo *match, int group)
{
    return g_strstrip(g_match_info_fetch(match, group) ?: g_strdup(""));
}

/* Returns the value that names a copy of a file of certificates, which the sandbox would hide. */
static char *copy_authorities(const struct settings_target *target, const char *name,
                              const char *value)
{
    const char *quote = *value == '"' ? "\"" : "";
    g_autofree char *path = g_strndup(value + strlen(quote), strcspn(value + strlen(quote), "\""));
    g_autofree char *copy = g_strconcat(name, ".pem", NULL);
    DSH_BUF(text);

    if (dsh_file_read_text(path, MAX_SETTINGS_BYTES, &text, NULL) < 0 ||
        !strstr(text.ptr, "BEGIN CERTIFICATE") || strstr(text.ptr, "PRIVATE KEY") ||
        file_store(target->folder, copy, text.str) < 0)
        return g_strdup(value);
    return g_strdup_printf("%s%s/%s%s", quote, target->path, copy, quote);
}

int settings_copy(const struct settings_target *target, const char *source, const char *keys,
                  const char *name)
{
    DSH_SECRET(text);
    DSH_BUF(section);
    DSH_BUF(copy);
    g_autoptr(GMatchInfo) match = read_entries(source, line_comment, entry_pattern, &text);
    bool section_is_written = true;

    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *header = fetch(match, 1), *key = fetch(match, 2), *value = fetch(match, 3);
        g_autofree char *whole = g_strconcat(section.ptr, ".", key, NULL);

        if (*header) {
            dsh_buf_set_len(&section, 0);
            dsh_buf_puts(&section, header);
            section_is_written = false;
        }
        if (*header || !g_regex_match_simple(keys, whole, 0, 0))
            continue;
        g_autofree char *safe = dsh_list_has(DSH_LIST("cafile", "cert", "cainfo"), key)
                                    ? copy_authorities(target, name, value)
                                    : g_strdup(value);

        if (!section_is_written)
            dsh_buf_printf(&copy, "[%s]\n", section.ptr);
        section_is_written = true;
        dsh_buf_printf(&copy, "%s=%s\n", key, safe);
    }
    return file_store(target->folder, name, copy.str);
}

int settings_copy_mirrors(const struct settings_target *target, const char *source,
                          const char *name)
{
    DSH_SECRET(text);
    DSH_BUF(copy);
    g_autoptr(GMatchInfo) match =
        read_entries(source, xml_comment, "(?s)<mirror>.*?</mirror>", &text);

    dsh_buf_puts(&copy, "<settings><mirrors>\n");
    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *mirror = fetch(match, 0);

        dsh_buf_printf(&copy, "%s\n", mirror);
    }
    dsh_buf_puts(&copy, "</mirrors></settings>\n");
    return file_store(target->folder, name, copy.str);
}

char *settings_value(const char *source, const char *key)
{
    DSH_SECRET(text);
    g_autoptr(GMatchInfo) match = read_entries(source, line_comment, entry_pattern, &text);

    for (; match && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = fetch(match, 2);

        if (dsh_same(name, key))
            return fetch(match, 3);
    }
    return NULL;
}
