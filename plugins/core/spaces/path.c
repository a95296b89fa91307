#include "path.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in the kernel */
};

static int open_without_links(int folder, const char *path, int flags, uint64_t resolve)
{
    struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC),
                           .resolve = resolve | RESOLVE_NO_SYMLINKS};

    return (int)TEMP_FAILURE_RETRY(syscall(SYS_openat2, folder, path, &how, sizeof how));
}

int path_open_beneath(const char *folder, const char *real, int flags)
{
    DSH_FD(base) = open_without_links(AT_FDCWD, folder, O_PATH | O_DIRECTORY, 0);
    const char *below = real + strlen(folder);

    below += *below == '/';
    return base < 0 ? -1 : open_without_links(base, *below ? below : ".", flags, RESOLVE_BENEATH);
}

/* Adds the names in `path` to `real`, where the root is empty, and follows each link. Unlike
 * realpath(3) it goes on past a name that is missing, as a file about to be created is. */
static bool follow(dsh_buf *real, const char *path, int *links_left, GPtrArray *links)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);

    if (*path == '/')
        dsh_buf_set_len(real, 0);
    for (char **name = names; *name; name++) {
        size_t folder_len = real->len;

        if (dsh_same(*name, "..") && real->len)
            dsh_buf_set_len(real, (size_t)(strrchr(real->ptr, '/') - real->ptr));
        if (!**name || dsh_same(*name, ".") || dsh_same(*name, ".."))
            continue;
        dsh_buf_printf(real, "/%s", *name);
        g_autofree char *target = g_file_read_link(real->ptr, NULL);

        if (!target)
            continue;
        if (links)
            g_ptr_array_add(links, g_strdup(real->ptr));
        dsh_buf_set_len(real, folder_len);
        if (--*links_left < 0 || !follow(real, target, links_left, links))
            return false;
    }
    return true;
}

/* One system call settles the usual case, in which a path is real as it stands. */
static bool is_real(const char *path)
{
    if (strstr(path, "//") || strstr(path, "/./") || strstr(path, "/..") ||
        g_str_has_suffix(path, "/") || g_str_has_suffix(path, "/."))
        return false;
    DSH_FD(fd) = open_without_links(AT_FDCWD, path, O_PATH, 0);

    return fd >= 0 || errno == ENOENT;
}

char *path_trace(const char *base, const char *path, GPtrArray *links)
{
    bool in_home = dsh_same(path, "~") || g_str_has_prefix(path, "~/");
    g_autofree char *whole = in_home        ? g_strconcat(g_get_home_dir(), path + 1, NULL)
                             : *path == '/' ? g_strdup(path)
                                            : g_strconcat(base, "/", path, NULL);
    int links_left = MOST_LINKS;
    DSH_BUF(real);

    if (is_real(whole))
        return g_steal_pointer(&whole);
    if (follow(&real, whole, &links_left, links))
        return g_strdup(real.len ? real.ptr : "/");
    errno = ELOOP;
    return NULL;
}

char *path_resolve(const char *base, const char *path)
{
    return path_trace(base, path, NULL);
}

bool path_covered(const char *real, const char *folder)
{
    size_t len = strlen(folder);
    struct stat ours, theirs;

    if (dsh_path_within(real, folder))
        return true;
    if (strncasecmp(real, folder, len) != 0 || (real[len] && real[len] != '/'))
        return false;
    g_autofree char *start = g_strndup(real, len);

    return stat(start, &ours) == 0 && stat(folder, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
           ours.st_ino == theirs.st_ino;
}

bool paths_cover(const GPtrArray *folders, const char *real)
{
    for (guint i = 0; folders && i < folders->len; i++)
        if (path_covered(real, folders->pdata[i]))
            return true;
    return false;
}

static bool has_entry(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

bool path_is_git_dir(const char *folder)
{
    return has_entry(folder, "HEAD") &&
           (has_entry(folder, "commondir") ||
            (has_entry(folder, "objects") && has_entry(folder, "refs")));
}

bool path_shapes_git_dir(const char *root, const char *real)
{
    static const char *const parts[] = {
        "commondir",    "config", "config.worktree", "hooks",     "modules", "objects",
        "rebase-merge", "refs",   "sequencer",       "worktrees", NULL};
    size_t start = dsh_path_within(real, root) ? strlen(root) : 0;

    for (const char *slash = strchr(real + start, '/'); slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(real, (size_t)(slash - real));
        g_autofree char *name = g_ascii_strdown(slash + 1, (gssize)strcspn(slash + 1, "/"));

        if (dsh_list_has(parts, name) && has_entry(folder, "HEAD"))
            return true;
        if (dsh_same(name, "head") && (has_entry(folder, "commondir") || has_entry(folder, "refs")))
            return true;
    }
    return false;
}

bool path_names_git(const char *path)
{
    for (const char *at = path; (at = strcasestr(at, ".git")); at++) {
        char after = at[strlen(".git")];

        if ((at == path || at[-1] == '/') && (!after || after == '/'))
            return true;
    }
    return false;
}

const char *paths_add(GPtrArray *paths, const char *base, const char *path)
{
    char *real = path_resolve(base, path);

    if (real)
        g_ptr_array_add(paths, real);
    return real;
}

void paths_add_linked(GPtrArray *paths, const char *folder)
{
    DIR *listing = folder ? opendir(folder) : NULL;

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);

        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            paths_add(paths, "/", path);
    }
    closedir(listing);
}
