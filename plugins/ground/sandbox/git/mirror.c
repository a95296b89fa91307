#include "mirror.h"
#include "frame.h"
#include "index.h"
#include "objects.h"
#include "refs.h"
#include "stash.h"
#include "tips.h"
#include <fcntl.h>
#include <unistd.h>

enum {
    MAX_STATE_BYTES = 1 << 20
};

/* What a merge or a pick leaves for the commit that ends it, whichever side makes that. */
static const char *const merge_state[] = {
    "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "ORIG_HEAD",
    "MERGE_MODE", "MERGE_MSG",        "SQUASH_MSG",  NULL};

static bool may_export(const char *name, const dsh_buf *bytes)
{
    return !bytes || (bytes->len <= MAX_STATE_BYTES &&
                      (!g_str_has_suffix(name, "_HEAD") ||
                       strspn(bytes->ptr ?: "", "0123456789abcdef\n") == bytes->len));
}

static int merge_state_sync(const struct sides *sides)
{
    for (const char *const *name = merge_state; *name; name++) {
        const dsh_buf *own = side_load(sides, sides->own, *name);
        const dsh_buf *base = side_load(sides, sides->base, *name);
        const dsh_buf *real = side_load(sides, sides->real, *name);
        bool goes_out = !side_same(own, base) && side_same(real, base) && may_export(*name, own);

        if (side_store(sides, goes_out ? sides->real : sides->own, *name, goes_out ? own : real) <
                0 ||
            side_store(sides, sides->base, *name, goes_out ? own : real) < 0)
            return -1;
    }
    return 0;
}

static struct stamp stamp_own(const struct sides *sides)
{
    struct stamp stamp = {0};

    stamp_add_each(&stamp, sides->own,
                   DSH_LIST("HEAD", "index", "packed-refs", "config", STASH_LOG, "rebase-merge",
                            "rebase-apply", "objects/info/alternates"));
    stamp_add_each(&stamp, sides->own, merge_state);
    stamp_add(&stamp, sides->own, "refs", STAMP_ALL);
    return stamp;
}

static struct stamp stamp_real(const struct sides *sides)
{
    struct stamp stamp = {0};

    stamp_add_each(&stamp, sides->real, DSH_LIST("HEAD", "index", "reftable"));
    stamp_add_each(&stamp, sides->real, merge_state);
    stamp_add_each(&stamp, sides->common, DSH_LIST("packed-refs", STASH_LOG, "reftable"));
    stamp_add(&stamp, sides->common, "refs", STAMP_FOLDERS);
    return stamp;
}

/* The branch is in it, since an include can depend on that. */
static struct stamp stamp_frame(const struct sides *sides, const dsh_git_controls *controls,
                                const dsh_names *hidden)
{
    struct stamp stamp = {0};

    DSH_EACH(file, controls->files)
        stamp_add(&stamp, AT_FDCWD, *file, STAMP_ITSELF);
    DSH_EACH(path, hidden)
        stamp_add_text(&stamp, *path);
    stamp_add(&stamp, sides->real, "HEAD", STAMP_ITSELF);
    frame_stamp(sides, &stamp);
    return stamp;
}

static int empty_folder(const struct sides *sides, int folder)
{
    const dsh_names *names = dsh_disk_list(sides->op, folder, ".");

    for (size_t i = 0; names && i < names->len; i++)
        if (dsh_disk_remove(folder, names->items[i]) < 0)
            return dsh_op_fail_errno(sides->op, "cannot clear the private git directory");
    return names ? 0 : -1;
}

/* A side that a command has wrecked, or that a crash left unfinished, says nothing of what should
 * change. It is made anew. */
static int mend(const struct sides *sides)
{
    if (g_hash_table_contains(tips_read(sides, sides->own), "HEAD") &&
        file_exists(sides->own, "config") && file_exists(sides->own, "objects/info/alternates") &&
        file_exists(sides->base, "HEAD"))
        return 0;
    return empty_folder(sides, sides->base) < 0 ? -1 : empty_folder(sides, sides->own);
}

static const char *stamp_path(const struct sides *sides, const char *name)
{
    return dsh_op_printf(sides->op, "%s/%s.stamp", sides->base_path, name);
}

static int refresh_frame(const struct sides *sides, const dsh_git_controls *controls,
                         const dsh_names *hidden)
{
    struct stamp stamp = stamp_frame(sides, controls, hidden);

    if (stamp_is_saved(&stamp, stamp_path(sides, "frame")))
        return 0;
    int result = frame_write(sides, hidden);

    if (result >= 0)
        stamp_save(&stamp, stamp_path(sides, "frame"));
    return result;
}

