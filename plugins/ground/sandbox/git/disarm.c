#include "disarm.h"
#include "../helpers/protocol.h"
#include "config.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define ASIDE ".dshc-disarmed"
#define ARMED_SETTINGS "settings" ASIDE
#define ALTERNATES "objects/info/alternates"
#define ALWAYS_ARMED "commondir", "config.worktree"
#define UNDER_WAY "rebase-merge", "rebase-apply", "sequencer"

enum {
    MAX_PASSES = 4 /* a job may go on changing it, and is then caught at its next look */
};

/* A command may have taken its own right to change the folder. */
static int open_to_change(const char *path)
{
    int folder = folder_open(path);
    struct stat info;

    if (folder >= 0 && fstat(folder, &info) == 0 && (info.st_mode & S_IRWXU) != S_IRWXU) {
        g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", folder);

        chmod(self, info.st_mode | S_IRWXU);
    }
    return folder;
}

/* `way_back`, unless it is NULL, gains the shell command that reverses the move. */
static int move_aside(int folder, const char *name, const char *aside, dsh_buf *way_back)
{
    g_autofree char *from = g_shell_quote(aside), *to = g_shell_quote(name);

    if (dsh_disk_move(folder, name, folder, aside) < 0)
        return -1;
    if (way_back)
        dsh_buf_printf(way_back, " && mv -iT -- %s %s", from, to);
    return 0;
}

static int set_aside(int folder, const char *name, dsh_buf *way_back)
{
    g_autofree char *usual = g_strconcat(name, ASIDE, NULL);
    g_autofree char *other = g_strdup_printf("%s-%08x", usual, g_random_int());

    return move_aside(folder, name, file_exists(folder, usual) ? other : usual, way_back);
}

static void offer_way_back(const struct services *services, const char *what, const char *folder,
                           const dsh_buf *way_back)
{
    g_autofree char *quoted = g_shell_quote(folder);

    dsh_ctx_notice(services->ctx,
                   "%s appeared in %s while a command ran, and was set aside, since other programs "
                   "would act on it unasked. Nothing was deleted. If you made it yourself, let the "
                   "agent's jobs end, check it, and run: cd %s%s",
                   what, folder, quoted, way_back->ptr);
}

static int set_path_aside(const char *path, dsh_buf *moved, dsh_buf *way_back)
{
    g_autofree char *parent = g_path_get_dirname(path);
    DSH_FD(folder) = open_to_change(parent);

    if (folder < 0)
        return errno == ELOOP ? set_path_aside(parent, moved, way_back) : -1;
    dsh_buf_puts(moved, path);
    return set_aside(folder, strrchr(path, '/') + 1, way_back);
}

int disarm_path(const struct services *services, const char *path)
{
    DSH_BUF(moved);
    DSH_BUF(way_back);

    if (set_path_aside(path, &moved, &way_back) < 0)
        return -1;
    g_autofree char *parent = g_path_get_dirname(moved.ptr);

    offer_way_back(services, strrchr(moved.ptr, '/') + 1, parent, &way_back);
    return 0;
}

struct pass {
    const struct services *services;
    dsh_op *op;
    const char *git_dir;
    int folder;
    dsh_names *taken;
    dsh_buf *way_back;
    bool failed;
};

static void take(struct pass *pass, const char *name, const char *shown, dsh_buf *way_back)
{
    if (set_aside(pass->folder, name, way_back) == 0)
        dsh_names_add(pass->taken, shown);
    else
        pass->failed |= errno != ENOENT;
}

static void take_each(struct pass *pass, const char *const *names)
{
    for (; *names; names++)
        if (file_exists(pass->folder, *names))
            take(pass, *names, *names, pass->way_back);
}

static void take_hooks(struct pass *pass)
{
    const dsh_names *hooks = dsh_disk_list(pass->op, pass->folder, "hooks");
    bool armed = !hooks && file_exists(pass->folder, "hooks");

    for (size_t i = 0; hooks && i < hooks->len; i++)
        armed |= !g_str_has_suffix(hooks->items[i], ".sample");
    if (armed)
        take(pass, "hooks", "hooks", pass->way_back);
}

/* Objects are written under new names only, and a repository below is disarmed on its own. */
static bool has_files_to_check(const struct pass *pass, const char *path)
{
    if (strchr(path, '/'))
        return (!g_str_has_prefix(path, "objects/") || dsh_same(path, "objects/info")) &&
               (g_str_has_prefix(path, "lfs/") || g_str_has_prefix(path, "refs/") ||
                g_str_has_prefix(path, "logs/") ||
                !file_exists(pass->folder, dsh_op_printf(pass->op, "%s/objects", path)));
    return dsh_list_has(DSH_LIST(".", "info", "lfs", "logs", "modules", "objects", "refs",
                                 "reftable", "rr-cache", "worktrees"),
                        path);
}

