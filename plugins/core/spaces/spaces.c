/* Keeps file access inside a space and away from the protected paths.
 *
 * A path is first made real, then judged, and then opened by a lookup that follows no link and
 * stays beneath the space. Whatever changes in between, what is opened is what was judged. */
#include "allowed.h"
#include "git.h"
#include "guarded.h"
#include "judge.h"
#include "named.h"
#include "path.h"
#include "saved.h"
#include "secrets.h"
#include "survey.h"
#include <dsh/agent.h>
#include <dsh/git.h>
#include <dsh/host.h>
#include <dshlib/space.h>
#include <errno.h>
#include <fcntl.h>

/* A table of dsh.spaces/1, which holds to the space or to the whole allow-list. */
struct door {
    dsh_spaces_v1 table;
    struct spaces *spaces;
    bool wide;
};

struct spaces {
    dsh_reach_v1 reach;
    struct door narrow, wide;
    struct list_source source;
    struct toolchains *toolchains;
    struct surveys *surveys;
    struct secrets *secrets;
};

static struct spaces *spaces_of(const dsh_spaces_v1 *self)
{
    return ((const struct door *)self)->spaces;
}

static struct list_source *source_of(const dsh_spaces_v1 *self)
{
    return &spaces_of(self)->source;
}

/* The folder that confines a real path; NULL if it lies outside. */
static const char *confining_folder(const struct list *list, const char *real)
{
    if (dsh_path_within(real, list->root))
        return list->root;
    return list->spill && dsh_path_within(real, list->spill) ? list->spill : NULL;
}

/* One use of a path. */
struct passage {
    struct list list;
    struct allowed allowed; /* built only for a path outside the space */
    char *real;
    bool to_save; /* a folder is opened, as it is in order to replace a file in it */
};

#define PASSAGE(name) DSH_CLEANUP(passage_clear) struct passage name = {0}

static void passage_clear(struct passage *passage)
{
    list_clear(&passage->list);
    allowed_clear(&passage->allowed);
    g_free(passage->real);
}

static bool holds_writable(const struct allowed *allowed, const char *folder)
{
    for (guint i = 0; i < allowed->writable->len; i++) {
        g_autofree char *parent = g_path_get_dirname(allowed->writable->pdata[i]);

        if (dsh_same(parent, folder))
            return true;
    }
    return false;
}

static int admit_outside(const dsh_spaces_v1 *self, dsh_session *session, struct passage *passage,
                         const char *path, dsh_access access, dsh_error *err)
{
    const char *root = passage->list.root;

    if (!((const struct door *)self)->wide)
        return dsh_fail(err, "outside_space", "'%s' leads outside the space; use a path below %s",
                        path, root);
    allowed_build(&passage->allowed, source_of(self)->ctx, spaces_of(self)->toolchains, session,
                  root, dsh_str_of(""));
    list_open_checkout(&passage->list, &passage->allowed.place, passage->allowed.cache);
    if (allowed_covers(&passage->allowed, passage->real, access) ||
        (passage->to_save && holds_writable(&passage->allowed, passage->real)))
        return 0;
    return dsh_fail(
        err, "outside_space",
        "'%s' leads outside the space; use a path below %s, or have bash's %s ask the "
        "user for it%s",
        path, root, access == DSH_ACCESS_READ ? DSH_GRANT_READ : DSH_GRANT_WRITE,
        dsh_path_within(passage->real, "/tmp") ? ". Only commands see the session's own /tmp" : "");
}

/* A repository below the root may keep its hooks in its own work tree. */
static int add_nested_git_paths(struct passage *passage, dsh_ctx *ctx, dsh_error *err)
{
    g_autofree char *top = dsh_git_top(passage->real);

    if (!top || dsh_path_within(passage->list.root, top))
        return 0;
    return git_add_paths(passage->list.git, ctx, top, err);
}

