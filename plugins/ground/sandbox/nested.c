/* Finds the submodules and repositories below a root, whose .git is as dangerous as its own. */
#include "sandbox.h"
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

enum {
    MAX_FOLDERS = 20000,
    MAX_FOUND = 500, /* each becomes a mount */
    KEPT_MS = 30000, /* searching a large tree costs more than starting a command */
};

struct found {
    int64_t expires_ms;
    GPtrArray *paths;
};

static void found_free(void *data)
{
    struct found *found = data;

    g_ptr_array_unref(found->paths);
    g_free(found);
}

/* Most folders hold only files, which a link count of 2 tells for less than a listing costs. */
static bool is_plain_leaf(int parent, const char *name)
{
    g_autofree char *git = g_strconcat(name, "/.git", NULL);
    struct stat info;

    return fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
           (!S_ISDIR(info.st_mode) ||
            (info.st_nlink == 2 && fstatat(parent, git, &info, AT_SYMLINK_NOFOLLOW) < 0));
}

static void search_folder(const char *path, GPtrArray *queue, GPtrArray *paths)
{
    DIR *folder = opendir(path);

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        bool is_git = g_ascii_strcasecmp(entry->d_name, ".git") == 0;
        bool may_be_folder = (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                             !dsh_same(entry->d_name, ".") && !dsh_same(entry->d_name, "..");

        if (is_git || (may_be_folder && !is_plain_leaf(dirfd(folder), entry->d_name)))
            g_ptr_array_add(is_git ? paths : queue, g_build_filename(path, entry->d_name, NULL));
    }
    closedir(folder);
}

/* Breadth first, so that a limit leaves out only the deepest. */
static struct found *search(const char *root)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
    struct found *found = g_new(struct found, 1);

    found->paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(queue, g_strdup(root));
    for (guint i = 0; i < MIN(queue->len, MAX_FOLDERS) && found->paths->len < MAX_FOUND; i++)
        search_folder(queue->pdata[i], queue, found->paths);
    found->expires_ms = dsh_clock_ms() + KEPT_MS;
    return found;
}

void nested_add(struct sandbox *sandbox, struct plan *plan)
{
    DSH_LOCK(&sandbox->lock);

    if (!sandbox->nested)
        sandbox->nested = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, found_free);
    struct found *found = g_hash_table_lookup(sandbox->nested, plan->root);

    if (!found || dsh_clock_ms() >= found->expires_ms) {
        found = search(plan->root);
        g_hash_table_insert(sandbox->nested, g_strdup(plan->root), found);
    }
    for (guint i = 0; i < found->paths->len; i++) {
        g_autofree char *real = realpath(found->paths->pdata[i], NULL);

        if (real && dsh_path_within(real, plan->root) && plan_mode(plan, real) == MODE_WRITE)
            plan_add(plan, real, MODE_READ);
    }
}
