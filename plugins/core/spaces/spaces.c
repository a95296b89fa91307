/* Keeps file access inside a space and away from the protected paths.
 *
 * A path is first made real, then judged, and then opened by a lookup that follows no link and
 * stays beneath the space. Whatever changes in between, what is opened is what was judged.
 */
#include "judge.h"
#include "named.h"
#include "path.h"
#include <dsh/agent.h>
#include <dsh/git.h>
#include <dsh/host.h>
#include <errno.h>
#include <fcntl.h>

struct spaces {
    dsh_spaces_v1 service;
    struct list_source source;
};

static struct list_source *source_of(const dsh_spaces_v1 *self)
{
    return &((struct spaces *)self)->source;
}

/* The folder that confines a real path; NULL if it lies outside. */
static const char *confining_folder(const struct list *list, const char *root, const char *real)
{
    if (dsh_path_within(real, root))
        return root;
    return list->spill && dsh_path_within(real, list->spill) ? list->spill : NULL;
}

/* The real path, once it has passed everything but the search for hard links. */
static char *admit(const struct list *list, const char *root, const char *path, dsh_access access,
                   dsh_error *err)
{
    if (strlen(path) >= PATH_MAX) {
        dsh_error_set(err, "io", "the path is longer than the limit of %d bytes", PATH_MAX - 1);
        return NULL;
    }
    g_autofree char *real = path_resolve(root, path);

    if (!real)
        dsh_error_errno(err, "cannot open '%s'", path);
    else if (!confining_folder(list, root, real))
        dsh_error_set(err, "outside_space", "'%s' leads outside the space; use a path below %s",
                      path, root);
    else if (judge_path(list, real, path, access, err) == 0)
        return g_steal_pointer(&real);
    return NULL;
}

static int judge_links_at(const struct list *list, const char *real, const char *shown,
                          dsh_error *err)
{
    struct stat info;

    return lstat(real, &info) < 0 ? 0 : judge_links(list, &info, shown, err);
}

static int spaces_resolve(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                          const char *path, dsh_access access, dsh_buf *real_path, dsh_error *err)
{
    LIST(list);

    if (list_build(&list, source_of(self), session, root, access, err) < 0)
        return -1;
    g_autofree char *real = admit(&list, root, path, access, err);

    if (!real || judge_links_at(&list, real, path, err) < 0)
        return -1;
    dsh_buf_puts(real_path, real);
    return 0;
}

static int open_failed(const char *path, dsh_error *err)
{
    if (errno == ELOOP || errno == EXDEV)
        return dsh_fail(err, "file_changed", "'%s' was moved or replaced while it was being opened",
                        path);
    if (errno == ENOSYS)
        return dsh_fail(err, "io", "cannot open '%s' safely: that needs openat2 (Linux 5.6)", path);
    return dsh_fail_errno(err, "cannot open '%s'", path);
}

static int spaces_open(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                       const char *path, int flags, dsh_access access, dsh_buf *real_path,
                       dsh_error *err)
{
    LIST(list);
    struct stat info;

    if ((flags & O_ACCMODE) != O_RDONLY)
        access = DSH_ACCESS_WRITE;
    if (list_build(&list, source_of(self), session, root, access, err) < 0)
        return -1;
    g_autofree char *real = admit(&list, root, path, access, err);

    if (!real)
        return -1;
    int fd =
        path_open_beneath(confining_folder(&list, root, real), real, flags & ~(O_CREAT | O_TRUNC));

    if (fd < 0)
        return open_failed(path, err);
    if ((fstat(fd, &info) < 0 ? open_failed(path, err) : judge_links(&list, &info, path, err)) < 0)
        dsh_fd_close(&fd);
    else
        dsh_buf_puts(real_path, real);
    return fd;
}

static int spaces_check(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                        const char *real_path, dsh_access access, dsh_error *err)
{
    LIST(list);

    if (list_build(&list, source_of(self), session, root, access, err) < 0 ||
        judge_path(&list, real_path, real_path, access, err) < 0)
        return -1;
    return judge_links_at(&list, real_path, real_path, err);
}

static int spaces_protected_paths(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                                  dsh_buf *json, dsh_error *err)
{
    LIST(list);

    if (list_build(&list, source_of(self), session, root, DSH_ACCESS_WRITE, err) < 0)
        return -1;
    list_write(&list, json);
    return 0;
}

static int spaces_start(dsh_ctx *ctx, dsh_error *err)
{
    struct spaces *spaces = dsh_ctx_alloc(ctx, sizeof *spaces);

    spaces->service =
        (dsh_spaces_v1){spaces_resolve, spaces_open, spaces_check, spaces_protected_paths};
    list_source_init(&spaces->source, ctx);
    ctx->provide(ctx, DSH_SPACES_V1, &spaces->service);
    return named_spaces_start(ctx, err);
}

static const char config_schema[] = DSH_JSON({
    "type": "object",
    "properties": {
        "spaces": {"type": "array", "default": [],
            "description": "Named folders to work in. The first is the default.",
            "items": {"type": "object", "required": ["id", "name", "root"], "properties": {
                "id": {"type": "string", "minLength": 1, "description": "A short, stable name."},
                "name": {"type": "string", "minLength": 1, "description": "The name to show."},
                "root": {"type": "string", "description": "An absolute path."}}}},
        "deny_read": {"type": "array", "default": [],
            "description": "Files and folders closed to tools: absolute, below ~/, or relative to the space. No wildcards.",
            "items": {"type": "string", "minLength": 1, "pattern": "^[^*]*$"}}
    }
});

DSH_PLUGIN(.id = "spaces", .summary = "Confines tools to a space, and protects paths",
           .provides = DSH_LIST(DSH_SPACES_V1), .needs = DSH_LIST(DSH_HOST_V1, DSH_GIT_V1),
           .uses = DSH_LIST(DSH_AGENT_V1), .config_schema = config_schema, .critical = true,
           .start = spaces_start);
