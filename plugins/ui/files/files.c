/* A space's folders and files, for a person to look at. They are held to the same protected paths
 * and filters as the tools, since a front end can be on another machine. */
#include <dirent.h>
#include <dshlib.h>
#include <dshlib/space.h>
#include <fcntl.h>
#include <sys/stat.h>

enum {
    ENTRIES_A_PAGE = 1000,
    BYTES_A_PAGE = 128 << 10,
    MAX_FILE_BYTES = 16 << 20,
    MAX_IMAGE_BYTES = 4 << 20,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static int open_path(dsh_ctx *ctx, const dsh_invocation *call, const char *path, int flags,
                     dsh_error *err)
{
    const dsh_spaces_v1 *spaces = ctx->service(ctx, DSH_SPACES_V1);
    DSH_BUF(real);

    return spaces->open(spaces, call->session, call->cwd, path, O_RDONLY | O_NONBLOCK | flags,
                        DSH_ACCESS_READ, &real, err);
}

/* The person's own click answers an ordinary ask, but no rule that denies. */
static int check_rules(dsh_ctx *ctx, const dsh_invocation *call, const char *tool, const char *path,
                       dsh_error *err)
{
    const dsh_tool_batch who = {.session = call->session,
                                .root = call->session ? NULL : call->cwd,
                                .caller = DSH_CALLER_USER,
                                .cancel = call->cancel};

    if (dsh_tools_check_path(ctx->service(ctx, DSH_TOOLS_V1), &who, tool, path, err) < 0)
        return dsh_fail_prefix(err, "'%s' cannot be shown: ", path);
    return 0;
}

static bool is_folder(DIR *dir, const struct dirent *entry)
{
    struct stat info;

    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(dir), entry->d_name, &info, 0) == 0 && S_ISDIR(info.st_mode);
}

/* A folder's name ends in a slash. */
static int folders_first(const void *a, const void *b)
{
    const char *one = *(char *const *)a, *other = *(char *const *)b;

    return g_str_has_suffix(other, "/") - g_str_has_suffix(one, "/")
               ?: g_ascii_strcasecmp(one, other) ?: strcmp(one, other);
}

/* Gives {entries: [{name, path, folder}], total, next}. The last page has no `next`. */
static int list_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *path = dsh_json_unquote(dsh_json_member(call->args, "path"));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const char *folder = path && *path ? path : ".";
    DSH_FD(fd) = open_path(ctx, call, folder, O_DIRECTORY, err);

    if (fd < 0 || check_rules(ctx, call, "list_dir", folder, err) < 0)
        return -1;
    g_autoptr(DIR) dir = fdopendir(fd);

    if (!dir)
        return dsh_fail_errno(err, "cannot list '%s'", folder);
    fd = -1;
    for (const struct dirent *entry; (entry = readdir(dir));)
        if (!dsh_list_has(DSH_LIST(".", "..", ".git"), entry->d_name))
            g_ptr_array_add(names,
                            g_strconcat(entry->d_name, is_folder(dir, entry) ? "/" : "", NULL));
    g_ptr_array_sort(names, folders_first);
    int64_t at = MIN(dsh_json_count(call->args, "offset"), names->len);

    dsh_jsonf(result, "{'total':%u,'entries':[", names->len);
    for (int64_t end = MIN(at + ENTRIES_A_PAGE, names->len); at < end; at++) {
        const char *name = names->pdata[at];
        g_autofree char *whole = g_build_filename(path ?: "", name, NULL);

        dsh_jsonf(result, "{'name':%.*s,'path':%s,'folder':%i}", (int)strcspn(name, "/"), name,
                  whole, g_str_has_suffix(name, "/"));
    }
    dsh_jsonf(result, "]");
    if (at < names->len)
        dsh_jsonf(result, "'next':%ld", at);
    dsh_jsonf(result, "}");
    return 0;
}

/* An image cannot be masked, so it is shown only if it could be downloaded as it is. */
static int write_image(dsh_ctx *ctx, const dsh_invocation *call, const char *type, dsh_str bytes,
                       dsh_buf *result, dsh_error *err)
{
    dsh_error why;
    DSH_BUF(text);

    if (dsh_space_vetoes(ctx, DSH_OPAQUE_VETO, call, &why) < 0)
        return dsh_fail(err, DSH_E_DENIED, "the image is not shown: %s", why.message);
    dsh_filter_extract(bytes, &text);
    if (dsh_filter_text(ctx, DSH_TEXT_RESULT, &text, &why) != 0)
        return dsh_fail(err, DSH_E_DENIED, "the image holds a secret, so it is not shown");
    g_autofree char *data = g_base64_encode((const guchar *)bytes.ptr, bytes.len);

    dsh_jsonf(result, "'image':{'media_type':%s,'data':%s}", type, data);
    return 0;
}

