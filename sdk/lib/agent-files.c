/* Finding and reading the files that instruct the agent. */
#include <dshlib/file.h>
#include <dshlib/space.h>
#include <errno.h>
#include <fcntl.h>

enum {
    MAX_ENTRIES = 1000 /* of one folder */
};

char *dsh_git_top(const char *folder)
{
    g_autofree char *entry = g_build_filename(folder, ".git", NULL);
    g_autofree char *parent = g_path_get_dirname(folder);

    if (g_file_test(entry, G_FILE_TEST_EXISTS))
        return g_strdup(folder);
    return dsh_same(parent, folder) ? NULL : dsh_git_top(parent);
}

/* The length of the longest start, of at most `max` bytes, that splits no character. */
static size_t whole_characters(dsh_str bytes, size_t max)
{
    const char *charset = dsh_text_utf16(bytes);
    size_t even = max & ~(size_t)1;

    if (!charset || !even)
        return dsh_text_head(bytes, max).len;
    unsigned char high = (unsigned char)bytes.ptr[even - (dsh_same(charset, "UTF-16LE") ? 1 : 2)];

    return (high & 0xFC) == 0xD8 ? even - 2 : even;
}

int dsh_agent_file_read(const dsh_spaces_v1 *spaces, dsh_session *session, dsh_agent_file file,
                        size_t max, dsh_buf *text, dsh_error *err)
{
    DSH_BUF(real);
    DSH_BUF(bytes);
    DSH_FD(fd) = file.confine ? spaces->open(spaces, session, file.confine, file.path,
                                             O_RDONLY | O_NONBLOCK, DSH_ACCESS_READ, &real, err)
                              : open(file.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return file.confine ? -1 : dsh_fail_errno(err, "cannot open it");
    bool whole = dsh_fd_read(fd, max, &bytes) == 0;

    if (!whole && errno != EFBIG)
        return dsh_fail_errno(err, "cannot read it");
    if (!whole)
        dsh_buf_set_len(&bytes, whole_characters(bytes.str, max));
    if (dsh_text_decode(&bytes, 0, err) < 0)
        return dsh_fail_prefix(err, "line ");
    dsh_str rest = bytes.str;

    for (const char *at; (at = memmem(rest.ptr, rest.len, "\r\n", 2));) {
        dsh_buf_add(text, (dsh_str){rest.ptr, (size_t)(at - rest.ptr)});
        rest = (dsh_str){at + 1, rest.len - (size_t)(at + 1 - rest.ptr)};
    }
    dsh_buf_add(text, rest);
    return whole ? 0 : dsh_fail(err, "too_large", "it has more than %zu KiB", max >> 10);
}

void dsh_agent_folder_each(dsh_agent_file folder, void (*visit)(void *data, dsh_agent_file entry),
                           void *data)
{
    g_autoptr(GDir) dir =
        g_file_test(folder.path, G_FILE_TEST_IS_DIR) ? g_dir_open(folder.path, 0, NULL) : NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (*name != '.')
            g_ptr_array_add(paths, g_build_filename(folder.path, name, NULL));
    dsh_texts_sort(paths);
    for (guint i = 0; i < MIN(paths->len, MAX_ENTRIES); i++)
        visit(data, (dsh_agent_file){paths->pdata[i], folder.confine});
}

void dsh_agent_files_each_in(const char *root, const char *folder,
                             void (*visit)(void *data, dsh_agent_file entry), void *data)
{
    g_autofree char *top = dsh_git_top(root) ?: g_strdup(root);
    const char *bases[] = {root, top, g_get_home_dir()};

    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        g_autofree char *path = g_build_filename(bases[i], folder, NULL);

        if (!i || !dsh_same(bases[i], bases[i - 1]))
            dsh_agent_folder_each((dsh_agent_file){path, i < 2 ? top : NULL}, visit, data);
    }
}

void dsh_agent_files_each(dsh_ctx *ctx, const char *root, const char *kind,
                          void (*visit)(void *data, dsh_agent_file entry), void *data)
{
    g_autofree char *shared = g_build_filename(".agents", kind, NULL);
    g_autofree char *own = g_build_filename(ctx->home, kind, NULL);

    dsh_agent_files_each_in(root, shared, visit, data);
    dsh_agent_folder_each((dsh_agent_file){own, NULL}, visit, data);
}
