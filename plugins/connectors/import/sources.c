/* Claude Code's files. Of two servers with one name, the more particular wins, as it does there. */
#include "import.h"
#include <dshlib/space.h>

enum {
    MAX_FILE_BYTES = 64 << 20, /* ~/.claude.json also keeps histories */
    SETTINGS_FILES = 3,
};

/* NULL if the file is missing, empty or bad. A bad one hides no other. */
static cJSON *read_source(struct findings *findings, const struct source *source)
{
    dsh_error why = {DSH_E_CONFIG, "it is not a regular file"};
    DSH_SECRET(text);

    if (!g_file_test(source->path, G_FILE_TEST_EXISTS))
        return NULL;
    if (!g_file_test(source->path, G_FILE_TEST_IS_REGULAR) ||
        dsh_file_read_text(source->path, MAX_FILE_BYTES, &text, &why) < 0) {
        findings_leave(findings, source, "all of it: %s", why.message);
        return NULL;
    }
    if (!dsh_text_trim(text.str).len)
        return NULL;
    g_autoptr(cJSON) tree = dsh_json_parse_prose(text.str, &why);

    if (cJSON_IsObject(tree))
        return g_steal_pointer(&tree);
    findings_leave(findings, source, "all of it: %s%s", tree ? "" : "line ",
                   tree ? "it is not a JSON object" : why.message);
    return NULL;
}

static void note_disabled(struct findings *findings, const cJSON *settings)
{
    for (const char *const *key = DSH_LIST("disabledMcpjsonServers", "disabledMcpServers"); *key;
         key++)
        DSH_JSON_EACH(name, dsh_json_get(settings, *key))
            cJSON_AddItemToArray(findings->disabled, cJSON_Duplicate(name, false));
}

static void find_all_servers(struct findings *findings, const char *project, const char *folder)
{
    g_autofree char *shared_path = g_build_filename(project, ".mcp.json", NULL);
    g_autofree char *own_path = g_build_filename(folder, ".claude.json", NULL);
    const struct source shared = {shared_path, project}, local = {own_path, project};
    const struct source user = {own_path, NULL};
    g_autoptr(cJSON) own = read_source(findings, &user);
    g_autoptr(cJSON) checked_in = read_source(findings, &shared);
    const cJSON *about_project = dsh_json_get(dsh_json_get(own, "projects"), project);

    note_disabled(findings, about_project);
    find_servers(findings, &local, dsh_json_get(about_project, "mcpServers"));
    find_servers(findings, &shared, dsh_json_get(checked_in, "mcpServers") ?: checked_in);
    find_servers(findings, &user, dsh_json_get(own, "mcpServers"));
}

static void name_the_rest(struct findings *findings, const struct source *source,
                          const cJSON *object, const char *prefix, const char *const *carried)
{
    DSH_JSON_EACH(member, object)
        if (member->string && !dsh_list_has(carried, member->string))
            findings_leave(findings, source, "the setting '%s%s'", prefix, member->string);
}

static void find_settings(struct findings *findings, const struct source *sources,
                          cJSON *const *trees, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        find_servers(findings, &sources[i], dsh_json_get(trees[i], "mcpServers"));
        find_hooks(findings, &sources[i], dsh_json_get(trees[i], "hooks"));
    }
    for (const char *const *verdict = DSH_LIST("deny", "ask", "allow"); *verdict; verdict++)
        for (size_t i = 0; i < count; i++)
            find_rules(findings, &sources[i],
                       dsh_json_get(dsh_json_get(trees[i], "permissions"), *verdict), *verdict);
    for (size_t i = 0; i < count; i++) {
        name_the_rest(
            findings, &sources[i], trees[i], "",
            DSH_LIST("$schema", "hooks", "permissions", "mcpServers", "disabledMcpjsonServers"));
        name_the_rest(findings, &sources[i], dsh_json_get(trees[i], "permissions"), "permissions.",
                      DSH_LIST("allow", "ask", "deny"));
    }
}

/* The folder that the user stands in if it has such files, and otherwise its repository's top. */
static char *find_project(const char *cwd)
{
    g_autofree char *servers = g_build_filename(cwd, ".mcp.json", NULL);
    g_autofree char *settings = g_build_filename(cwd, ".claude", NULL);

    if (g_file_test(servers, G_FILE_TEST_EXISTS) || g_file_test(settings, G_FILE_TEST_EXISTS))
        return g_strdup(cwd);
    return dsh_git_top(cwd) ?: g_strdup(cwd);
}

void find_all(struct findings *findings, const char *cwd)
{
    const char *moved = g_getenv("CLAUDE_CONFIG_DIR");
    g_autofree char *project = find_project(cwd);
    g_autofree char *user = moved && *moved
                                ? g_build_filename(moved, "settings.json", NULL)
                                : g_build_filename(g_get_home_dir(), ".claude/settings.json", NULL);
    g_autofree char *local = g_build_filename(project, ".claude/settings.local.json", NULL);
    g_autofree char *shared = g_build_filename(project, ".claude/settings.json", NULL);
    const struct source sources[SETTINGS_FILES] = {
        {user, NULL}, {local, project}, {shared, project}};
    size_t count = SETTINGS_FILES - dsh_same(user, shared);
    cJSON *trees[SETTINGS_FILES];

    for (size_t i = 0; i < count; i++) {
        trees[i] = read_source(findings, &sources[i]);
        note_disabled(findings, trees[i]);
    }
    find_all_servers(findings, project, moved && *moved ? moved : g_get_home_dir());
    find_settings(findings, sources, trees, count);
    for (size_t i = 0; i < count; i++)
        cJSON_Delete(trees[i]);
}
