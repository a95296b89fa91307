/* Finds all that exists only in a worktree, and salvages it before the worktree is removed.
 *
 * The folder is walked, and `git status` is not asked: that hides ignored files, files that are
 * assumed unchanged, and whatever a filter strips. */
#include "verbs.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define BUNDLE "commits.bundle"

enum {
    /* A file's times come from a clock that lags the real one. */
    CLOCK_LAG_MS = 50
};

struct walk {
    struct salvage salvage;
    struct task *task;
    int top, local;
    dsh_names *caches;
};

/* What git holds of one checkout: the worktree, or a submodule in it. */
struct holder {
    dsh_git_checkout *checkout;
    GHashTable *leaves;  /* by path in the checkout */
    GHashTable *folders; /* that have any of them */
    size_t prefix;       /* the length of the checkout's path in the worktree, with its slash */
};

static int holder_init(struct holder *holder, dsh_git_checkout *checkout, dsh_git_store *store,
                       const char *tree, size_t prefix)
{
    dsh_op *op = checkout->op;
    const dsh_git_changes *files = store->diff(store, store->empty, tree);

    if (!files)
        return -1;
    *holder = (struct holder){checkout, dsh_op_table(op), dsh_op_table(op), prefix};
    DSH_EACH(file, files) {
        const char *path = file->path;

        g_hash_table_insert(holder->leaves, (char *)path, &file->after);
        while ((path = dsh_path_parent(op, path)) &&
               g_hash_table_add(holder->folders, (char *)path))
            continue;
    }
    return 0;
}

/* Whether a checkout would write the very same bytes, through filters and line ends. */
static bool git_remakes(const struct walk *walk, const struct holder *holder, const char *path,
                        const char *id, size_t size)
{
    dsh_op *op = walk->task->op;
    const dsh_git_process *made =
        dsh_git_run(holder->checkout,
                    DSH_LIST("cat-file", "--filters",
                             dsh_op_printf(op, "--path=%s", path + holder->prefix), id),
                    .flags = DSH_GIT_OFFLINE, .max_bytes = size + 1);
    DSH_FD(fd) = made && made->out->len == size
                     ? dsh_disk_open_at(walk->top, path, O_RDONLY | O_NONBLOCK)
                     : -1;
    DSH_BUF(bytes);
    bool is_same =
        fd >= 0 && dsh_fd_read(fd, size, &bytes) == 0 && dsh_str_equal(bytes.str, made->out->str);

    if (made)
        dsh_buf_free(made->out);
    return is_same;
}

static int is_held(const struct walk *walk, const struct holder *holder, const char *path,
                   const struct stat *info)
{
    const dsh_git_leaf *leaf = g_hash_table_lookup(holder->leaves, path + holder->prefix);
    int64_t changed_ms = info->st_ctim.tv_sec * 1000 + info->st_ctim.tv_nsec / 1000000;
    dsh_git_checkout *checkout = holder->checkout;
    dsh_git_leaf ours, locals;

    if (!leaf || leaf->mode == DSH_GIT_SUBMODULE)
        return 0;
    if (changed_ms + CLOCK_LAG_MS < dsh_json_int(walk->task->record, "checked_out_at", 0))
        return 1;
    if (checkout->image(checkout, walk->top, path, &ours) < 0)
        return -1;
    return dsh_same(ours.id, leaf->id) ||
           (checkout->image(checkout, walk->local, path, &locals) == 0 &&
            dsh_same(ours.id, locals.id)) ||
           (S_ISREG(info->st_mode) &&
            git_remakes(walk, holder, path, leaf->id, (size_t)info->st_size));
}

