#include <dshlib.h>
#include <dshlib/guarded.h>

#define IN_EACH_FORMAT(stem)                                                                       \
    {.name = stem ".yml"}, {.name = stem ".yaml"}, {.name = stem ".toml"}, {.name = stem ".json"}, \
    {                                                                                              \
        .name = stem ".jsonc"                                                                      \
    }

const dsh_guarded dsh_guarded_files[] = {
    {.name = ".husky"},
    {.name = ".pre-commit-config.yaml"},
    IN_EACH_FORMAT("lefthook"),
    IN_EACH_FORMAT("lefthook-local"),
    IN_EACH_FORMAT(".lefthook"),
    IN_EACH_FORMAT(".lefthook-local"),
    IN_EACH_FORMAT(".config/lefthook"),
    IN_EACH_FORMAT(".config/lefthook-local"),
    {.name = ".lefthook"},
    {.name = ".lefthook-local"},
    {.name = ".envrc"},
    {.name = ".mcp.json"},
    {.name = "opencode.json"},
    {.name = ".aider.conf.yml"},
    {".vscode", DSH_LIST("tasks.json", "settings.json", "mcp.json")},
    {".idea", DSH_LIST("workspace.xml", "startup.xml", "watcherTasks.xml")},
    {".zed", DSH_LIST("settings.json", "tasks.json")},
    {".claude", DSH_LIST("settings.json", "settings.local.json")},
    {".cursor", DSH_LIST("mcp.json", "hooks.json")},
    {".codex", DSH_LIST("config.toml", "hooks.json")},
    {".gemini", DSH_LIST("settings.json")},
    {".opencode", DSH_LIST("plugin", "plugins", "opencode.json")},
    {0},
};

bool dsh_path_is_guarded(const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);

    for (char **name = names; *name; name++)
        for (const dsh_guarded *each = dsh_guarded_files; each->name; each++)
            if (g_ascii_strcasecmp(*name, each->name) == 0)
                return true;
    return false;
}