/* The parts fail one by one, and each is tried again at the next command. */
static int exchange(const struct sides *sides, const dsh_names *hidden, bool hidden_changed)
{
    dsh_error *err = sides->op->err, first = {0};
    GHashTable *own = tips_read(sides, sides->own), *base = tips_read(sides, sides->base);
    /* Git reads these while the objects go over. */
    const struct index_export index = index_export_begin(sides);
    dsh_git_process *real = tips_start_real(sides);
    bool has_objects = objects_export(sides) == 0;

    if (!has_objects || index_export_end(sides, &index) < 0 ||
        index_import(sides, hidden, hidden_changed) < 0)
        first = *err;
    if ((stash_sync(sides) < 0 || merge_state_sync(sides) < 0) && !*first.code)
        first = *err;
    if (refs_sync(sides, own, base, real) < 0 && !*first.code)
        first = *err;
    return *first.code ? dsh_fail(err, first.code, "%s", first.message) : 0;
}

static int open_sides(struct sides *sides, const struct mirror *mirror,
                      const struct services *services)
{
    dsh_op *op = sides->op;

    sides->checkout = services->git->at(services->git, op, mirror->top);
    sides->git_dir = mirror->git_dir;
    sides->common_dir = mirror->common_dir;
    sides->base_path = dsh_op_printf(op, "%s/base", mirror->folder);
    if (dsh_op_lock(op, dsh_op_printf(op, "%s/scratch", mirror->folder), -1) < 0)
        return -1;
    mkdir(sides->base_path, 0700);
    mkdir(mirror->own, 0700);
    chmod(mirror->own, 0700);
    if ((sides->real = dsh_disk_open(op, mirror->git_dir)) < 0 ||
        (sides->common = dsh_disk_open(op, mirror->common_dir)) < 0 ||
        (sides->base = dsh_disk_open(op, sides->base_path)) < 0)
        return -1;
    return (sides->own = dsh_disk_open(op, mirror->own)) < 0 ? -1 : 0;
}

/* With `controls` it is before a command, and looks for the user's changes too. The stamps are
 * taken first, so a change that is made meanwhile, ours included, is looked at the next time. */
static int sync_sides(const struct sides *sides, const struct mirror *mirror,
                      const dsh_git_controls *controls)
{
    const dsh_names hidden = {(const char **)mirror->hidden->pdata, mirror->hidden->len, 0};
    struct stamp own = stamp_own(sides);
    bool own_changed = !stamp_matches(&own, stamp_path(sides, "own"));
    bool own_is_settled = stamp_is_settled(&own);

    if (!own_changed && !controls)
        return 0;
    if (own_changed && mend(sides) < 0)
        return -1;
    if (!controls && !file_exists(sides->base, "HEAD"))
        return 0;
    int hidden_changed = controls ? refresh_frame(sides, controls, &hidden) : 0;
    struct stamp real = stamp_real(sides);
    bool real_changed = !stamp_is_saved(&real, stamp_path(sides, "real"));

    if (hidden_changed < 0)
        return -1;
    if (!own_changed && !real_changed && !hidden_changed)
        return 0;
    if (exchange(sides, &hidden, hidden_changed) < 0)
        return -1;
    if (!controls)
        frame_tell(sides);
    /* Waiting for the clock would hold up every commit, so a fresh stamp is just not trusted. */
    if (own_is_settled)
        stamp_save(&own, stamp_path(sides, "own"));
    stamp_save(&real, stamp_path(sides, "real"));
    return 0;
}

static void find_hidden(struct mirror *mirror, const struct plan *plan)
{
    EACH_RULE(rule, plan->rules)
        if (rule->mode == MODE_HIDDEN && dsh_path_within(rule->path, mirror->top) &&
            !dsh_same(rule->path, mirror->top) && g_file_test(rule->path, G_FILE_TEST_EXISTS))
            g_ptr_array_add(mirror->hidden, g_strdup(rule->path + strlen(mirror->top) + 1));
}

static void find_borrowed(struct mirror *mirror, const struct sides *sides)
{
    for (const char *const *name = frame_borrowed; *name; name++) {
        const char *folder = dsh_same(*name, "hooks") ? mirror->common_dir : mirror->git_dir;
        g_autofree char *real = realpath(dsh_op_printf(sides->op, "%s/%s", folder, *name), NULL);
        bool exists = real && g_file_test(real, G_FILE_TEST_IS_DIR);

        /* A submodule that was cloned into the private side would have no repository outside. */
        if ((exists || dsh_same(*name, "modules")) && folder_force(sides->own, *name) == 0) {
            g_ptr_array_add(mirror->borrowed, g_strdup(*name));
            g_ptr_array_add(mirror->borrowed, g_strdup(exists ? real : ""));
        }
    }
}

static void show_if_open(const struct services *services, struct plan *plan, const char *path)
{
    g_autofree char *real = realpath(path, NULL);

    if (real && !dsh_path_within(path, plan->root) && !dsh_path_within(real, "/dev") &&
        !dsh_path_within(plan_place(plan, "user_home"), real) &&
        services->spaces->check(services->spaces, NULL, plan->root, real, DSH_ACCESS_READ, NULL) ==
            0)
        plan_show(plan, real);
}