/* A page ends with a line, unless one line fills it. */
static void write_page(dsh_str text, size_t offset, dsh_buf *result)
{
    dsh_str rest = dsh_text_tail(text, text.len - MIN(offset, text.len));
    dsh_str page = dsh_text_head(rest, BYTES_A_PAGE);
    const char *line_end = memrchr(page.ptr, '\n', page.len);

    if (page.len < rest.len && line_end)
        page.len = (size_t)(line_end + 1 - page.ptr);
    dsh_jsonf(result, "'text':%.*s", DSH_STR_ARG(page));
    if (page.len < rest.len)
        dsh_jsonf(result, "'next':%zu", (size_t)(page.ptr + page.len - text.ptr));
}

/* The whole file passes the filters, so that no page break can split a secret. */
static int write_content(dsh_ctx *ctx, const dsh_invocation *call, const char *path, dsh_buf *bytes,
                         dsh_buf *result, dsh_error *err)
{
    const char *type = dsh_path_media_type(path);

    /* Text under an image's name must pass the filters like any other. */
    if (g_str_has_prefix(type, "image/") && bytes->len <= MAX_IMAGE_BYTES &&
        memchr(bytes->ptr, '\0', bytes->len))
        return write_image(ctx, call, type, bytes->str, result, err);
    bool is_utf8 = dsh_text_decode(bytes, 0, NULL) == 0;

    if (memchr(bytes->ptr, '\0', bytes->len)) {
        dsh_jsonf(result, "'note':'This file is binary.'");
        return 0;
    }
    int redacted = dsh_make_showable(ctx, bytes, err);

    if (redacted < 0)
        return -1;
    if (redacted || !is_utf8 || !bytes->len)
        dsh_jsonf(result, "'note':%s",
                  redacted  ? "Secrets in this file are masked."
                  : is_utf8 ? "This file is empty."
                            : "This file is not UTF-8, so some characters show as a stand-in.");
    write_page(bytes->str, (size_t)dsh_json_count(call->args, "offset"), result);
    return 0;
}

/* Gives {size, text?, next?, image?: {media_type, data}, note?}. */
static int read_run(void *ctx, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    g_autofree char *path = dsh_json_unquote(dsh_json_member(call->args, "path"));
    DSH_FD(fd) = open_path(ctx, call, path, 0, err);
    struct stat info;
    DSH_BUF(bytes);

    if (fd < 0)
        return -1;
    if (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return dsh_fail(err, DSH_E_USAGE, "'%s' is not a regular file", path);
    if (info.st_size > MAX_FILE_BYTES)
        return dsh_fail(err, "too_large", "'%s' is over 16 MiB, which is the most that is shown",
                        path);
    if (check_rules(ctx, call, "read_file", path, err) < 0)
        return -1;
    if (dsh_fd_read(fd, MAX_FILE_BYTES, &bytes) < 0)
        return dsh_fail_errno(err, "cannot read '%s'", path);
    dsh_jsonf(result, "{'size':%zu", bytes.len);
    if (write_content(ctx, call, path, &bytes, result, err) < 0)
        return -1;
    dsh_jsonf(result, "}");
    return 0;
}

#define PLACE \
    DSH_JSON("path": {"type": "string", "maxLength": 4096, "description": "In the space"}, \
    "offset": {"type": "integer", "minimum": 0, "description": "The `next` of the page before"})

static const dsh_command_v1 commands[] = {
    {"files list", "List a page of a folder", DSH_ARGS((), PLACE), .flags = DSH_COMMAND_HIDDEN,
     .run = list_run},
    {"files read", "Read a page of a file, or an image", DSH_ARGS(("path"), PLACE),
     .flags = DSH_COMMAND_HIDDEN, .run = read_run},
};

static int files_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), ctx, err);
}

DSH_PLUGIN(.id = "files", .summary = "Lists and reads a space's files for a workbench's viewer",
           .needs = DSH_LIST(DSH_SPACES_V1, DSH_TOOLS_V1), .start = files_start);