static void make_single(const struct pass *pass, const char *path)
{
    DSH_BUF(bytes);

    if (file_load(pass->folder, path, &bytes) && file_remove(pass->folder, path) == 0)
        file_store(pass->folder, path, bytes.str);
}

/* It goes to the top, since below refs/ or logs/ any name is one that git can be made to use. */
static void take_link(struct pass *pass, const char *path)
{
    const char *aside = dsh_op_printf(pass->op, "link" ASIDE "-%08x", g_random_int());

    if (move_aside(pass->folder, path, aside, pass->way_back) == 0)
        dsh_names_add(pass->taken, path);
    else
        pass->failed |= errno != ENOENT;
}

/* Git would write through a symlink, as into ~/.bashrc for a reflog. Through a hard link, a later
 * command could change the config of a repository that is read-only by then. */
static void take_links(struct pass *pass, const char *path)
{
    const char *whole = dsh_op_printf(pass->op, "%s/%s", pass->git_dir, path);
    struct stat info;

    dsh_disk_stat(pass->folder, path, &info);
    if (S_ISLNK(info.st_mode) && (strchr(path, '/') || !strstr(path, ASIDE)))
        take_link(pass, path);
    if (S_ISREG(info.st_mode) && info.st_nlink > 1 && !g_str_has_prefix(path, "lfs/"))
        make_single(pass, path);
    if (!S_ISDIR(info.st_mode) || !has_files_to_check(pass, path))
        return;
    DSH_FD(opened) = dsh_same(path, ".") ? -1 : open_to_change(whole);
    const dsh_names *names = dsh_disk_list(pass->op, pass->folder, path);

    for (size_t i = 0; names && i < names->len; i++)
        take_links(pass, opened < 0 ? names->items[i]
                                    : dsh_op_printf(pass->op, "%s/%s", path, names->items[i]));
}

/* The sandbox shows what the space's repository borrows objects from, so a command must not choose
 * that. A local clone of the private side names a path that only the sandbox has. */
static void take_alternates(struct pass *pass, const char *const *lenders)
{
    DSH_BUF(old);
    DSH_BUF(kept);

    if (!file_load(pass->folder, ALTERNATES, &old))
        return;
    dsh_str rest = old.str;

    for (dsh_str line; dsh_text_next_line(&rest, &line);) {
        const char *path = dsh_op_copy(pass->op, line);
        bool allowed = false;

        if (dsh_same(path, OWN_ORIGIN "/objects") && lenders[0])
            path = dsh_op_printf(pass->op, "%s/objects", lenders[0]);
        for (const char *const *lender = lenders; *lender; lender++)
            allowed |= dsh_path_within(path, *lender);
        if (!allowed || !dsh_same(dsh_op_own(pass->op, realpath(path, NULL), free), path)) {
            if (disarm_path(pass->services,
                            dsh_op_printf(pass->op, "%s/" ALTERNATES, pass->git_dir)) == 0)
                dsh_names_add(pass->taken, ALTERNATES);
            return;
        }
        dsh_buf_printf(&kept, "%s\n", path);
    }
    file_store(pass->folder, ALTERNATES, kept.str);
}

/* A submodule's git directory names its folder, whose .git names it in turn. */
static bool is_own_folder(const struct pass *pass, const char *key, const char *value)
{
    dsh_op *op = pass->op;
    const char *folder = dsh_op_printf(op, "%s/%s", pass->git_dir, value);

    return dsh_same(key, "core.worktree") && *value != '/' &&
           dsh_same(dsh_git_pointer(op, folder, ".git"), pass->git_dir);
}

/* The config goes on changing, as in the middle of a clone, so no old copy of it is a way back. */
static bool collect_settings(const struct pass *pass, dsh_str settings)
{
    static const char way_back[] = " && cat " ARMED_SETTINGS " >>config && rm " ARMED_SETTINGS;
    DSH_BUF(all);

    file_load(pass->folder, ARMED_SETTINGS, &all);
    dsh_buf_add(&all, settings);
    if (file_store(pass->folder, ARMED_SETTINGS, all.str) < 0)
        return false;
    if (!strstr(pass->way_back->ptr ?: "", way_back))
        dsh_buf_puts(pass->way_back, way_back);
    return true;
}

