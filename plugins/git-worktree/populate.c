/* Filling a new worktree from what Local has: its files, the keys of its filters, its submodules.
 * Each step can be run again after a crash, and none replaces a file. */
#include "verbs.h"
#include <errno.h>
#include <unistd.h>

enum {
    MAX_MODULE_DEPTH = 16
};

static bool exists(dsh_op *op, const char *folder, const char *name)
{
    return access(dsh_op_printf(op, "%s/%s", folder, name), F_OK) == 0;
}

/* git-crypt and transcrypt look for their keys in the git directory of the checkout that they run
 * in. A link makes no second copy, so locking Local locks this one too. */
static int share_keys(dsh_git_checkout *source, dsh_git_checkout *target)
{
    dsh_op *op = target->op;

    for (const char *const *name = DSH_LIST("git-crypt", "crypt"); *name; name++) {
        const char *keys = dsh_op_printf(op, "%s/%s", source->git_dir, *name);
        const char *link = dsh_op_printf(op, "%s/%s", target->git_dir, *name);

        if (access(keys, F_OK) == 0 && symlink(keys, link) < 0 && errno != EEXIST)
            return dsh_op_fail_errno(op, "cannot create '%s'", link);
    }
    return 0;
}

/* Whether a folder has nothing but, perhaps, its .git. */
static bool is_bare_folder(dsh_op *op, const char *folder)
{
    int fd = dsh_disk_open(op, folder);
    const dsh_names *names = fd < 0 ? NULL : dsh_disk_list(op, fd, ".");

    return names && names->len == exists(op, folder, ".git");
}

int populate_files(struct task *task)
{
    dsh_op *op = task->op;
    dsh_git_checkout *isolated = task->isolated;

    if (exists(op, isolated->git_dir, "index"))
        return 0;
    if (!is_bare_folder(op, isolated->top))
        return task_fail(task, "recovery_unsafe", "%s is not a whole worktree; remove it",
                         isolated->top);
    unlink(dsh_op_printf(op, "%s/index.lock", isolated->git_dir));
    if (share_keys(task->local, isolated) < 0)
        return -1;
    return dsh_git_run(isolated,
                       DSH_LIST("read-tree", "-u", "--reset", "--no-recurse-submodules", "HEAD"),
                       .flags = DSH_GIT_WRITES)
               ? 0
               : -1;
}

/* A submodule, and Local's copy of it. */
struct module {
    dsh_git_checkout *source, *target;
    const char *commit;
};

static int run_locally(dsh_git_checkout *checkout, const char *const *args)
{
    return dsh_git_run(checkout, args, .env = DSH_LIST("GIT_ALLOW_PROTOCOL=file"),
                       .flags = DSH_GIT_WRITES | DSH_GIT_OFFLINE)
               ? 0
               : -1;
}

static int check_out(const struct module *module)
{
    dsh_op *op = module->target->op;

    if (module->target->run_filters_in(module->target, module->source->top) < 0)
        return -1;
    return run_locally(
        module->target,
        DSH_LIST("-c", dsh_op_printf(op, "lfs.storage=%s/lfs", module->source->common_dir), "-c",
                 dsh_op_printf(op, "lfs.url=file://%s", module->source->common_dir), "checkout",
                 "--quiet", "--no-recurse-submodules", "--detach", module->commit));
}

/* The copy gets the source's remote, and the settings that its files cannot be read without. */
static int copy_settings(const struct module *module)
{
    const dsh_names *settings =
        module->source->config(module->source, "^(filter\\.|remote\\.origin\\.url$)");

    for (size_t i = 0; settings && i < settings->len; i += 2)
        if (run_locally(module->target,
                        DSH_LIST("config", "--", settings->items[i], settings->items[i + 1])) < 0)
            return -1;
    return settings ? share_keys(module->source, module->target) : -1;
}

static void remove_clone(dsh_git_checkout *target)
{
    dsh_dir_remove(target->git_dir, NULL);
    dsh_dir_remove(target->top, NULL);
    mkdir(target->top, ACCESSPERMS);
}

/* A local clone shares the objects by hard links, and stays whole whatever becomes of
 * the source. */
static int clone_module(const struct module *module)
{
    dsh_git_checkout *target = module->target;
    dsh_op *op = target->op;

    remove_clone(target);
    if (dsh_dir_make(dsh_path_parent(op, target->git_dir), op->err) == 0 &&
        run_locally(module->source,
                    DSH_LIST("clone", "--quiet", "--no-checkout", "--template=", "--origin=origin",
                             "--separate-git-dir", target->git_dir, "--",
                             module->source->common_dir, target->top)) == 0 &&
        dsh_file_save(dsh_op_printf(op, "%s/" MODULE_SOURCE_FILE, target->git_dir),
                      dsh_str_of(module->source->common_dir), op->err) == 0 &&
        copy_settings(module) == 0 && check_out(module) == 0)
        return 0;
    remove_clone(target);
    return -1;
}

