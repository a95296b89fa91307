#include "reader.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".jsonl"

enum {
    SEQ_DIGITS = 12,
    READ_BYTES = 256 << 10,
};

char *segment_path(const char *path, int64_t last_seq)
{
    return g_strdup_printf("%.*s.%0*ld" EXTENSION, (int)(strlen(path) - strlen(EXTENSION)), path,
                           SEQ_DIGITS, last_seq);
}

static int64_t last_seq_of(const char *segment)
{
    size_t len = strlen(segment), suffix = SEQ_DIGITS + strlen(EXTENSION);

    return len > suffix ? g_ascii_strtoll(segment + len - suffix, NULL, 10) : 0;
}

GPtrArray *segments_list(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GPtrArray *segments = g_ptr_array_new_with_free_func(g_free);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *found = g_build_filename(folder, name, NULL);
        g_autofree char *expected = segment_path(path, last_seq_of(name));

        if (dsh_same(found, expected))
            g_ptr_array_add(segments, g_steal_pointer(&found));
    }
    dsh_texts_sort(segments);
    return segments;
}

static bool is_same_file(int fd, const char *path)
{
    struct stat opened, named;

    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

int reader_open(struct reader *reader, const char *path, int64_t from_seq, dsh_error *err)
{
    *reader = (struct reader){.fd = -1, .current_fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (reader->current_fd < 0 && errno != ENOENT)
        return dsh_fail_errno(err, "cannot read '%s'", path);
    GPtrArray *files = reader->files = segments_list(path);

    /* The current file may have been rotated since it was opened. */
    for (guint i = 0; i < files->len; i++)
        if (is_same_file(reader->current_fd, files->pdata[i]))
            g_ptr_array_set_size(files, (int)i);
    while (reader->next_file < files->len &&
           last_seq_of(files->pdata[reader->next_file]) < from_seq)
        reader->next_file++;
    if (reader->current_fd >= 0)
        g_ptr_array_add(files, g_strdup(path));
    return 0;
}

/* Returns 0 when no file is left. */
static int open_next(struct reader *reader, dsh_error *err)
{
    struct stat info;

    dsh_fd_close(&reader->fd);
    if (reader->next_file == reader->files->len)
        return 0;
    reader->file = reader->files->pdata[reader->next_file++];
    reader->line = reader->end = 0;
    if (reader->next_file == reader->files->len && reader->current_fd >= 0)
        reader->fd = g_steal_fd(&reader->current_fd);
    else
        reader->fd = open(reader->file, O_RDONLY | O_CLOEXEC);
    if (reader->fd < 0 || fstat(reader->fd, &info) < 0)
        return dsh_fail_errno(err, "cannot read '%s'", reader->file);
    reader->inode = (int64_t)info.st_ino;
    return 1;
}

int reader_resume(struct reader *reader, int64_t inode, int64_t offset, dsh_error *err)
{
    int opened = open_next(reader, err);
    char before;

    if (opened > 0 && reader->inode == inode && pread(reader->fd, &before, 1, offset - 1) == 1 &&
        before == '\n')
        reader->end = lseek(reader->fd, offset, SEEK_SET);
    return MIN(opened, 0);
}

/* Returns the number of new bytes. */
static ssize_t refill(struct reader *reader, dsh_error *err)
{
    dsh_buf *bytes = &reader->bytes;

    dsh_buf_reserve(bytes, READ_BYTES);
    memmove(bytes->ptr, bytes->ptr + reader->used, bytes->len - reader->used);
    dsh_buf_set_len(bytes, bytes->len - reader->used);
    reader->used = 0;
    ssize_t count = TEMP_FAILURE_RETRY(read(reader->fd, bytes->ptr + bytes->len, READ_BYTES));

    if (count < 0)
        return dsh_fail_errno(err, "cannot read '%s'", reader->file);
    dsh_buf_set_len(bytes, bytes->len + (size_t)count);
    return count;
}

static int take_line(struct reader *reader, size_t len, size_t skipped, dsh_str *line)
{
    *line = (dsh_str){reader->bytes.ptr + reader->used, len};
    reader->used += len + skipped;
    reader->end += (int64_t)(len + skipped);
    reader->line++;
    return 1;
}

int reader_next(struct reader *reader, dsh_str *line, dsh_error *err)
{
    for (;;) {
        size_t left = reader->bytes.len - reader->used;
        const char *start = left ? reader->bytes.ptr + reader->used : "";
        const char *end = memchr(start, '\n', left);

        if (end)
            return take_line(reader, (size_t)(end - start), 1, line);
        if (left > MAX_LINE_BYTES)
            return take_line(reader, left, 0, line);
        ssize_t count = reader->fd < 0 ? 0 : refill(reader, err);

        if (count == 0 && left && reader->next_file < reader->files->len)
            return take_line(reader, left, 0, line);
        reader->torn = count == 0 && left;
        if (count == 0)
            count = open_next(reader, err);
        if (count <= 0)
            return (int)count;
    }
}

void reader_close(struct reader *reader)
{
    dsh_fd_close(&reader->fd);
    dsh_fd_close(&reader->current_fd);
    g_clear_pointer(&reader->files, g_ptr_array_unref);
    dsh_buf_free(&reader->bytes);
}
