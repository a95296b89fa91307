#include <dshlib/file.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

void dsh_fd_close(int *fd)
{
    int cause = errno;

    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}

int dsh_fd_write(int fd, dsh_str bytes)
{
    for (size_t done = 0; done < bytes.len;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.ptr + done, bytes.len - done));

        if (count < 0)
            return -1;
        done += (size_t)count;
    }
    return 0;
}

int dsh_fd_copy_attributes(int from, int to)
{
    g_autofree char *names = g_malloc(XATTR_LIST_MAX), *value = g_malloc(XATTR_SIZE_MAX);
    ssize_t size = flistxattr(from, names, XATTR_LIST_MAX);

    if (size < 0)
        return errno == ENOTSUP ? 0 : -1;
    /* The new file may have inherited a list from its folder that the old one did not have. */
    fremovexattr(to, "system.posix_acl_access");
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        ssize_t len = fgetxattr(from, name, value, XATTR_SIZE_MAX);

        if (len < 0 || fsetxattr(to, name, value, (size_t)len, 0) < 0)
            return -1;
    }
    return 0;
}

int dsh_fd_read(int fd, size_t max, dsh_buf *bytes)
{
    for (size_t total = 0; total <= max;) {
        /* Room that the caller has reserved is used up before the buffer grows. */
        if (bytes->cap <= bytes->len + 1 && !dsh_buf_try_reserve(bytes, 4000))
            return -1;
        char *to = bytes->ptr + bytes->len;
        size_t room = bytes->cap - bytes->len - 1;
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, to, MIN(room - 1, max - total) + 1));

        if (count <= 0)
            return (int)count;
        dsh_buf_set_len(bytes, bytes->len + (size_t)count);
        total += (size_t)count;
    }
    errno = EFBIG;
    return -1;
}

int dsh_file_read_text(const char *path, size_t max, dsh_buf *text, dsh_error *err)
{
    /* Opening a FIFO that has no writer must not hang, but reading a shell's <(...) must wait. */
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    size_t start = text->len;

    if (fd < 0 || fcntl(fd, F_SETFL, 0) < 0 || dsh_fd_read(fd, max, text) < 0) {
        dsh_buf_set_len(text, start);
        if (errno == EFBIG)
            return dsh_fail(err, "too_large", "%s: larger than the limit of %zu bytes", path, max);
        return dsh_fail_errno(err, "cannot read '%s'", path);
    }
    if (dsh_text_decode(text, start, err) == 0)
        return 0;
    dsh_buf_set_len(text, start);
    return dsh_fail_prefix(err, "%s:", path);
}

int dsh_dir_sync(const char *path, dsh_error *err)
{
    DSH_FD(fd) = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return fd < 0 || fsync(fd) < 0 ? dsh_fail_errno(err, "cannot sync '%s'", path) : 0;
}

int dsh_dir_make(const char *path, dsh_error *err)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return 0;
    g_autofree char *parent = g_path_get_dirname(path);

    if (strcmp(parent, path) != 0 && dsh_dir_make(parent, err) < 0)
        return -1;
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return dsh_fail_errno(err, "cannot create the folder '%s'", path);
    return dsh_dir_sync(parent, err);
}

int dsh_file_save(const char *path, dsh_str bytes, dsh_error *err)
{
    g_autofree char *real = realpath(path, NULL);
    const char *target = real ? real : path;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autoptr(GError) failure = NULL;

    if (dsh_dir_make(folder, err) < 0)
        return -1;
    /* Newer GLib gives the new file the mode of the one that it replaces. */
    if (g_file_test(target, G_FILE_TEST_IS_REGULAR))
        chmod(target, 0600);
    if (g_file_set_contents_full(target, bytes.ptr, (gssize)bytes.len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 &failure))
        return 0;
    return dsh_fail(err, failure->code == G_FILE_ERROR_NOSPC ? "no_space" : "io",
                    "cannot save '%s': %s", path, failure->message);
}

int dsh_file_lock(const char *path, dsh_error *err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *lock = g_strdup_printf("%s/.%s.lock", folder, name);

    if (dsh_dir_make(folder, err) < 0)
        return -1;
    int fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
        return fd;
    dsh_fd_close(&fd);
    return dsh_fail_errno(err, "cannot lock '%s'", path);
}

bool dsh_path_stays_inside(const char *path)
{
    g_autofree char *enclosed = g_strconcat("/", path, "/", NULL);

    return *path && *path != '/' && !strstr(enclosed, "/../");
}

char *dsh_path_expand(const char *path, const char *base)
{
    return g_str_has_prefix(path, "~/") ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                        : g_canonicalize_filename(path, base);
}

const char *dsh_path_media_type(const char *path)
{
    static const char *const types[][2] = {
        {".png", "image/png"},   {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"}, {".gif", "image/gif"},
        {".webp", "image/webp"}, {".pdf", "application/pdf"},
        {".txt", "text/plain"},  {".md", "text/markdown"},
        {".mp4", "video/mp4"},   {".apk", "application/vnd.android.package-archive"}};

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_ascii_strcasecmp(strrchr(path, '.') ?: "", types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

bool dsh_path_within(const char *path, const char *folder)
{
    size_t len = dsh_same(folder, "/") ? 0 : strlen(folder);

    return strncmp(path, folder, len) == 0 && (path[len] == '\0' || path[len] == '/');
}

bool dsh_file_changed(const char *path, dsh_file_stamp *stamp)
{
    dsh_file_stamp before = *stamp;
    struct stat info;

    /* A file that cannot be looked at is not the same as one that is missing. */
    if (stat(path, &info) < 0)
        *stamp = (dsh_file_stamp){.inode = errno == ENOENT ? 0 : -1};
    else
        *stamp = (dsh_file_stamp){(int64_t)info.st_ino, info.st_size,
                                  info.st_ctim.tv_sec * 1000000000 + info.st_ctim.tv_nsec};
    return memcmp(&before, stamp, sizeof before) != 0;
}
