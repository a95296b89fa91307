/* Front matter as people write it, which is often not quite YAML. */
#include "skills.h"
#include <dshlib/yaml.h>

const char *matter_split(const char *text, dsh_str *matter)
{
    const char *start = text + strspn(text, " \t\n");
    const char *end = g_str_has_prefix(start, "---") ? strstr(start + 3, "\n---") : NULL;

    *matter = (dsh_str){text, end ? (size_t)(end + 1 - text) : 0};
    return end ? strchrnul(end + 1, '\n') : text;
}

static bool starts_with_key(dsh_str line, const char *key)
{
    size_t length = strlen(key);
    g_autofree char *word =
        line.len > length && line.ptr[length] == ':' ? g_strndup(line.ptr, length) : NULL;

    return word && g_ascii_strcasecmp(g_strdelimit(word, "_", '-'), key) == 0;
}

/* The line of a key, with the indented lines that follow it; empty if there is none. */
static dsh_str find_entry(dsh_str matter, const char *key)
{
    dsh_str entry = {0};

    for (dsh_str line; dsh_text_next_line(&matter, &line);) {
        if (entry.len && line.len && !g_ascii_isspace(*line.ptr))
            break;
        if (entry.len)
            entry.len = (size_t)(line.ptr - entry.ptr) + line.len;
        else if (starts_with_key(line, key))
            entry = line;
    }
    return entry;
}

static char *scalar_text(const cJSON *value)
{
    if (cJSON_IsBool(value))
        return g_strdup(cJSON_IsTrue(value) ? "true" : "false");
    return g_strdup(cJSON_GetStringValue(value));
}

/* An entry that YAML cannot read by itself, or reads as no text, means what it says. */
static char *loose_value(dsh_str matter, const char *key)
{
    dsh_str entry = find_entry(matter, key);
    DSH_BUF(json);

    if (!entry.len)
        return g_strdup("");
    g_autoptr(cJSON) alone =
        dsh_yaml_to_json(key, entry, &json, NULL) < 0 ? NULL : dsh_json_tree(json.str);

    return scalar_text(cJSON_GetArrayItem(alone, 0))
               ?: g_strndup(entry.ptr + strlen(key) + 1, entry.len - strlen(key) - 1);
}

char *matter_value(dsh_str matter, const cJSON *strict, const char *key)
{
    char *value = scalar_text(dsh_json_get(strict, key)) ?: loose_value(matter, key);

    return g_strstrip(g_strdelimit(value, "\n", ' '));
}

char *matter_prose(dsh_str matter, const cJSON *strict, const char *key)
{
    dsh_str entry = find_entry(matter, key);
    size_t skipped = MIN(entry.len, strlen(key) + 1);
    g_autofree char *written =
        g_strstrip(g_strndup(entry.len ? entry.ptr + skipped : "", entry.len - skipped));

    if (!strchr(written, '#') || strchr("\"'>|", *written))
        return matter_value(matter, strict, key);
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", written, 0, 0);

    return g_strjoinv(" ", lines);
}