/* Hooks that were hidden would be skipped without a word. */
static void show_needs(const struct sides *sides, const struct services *services,
                       struct plan *plan, const dsh_git_controls *controls)
{
    const dsh_buf *alternates = side_load(sides, sides->common, "objects/info/alternates");
    dsh_str rest = alternates ? alternates->str : dsh_str_of("");

    DSH_EACH(folder, controls->hooks)
        if (!strstr(*folder, "/.git/"))
            show_if_open(services, plan, *folder);
    for (dsh_str line; dsh_text_next_line(&rest, &line);)
        if (line.len && *line.ptr == '/')
            show_if_open(services, plan, dsh_op_copy(sides->op, line));
}

/* Each state names its git directory, and goes when that has gone. */
static void forget_gone(const dsh_ctx *ctx, const struct mirror *mirror)
{
    g_autofree char *all = cache_path(ctx, "git", NULL);
    g_autofree char *note = g_build_filename(mirror->folder, "for", NULL);
    g_autoptr(GDir) listing = symlink(mirror->git_dir, note) == 0 ? g_dir_open(all, 0, NULL) : NULL;
    DSH_FD(folder) = listing ? folder_open(all) : -1;

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *other = g_build_filename(all, name, "for", NULL);

        if (g_file_test(other, G_FILE_TEST_IS_SYMLINK) && !g_file_test(other, G_FILE_TEST_EXISTS))
            dsh_disk_remove(folder, name);
    }
}

/* A repository that is cloned anew in the same place starts afresh. */
static struct mirror *mirror_new(const dsh_ctx *ctx, const struct plan *plan)
{
    struct mirror *mirror = g_new(struct mirror, 1);
    const char *git_dir = plan_place(plan, "git_dir");
    struct statx info = {0};

    statx(AT_FDCWD, git_dir, 0, STATX_BTIME, &info);
    g_autofree char *key = g_strdup_printf("%s %lld.%u", git_dir, (long long)info.stx_btime.tv_sec,
                                           info.stx_btime.tv_nsec);

    *mirror = (struct mirror){.top = g_strdup(plan_place(plan, "top")),
                              .git_dir = g_strdup(git_dir),
                              .common_dir = g_strdup(plan_place(plan, "common_dir")),
                              .folder = cache_path(ctx, "git", key),
                              .hidden = g_ptr_array_new_with_free_func(g_free),
                              .borrowed = g_ptr_array_new_with_free_func(g_free)};
    mirror->own = g_build_filename(mirror->folder, "own", NULL);
    find_hidden(mirror, plan);
    return mirror;
}

static void tell_failure(const struct sides *sides)
{
    tell(sides->watcher,
         "git: some of the sandbox's changes are not in the user's repository yet, and will be "
         "tried again at the next command: %s",
         sides->op->err->message);
}

struct mirror *mirror_open(const struct services *services, struct plan *plan,
                           const dsh_machine_watcher *watcher)
{
    const char *git_dir = plan_place(plan, "git_dir");

    if (!git_dir || plan_mode(plan, git_dir) == MODE_HIDDEN ||
        plan_mode(plan, plan->root) != MODE_WRITE)
        return NULL;
    struct mirror *mirror = mirror_new(services->ctx, plan);
    dsh_error why;
    DSH_OP(op, services->ctx, NULL, &why);
    struct sides sides = {.op = op, .watcher = watcher};
    const dsh_git_controls *controls = services->git->controls(services->git, op, mirror->top);
    bool opened = controls && open_sides(&sides, mirror, services) == 0;
    bool synced = opened && sync_sides(&sides, mirror, controls) == 0;

    if (!opened || !file_exists(sides.base, "HEAD")) {
        tell(watcher, "git: the repository is read-only here: %s", why.message);
        mirror_free(mirror);
        return NULL;
    }
    if (!synced)
        tell_failure(&sides);
    forget_gone(services->ctx, mirror);
    find_borrowed(mirror, &sides);
    show_needs(&sides, services, plan, controls);
    return mirror;
}

void mirror_export(const struct mirror *mirror, const struct services *services,
                   const struct plan *plan, const dsh_machine_watcher *watcher)
{
    dsh_error why;
    DSH_OP(op, services->ctx, NULL, &why);
    struct sides sides = {.op = op, .plan = plan, .watcher = watcher};

    if (open_sides(&sides, mirror, services) < 0 || sync_sides(&sides, mirror, NULL) < 0)
        tell_failure(&sides);
}

void mirror_free(struct mirror *mirror)
{
    g_free(mirror->top);
    g_free(mirror->git_dir);
    g_free(mirror->common_dir);
    g_free(mirror->folder);
    g_free(mirror->own);
    g_ptr_array_unref(mirror->hidden);
    g_ptr_array_unref(mirror->borrowed);
    g_free(mirror);
}
