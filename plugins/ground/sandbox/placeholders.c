/* Only what exists can be mounted over. So a read-only path that is missing, such as a config
 * file that git would include, gets an empty stand-in while commands run. The sticky bit marks it
 * as ours, and each command holds a shared lock on it, so the last one removes it, even if that
 * is in a later process. */
#include "placeholders.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FOLDER_MODE = S_ISVTX | 0700,
    FILE_MODE = S_ISVTX | 0600,
    ATTEMPTS = 100,
};

struct placeholder {
    char *path;
    int fd;
};

static bool is_placeholder(const struct stat *info)
{
    return info->st_mode == (S_IFDIR | FOLDER_MODE) ||
           (info->st_mode == (S_IFREG | FILE_MODE) && !info->st_size);
}

static void placeholder_drop(void *data)
{
    struct placeholder *held = data;
    struct stat info;

    /* A folder that the user has filled meanwhile stays, as remove(3) refuses it. */
    if (flock(held->fd, LOCK_EX | LOCK_NB) == 0 && lstat(held->path, &info) == 0 &&
        is_placeholder(&info))
        remove(held->path);
    close(held->fd);
    g_free(held->path);
    g_free(held);
}

/* Returns 1 if another command removed it first. */
static int try_to_hold(GPtrArray *all, const char *path, bool is_folder)
{
    struct stat info;

    if ((is_folder ? mkdir(path, FOLDER_MODE) : mknod(path, S_IFREG | FILE_MODE, 0)) < 0 &&
        errno != EEXIST)
        return errno == EACCES || errno == EROFS ? 0 : -1; /* nor could the command create it */
    DSH_FD(fd) = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0 || flock(fd, LOCK_SH | LOCK_NB) < 0 || fstat(fd, &info) < 0 || !info.st_nlink)
        return 1;
    struct placeholder *held = g_new(struct placeholder, 1);

    *held = (struct placeholder){g_strdup(path), fd};
    fd = -1;
    g_ptr_array_add(all, held);
    return 0;
}

static int hold(GPtrArray *all, const char *path, bool is_folder, dsh_error *err)
{
    int result = try_to_hold(all, path, is_folder);

    for (int attempt = 0; result > 0 && attempt < ATTEMPTS; attempt++) {
        dsh_wait_fd(-1, 0, 1, NULL, NULL);
        result = try_to_hold(all, path, is_folder);
    }
    return result ? dsh_fail_errno(err, "cannot protect '%s'", path) : 0;
}

/* The shortest part of `path` below the root that is missing, a stand-in, or a file in the way. */
static char *first_gap(const char *root, const char *path, bool *is_real)
{
    for (const char *end = path + strlen(root); *end;) {
        end = strchrnul(end + 1, '/');
        g_autofree char *part = g_strndup(path, (size_t)(end - path));
        struct stat info;

        *is_real = lstat(part, &info) == 0 && !is_placeholder(&info);
        if (!*is_real || !S_ISDIR(info.st_mode))
            return g_steal_pointer(&part);
    }
    return NULL;
}

GPtrArray *placeholders_hold(struct plan *plan, dsh_error *err)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(placeholder_drop);
    g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);

    EACH_RULE(rule, plan->rules) {
        bool is_real = false;
        char *gap = rule->mode == MODE_READ && dsh_path_within(rule->path, plan->root)
                        ? first_gap(plan->root, rule->path, &is_real)
                        : NULL;

        if (!gap)
            continue;
        g_autofree char *parent = g_path_get_dirname(gap);
        bool is_folder = !dsh_same(gap, rule->path);

        g_ptr_array_add(gaps, gap);
        if (!is_real && plan_mode(plan, parent) == MODE_WRITE && hold(all, gap, is_folder, err) < 0)
            return NULL;
    }
    for (guint i = 0; i < gaps->len; i++)
        if (plan_mode(plan, gaps->pdata[i]) == MODE_WRITE)
            plan_add(plan, gaps->pdata[i], MODE_READ);
    return g_steal_pointer(&all);
}
