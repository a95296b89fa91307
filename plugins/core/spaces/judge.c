#include "judge.h"
#include "path.h"
#include <dsh/reach.h>

static const char home_reason[] = "dshc's home is closed to tools";
static const char git_reason[] =
    "git's own files, hooks and config are read-only, since a change there can run code";

/* Whether the file in question is at or below one protected path. */
typedef bool covers_file(const char *protected, const void *file);

static bool any_covers(const GPtrArray *paths, covers_file *covers, const void *file)
{
    for (guint i = 0; paths && i < paths->len; i++)
        if (covers(paths->pdata[i], file))
            return true;
    return false;
}

static const char *find_reason(const struct list *list, covers_file *covers, const void *file)
{
    if (any_covers(list->credentials, covers, file))
        return "credentials and dshc's settings are closed to tools";
    if (any_covers(list->denied, covers, file))
        return "the user's deny_read closes it to tools";
    if (any_covers(list->git, covers, file))
        return git_reason;
    if (any_covers(list->program, covers, file))
        return "dshc's own files, and the layers and plugins that it loads, are read-only";
    return NULL;
}

static bool covers_path(const char *protected, const void *real)
{
    return path_covered(real, protected);
}

int judge_path(const struct list *list, const char *real, const char *shown, dsh_access access,
               dsh_error *err)
{
    const char *reason = find_reason(list, covers_path, real);

    if (access == DSH_ACCESS_WRITE &&
        (path_names_git(real) || path_names_git(shown) || path_shapes_git_dir(list->root, real)))
        reason = git_reason;
    if (path_covered(real, list->home) && !list_opens_home(list, real, access))
        reason = home_reason;
    return reason ? dsh_fail(err, "protected_path", "'%s' is protected: %s", shown, reason) : 0;
}

struct link_search {
    const struct list *list;
    const struct stat *file;
};

static bool covers_link(const char *protected, const void *data)
{
    const struct link_search *search = data;
    struct stat info;

    if (lstat(protected, &info) < 0)
        return false;
    if (!S_ISDIR(info.st_mode))
        return info.st_dev == search->file->st_dev && info.st_ino == search->file->st_ino;
    g_autoptr(GDir) listing = g_dir_open(protected, 0, NULL);
    bool is_home = dsh_same(protected, search->list->home);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *below = g_build_filename(protected, name, NULL);

        /* Package managers share hard links between checkouts, so those are no secret. */
        if (is_home &&
            dsh_list_has(DSH_LIST(DSH_WORKSPACES_DIR, DSH_WORKTREES_DIR, DSH_CACHE_DIR), name))
            continue;
        if (covers_link(below, search))
            return true;
    }
    return false;
}

int judge_links(const struct list *list, const struct stat *file, const char *shown, dsh_error *err)
{
    const struct link_search search = {list, file};

    if (!S_ISREG(file->st_mode) || file->st_nlink < 2)
        return 0;
    const char *reason =
        covers_link(list->home, &search) ? home_reason : find_reason(list, covers_link, &search);

    if (!reason)
        return 0;
    return dsh_fail(err, "protected_path", "'%s' is a hard link to a protected file: %s", shown,
                    reason);
}
