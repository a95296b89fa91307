/* A record is a list of fields, each a letter and a text that a NUL ends. Repositories are known by
 * their inodes, since a command can rename the folders above one. */
#include "fence.h"
#include "git/config.h"
#include "git/disarm.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum field {
    FIELD_VERSION = '1',
    FIELD_FOLDER = 'f',  /* a writable one */
    FIELD_KNOWN = 'k',   /* the inode of a repository that the command cannot change */
    FIELD_GIT_DIR = 'g', /* the space's own, which may lie elsewhere */
    FIELD_MISSING = 'm', /* a guarded path */
};

struct finds {
    dsh_op *op;
    dsh_names *repositories, *links;
    GPtrArray *sockets; /* or NULL */
};

static void add_find(void *data, dsh_find kind, const char *path)
{
    const struct finds *finds = data;

    if (kind == DSH_FIND_REPOSITORY || kind == DSH_FIND_GIT_LINK)
        dsh_names_add(kind == DSH_FIND_REPOSITORY ? finds->repositories : finds->links,
                      dsh_op_copy(finds->op, dsh_str_of(path)));
    else if (kind == DSH_FIND_SOCKET && finds->sockets)
        g_ptr_array_add(finds->sockets, g_strdup(path));
}

static dsh_names *fields_of(dsh_op *op, dsh_str record, enum field wanted)
{
    dsh_names *texts = dsh_op_names(op);

    for (const char *field; (field = dsh_git_next_field(&record));)
        if (*field == (char)wanted)
            dsh_names_add(texts, field + 1);
    return texts;
}

static void add_field(dsh_buf *record, enum field field, const char *text)
{
    dsh_buf_putc(record, (char)field);
    dsh_git_add_field(record, text);
}

static struct finds survey(const struct services *services, dsh_op *op, dsh_str record,
                           GPtrArray *sockets)
{
    struct finds finds = {op, dsh_op_names(op), dsh_op_names(op), sockets};
    const dsh_names *folders = fields_of(op, record, FIELD_FOLDER);

    if (sockets)
        g_ptr_array_set_size(sockets, 0);
    DSH_EACH(folder, folders)
        services->reach->survey(services->reach, *folder, add_find, &finds);
    return finds;
}

static const char *identity(dsh_op *op, const char *path)
{
    struct stat info = {0};

    lstat(path, &info);
    return dsh_op_printf(op, "%lu:%lu", info.st_dev, info.st_ino);
}

/* Whether a set of paths has `path`, or a folder above it. */
static bool lies_in(GHashTable *set, const char *path)
{
    g_autofree char *rest = g_strdup(path);

    for (char *slash; !g_hash_table_contains(set, rest); *slash = '\0')
        if (!(slash = strrchr(rest, '/')))
            return false;
    return true;
}

/* The real path of the git directory that a .git file or link names; NULL if there is none. */
static const char *target_of(dsh_op *op, const char *link)
{
    if (g_file_test(link, G_FILE_TEST_IS_SYMLINK))
        return dsh_op_own(op, realpath(link, NULL), free);
    return dsh_git_pointer(op, dsh_path_parent(op, link), strrchr(link, '/') + 1);
}

/* The real path of the folder that a submodule's git directory names as its own, or NULL. */
static const char *work_tree_of(const struct services *services, dsh_op *op, const char *git_dir)
{
    DSH_FD(folder) = folder_open(git_dir);
    DSH_BUF(text);
    const dsh_names *settings =
        file_load(folder, "config", &text) ? config_parse(services->git, op, text.str) : NULL;
    const char *named = settings ? git_settings_value(settings, "core.worktree") : NULL;

    if (!named)
        return NULL;
    named = *named == '/' ? named : dsh_op_printf(op, "%s/%s", git_dir, named);
    return dsh_op_own(op, realpath(named, NULL), free);
}

/* A link to one of the user's repositories would run its hooks on the command's files. Only their
 * own worktrees and submodules have such links, and each is tied to its one folder. */
static bool is_tied(const struct services *services, dsh_op *op, const char *link,
                    const char *target)
{
    return dsh_same(dsh_git_pointer(op, target, "gitdir"), link) ||
           dsh_same(work_tree_of(services, op, target), dsh_path_parent(op, link));
}

/* Git writes a submodule's link before it ties it, and fills the folder only afterwards. What a
 * failed update leaves is removed, since git would not fill a folder that has anything in it. */
static bool settle_lone_link(dsh_op *op, const char *link, bool in_use)
{
    DSH_FD(folder) = folder_open(dsh_path_parent(op, link));
    const dsh_names *names = dsh_disk_list(op, folder, ".");

    return names && names->len == 1 && (in_use || unlinkat(folder, basename(link), 0) == 0);
}

