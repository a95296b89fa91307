#include "base.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    NAME_DIGITS = 16,
    MAX_FILE_BYTES = 1 << 30,
    MAX_STAMP_DEPTH = 32,
    LONGEST_TICK_MS = 20, /* of the clock that file times come from */
    NS_PER_S = 1000000000,
};

void tell(const dsh_machine_watcher *watcher, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);

    va_end(args);
    if (watcher)
        watcher->note(watcher->data, text);
}

char *cache_path(const dsh_ctx *ctx, const char *kind, const char *key)
{
    g_autofree char *name = key ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1) : NULL;

    if (name)
        name[NAME_DIGITS] = '\0';
    return g_build_filename(ctx->home, DSH_CACHE_DIR, kind, name, NULL);
}

char *helper_path(const dsh_ctx *ctx, const char *name)
{
    return g_build_filename(ctx->lib_dir, name, NULL);
}

int folder_open(const char *real)
{
    DSH_FD(top) = open("/", O_PATH | O_CLOEXEC);

    return dsh_disk_open_at(top, real[1] ? real + 1 : ".", O_PATH | O_DIRECTORY);
}

int folder_force(int root, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat info;

    if (dsh_disk_stat(root, path, &info) == 0 && S_ISDIR(info.st_mode))
        return 0;
    if (folder_force(root, parent) < 0 || file_remove(root, path) < 0)
        return -1;
    return dsh_disk_make_folder(root, path, 0);
}

bool file_exists(int root, const char *path)
{
    struct stat info;

    return dsh_disk_stat(root, path, &info) == 0 && info.st_mode;
}

bool file_load(int root, const char *path, dsh_buf *bytes)
{
    DSH_FD(fd) = dsh_disk_open_at(root, path, O_RDONLY | O_NONBLOCK);
    struct stat info;

    return fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
           info.st_size <= MAX_FILE_BYTES && dsh_fd_read(fd, MAX_FILE_BYTES, bytes) == 0;
}

int file_store(int root, const char *path, dsh_str bytes)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *draft = g_strdup_printf(".dshc-%08x.lock", g_random_int());
    const char *name;
    DSH_BUF(old);

    if (file_load(root, path, &old) && dsh_str_equal(old.str, bytes))
        return 0;
    DSH_FD(folder) = folder_force(root, parent) < 0 ? -1 : dsh_disk_open_parent(root, path, &name);
    DSH_FD(fd) =
        folder < 0 ? -1 : openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0)
        return -1;
    if (dsh_fd_write(fd, bytes) == 0 && (renameat(folder, draft, folder, name) == 0 ||
                                         (errno == EISDIR && dsh_disk_remove(folder, name) == 0 &&
                                          renameat(folder, draft, folder, name) == 0)))
        return 0;
    int cause = errno;

    unlinkat(folder, draft, 0);
    errno = cause;
    return -1;
}

int file_remove(int root, const char *path)
{
    DSH_FD(folder) = dsh_disk_open_parent(root, path, &path);

    if (folder < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP ? 0 : -1;
    return dsh_disk_remove(folder, path);
}

static void mix(struct stamp *stamp, guint64 value)
{
    guint64 stirred = (stamp->hash ^ value) * 0x9e3779b97f4a7c15;

    stamp->hash = (stirred ^ stirred >> 29) + 1;
}

void stamp_add_text(struct stamp *stamp, const char *text)
{
    for (const char *at = text ?: ""; *at; at++)
        mix(stamp, (guchar)*at);
    mix(stamp, 0);
}

static void add_below(struct stamp *stamp, int root, const char *path, enum stamp_depth depth,
                      int level)
{
    struct stat info = {0};

    /* The user's own settings are often links, and are named by their whole path. */
    fstatat(root, path, &info, *path == '/' ? 0 : AT_SYMLINK_NOFOLLOW);
    int64_t facts[] = {(int64_t)info.st_ino, info.st_size,
                       info.st_ctim.tv_sec * NS_PER_S + info.st_ctim.tv_nsec};

    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        mix(stamp, (guint64)facts[i]);
    stamp->newest_ns = MAX(stamp->newest_ns, facts[2]);
    if (depth == STAMP_ITSELF || !S_ISDIR(info.st_mode) || level > MAX_STAMP_DEPTH)
        return;
    int fd = openat(root, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (*entry->d_name != '.' && (depth == STAMP_ALL || entry->d_type != DT_REG))
            add_below(stamp, fd, entry->d_name, depth, level + 1);
    closedir(listing);
}

void stamp_add(struct stamp *stamp, int root, const char *path, enum stamp_depth depth)
{
    add_below(stamp, root, path, depth, 0);
}

void stamp_add_each(struct stamp *stamp, int root, const char *const *paths)
{
    for (; *paths; paths++)
        stamp_add(stamp, root, *paths, STAMP_ITSELF);
}

static char *stamp_text(const struct stamp *stamp)
{
    return g_strdup_printf("%" G_GINT64_MODIFIER "x-%" G_GINT64_FORMAT, stamp->hash,
                           stamp->newest_ns);
}

bool stamp_is_settled(const struct stamp *stamp)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec > stamp->newest_ns;
}

/* It is kept as a link's target, which one system call reads. */
bool stamp_matches(const struct stamp *stamp, const char *path)
{
    g_autofree char *saved = g_file_read_link(path, NULL);
    g_autofree char *text = stamp_text(stamp);

    return dsh_same(saved, text);
}

bool stamp_is_saved(const struct stamp *stamp, const char *path)
{
    if (stamp_matches(stamp, path))
        return true;
    for (int waited = 0; waited < LONGEST_TICK_MS && !stamp_is_settled(stamp); waited++)
        dsh_wait_fd(-1, 0, 1, NULL, NULL);
    return false;
}

void stamp_save(const struct stamp *stamp, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = stamp_text(stamp);

    unlink(path);
    if (g_mkdir_with_parents(folder, 0700) < 0 || symlink(text, path) < 0)
        g_debug("without its stamp, the work will be done again");
}
