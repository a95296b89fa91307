#include "links.h"
#include <dirent.h>
#include <fcntl.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

struct hunt {
    const struct files *files;
    dsh_call *call;
    const struct stat *wanted;
    nlink_t missing;     /* names that have not been found yet */
    GHashTable *visited; /* inodes of folders, since a mount can show one twice */
};

static bool is_writable_name(const struct hunt *hunt, const char *path)
{
    const dsh_spaces_v1 *spaces = hunt->files->spaces;
    dsh_call *call = hunt->call;
    struct stat info;

    return lstat(path, &info) == 0 && info.st_ino == hunt->wanted->st_ino &&
           info.st_dev == hunt->wanted->st_dev &&
           spaces->check(spaces, call->session, call->root, path, DSH_ACCESS_WRITE, NULL) == 0 &&
           dsh_call_in_scope(call, "file:%s", path);
}

/* A name that is overlooked only makes the write replace this name alone, which is safe. */
static void search(struct hunt *hunt, const char *folder)
{
    struct stat info;

    if (lstat(folder, &info) < 0 || !S_ISDIR(info.st_mode) ||
        hunt->call->cancel->fired(hunt->call->cancel) ||
        !g_hash_table_add(hunt->visited, GSIZE_TO_POINTER(info.st_ino)))
        return;
    g_autoptr(DIR) listing = opendir(folder);

    for (const struct dirent *entry; listing && hunt->missing && (entry = readdir(listing));) {
        bool may_be_folder = (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                             !dsh_list_has(DSH_LIST(".", "..", ".git"), entry->d_name);

        if (!may_be_folder && entry->d_ino != hunt->wanted->st_ino)
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);

        if (entry->d_ino == hunt->wanted->st_ino && is_writable_name(hunt, path))
            hunt->missing--;
        else
            search(hunt, path);
    }
}

bool links_lead_out(const struct files *files, dsh_call *call, const struct text_file *file)
{
    if (!file->exists || file->info.st_nlink < 2)
        return false;
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    struct hunt hunt = {files, call, &file->info, file->info.st_nlink, visited};

    search(&hunt, call->root);
    return hunt.missing > 0;
}