static void sweep_repositories(const struct services *services, dsh_op *op, dsh_str record,
                               const struct finds *finds, bool in_use,
                               const dsh_machine_watcher *watcher)
{
    GHashTable *known = dsh_op_table(op), *users = dsh_op_table(op), *fresh = dsh_op_table(op);
    const dsh_names *inodes = fields_of(op, record, FIELD_KNOWN);
    const dsh_names *git_dirs = fields_of(op, record, FIELD_GIT_DIR);
    dsh_names *lenders = fields_of(op, record, FIELD_GIT_DIR);

    dsh_names_extend(lenders, fields_of(op, record, FIELD_FOLDER));
    dsh_names_add(lenders, NULL);
    DSH_EACH(inode, inodes)
        g_hash_table_add(known, (char *)*inode);
    DSH_EACH(path, git_dirs)
        if (g_hash_table_contains(known, identity(op, *path)))
            g_hash_table_add(users, (char *)*path);
    DSH_EACH(path, finds->repositories) {
        bool is_users = lies_in(users, *path) || g_hash_table_contains(known, identity(op, *path));

        g_hash_table_add(is_users ? users : fresh, (char *)*path);
        if (is_users)
            continue;
        disarm_repository(services, *path, lenders->items, in_use, watcher);
        disarm_work_tree(services, *path, watcher);
    }
    DSH_EACH(link, finds->links) {
        if (lies_in(users, *link) || g_hash_table_contains(known, identity(op, *link)))
            continue;
        const char *target = target_of(op, *link);
        struct stat info;

        /* Git may be in the middle of writing it. */
        if (in_use && lstat(*link, &info) == 0 && !info.st_size)
            continue;
        if (target && g_hash_table_contains(fresh, target)) {
            disarm_work_tree(services, *link, watcher);
            continue;
        }
        if (target && lies_in(users, target) &&
            (is_tied(services, op, *link, target) || settle_lone_link(op, *link, in_use)))
            continue;
        if (disarm_path(services, *link) == 0)
            tell(watcher,
                 "dshc set aside the new %s, which would lead git elsewhere, so git there now acts "
                 "on the repository around it. A worktree for commands can be added below /tmp. "
                 "One for the user needs escalate.",
                 *link);
    }
}

static void sweep(const struct services *services, dsh_str record, GPtrArray *sockets, bool in_use,
                  const dsh_machine_watcher *watcher)
{
    dsh_error ignored;
    DSH_OP(op, services->ctx, NULL, &ignored);
    const struct finds finds = survey(services, op, record, sockets);
    const dsh_names *missing = fields_of(op, in_use ? dsh_str_of("") : record, FIELD_MISSING);

    sweep_repositories(services, op, record, &finds, in_use, watcher);
    DSH_EACH(path, missing)
        if (faccessat(AT_FDCWD, *path, F_OK, AT_SYMLINK_NOFOLLOW) == 0 &&
            disarm_path(services, *path) == 0)
            tell(
                watcher,
                "%s appeared while a command ran, and other programs would run it unasked, so dshc "
                "added .dshc-disarmed to its name. write_file asks the user for such a file.",
                *path);
}

static bool is_near(dsh_str record, const char *root)
{
    for (const char *field; root && (field = dsh_git_next_field(&record));)
        if (*field == FIELD_FOLDER &&
            (dsh_path_within(root, field + 1) || dsh_path_within(field + 1, root)))
            return true;
    return false;
}

/* A running command holds a lock on its record. */
void fence_catch_up(const struct services *services, const char *root,
                    const dsh_machine_watcher *watcher)
{
    g_autofree char *folder = cache_path(services->ctx, "running", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        DSH_FD(fd) = open(path, O_RDONLY | O_CLOEXEC);
        struct stat info;
        DSH_BUF(record);

        if (*name == '.' || fd < 0 || dsh_fd_read(fd, SIZE_MAX / 2, &record) < 0)
            continue;
        bool in_use = flock(fd, LOCK_EX | LOCK_NB) < 0;

        if (fstat(fd, &info) < 0 || !info.st_nlink)
            continue;
        if (!in_use || is_near(record.str, root))
            sweep(services, record.str, NULL, in_use, watcher);
        if (!in_use)
            unlink(path);
    }
}