/* Returns 0 unless the folder is a submodule whose git directory lies in the worktree's. */
static int enter_module(const struct walk *walk, const char *path, struct holder *inner)
{
    struct task *task = walk->task;
    const char *top = dsh_op_printf(task->op, "%s/%s", task->isolated->top, path);
    const char *git_dir = dsh_git_pointer(task->op, top, ".git"), *head, *ref;

    if (!git_dir || !dsh_path_within(git_dir, task->isolated->git_dir))
        return 0;
    dsh_git_checkout *module = task->isolated->sibling(task->isolated, top, git_dir);
    dsh_git_store *store = module->store(module);

    if (module->head(module, &head, &ref) < 0)
        return 0;
    if (module->run_filters_in(module, task->local->top) < 0 ||
        holder_init(inner, module, store, store->tree_of(store, head), strlen(path) + 1) < 0)
        return -1;
    return 1;
}

static int walk_folder(struct walk *walk, const struct holder *holder, const char *path,
                       bool is_named);

/* `is_named` says that the user is told of a folder above it. Returns 1 if it kept anything. */
static int walk_entry(struct walk *walk, const struct holder *holder, const char *path,
                      bool is_named)
{
    dsh_op *op = walk->task->op;
    struct holder inner;
    struct stat info;
    int kept;

    if (dsh_same(path + holder->prefix, ".git"))
        return 0;
    if (dsh_disk_stat(walk->top, path, &info) < 0)
        return dsh_op_fail_errno(op, "cannot look at '%s'", path);
    if (S_ISREG(info.st_mode) || S_ISLNK(info.st_mode)) {
        int held = is_held(walk, holder, path, &info);

        if (held)
            return held < 0 ? -1 : 0;
        kept = salvage_file(&walk->salvage, walk->top, path, path) < 0 ? -1 : 1;
    } else if (!S_ISDIR(info.st_mode)) {
        return 0;
    } else if (g_hash_table_contains(holder->folders, path + holder->prefix)) {
        return walk_folder(walk, holder, path, false);
    } else if ((kept = enter_module(walk, path, &inner))) {
        return kept < 0 ? -1 : walk_folder(walk, &inner, path, false);
    } else if (dsh_disk_is_cache(walk->top, path)) {
        dsh_names_add(walk->caches, dsh_op_printf(op, "%s/", path));
        return 0;
    } else if (dsh_same(basename(path), ".git")) {
        kept = salvage_whole(&walk->salvage, walk->top, path, path) < 0 ? -1 : 1;
    } else {
        kept = walk_folder(walk, holder, path, true);
    }
    if (kept > 0 && !is_named)
        dsh_names_add(walk->salvage.kept,
                      S_ISDIR(info.st_mode) ? dsh_op_printf(op, "%s/", path) : path);
    return kept;
}

static int walk_folder(struct walk *walk, const struct holder *holder, const char *path,
                       bool is_named)
{
    dsh_op *op = walk->task->op;
    const dsh_names *names = dsh_cancel_check(op->cancel, op->err) < 0
                                 ? NULL
                                 : dsh_disk_list(op, walk->top, path ?: ".");
    int kept = 0;

    if (!names)
        return -1;
    DSH_EACH(name, names)
        if ((kept |= walk_entry(walk, holder,
                                path ? dsh_op_printf(op, "%s/%s", path, *name) : *name, is_named)) <
            0)
            return -1;
    return kept;
}

/* The git directory alone, since its work tree may be gone. */
#define IN_GIT_DIR(op, git_dir)                        \
    DSH_LIST(dsh_op_printf(op, "GIT_DIR=%s", git_dir), \
             dsh_op_printf(op, "GIT_WORK_TREE=%s", git_dir))

/* Whether a submodule's repository has anything staged, or any object that neither its remote nor
 * Local's copy has. In doubt, it has. */
