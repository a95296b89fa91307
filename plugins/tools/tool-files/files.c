#include "files.h"
#include "lookalike.h"
#include <errno.h>
#include <fcntl.h>

void text_file_clear(struct text_file *file)
{
    dsh_buf_free(&file->real);
    dsh_buf_free(&file->bytes);
    dsh_buf_free(&file->decoded);
}

dsh_str text_file_text(const struct text_file *file)
{
    return file->utf16 ? file->decoded.str : file->bytes.str;
}

int text_file_encode(const struct text_file *file, dsh_buf *text, dsh_error *err)
{
    gsize length;

    if (!file->utf16)
        return 0;
    g_autofree char *marked =
        g_strconcat(g_str_has_prefix(text->ptr, "\uFEFF") ? "" : "\uFEFF", text->ptr, NULL);
    g_autofree char *bytes = g_convert(marked, -1, file->utf16, "UTF-8", NULL, &length, NULL);

    if (!bytes)
        return dsh_fail(err, "not_text", "the new text cannot be saved as %s", file->utf16);
    dsh_buf_set_len(text, 0);
    dsh_buf_add(text, (dsh_str){bytes, length});
    return 0;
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

/* Adds to a not_found error a file in the same folder whose name only looks the same, or has
 * another letter case. */
static void suggest_lookalike(const struct files *files, dsh_call *call, const char *path,
                              dsh_error *err)
{
    g_autofree char *folder = g_path_get_dirname(path), *given = g_path_get_basename(path);
    DSH_BUF(wanted);
    DSH_BUF(real);

    if (!g_utf8_validate(given, -1, NULL) ||
        files->spaces->resolve(files->spaces, call->session, call->root, folder, DSH_ACCESS_READ,
                               &real, NULL) < 0)
        return;
    g_autoptr(GDir) listing = g_dir_open(real.ptr, 0, NULL);

    lookalike_fold(&wanted, dsh_str_of(given));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        DSH_BUF(text);

        if (dsh_same(name, given) || !g_utf8_validate(name, -1, NULL))
            continue;
        lookalike_fold(&text, dsh_str_of(name));
        g_autofree char *resource = g_ascii_strcasecmp(text.ptr, wanted.ptr) == 0
                                        ? g_strdup_printf("file:%s/%s", real.ptr, name)
                                        : NULL;

        if (!resource || !call->in_scope(call, resource))
            continue;
        dsh_buf_set_len(&text, 0);
        lookalike_explain(&text, dsh_str_of(name), dsh_str_of(given));
        dsh_error_set(err, "not_found", "there is no '%s', but the name '%s' looks the same.%s",
                      path, name, text.ptr);
        return;
    }
}

int text_file_load(struct text_file *file, const struct files *files, dsh_call *call,
                   const char *path, dsh_access access, dsh_error *err)
{
    /* O_NONBLOCK, or opening a FIFO would wait for a writer. */
    DSH_FD(fd) = files->spaces->open(files->spaces, call->session, call->root, path,
                                     O_RDONLY | O_NONBLOCK | O_NOCTTY, access, &file->real, err);
    size_t max = access == DSH_ACCESS_READ ? MAX_READ_BYTES : MAX_WRITE_BYTES;

    if (fd < 0 && dsh_error_is(err, "not_found") && access == DSH_ACCESS_READ)
        suggest_lookalike(files, call, path, err);
    if (fd < 0 || read_whole(file, fd, path, max, err) < 0)
        return -1;
    file->exists = true;
    file->utf16 = dsh_text_utf16(file->bytes.str);
    if (file->utf16)
        dsh_buf_add(&file->decoded, file->bytes.str);
    if (file->utf16 && dsh_text_decode(&file->decoded, 0, NULL) < 0)
        return dsh_fail(err, "not_text", "'%s' starts as UTF-16 does, but is binary or damaged",
                        path);
    if (!file->utf16 && memchr(file->bytes.ptr, '\0', file->bytes.len))
        return dsh_fail(err, "not_text",
                        "'%s' is a binary file of %zu bytes, or UTF-16 without a BOM", path,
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
