#include "chain.h"
#include "reader.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 256 << 10
};

void chain_init(struct chain *chain, const char *path, int64_t max_bytes)
{
    *chain = (struct chain){path, max_bytes, PTHREAD_MUTEX_INITIALIZER, .fd = -1};
}

void chain_clear(struct chain *chain)
{
    dsh_fd_close(&chain->fd);
    g_queue_clear_full(&chain->waiting, g_free);
    dsh_buf_wipe(&chain->seed);
}

/* The key is made on first use, beside the chain. */
static int load_seed(struct chain *chain, dsh_error *err)
{
    if (chain->seed.len == crypto_sign_SEEDBYTES)
        return 0;
    g_autofree char *path = g_canonicalize_filename("../signing.key", chain->path);
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC);
    uint8_t fresh[crypto_sign_SEEDBYTES];

    dsh_buf_wipe(&chain->seed);
    if (fd >= 0 && dsh_fd_read(fd, sizeof fresh, &chain->seed) == 0 &&
        chain->seed.len == sizeof fresh)
        return 0;
    dsh_buf_wipe(&chain->seed);
    if (fd >= 0)
        return dsh_fail(err, "io", "'%s' is damaged; move it aside to get a new key", path);
    if (errno != ENOENT || getrandom(fresh, sizeof fresh, 0) != sizeof fresh)
        return dsh_fail_errno(err, "cannot read '%s'", path);
    int result = dsh_file_save(path, (dsh_str){(char *)fresh, sizeof fresh}, err);

    if (result == 0)
        dsh_buf_add(&chain->seed, (dsh_str){(char *)fresh, sizeof fresh});
    sodium_memzero(fresh, sizeof fresh);
    return result;
}

/* Returns how many bytes follow the last whole line, which it reads if there is one. */
static int64_t read_last(int fd, const char *path, struct link *last, dsh_error *err)
{
    off_t size = lseek(fd, 0, SEEK_END), start = MAX(0, size - 2 * MAX_LINE_BYTES);
    DSH_BUF(tail);

    if (size < 0 || lseek(fd, start, SEEK_SET) < 0 || dsh_fd_read(fd, SIZE_MAX / 2, &tail) < 0)
        return dsh_fail_errno(err, "cannot read '%s'", path);
    const char *end = memrchr(tail.ptr, '\n', tail.len);
    const char *before = end ? memrchr(tail.ptr, '\n', (size_t)(end - tail.ptr)) : NULL;
    const char *line = before ? before + 1 : tail.ptr;

    if (!end && !start)
        return size;
    if (!end || !link_parse((dsh_str){line, (size_t)(end - line)}, last))
        return dsh_fail(err, "io",
                        "the last line of '%s' is no record; run `dshc audit verify`, then move "
                        "the file aside",
                        path);
    return tail.ptr + tail.len - end - 1;
}

static int read_last_of_full_files(struct chain *chain, dsh_error *err)
{
    g_autoptr(GPtrArray) segments = segments_list(chain->path);

    chain->last = link_origin();
    if (!segments->len)
        return 0;
    const char *path = segments->pdata[segments->len - 1];
    DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return dsh_fail_errno(err, "cannot read '%s'", path);
    return read_last(fd, path, &chain->last, err) < 0 ? -1 : 0;
}

static int open_file(struct chain *chain, struct stat *info, dsh_error *err)
{
    g_autofree char *folder = g_path_get_dirname(chain->path);

    dsh_fd_close(&chain->fd);
    chain->inode = chain->reserved = 0;
    chain->fd = open(chain->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600);
    if (chain->fd < 0 || fstat(chain->fd, info) < 0)
        return dsh_fail_errno(err, "cannot open '%s'", chain->path);
    if (!S_ISREG(info->st_mode))
        return dsh_fail(err, "io", "'%s' is not a regular file", chain->path);
    return info->st_size ? 0 : dsh_dir_sync(folder, err);
}

/* Takes in what other processes have done to the file. Needs the file lock. */
static int catch_up(struct chain *chain, dsh_error *err)
{
    struct stat info;
    bool same_file = stat(chain->path, &info) == 0 && (int64_t)info.st_ino == chain->inode;

    if (same_file && info.st_size == chain->size)
        return 0;
    if ((!same_file && open_file(chain, &info, err) < 0) || load_seed(chain, err) < 0)
        return -1;
    int64_t torn = read_last(chain->fd, chain->path, &chain->last, err);

    if (torn < 0 || (torn == info.st_size && read_last_of_full_files(chain, err) < 0))
        return -1;
    if (torn && ftruncate(chain->fd, info.st_size - torn) < 0)
        return dsh_fail_errno(err, "cannot repair '%s'", chain->path);
    if (torn)
        g_queue_push_head(&chain->waiting,
                          g_strdup_printf("\"type\":\"recovered\",\"dropped_bytes\":%ld", torn));
    chain->inode = (int64_t)info.st_ino;
    chain->size = info.st_size - torn;
    return 0;
}

