#include "guarded.h"
#include "path.h"
#include <dshlib/guarded.h>
#include <fcntl.h>
#include <unistd.h>

static void add_present(GPtrArray *present, GPtrArray *absent, const char *path)
{
    paths_add(g_file_test(path, G_FILE_TEST_EXISTS) ? present : absent, "/", path);
    g_ptr_array_add(present, g_strdup(path));
}

void guarded_add_paths(GPtrArray *present, GPtrArray *absent, const char *folder)
{
    for (const dsh_guarded *each = dsh_guarded_files; each->name; each++) {
        g_autofree char *path = g_build_filename(folder, each->name, NULL);

        if (faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            add_present(present, absent, path);
        else if (!each->files)
            g_ptr_array_add(absent, g_steal_pointer(&path));
        else
            for (const char *const *file = each->files; *file; file++)
                g_ptr_array_add(absent, g_build_filename(path, *file, NULL));
    }
}

bool guarded_covers(const char *root, const char *real)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    if (dsh_path_is_guarded(real + (dsh_path_within(real, root) ? strlen(root) : 0)))
        return true;
    guarded_add_paths(paths, paths, root);
    return paths_cover(paths, real);
}
