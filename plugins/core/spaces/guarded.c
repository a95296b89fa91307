#include "guarded.h"
#include "path.h"
#include <dshlib/guarded.h>

void guarded_add_paths(GPtrArray *paths, const char *folder)
{
    for (const dsh_guarded *each = dsh_guarded_files; each->name; each++) {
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

    if (dsh_path_is_guarded(real + (dsh_path_within(real, root) ? strlen(root) : 0)))
        return true;
    guarded_add_paths(paths, root);
    return paths_cover(paths, real);
}