static bool has_own_history(struct task *task, const char *git_dir, const char *name)
{
    dsh_op *op = task->op;
    const char *source = dsh_git_note(op, git_dir, MODULE_SOURCE_FILE)
                             ?: dsh_op_printf(op, "%s/%s", task->local->git_dir, name);
    const dsh_git_process *own =
        dsh_git_run(task->local,
                    DSH_LIST("rev-list", "--objects", "--no-object-names", "--all", "--reflog",
                             "--indexed-objects", "--not", "--remotes"),
                    .env = IN_GIT_DIR(op, git_dir), .flags = DSH_GIT_OFFLINE);

    if (!own || !own->out->len)
        return !own;
    const dsh_git_process *found =
        dsh_git_run(task->local, DSH_LIST("cat-file", "--batch-check"), own->out->str,
                    .env = IN_GIT_DIR(op, source), .flags = DSH_GIT_OFFLINE);

    return !found || strstr(found->out->ptr, " missing\n");
}

static int keep_module(struct walk *walk, int root, const char *name)
{
    dsh_op *op = walk->task->op;
    const char *path = dsh_op_printf(op, ".git-%s", name);
    const char *config = dsh_op_printf(op, "--file=%s/%s/config", walk->salvage.path, path);

    if (salvage_whole(&walk->salvage, root, name, path) < 0)
        return -1;
    dsh_names_add(walk->salvage.kept, dsh_op_printf(op, "%s (a submodule's repository)", path));
    return dsh_git_run(walk->task->local, DSH_LIST("config", config, "--unset", "core.worktree"),
                       .flags = DSH_GIT_MAY_FAIL) &&
                   dsh_git_run(walk->task->local, DSH_LIST("config", config, "core.bare", "true"))
               ? 0
               : -1;
}

/* `name` is a folder in the worktree's git directory, which `root` is. */
static int walk_modules(struct walk *walk, int root, const char *name)
{
    struct task *task = walk->task;
    dsh_op *op = task->op;
    struct stat info, head;

    if (dsh_disk_stat(root, name, &info) < 0 ||
        dsh_disk_stat(root, dsh_op_printf(op, "%s/HEAD", name), &head) < 0)
        return dsh_op_fail_errno(op, "cannot look at '%s'", name);
    if (!S_ISDIR(info.st_mode))
        return 0;
    if (S_ISREG(head.st_mode))
        return has_own_history(task, dsh_op_printf(op, "%s/%s", task_text(task, "git_dir"), name),
                               name)
                   ? keep_module(walk, root, name)
                   : walk_modules(walk, root, dsh_op_printf(op, "%s/modules", name));
    const dsh_names *names = dsh_disk_list(op, root, name);

    for (size_t i = 0; names && i < names->len; i++)
        if (walk_modules(walk, root, dsh_op_printf(op, "%s/%s", name, names->items[i])) < 0)
            return -1;
    return names ? 0 : -1;
}

/* Appends a commit of the index, if that has a version of a file that is nowhere else. */
static int add_staged(struct task *task, const dsh_git_snapshot *isolated, dsh_buf *tips)
{
    dsh_git_store *store = task->store;
    const dsh_git_layers *trees = &isolated->trees;
    const dsh_git_changes *staged = store->diff(store, trees->head, trees->index);
    const char *on_disk = store->take(store, trees->index, trees->files, staged);

    if (!on_disk || dsh_same(on_disk, trees->index))
        return on_disk ? 0 : -1;
    const char *commit = commit_keep(isolated, trees->index, "What was staged in the worktree");

    if (commit)
        dsh_buf_printf(tips, "%s\n", commit);
    return commit ? 0 : -1;
}

/* Appends all that the worktree's HEAD has been at, its own refs, and what the engine
 * has pinned. */
static int add_tips(struct task *task, dsh_buf *tips)
{
    dsh_op *op = task->op;
    const char *const *env = IN_GIT_DIR(op, task_text(task, "git_dir"));
    const dsh_git_process *listings[] = {
        dsh_git_run(task->local, DSH_LIST("rev-list", "--walk-reflogs", "HEAD"), .env = env,
                    .flags = DSH_GIT_MAY_FAIL),
        dsh_git_run(task->local,
                    DSH_LIST("rev-parse", "--revs-only", "HEAD", "--glob=refs/worktree/*",
                             dsh_op_printf(op, "--glob=%s", task_ref(task, "checkpoints/*")),
                             dsh_op_printf(op, "--glob=%s", task_ref(task, "updates/*"))),
                    .env = env, .flags = DSH_GIT_MAY_FAIL),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        if (!listings[i])
            return -1;
        dsh_buf_add(tips, listings[i]->out->str);
    }
    return 0;
}

