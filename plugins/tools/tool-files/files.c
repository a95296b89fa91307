#include "files.h"
#include <errno.h>
#include <fcntl.h>

void text_file_clear(struct text_file *file)
{
    dsh_buf_free(&file->real);
    dsh_buf_free(&file->bytes);
}

static int read_whole(struct text_file *file, int fd, const char *path, size_t max, dsh_error *err)
{
    if (fstat(fd, &file->info) < 0)
        return dsh_fail_errno(err, "cannot read '%s'", path);
    if (S_ISDIR(file->info.st_mode))
        return dsh_fail(err, "not_a_file", "'%s' is a folder; list_dir shows what it holds", path);
    if (!S_ISREG(file->info.st_mode))
        return dsh_fail(err, "not_a_file", "'%s' is a pipe or a device, not a file", path);
    if ((size_t)file->info.st_size <= max) {
        dsh_buf_reserve(&file->bytes, (size_t)file->info.st_size + 1);
        if (dsh_fd_read(fd, max, &file->bytes) == 0)
            return 0;
        if (errno != EFBIG)
            return dsh_fail_errno(err, "cannot read '%s'", path);
    }
    return dsh_fail(err, "too_large", "'%s' is over this tool's limit of %zu MiB; use a command",
                    path, max >> 20);
}

int text_file_load(struct text_file *file, const struct files *files, dsh_call *call,
                   const char *path, dsh_access access, dsh_error *err)
{
    /* O_NONBLOCK, or opening a FIFO would wait for a writer. */
    DSH_FD(fd) = files->spaces->open(files->spaces, call->session, call->root, path,
                                     O_RDONLY | O_NONBLOCK | O_NOCTTY, access, &file->real, err);
    size_t max = access == DSH_ACCESS_READ ? MAX_READ_BYTES : MAX_WRITE_BYTES;

    if (fd < 0 || read_whole(file, fd, path, max, err) < 0)
        return -1;
    file->exists = true;
    if (strncmp(file->bytes.ptr, "\xFF\xFE", 2) == 0 ||
        strncmp(file->bytes.ptr, "\xFE\xFF", 2) == 0)
        return dsh_fail(err, "not_text", "'%s' is UTF-16; convert it to UTF-8 first", path);
    if (memchr(file->bytes.ptr, '\0', file->bytes.len))
        return dsh_fail(err, "not_text", "'%s' is a binary file of %zu bytes, not text", path,
                        file->bytes.len);
    return 0;
}

char *files_path_argument(const dsh_call *call)
{
    return dsh_json_unquote(dsh_json_member(call->args, "path"));
}

int files_claim(const struct files *files, dsh_call *call, dsh_access access, dsh_error *err)
{
    g_autofree char *path = files_path_argument(call);

    return dsh_call_claim_path(call, files->spaces, path, access, err);
}

int files_prepare_read(void *data, dsh_call *call, dsh_error *err)
{
    return files_claim(data, call, DSH_ACCESS_READ, err);
}

int files_check_scope(dsh_call *call, const char *real, dsh_error *err)
{
    g_autofree char *resource = g_strconcat("file:", real, NULL);

    return call->in_scope(call, resource) ? 0 : call->claim(call, resource, err);
}
