#include "guarded.h"
#include "path.h"

static const struct guarded {
    const char *name;
    const char *const *files; /* if it is a folder that also has harmless ones */
} all[] = {
    {.name = ".husky"},
    {.name = ".pre-commit-config.yaml"},
    {.name = "lefthook.yml"},
    {.name = "lefthook.yaml"},
    {.name = ".lefthook.yml"},
    {.name = "lefthook-local.yml"},
    {.name = ".lefthook"},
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
};

void guarded_add_paths(GPtrArray *paths, const char *folder)
{
    for (const struct guarded *each = all; each < all + G_N_ELEMENTS(all); each++) {
        g_autofree char *path = g_build_filename(folder, each->name, NULL);
        bool exists = g_file_test(path, G_FILE_TEST_EXISTS);

        if (exists)
            paths_add(paths, "/", path);
        for (const char *const *file = each->files; !exists && file && *file; file++)
            g_ptr_array_add(paths, g_build_filename(path, *file, NULL));
        if (exists || !each->files)
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

bool guarded_covers(const char *root, const char *real)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) names =
        g_strsplit(real + (dsh_path_within(real, root) ? strlen(root) : 0), "/", -1);

    for (char **name = names; *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
            if (g_ascii_strcasecmp(*name, all[i].name) == 0)
                return true;
    guarded_add_paths(paths, root);
    return paths_cover(paths, real);
}