/* Finds the real path, and judges it by everything but the search for hard links. */
static int admit(const dsh_spaces_v1 *self, dsh_session *session, const char *root,
                 const char *path, dsh_access access, struct passage *passage, dsh_error *err)
{
    if (list_build(&passage->list, source_of(self), session, root, access, err) < 0)
        return -1;
    if (strlen(path) >= PATH_MAX)
        return dsh_fail(err, "io", "the path is longer than the limit of %d bytes", PATH_MAX - 1);
    if (!(passage->real = path_resolve(root, path)))
        return dsh_fail_errno(err, "cannot open '%s'", path);
    if ((!confining_folder(&passage->list, passage->real) &&
         admit_outside(self, session, passage, path, access, err) < 0) ||
        (access == DSH_ACCESS_WRITE &&
         add_nested_git_paths(passage, source_of(self)->ctx, err) < 0) ||
        judge_path(&passage->list, passage->real, path, access, err) < 0)
        return -1;
    secrets_learn_folder(spaces_of(self)->secrets, root);
    secrets_learn(spaces_of(self)->secrets, passage->real);
    return 0;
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
    PASSAGE(passage);

    if (admit(self, session, root, path, access, &passage, err) < 0 ||
        judge_links_at(&passage.list, passage.real, path, err) < 0)
        return -1;
    dsh_buf_puts(real_path, passage.real);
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
    PASSAGE(passage);
    struct stat info;

    if ((flags & O_ACCMODE) != O_RDONLY)
        access = DSH_ACCESS_WRITE;
    passage.to_save = flags & O_DIRECTORY && access == DSH_ACCESS_READ;
    if (admit(self, session, root, path, access, &passage, err) < 0)
        return -1;
    int fd = path_open_beneath(confining_folder(&passage.list, passage.real) ?: "/", passage.real,
                               flags & ~(O_CREAT | O_TRUNC));

    if (fd < 0)
        return open_failed(path, err);
    if ((fstat(fd, &info) < 0 ? open_failed(path, err)
                              : judge_links(&passage.list, &info, path, err)) < 0)
        dsh_fd_close(&fd);
    else
        dsh_buf_puts(real_path, passage.real);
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
    dsh_jsonf(json, "{");
    list_write(&list, json);
    dsh_jsonf(json, "}");
    return 0;
}

/* With a `list`, it leaves out what that closes. */
static void write_paths(dsh_buf *json, const char *key, const GPtrArray *paths,
                        const struct list *list)
{
    const struct list closed = list ? (struct list){.home = list->home,
                                                    .checkout = list->checkout,
                                                    .credentials = list->credentials,
                                                    .denied = list->denied}
                                    : (struct list){0};

    dsh_jsonf(json, "%s:[", key);
    for (guint i = 0; i < paths->len; i++)
        if (!list || judge_path(&closed, paths->pdata[i], "", DSH_ACCESS_READ, NULL) == 0)
            dsh_jsonf(json, "%s", (const char *)paths->pdata[i]);
    dsh_jsonf(json, "]");
}

static void write_allowed(const struct allowed *allowed, const struct list *list, dsh_buf *json)
{
    const struct place *place = &allowed->place;
    g_autoptr(GPtrArray) guarded = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) absent = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(cJSON) links = cJSON_CreateObject();

    guarded_add_paths(guarded, absent, list->root);
    for (guint i = 0; i < allowed->writable->len; i++)
        guarded_add_paths(guarded, absent, allowed->writable->pdata[i]);
    for (guint i = 0; i < allowed->links->len; i++) {
        g_autofree char *target = g_file_read_link(allowed->links->pdata[i], NULL);

        if (target && !dsh_json_get(links, allowed->links->pdata[i]))
            cJSON_AddStringToObject(links, allowed->links->pdata[i], target);
    }
    dsh_jsonf(json, "'top':%s,'local':%s,'git_dir':%s,'common_dir':%s", place->top, place->local,
              place->git_dir, place->common_dir);
    dsh_jsonf(json, "'user_home':%s,'cache':%s", allowed->user_home, allowed->cache);
    write_paths(json, "system", allowed->system, list);
    write_paths(json, "shown", allowed->shown, list);
    write_paths(json, "writable", allowed->writable, list);
    write_paths(json, "fixed", allowed->fixed, NULL);
    write_paths(json, "guarded", guarded, NULL);
    write_paths(json, "guarded_absent", absent, NULL);
    dsh_json_put(json, "links", links);
    dsh_json_put(json, "hosts", allowed->hosts);
}

static int reach_describe(const dsh_reach_v1 *self, dsh_session *session, const char *root,
                          dsh_str more, dsh_buf *json, dsh_error *err)
{
    struct spaces *spaces = (struct spaces *)self;
    ALLOWED(allowed);
    LIST(list);

    if (list_build(&list, &spaces->source, session, root, DSH_ACCESS_WRITE, err) < 0)
        return -1;
    allowed_build(&allowed, spaces->source.ctx, spaces->toolchains, session, root, more);
    list_open_checkout(&list, &allowed.place, allowed.cache);
    for (guint i = 0; i < allowed.granted->len; i++) {
        secrets_learn(spaces->secrets, allowed.granted->pdata[i]);
        secrets_learn_folder(spaces->secrets, allowed.granted->pdata[i]);
    }
    g_autofree char *config = g_build_filename(allowed.place.common_dir ?: "/", "config", NULL);

    secrets_learn(spaces->secrets, config);
    secrets_learn_folder(spaces->secrets, allowed.place.top);
    dsh_jsonf(json, "{");
    list_write(&list, json);
    write_allowed(&allowed, &list, json);
    dsh_jsonf(json, "}");
    return 0;
}

