#include "dump.h"

/* Text goes without quotes only if it could be nothing but text. JSON is valid YAML otherwise. */
static void write_text(dsh_buf *yaml, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    bool plain = (g_ascii_isalpha(*text) || *text == '/') &&
                 !lower[strspn(lower, G_CSET_a_2_z G_CSET_DIGITS "-_./")] &&
                 !dsh_list_has(DSH_LIST("true", "false", "null"), lower);

    if (plain)
        dsh_buf_puts(yaml, text);
    else
        dsh_json_quote(yaml, dsh_str_of(text));
}

static void write_pair(dsh_buf *yaml, const char *indent, const char *key, dsh_str value)
{
    g_autofree char *text = dsh_json_unquote(value);

    dsh_buf_puts(yaml, indent);
    write_text(yaml, key);
    dsh_buf_puts(yaml, ": ");
    if (text)
        write_text(yaml, text);
    else
        dsh_buf_add(yaml, value);
    dsh_buf_putc(yaml, '\n');
}

static void write_comment(dsh_buf *yaml, const char *indent, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\r\n", ' ');

    dsh_buf_printf(yaml, "%s# %s\n", indent, line);
}

/* Keys from `set` stay apart, since they outrank a settings file and `config` does not. */
static void write_config(dsh_buf *yaml, dsh_str row, const cJSON *tree, bool from_set)
{
    const cJSON *member = dsh_json_get(tree, "config")->child;
    bool opened = false;

    for (dsh_json_walk walk = {.rest = dsh_json_member(row, "config")}; dsh_json_next(&walk);
         member = member->next) {
        if (dsh_json_has_string(dsh_json_get(tree, "set"), member->string) != from_set)
            continue;
        if (!opened)
            dsh_buf_printf(yaml, "      %s:\n", from_set ? "set" : "config");
        opened = true;
        write_pair(yaml, "        ", member->string, walk.value);
    }
}

static void write_row(dsh_buf *yaml, dsh_str row)
{
    g_autoptr(cJSON) tree = dsh_json_tree(row);
    const char *name = dsh_json_string(tree, "name", "");
    bool is_path = strchr(name, '/') || g_str_has_suffix(name, ".so");

    DSH_JSON_EACH(layer, dsh_json_get(tree, "layers"))
        write_comment(yaml, "    ", layer->valuestring);
    write_pair(yaml, "    - ", "id", dsh_json_member(row, "id"));
    write_pair(yaml, "      ", "name", dsh_json_member(row, is_path ? "library" : "name"));
    for (const char *const *key = DSH_LIST("disabled", "optional", "for", "settings"); *key;
         key++) {
        dsh_str value = dsh_json_member(row, *key);

        if (value.len && !dsh_str_is(value, "false"))
            write_pair(yaml, "      ", *key, value);
    }
    write_config(yaml, row, tree, false);
    write_config(yaml, row, tree, true);
}

/* The shipped roles need no mention, since they come before every profile. */
static void write_roles(dsh_buf *yaml, dsh_str description)
{
    g_autoptr(cJSON) roles = dsh_json_tree(dsh_json_member(description, "roles"));

    DSH_JSON_EACH(role, roles) {
        if (dsh_json_bool(role, "shipped", false))
            continue;
        dsh_buf_puts(yaml, "- commands: {");
        write_text(yaml, dsh_json_string(role, "command", ""));
        dsh_buf_puts(yaml, ": [");
        write_text(yaml, dsh_json_string(role, "role", ""));
        dsh_buf_puts(yaml, "]}\n");
    }
}

void dump_render(dsh_str description, dsh_buf *yaml)
{
    g_autoptr(cJSON) problems = dsh_json_tree(dsh_json_member(description, "problems"));

    DSH_JSON_EACH(problem, problems) {
        g_autofree char *line = g_strconcat("error: ", problem->valuestring, NULL);

        write_comment(yaml, "", line);
    }
    dsh_buf_puts(yaml, "- insert:\n");
    for (dsh_json_walk walk = {.rest = dsh_json_member(description, "rows")}; dsh_json_next(&walk);)
        write_row(yaml, walk.value);
    write_roles(yaml, description);
}
