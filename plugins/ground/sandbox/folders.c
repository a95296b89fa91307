/* Each space's cache, which lasts, and its temporary folder, which lasts as long as the row. */
#include "sandbox.h"
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_DIGITS = 16,
    MAX_DEPTH = 200, /* each level takes a descriptor and stack */
};

static char *make_temp(struct sandbox *sandbox, const char *name, dsh_error *err)
{
    DSH_LOCK(&sandbox->lock);

    if (!sandbox->temp || !g_file_test(sandbox->temp, G_FILE_TEST_IS_DIR)) {
        g_autofree char *made = g_build_filename(g_get_tmp_dir(), "dshc-XXXXXX", NULL);

        g_free(sandbox->temp);
        sandbox->temp = g_mkdtemp(made) ? realpath(made, NULL) : NULL;
    }
    g_autofree char *folder = sandbox->temp ? g_build_filename(sandbox->temp, name, NULL) : NULL;

    if (folder && g_mkdir_with_parents(folder, 0700) == 0)
        return g_steal_pointer(&folder);
    dsh_error_errno(err, "cannot create a temporary folder in '%s'", g_get_tmp_dir());
    return NULL;
}

int folders_add(struct sandbox *sandbox, struct plan *plan, dsh_error *err)
{
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, plan->root, -1);

    name[NAME_DIGITS] = '\0';
    plan->cache = g_build_filename(sandbox->ctx->home, CACHE_DIR, name, NULL);
    if (g_mkdir_with_parents(plan->cache, 0700) < 0)
        return dsh_fail_errno(err, "cannot create '%s'", plan->cache);
    if (!(plan->temp = make_temp(sandbox, name, err)))
        return -1;
    g_autofree char *all_temps = g_path_get_dirname(plan->temp);

    if (!dsh_path_within(all_temps, plan->root))
        plan_add(plan, all_temps, MODE_HIDDEN);
    plan_add(plan, plan->temp, MODE_WRITE);
    plan_add(plan, plan->cache, MODE_WRITE);
    return 0;
}

/* It follows no link, and opens folders that a program has left read-only. */
static void remove_tree(int parent, const char *name, int depth)
{
    if (unlinkat(parent, name, 0) == 0 || depth > MAX_DEPTH)
        return;
    if (fchmodat(parent, name, 0700, AT_SYMLINK_NOFOLLOW) < 0)
        return;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!dsh_same(entry->d_name, ".") && !dsh_same(entry->d_name, ".."))
            remove_tree(fd, entry->d_name, depth + 1);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folders_remove_temp(struct sandbox *sandbox)
{
    if (sandbox->temp)
        remove_tree(AT_FDCWD, sandbox->temp, 0);
    g_clear_pointer(&sandbox->temp, g_free);
}