/* Freezes the hooks and the config files that a nested repository has outside its git directory. */
static int freeze_controls(const struct services *services, struct plan *plan, dsh_op *op,
                           const char *entry)
{
    const char *top = dsh_path_parent(op, entry);
    DSH_BUF(json);

    if (dsh_same(top, plan->root) || !g_str_has_suffix(entry, "/.git"))
        return 0;
    if (services->spaces->protected_paths(services->spaces, NULL, top, &json, op->err) < 0)
        return -1;
    plan_freeze_listed(plan, dsh_op_json(op, dsh_json_tree(json.str)));
    return 0;
}

static int protect(struct fence *fence, const struct services *services, struct plan *plan,
                   dsh_op *op, const char *entry)
{
    add_field(&fence->record, FIELD_KNOWN, identity(op, entry));
    if (plan_mode(plan, entry) != MODE_WRITE)
        return 0;
    g_ptr_array_add(fence->frozen, g_strdup(entry));
    return freeze_controls(services, plan, op, entry);
}

/* A repository that commands made stays theirs to change, as a build's downloads must. */
static int protect_all(struct fence *fence, const struct services *services, struct plan *plan,
                       dsh_op *op)
{
    const struct finds finds = survey(services, op, fence->record.str, fence->sockets);
    GHashTable *users = dsh_op_table(op), *theirs = dsh_op_table(op);

    DSH_EACH(path, finds.repositories) {
        if (lies_in(users, *path))
            continue;
        bool is_theirs = plan_mode(plan, *path) == MODE_WRITE && disarm_left_it(services, *path);

        g_hash_table_add(is_theirs ? theirs : users, (char *)*path);
        if (!is_theirs && protect(fence, services, plan, op, *path) < 0)
            return -1;
    }
    DSH_EACH(link, finds.links) {
        const char *target = target_of(op, *link);

        if (!lies_in(users, *link) && !(target && g_hash_table_contains(theirs, target)) &&
            protect(fence, services, plan, op, *link) < 0)
            return -1;
    }
    return 0;
}

static int save_record(struct fence *fence, const dsh_ctx *ctx, dsh_error *err)
{
    g_autofree char *folder = cache_path(ctx, "running", NULL);
    char name[DSH_UUID_SIZE];

    dsh_uuid(name);
    g_autofree char *draft = g_strdup_printf("%s/.%s", folder, name);

    fence->record_path = g_build_filename(folder, name, NULL);
    g_mkdir_with_parents(folder, 0700);
    fence->record_fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fence->record_fd >= 0 && flock(fence->record_fd, LOCK_EX) == 0 &&
        dsh_fd_write(fence->record_fd, fence->record.str) == 0 &&
        rename(draft, fence->record_path) == 0)
        return 0;
    dsh_error_errno(err, "cannot write '%s'", draft);
    unlink(draft);
    return -1;
}

static void fence_free(struct fence *fence)
{
    if (fence->record_path)
        unlink(fence->record_path);
    dsh_fd_close(&fence->record_fd);
    g_free(fence->record_path);
    dsh_buf_free(&fence->record);
    g_ptr_array_unref(fence->frozen);
    g_ptr_array_unref(fence->sockets);
    g_free(fence);
}

struct fence *fence_raise(const struct services *services, struct plan *plan, dsh_error *err)
{
    const char *common_dir = plan_place(plan, "common_dir");
    struct fence *fence = g_new(struct fence, 1);
    DSH_OP(op, services->ctx, NULL, err);

    *fence = (struct fence){g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free), .record_fd = -1};
    add_field(&fence->record, FIELD_VERSION, "");
    for (guint i = 0; i < plan->folders->len; i++)
        add_field(&fence->record, FIELD_FOLDER, plan->folders->pdata[i]);
    if (common_dir) {
        add_field(&fence->record, FIELD_GIT_DIR, common_dir);
        add_field(&fence->record, FIELD_KNOWN, identity(op, common_dir));
    }
    DSH_JSON_EACH(path, dsh_json_get(plan->reach, "guarded_absent"))
        if (plan_mode(plan, path->valuestring) == MODE_WRITE)
            add_field(&fence->record, FIELD_MISSING, path->valuestring);
    if (protect_all(fence, services, plan, op) == 0 && save_record(fence, services->ctx, err) == 0)
        return fence;
    fence_free(fence);
    return NULL;
}

void fence_sweep(struct fence *fence, const struct services *services,
                 const dsh_machine_watcher *watcher)
{
    sweep(services, fence->record.str, fence->sockets, true, watcher);
}

void fence_lower(struct fence *fence, const struct services *services,
                 const dsh_machine_watcher *watcher)
{
    sweep(services, fence->record.str, NULL, false, watcher);
    fence_free(fence);
}