static bool reach_is_guarded(G_GNUC_UNUSED const dsh_reach_v1 *self, const char *root,
                             const char *real_path)
{
    return guarded_covers(root, real_path);
}

struct visitor {
    struct secrets *secrets;
    dsh_find_visit *visit;
    void *data;
};

static void pass_find(void *data, dsh_find kind, const char *path)
{
    const struct visitor *visitor = data;

    if (kind == DSH_FIND_ENV_FILE)
        secrets_learn(visitor->secrets, path);
    if (visitor->visit)
        visitor->visit(visitor->data, kind, path);
}

static void reach_survey(const dsh_reach_v1 *self, const char *folder, dsh_find_visit *visit,
                         void *data)
{
    const struct spaces *spaces = (const struct spaces *)self;

    surveys_visit(spaces->surveys, folder, pass_find,
                  &(struct visitor){spaces->secrets, visit, data});
}

static int reach_saved(const dsh_reach_v1 *self, const char *root, dsh_buf *json, dsh_error *err)
{
    return saved_write(((const struct spaces *)self)->source.settings, root, json, err);
}

static int reach_save(const dsh_reach_v1 *self, const char *root, const char *key,
                      const char *value, bool kept, dsh_error *err)
{
    return saved_change(((const struct spaces *)self)->source.ctx, root, key, value, kept, err);
}

static int spaces_start(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_spaces_v1 table = {spaces_resolve, spaces_open, spaces_check, spaces_protected_paths};
    struct spaces *spaces = dsh_ctx_alloc(ctx, sizeof *spaces);

    *spaces = (struct spaces){
        .reach = {&spaces->wide.table, reach_describe, reach_is_guarded, reach_survey, reach_saved,
                  reach_save},
        .narrow = {table, spaces, false},
        .wide = {table, spaces, true},
        .toolchains = toolchains_new(ctx),
        .surveys = surveys_new(ctx),
        .secrets = secrets_new(ctx),
    };
    list_source_init(&spaces->source, ctx);
    ctx->provide(ctx, DSH_SPACES_V1, &spaces->narrow.table);
    ctx->provide(ctx, DSH_REACH_V1, &spaces->reach);
    return named_spaces_start(ctx, err);
}

#define GRANTS \
    DSH_JSON( \
    "allow_hosts": {"type": "array", \
        "description": "Hosts that commands may reach: example.com, *.example.org, localhost:5432", \
        "items": {"type": "string", "pattern": "^(\\*\\.)?[-\\w.:\\[\\]]+$"}}, \
    "allow_read": {"type": "array", \
        "description": "Files and folders outside the space that tools may read", \
        "items": {"type": "string", "minLength": 1, "pattern": "^[^*]*$"}}, \
    "allow_write": {"type": "array", \
        "description": "Files and folders outside the space that tools may also write", \
        "items": {"type": "string", "minLength": 1, "pattern": "^[^*]*$"}})
#define LISTS \
    DSH_JSON( \
    "spaces": {"type": "array", "default": [], \
        "description": "Named folders to work in. The first is the default.", \
        "items": {"type": "object", "required": ["id", "name", "root"], "properties": { \
            "id": {"type": "string", "minLength": 1, "description": "A short, stable name."}, \
            "name": {"type": "string", "minLength": 1, "description": "The name to show."}, \
            "root": {"type": "string", "description": "An absolute path."}}}}, \
    "deny_read": {"type": "array", "default": [], \
        "description": "Files and folders closed to tools: absolute, below ~/, or relative to the space. No wildcards.", \
        "items": {"type": "string", "minLength": 1, "pattern": "^[^*]*$"}})
#define PERMISSION \
    DSH_JSON("permission": {"enum": ["auto"], "description": "The preset of its new sessions"})

static const char config_schema[] =
    "{\"type\": \"object\", \"properties\": {" LISTS "," GRANTS
    ", \"by_space\": {\"type\": \"object\","
    "\"description\": \"What holds in one space only, by its root\", \"additionalProperties\": "
    "{\"type\": \"object\", \"properties\": {" GRANTS "," PERMISSION "}}}}}";

DSH_PLUGIN(.id = "spaces", .summary = "Confines tools to a space, and protects paths",
           .provides = DSH_LIST(DSH_SPACES_V1, DSH_REACH_V1),
           .needs = DSH_LIST(DSH_HOST_V1, DSH_GIT_V1), .uses = DSH_LIST(DSH_AGENT_V1),
           .config_schema = config_schema, .critical = true, .start = spaces_start);