/* Writes the commits that only this worktree leads to. Those that were delivered, as one, go. */
static int keep_commits(struct walk *walk, const dsh_git_snapshot *isolated, bool is_delivered)
{
    struct task *task = walk->task;
    dsh_op *op = task->op;
    const char *base = task_text(task, "base_oid");
    const char *pins = dsh_op_printf(op, "--glob=%s", task_ref(task, "[cu]*"));
    const char *delivered =
        isolated ? isolated->head : dsh_git_note(op, task_text(task, "git_dir"), "HEAD");
    DSH_BUF(tips);
    DSH_BUF(refs);

    if (add_tips(task, &tips) < 0 || (isolated && add_staged(task, isolated, &tips) < 0))
        return -1;
    const dsh_git_process *own =
        dsh_git_run(task->local,
                    DSH_LIST("rev-list", "--ignore-missing", "--topo-order", "--parents", "--stdin",
                             "--not", "--branches", "--tags", "--remotes", "HEAD", base,
                             is_delivered ? pins : NULL, delivered),
                    tips.str);

    if (!own || !own->out->len)
        return own ? 0 : -1;
    /* Children come first, so a commit that has not been named as a parent is a tip. */
    GHashTable *parents = dsh_op_table(op);
    int count = 0;

    for (dsh_str rest = own->out->str, line; dsh_text_next_line(&rest, &line);) {
        GStrv ids =
            dsh_op_own(op, g_strsplit(dsh_op_copy(op, line), " ", -1), (GDestroyNotify)g_strfreev);

        if (!g_hash_table_contains(parents, *ids)) {
            const char *ref = task_ref(task, dsh_op_printf(op, "salvage/%d", ++count));

            if (refs_set(task->local, ref, *ids) < 0)
                return -1;
            dsh_buf_printf(&refs, "%s\n", ref);
        }
        while (*++ids)
            g_hash_table_add(parents, *ids);
    }
    const char *file = dsh_op_scratch_file(op);

    dsh_names_add(walk->salvage.kept, BUNDLE);
    if (!dsh_git_run(task->local,
                     DSH_LIST("bundle", "create", "--quiet", file, "--stdin", "--not", "--branches",
                              "--tags", "--remotes"),
                     refs.str))
        return -1;
    return salvage_file(&walk->salvage, op->lock, basename(file), BUNDLE);
}

int remains_salvage(struct task *task, const dsh_git_snapshot *isolated, bool is_delivered)
{
    dsh_op *op = task->op;
    struct walk walk = {salvage_new(task, ""), task, -1, dsh_disk_open(op, task->local->top),
                        dsh_op_names(op)};
    int git_dir = dsh_disk_open(op, task_text(task, "git_dir"));
    struct holder holder;

    if (walk.local < 0 || (git_dir < 0 && errno != ENOENT))
        return -1;
    if (isolated &&
        ((walk.top = dsh_disk_open(op, task->isolated->top)) < 0 ||
         holder_init(&holder, task->isolated, task->store,
                     is_delivered ? isolated->trees.files : isolated->trees.head, 0) < 0 ||
         walk_folder(&walk, &holder, NULL, false) < 0))
        return -1;
    if (git_dir >= 0 && (walk_modules(&walk, git_dir, "modules") < 0 ||
                         keep_commits(&walk, isolated, is_delivered) < 0))
        return -1;
    if (walk.caches->len)
        task_say(task, "Deleted what tools make again: %s", dsh_names_line(op, walk.caches));
    return salvage_end(&walk.salvage, "what only the worktree had");
}