static void take_config(struct pass *pass)
{
    dsh_names *armed = dsh_op_names(pass->op);
    DSH_BUF(text);
    DSH_BUF(kept);
    DSH_BUF(removed);

    if (!file_exists(pass->folder, "config"))
        return;
    const dsh_names *settings = file_load(pass->folder, "config", &text)
                                    ? config_parse(pass->services->git, pass->op, text.str)
                                    : NULL;

    for (size_t i = 0; settings && i < settings->len; i += 2) {
        const char *key = settings->items[i], *value = settings->items[i + 1];
        bool stays = config_runs_nothing(key, value) || is_own_folder(pass, key, value);

        config_write(stays ? &kept : &removed, key, value);
        if (!stays)
            dsh_names_add(armed, key);
    }
    if (settings && !armed->len)
        return;
    take(pass, "config", settings ? dsh_names_line(pass->op, armed) : "config",
         settings && collect_settings(pass, removed.str) ? NULL : pass->way_back);
    file_store(pass->folder, "config", kept.str);
}

static char *look(const struct services *services, int folder, struct stamp *stamp)
{
    struct stat info = {0};

    fstat(folder, &info);
    g_autofree char *key = g_strdup_printf("%lu:%lu", info.st_dev, info.st_ino);

    *stamp = (struct stamp){0};
    stamp_add_each(stamp, folder,
                   DSH_LIST("HEAD", "config", "hooks", "packed-refs", ALWAYS_ARMED, UNDER_WAY));
    stamp_add(stamp, folder, "refs", STAMP_FOLDERS);
    return cache_path(services->ctx, "disarmed", key);
}

/* Returns whether there is nothing more to do. */
static bool run_pass(struct pass *pass, bool in_use)
{
    struct stamp stamp;
    g_autofree char *saved = look(pass->services, pass->folder, &stamp);
    size_t before = pass->taken->len;
    bool spared = false;

    if (stamp_is_saved(&stamp, saved))
        return true;
    take_each(pass, DSH_LIST(ALWAYS_ARMED));
    for (const char *const *name = DSH_LIST(UNDER_WAY); in_use && *name; name++)
        spared |= file_exists(pass->folder, *name);
    if (!in_use)
        take_each(pass, DSH_LIST(UNDER_WAY));
    take_hooks(pass);
    take_config(pass);
    if (pass->taken->len == before && !spared && !pass->failed)
        stamp_save(&stamp, saved);
    return pass->taken->len == before;
}

void disarm_repository(const struct services *services, const char *git_dir,
                       const char *const *lenders, bool in_use, const dsh_machine_watcher *watcher)
{
    dsh_error ignored;
    DSH_OP(op, services->ctx, NULL, &ignored);
    DSH_FD(folder) = open_to_change(git_dir);
    struct pass pass = {services, op, git_dir, folder, dsh_op_names(op), dsh_op_buf(op), false};

    if (folder < 0)
        return;
    take_links(&pass, ".");
    take_alternates(&pass, lenders);
    for (int count = 0; count < MAX_PASSES && !run_pass(&pass, in_use); count++)
        continue;
    if (pass.taken->len)
        tell(watcher,
             "In the new repository %s, dshc set aside what git would run outside the sandbox: %s.",
             git_dir, dsh_names_line(op, pass.taken));
    if (pass.way_back->len)
        offer_way_back(services, dsh_names_line(op, pass.taken), git_dir, pass.way_back);
    if (!pass.failed)
        return;
    const char *warning = dsh_op_printf(
        op, "dshc could not disarm the new repository %s. Do not run git there.", git_dir);

    tell(watcher, "%s", warning);
    services->ctx->notice(services->ctx, warning);
}

bool disarm_left_it(const struct services *services, const char *git_dir)
{
    DSH_FD(folder) = folder_open(git_dir);
    struct stamp stamp;
    g_autofree char *saved = look(services, folder, &stamp);

    return g_file_test(saved, G_FILE_TEST_IS_SYMLINK) && stamp_is_saved(&stamp, saved);
}

/* What the folders above have is the user's, or is disarmed on its own. */
void disarm_work_tree(const struct services *services, const char *entry,
                      const dsh_machine_watcher *watcher)
{
    dsh_error ignored;
    DSH_OP(op, services->ctx, NULL, &ignored);
    const dsh_git_v1 *git = services->git;
    const char *top = g_str_has_suffix(entry, "/.git") ? dsh_path_parent(op, entry) : NULL;
    const dsh_git_controls *own = top ? git->controls(git, op, top) : NULL;
    const dsh_git_controls *above =
        own ? git->controls(git, op, dsh_path_parent(op, top) ?: "/") : NULL;

    if (!above)
        return;
    dsh_names_extend(own->hooks, own->files);
    dsh_names_extend(above->hooks, above->files);
    dsh_names_add(above->hooks, NULL);
    DSH_EACH(named, own->hooks) {
        g_autofree char *path = g_canonicalize_filename(*named, "/");

        if (!dsh_path_within(path, top) || dsh_same(path, top) || dsh_path_within(path, entry) ||
            dsh_list_has(above->hooks->items, *named) || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        if (disarm_path(services, path) == 0)
            tell(watcher,
                 "dshc set aside %s, which the user's git config would run in that new repository.",
                 path);
    }
}
