/* Finds the submodules and repositories below a root, whose .git is as dangerous as its own. */
#include "sandbox.h"
#include <dirent.h>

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

static void search_folder(const char *path, GPtrArray *queue, GPtrArray *paths)
{
    DIR *folder = opendir(path);

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        bool is_git = g_ascii_strcasecmp(entry->d_name, ".git") == 0;

        if ((!is_git && entry->d_type != DT_DIR && entry->d_type != DT_UNKNOWN) ||
            dsh_same(entry->d_name, ".") || dsh_same(entry->d_name, ".."))
            continue;
        g_autofree char *below = g_build_filename(path, entry->d_name, NULL);

        if (is_git || entry->d_type == DT_DIR || !g_file_test(below, G_FILE_TEST_IS_SYMLINK))
            g_ptr_array_add(is_git ? paths : queue, g_steal_pointer(&below));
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