/* A failure leaves the file as it was. */
static int write_line(struct chain *chain, dsh_str members, bool sync, dsh_error *err)
{
    struct link next = chain->last;
    DSH_BUF(line);

    link_write(&line, &next, members);
    if (dsh_fd_write(chain->fd, line.str) < 0 || (sync && fdatasync(chain->fd) < 0)) {
        dsh_error_errno(err, "cannot write '%s'", chain->path);
        if (ftruncate(chain->fd, chain->size) < 0)
            chain->inode = 0; /* the next writer drops the half line */
        return -1;
    }
    chain->last = next;
    chain->size += (int64_t)line.len;
    chain->unsealed = true;
    return 0;
}

static int write_checkpoint(struct chain *chain, bool sync, dsh_error *err)
{
    DSH_BUF(members);

    if (chain->last.is_checkpoint)
        return sync && fdatasync(chain->fd) < 0 ? dsh_fail_errno(err, "cannot sync the chain") : 0;
    checkpoint_write(&members, &chain->last, (const uint8_t *)chain->seed.ptr);
    return write_line(chain, members.str, sync, err);
}

static int rotate(struct chain *chain, dsh_error *err)
{
    if (write_checkpoint(chain, true, err) < 0)
        return -1;
    g_autofree char *full = segment_path(chain->path, chain->last.seq);

    if (renameat2(AT_FDCWD, chain->path, AT_FDCWD, full, RENAME_NOREPLACE) < 0)
        return dsh_fail_errno(err, "cannot rotate '%s'", chain->path);
    return catch_up(chain, err);
}

static int write_record(struct chain *chain, dsh_str members, bool sync, dsh_error *err)
{
    if (chain->size >= chain->max_bytes && rotate(chain, err) < 0)
        return -1;
    if ((chain->last.seq + 1) % CHECKPOINT_EVERY == 0 && write_checkpoint(chain, false, err) < 0)
        return -1;
    return write_line(chain, members, sync, err);
}

/* Returns the file lock, with the chain up to date and nothing waiting. */
static int begin(struct chain *chain, dsh_error *err)
{
    DSH_FD(lock) = dsh_file_lock(chain->path, err);

    if (lock < 0 || catch_up(chain, err) < 0)
        return -1;
    for (char *members; (members = g_queue_peek_head(&chain->waiting));) {
        if (write_record(chain, dsh_str_of(members), false, err) < 0)
            return -1;
        g_queue_remove(&chain->waiting, members);
        g_free(members);
    }
    return g_steal_fd(&lock);
}

int chain_prepare(struct chain *chain, dsh_error *err)
{
    DSH_LOCK(&chain->lock);
    DSH_FD(lock) = begin(chain, err);

    if (lock < 0 || chain->size + MAX_LINE_BYTES < chain->reserved)
        return MIN(lock, 0);
    if (fallocate(chain->fd, FALLOC_FL_KEEP_SIZE, chain->size, RESERVE_BYTES) < 0 &&
        errno != EOPNOTSUPP)
        return dsh_fail_errno(err, "cannot extend '%s'", chain->path);
    chain->reserved = chain->size + RESERVE_BYTES;
    return 0;
}

int chain_commit(struct chain *chain, dsh_str members, dsh_error *err)
{
    DSH_LOCK(&chain->lock);
    DSH_FD(lock) = begin(chain, err);

    return lock < 0 ? -1 : write_record(chain, members, true, err);
}

int chain_append(struct chain *chain, dsh_str members, dsh_error *err)
{
    DSH_LOCK(&chain->lock);

    g_queue_push_tail(&chain->waiting, g_strndup(members.ptr, members.len));
    DSH_FD(lock) = begin(chain, err);

    return MIN(lock, 0);
}

int chain_seal(struct chain *chain, dsh_error *err)
{
    DSH_LOCK(&chain->lock);

    if (!chain->unsealed && !chain->waiting.length)
        return 0;
    DSH_FD(lock) = begin(chain, err);

    if (lock < 0 || write_checkpoint(chain, true, err) < 0)
        return -1;
    chain->unsealed = false;
    return 0;
}
