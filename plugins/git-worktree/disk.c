#include "disk.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_beneath(int root, const char *path, int flags, unsigned more_rules)
{
    struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC),
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | more_rules};

    return (int)syscall(SYS_openat2, root, path, &how, sizeof how);
}

int disk_open(struct job *job, const char *folder)
{
    int *fd = job_new(job, int);

    *fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    job_own(job, fd, (GDestroyNotify)dsh_fd_close);
    return *fd < 0 ? job_fail_errno(job, "cannot open '%s'", folder) : *fd;
}

int disk_open_parent(int root, const char *path, const char **name)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *parent = slash ? g_strndup(path, (size_t)(slash - path)) : NULL;

    *name = slash ? slash + 1 : path;
    return open_beneath(root, parent ?: ".", O_PATH | O_DIRECTORY, 0);
}

int disk_stat(int root, const char *path, struct stat *info)
{
    DSH_FD(fd) = open_beneath(root, path, O_PATH | O_NOFOLLOW, 0);

    *info = (struct stat){0};
    if (fd >= 0)
        return fstat(fd, info);
    return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -1;
}

static ssize_t read_link(int root, const char *path, char target[PATH_MAX])
{
    DSH_FD(fd) = open_beneath(root, path, O_PATH | O_NOFOLLOW, 0);
    ssize_t length = fd < 0 ? -1 : readlinkat(fd, "", target, PATH_MAX - 1);

    target[MAX(length, 0)] = '\0';
    return length;
}

static int hash_content(int root, const char *path, mode_t mode, GChecksum *sum)
{
    char bytes[16 * PATH_MAX];
    ssize_t count = 0;

    if (S_ISLNK(mode) && (count = read_link(root, path, bytes)) > 0)
        g_checksum_update(sum, (guchar *)bytes, count);
    if (!S_ISREG(mode))
        return count < 0 ? -1 : 0;
    DSH_FD(fd) = open_beneath(root, path, O_RDONLY | O_NONBLOCK, 0);

    if (fd < 0)
        return -1;
    while ((count = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof bytes))) > 0)
        g_checksum_update(sum, (guchar *)bytes, count);
    return (int)count;
}

int disk_image(const struct checkout *checkout, int root, const char *path, struct leaf *image)
{
    struct stat info;

    *image = (struct leaf){0};
    if (disk_stat(root, path, &info) < 0)
        return job_fail_errno(checkout->job, "cannot look at '%s'", path);
    if (!info.st_mode || S_ISDIR(info.st_mode))
        return 0;
    g_autoptr(GChecksum) sum = object_hash_begin(checkout->hash, "blob", (size_t)info.st_size);

    if (hash_content(root, path, info.st_mode, sum) < 0)
        return job_fail_errno(checkout->job, "cannot read '%s'", path);
    *image = (struct leaf){info.st_mode,
                           job_copy(checkout->job, dsh_str_of(g_checksum_get_string(sum)))};
    return 0;
}

int disk_move(int from_root, const char *from, int to_root, const char *to)
{
    DSH_FD(source) = disk_open_parent(from_root, from, &from);
    DSH_FD(target) = source < 0 ? -1 : disk_open_parent(to_root, to, &to);

    if (target < 0)
        return -1;
    if (renameat2(source, from, target, to, RENAME_NOREPLACE) == 0)
        return 0;
    if (errno != EINVAL)
        return -1;
    /* NFS has no such flag. */
    if (faccessat(target, to, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
        return renameat(source, from, target, to);
    errno = EEXIST;
    return -1;
}

int disk_copy(int from_root, const char *from, int to_root, const char *to)
{
    DSH_FD(folder) = disk_open_parent(to_root, to, &to);
    char link[PATH_MAX];
    struct stat info;
    ssize_t count;

    if (folder < 0)
        return -1;
    if (read_link(from_root, from, link) > 0)
        return symlinkat(link, folder, to);
    DSH_FD(source) = open_beneath(from_root, from, O_RDONLY | O_NONBLOCK, 0);
    DSH_FD(copy) =
        source < 0 ? -1 : openat(folder, to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (copy < 0 || fstat(source, &info) < 0)
        return -1;
    while ((count = TEMP_FAILURE_RETRY(sendfile(copy, source, NULL, 1 << 30))) > 0)
        continue;
    if (count < 0 || fchmod(copy, info.st_mode & ACCESSPERMS) < 0)
        return -1;
    return futimens(copy, (struct timespec[]){info.st_atim, info.st_mtim});
}

int disk_make_folder(int root, const char *path, mode_t mode)
{
    DSH_FD(parent) = disk_open_parent(root, path, &path);

    if (parent < 0 || (mkdirat(parent, path, mode ?: ACCESSPERMS) < 0 && errno != EEXIST))
        return -1;
    if (!mode)
        return 0;
    DSH_FD(folder) = open_beneath(parent, path, O_RDONLY | O_DIRECTORY, 0);

    /* The umask may have taken bits away. */
    return folder < 0 ? -1 : fchmod(folder, mode);
}

static GPtrArray *list_names(int folder)
{
    int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);

    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!dsh_same(entry->d_name, ".") && !dsh_same(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(listing);
    return names;
}

GPtrArray *disk_list(struct job *job, int root, const char *path)
{
    DSH_FD(folder) = open_beneath(root, path, O_PATH | O_DIRECTORY, 0);
    GPtrArray *names = folder < 0 ? NULL : list_names(folder);

    if (!names)
        dsh_error_errno(job->err, "cannot list '%s'", path);
    return job_own(job, names, (GDestroyNotify)g_ptr_array_unref);
}

int disk_remove(int root, const char *name)
{
    struct stat info;

    if (unlinkat(root, name, 0) == 0 || errno == ENOENT)
        return 0;
    if (errno != EISDIR)
        return -1;
    DSH_FD(folder) = open_beneath(root, name, O_PATH | O_DIRECTORY, RESOLVE_NO_XDEV);

    if (folder < 0 || fstat(folder, &info) < 0)
        return -1;
    /* Some package managers make their folders read-only. */
    if ((info.st_mode & S_IRWXU) != S_IRWXU && info.st_uid == geteuid() &&
        fchmodat(root, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) < 0)
        return -1;
    g_autoptr(GPtrArray) names = list_names(folder);

    if (!names)
        return -1;
    for (guint i = 0; i < names->len; i++)
        if (disk_remove(folder, names->pdata[i]) < 0)
            return -1;
    return unlinkat(root, name, AT_REMOVEDIR);
}
