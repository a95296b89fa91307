#include "save.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    LOCK_POLL_MS = 2,
    LOCK_PATIENCE_MS = 30000,
    /* A new file cannot take the place of the old one without losing something. */
    NOT_REPLACEABLE = 1,
};

static const char *name_of(const char *real)
{
    return strrchr(real, '/') + 1;
}

/* Some file systems cannot sync a folder. */
static int sync_folder(int folder)
{
    return fsync(folder) < 0 && errno != EINVAL ? -1 : 0;
}

int save_open_folder(const struct files *files, dsh_call *call, const char *real, bool create,
                     dsh_error *err)
{
    g_autofree char *path = g_path_get_dirname(real);
    DSH_BUF(opened);
    int fd = files->spaces->open(files->spaces, call->session, call->root, path,
                                 O_RDONLY | O_DIRECTORY, DSH_ACCESS_READ, &opened, err);

    if (fd >= 0 && !dsh_same(opened.ptr, path)) {
        dsh_fd_close(&fd);
        return dsh_fail(err, "file_changed", "the folder '%s' was replaced during the call", path);
    }
    if (fd >= 0 || !create || !dsh_error_is(err, "not_found") || dsh_same(path, call->root))
        return fd;
    DSH_FD(parent) = save_open_folder(files, call, path, true, err);

    if (parent < 0)
        return -1;
    if ((mkdirat(parent, name_of(path), 0777) < 0 && errno != EEXIST) || sync_folder(parent) < 0)
        return dsh_fail_errno(err, "cannot create the folder '%s'", path);
    return save_open_folder(files, call, real, false, err);
}

int save_lock_folder(int folder, dsh_cancel *cancel, dsh_error *err)
{
    int64_t deadline = dsh_clock_ms() + LOCK_PATIENCE_MS;

    /* Where folders cannot be locked, the last look in save_file still notices another writer. */
    while (flock(folder, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        if (dsh_clock_ms() > deadline)
            return dsh_fail(err, "busy",
                            "another program keeps the folder locked; try again later");
        if (dsh_wait_fd(-1, 0, LOCK_POLL_MS, cancel, err) < 0)
            return -1;
    }
    return 0;
}

static int fail_changed(const struct text_file *file, dsh_error *err)
{
    return dsh_fail(err, "file_changed", "'%s' changed during the call; read it again",
                    file->real.ptr);
}

static int fail_write(const struct text_file *file, dsh_error *err)
{
    return dsh_fail_errno(err, "cannot write '%s'", file->real.ptr);
}

static bool is_as_loaded(const struct text_file *file, const struct stat *now)
{
    const struct stat *then = &file->info;

    return now->st_dev == then->st_dev && now->st_ino == then->st_ino &&
           now->st_size == then->st_size && now->st_ctim.tv_sec == then->st_ctim.tv_sec &&
           now->st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

static bool copy_identity(int folder, const struct text_file *file, int to)
{
    DSH_FD(from) =
        openat(folder, name_of(file->real.ptr), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    return from >= 0 && fchown(to, file->info.st_uid, file->info.st_gid) == 0 &&
           dsh_fd_copy_attributes(from, to) == 0 && fchmod(to, file->info.st_mode & ALLPERMS) == 0;
}

static int fill_and_rename(int folder, int fd, const char *temporary, const struct text_file *file,
                           dsh_str bytes, dsh_error *err)
{
    const char *name = name_of(file->real.ptr);
    struct stat now;

    if (dsh_fd_write(fd, bytes) < 0)
        return fail_write(file, err);
    if (file->exists && !copy_identity(folder, file, fd))
        return NOT_REPLACEABLE;
    if (fsync(fd) < 0)
        return fail_write(file, err);
    bool exists = fstatat(folder, name, &now, AT_SYMLINK_NOFOLLOW) == 0;

    if (exists != file->exists || (exists && !is_as_loaded(file, &now)))
        return fail_changed(file, err);
    /* A file that is mounted on its own, as in a container, cannot be renamed over. */
    if (renameat(folder, temporary, folder, name) < 0)
        return errno == EBUSY ? NOT_REPLACEABLE : fail_write(file, err);
    return sync_folder(folder) < 0 ? fail_write(file, err) : 0;
}

static int replace(int folder, const struct text_file *file, dsh_str bytes, dsh_error *err)
{
    char id[DSH_UUID_SIZE];

    dsh_uuid(id);
    g_autofree char *temporary = g_strdup_printf(".dshc-%s.tmp", id);
    DSH_FD(fd) = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        file->exists ? 0600 : 0666);

    if (fd < 0)
        return file->exists && errno == EACCES ? NOT_REPLACEABLE : fail_write(file, err);
    int result = fill_and_rename(folder, fd, temporary, file, bytes, err);

    if (result != 0)
        unlinkat(folder, temporary, 0);
    return result;
}

static int write_at(int fd, size_t offset, dsh_str bytes)
{
    return lseek(fd, (off_t)offset, SEEK_SET) < 0 ? -1 : dsh_fd_write(fd, bytes);
}

/* The part that needs new room goes first, so a full disk stops it before an old byte is lost. */
static int overwrite(int folder, const struct text_file *file, dsh_str bytes, dsh_error *err)
{
    DSH_FD(fd) =
        openat(folder, name_of(file->real.ptr), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    size_t shared = MIN(bytes.len, file->bytes.len);
    struct stat now;

    if (fd < 0 || fstat(fd, &now) < 0)
        return fail_write(file, err);
    if (!is_as_loaded(file, &now))
        return fail_changed(file, err);
    bool grown = write_at(fd, shared, (dsh_str){bytes.ptr + shared, bytes.len - shared}) == 0 &&
                 fdatasync(fd) == 0;

    if (grown && write_at(fd, 0, (dsh_str){bytes.ptr, shared}) == 0 &&
        ftruncate(fd, (off_t)bytes.len) == 0 && fsync(fd) == 0)
        return 0;
    fail_write(file, err);
    if (ftruncate(fd, (off_t)file->bytes.len) < 0 ||
        (grown && write_at(fd, 0, file->bytes.str) < 0))
        dsh_error_prefix(err, "the file may be partly written: ");
    return -1;
}

int save_file(int folder, const struct text_file *file, dsh_str bytes, bool alone, dsh_error *err)
{
    bool keeps_links = file->exists && file->info.st_nlink > 1 && !alone;
    int result = keeps_links ? NOT_REPLACEABLE : replace(folder, file, bytes, err);

    if (result != NOT_REPLACEABLE)
        return result;
    if (alone)
        return dsh_fail(err, "hard_link",
                        "'%s' has hard links outside the space, which must not change, and its "
                        "owner or folder keeps it from being replaced; edit a copy of it",
                        file->real.ptr);
    return overwrite(folder, file, bytes, err);
}