static int advance_module(const struct module *module)
{
    const char *head, *ref;

    if (module->target->head(module->target, &head, &ref) < 0)
        return -1;
    if (dsh_same(head, module->commit))
        return 0;
    if (run_locally(module->target,
                    DSH_LIST("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--",
                             module->source->common_dir, module->commit)) < 0)
        return -1;
    return check_out(module);
}

static int fill_module(struct task *task, struct module *module, const char *source)
{
    dsh_op *op = task->op;
    const dsh_git_v1 *git = op->ctx->service(op->ctx, DSH_GIT_V1);
    dsh_git_checkout *target = module->target;

    if (!exists(op, source, ".git"))
        return task_fail(task, "not_found", "Local has no copy");
    if (!(module->source = git->open(git, op, source)))
        return -1;
    if (!dsh_git_run(module->source, DSH_LIST("cat-file", "-e", module->commit),
                     .flags = DSH_GIT_OFFLINE))
        return task_fail(task, "not_found", "Local's copy lacks the commit %.8s", module->commit);
    if (!exists(op, target->git_dir, "index") && is_bare_folder(op, target->top))
        return clone_module(module);
    if (!dsh_same(dsh_git_pointer(op, target->top, ".git"), target->git_dir))
        return task_fail(task, "not_found", "something else is in its folder");
    return advance_module(module);
}

struct filling {
    struct task *task;
    dsh_names *filled, *empty; /* the latter with their reasons */
};

/* The name comes from the repository, and becomes part of a path. */
static const char *module_name(dsh_op *op, const char *key)
{
    const char *start = key + strlen("submodule.");
    const char *name = dsh_op_copy(op, (dsh_str){start, (size_t)(strrchr(key, '.') - start)});

    return dsh_path_stays_inside(name) ? name : NULL;
}

static int fill_below(struct filling *filling, dsh_git_checkout *parent, const char *source_top,
                      int depth)
{
    struct task *task = filling->task;
    dsh_op *op = task->op;
    const char *head, *ref;

    if (depth > MAX_MODULE_DEPTH || !exists(op, parent->top, ".gitmodules"))
        return 0;
    dsh_git_store *store = parent->store(parent);
    const char *tree = parent->head(parent, &head, &ref) < 0 ? NULL : store->tree_of(store, head);
    const dsh_git_process *listing =
        tree ? dsh_git_run(parent,
                           DSH_LIST("config", "-z", "--blob=HEAD:.gitmodules", "--no-includes",
                                    "--get-regexp", "^submodule\\..+\\.path$"),
                           .flags = DSH_GIT_MAY_FAIL)
             : NULL;

    if (!listing)
        return -1;
    dsh_str rest = listing->out->str;

    for (const char *line; (line = dsh_git_next_field(&rest)) && strchr(line, '\n');) {
        const char *path = strchr(line, '\n') + 1;
        const char *name =
            module_name(op, dsh_op_copy(op, (dsh_str){line, (size_t)(path - 1 - line)}));
        const char *top = dsh_op_printf(op, "%s/%s", parent->top, path);
        const char *source = dsh_op_printf(op, "%s/%s", source_top, path);
        const char *shown = top + strlen(task->isolated->top) + 1;
        struct stat info;
        dsh_git_leaf link;

        if (store->find(store, tree, path, &link) < 0)
            return -1;
        /* A sparse checkout may leave it out. */
        if (!name || link.mode != DSH_GIT_SUBMODULE ||
            dsh_disk_stat(dsh_disk_open(op, parent->top), path, &info) < 0 ||
            !S_ISDIR(info.st_mode))
            continue;
        struct module module = {
            NULL,
            parent->sibling(parent, top, dsh_op_printf(op, "%s/modules/%s", parent->git_dir, name)),
            link.id};

        if (fill_module(task, &module, source) < 0) {
            dsh_names_add(filling->empty, dsh_op_printf(op, "%s (%s)", shown, op->err->message));
            continue;
        }
        dsh_names_add(filling->filled, shown);
        if (fill_below(filling, module.target, source, depth + 1) < 0)
            return -1;
    }
    return dsh_cancel_check(op->cancel, op->err);
}

int populate_modules(struct task *task)
{
    dsh_op *op = task->op;
    struct filling filling = {task, dsh_op_names(op), dsh_op_names(op)};

    if (fill_below(&filling, task->isolated, task->local->top, 0) < 0)
        return -1;
    if (filling.filled->len)
        task_say(task, "Filled these submodules from Local's copies: %s",
                 dsh_names_line(op, filling.filled));
    DSH_EACH(module, filling.empty)
        task_say(task,
                 "Could not fill the submodule %s. Run `git submodule update --init --recursive` "
                 "in the worktree.",
                 *module);
    return 0;
}
