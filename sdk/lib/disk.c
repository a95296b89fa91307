#include <dirent.h>
#include <dshlib/disk.h>
#include <dshlib/file.h>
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

int dsh_disk_open_at(int root, const char *path, int flags)
{
    return open_beneath(root, path, flags, 0);
}

int dsh_disk_open(dsh_op *op, const char *folder)
{
    int *fd = dsh_op_new(op, int);

    *fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    dsh_op_own(op, fd, (GDestroyNotify)dsh_fd_close);
    return *fd < 0 ? dsh_op_fail_errno(op, "cannot open '%s'", folder) : *fd;
}

int dsh_disk_open_parent(int root, const char *path, const char **name)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *parent = slash ? g_strndup(path, (size_t)(slash - path)) : NULL;

    *name = slash ? slash + 1 : path;
    return open_beneath(root, parent ?: ".", O_PATH | O_DIRECTORY, 0);
}

int dsh_disk_stat(int root, const char *path, struct stat *info)
{
    DSH_FD(fd) = open_beneath(root, path, O_PATH | O_NOFOLLOW, 0);

    *info = (struct stat){0};
    if (fd >= 0)
        return fstat(fd, info);
    return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -1;
}

ssize_t dsh_disk_read_link(int root, const char *path, char target[PATH_MAX])
{
    DSH_FD(fd) = open_beneath(root, path, O_PATH | O_NOFOLLOW, 0);
    ssize_t length = fd < 0 ? -1 : readlinkat(fd, "", target, PATH_MAX - 1);

    target[MAX(length, 0)] = '\0';
    return length;
}

int dsh_disk_move(int from_root, const char *from, int to_root, const char *to)
{
    DSH_FD(source) = dsh_disk_open_parent(from_root, from, &from);
    DSH_FD(target) = source < 0 ? -1 : dsh_disk_open_parent(to_root, to, &to);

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

int dsh_disk_copy(int from_root, const char *from, int to_root, const char *to)
{
    DSH_FD(folder) = dsh_disk_open_parent(to_root, to, &to);
    char link[PATH_MAX];
    struct stat info;
    ssize_t count;

    if (folder < 0)
        return -1;
    if (dsh_disk_read_link(from_root, from, link) > 0)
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

int dsh_disk_make_folder(int root, const char *path, mode_t mode)
{
    DSH_FD(parent) = dsh_disk_open_parent(root, path, &path);

    if (parent < 0 || (mkdirat(parent, path, mode ?: ACCESSPERMS) < 0 && errno != EEXIST))
        return -1;
    if (!mode)
        return 0;
    DSH_FD(folder) = open_beneath(parent, path, O_RDONLY | O_DIRECTORY, 0);

    /* The umask may have taken bits away. */
    return folder < 0 ? -1 : fchmod(folder, mode);
}

static dsh_names *list_names(dsh_op *op, int folder)
{
    int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);

    if (!listing)
        return NULL;
    dsh_names *names = dsh_op_names(op);

    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!dsh_same(entry->d_name, ".") && !dsh_same(entry->d_name, ".."))
            dsh_names_add(names, dsh_op_copy(op, dsh_str_of(entry->d_name)));
    closedir(listing);
    return names;
}

dsh_names *dsh_disk_list(dsh_op *op, int root, const char *path)
{
    DSH_FD(folder) = open_beneath(root, path, O_PATH | O_DIRECTORY, 0);
    dsh_names *names = folder < 0 ? NULL : list_names(op, folder);

    if (!names)
        dsh_error_errno(op->err, "cannot list '%s'", path);
    return names;
}

bool dsh_disk_is_cache(int root, const char *path)
{
    /* The Cache Directory Tagging Specification fixes how the tag starts. */
    static const char signature[] = "Signature: 8a477f597d28d172789f06886806bc55";
    char start[sizeof signature] = "";

    if (dsh_list_has(DSH_LIST("node_modules", "__pycache__"), basename(path)))
        return true;
    g_autofree char *tag = g_strconcat(path, "/CACHEDIR.TAG", NULL);
    DSH_FD(fd) = open_beneath(root, tag, O_RDONLY | O_NONBLOCK, 0);

    return fd >= 0 && read(fd, start, sizeof start - 1) > 0 && dsh_same(start, signature);
}

int dsh_disk_remove(int root, const char *name)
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
    DSH_OP(op, NULL, NULL, NULL);
    const dsh_names *names = list_names(op, folder);

    if (!names)
        return -1;
    for (size_t i = 0; i < names->len; i++)
        if (dsh_disk_remove(folder, names->items[i]) < 0)
            return -1;
    return unlinkat(root, name, AT_REMOVEDIR);
}

int dsh_dir_remove(const char *path, dsh_error *err)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *parent = g_strndup(path, (size_t)((g_strrstr(path, name) ?: path) - path));
    DSH_FD(folder) = open(*parent ? parent : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);

    if (dsh_list_has(DSH_LIST(".", "..", "/"), name))
        return dsh_fail(err, "io", "cannot delete '%s': it does not end in a name", path);
    if (folder < 0 ? errno != ENOENT : dsh_disk_remove(folder, name) < 0)
        return dsh_fail_errno(err, "cannot delete '%s'", path);
    return 0;
}
