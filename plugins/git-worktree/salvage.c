/* Keeps files that git does not hold, before their folder is removed. */
#include "verbs.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define DRAFT ".dshc-draft"

struct salvage {
    struct task *task;
    const char *path;
    int folder; /* -1 until there is something to keep */
    dsh_names *kept;
};

static struct salvage salvage_new(struct task *task, const char *suffix)
{
    dsh_op *op = task->op;

    return (struct salvage){task,
                            dsh_op_printf(op, "%s/salvage/%s%s", op->ctx->home, task->id, suffix),
                            -1, dsh_op_names(op)};
}

static int make_parents(const struct salvage *salvage, const char *path)
{
    const char *parent = dsh_path_parent(salvage->task->op, path);

    if (!parent)
        return 0;
    return make_parents(salvage, parent) < 0 ? -1
                                             : dsh_disk_make_folder(salvage->folder, parent, 0700);
}

/* A second name for the file costs nothing; on another file system it takes a copy. */
static int duplicate(const struct salvage *salvage, int root, const char *source, const char *name)
{
    if (dsh_disk_remove(salvage->folder, DRAFT) < 0 ||
        (linkat(root, source, salvage->folder, DRAFT, 0) < 0 &&
         dsh_disk_copy(root, source, salvage->folder, DRAFT) < 0) ||
        make_parents(salvage, name) < 0)
        return -1;
    return dsh_disk_move(salvage->folder, DRAFT, salvage->folder, name);
}

/* Nothing that was kept earlier is replaced: another file of the same name gets a number. */
static int keep(struct salvage *salvage, int root, const char *source, const char *path)
{
    struct task *task = salvage->task;
    dsh_op *op = task->op;
    dsh_git_leaf ours, theirs;
    struct stat info;

    if (dsh_disk_stat(root, source, &info) < 0)
        return dsh_op_fail_errno(op, "cannot look at '%s'", path);
    if (!S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode))
        return 0;
    if (salvage->folder < 0 && (dsh_dir_make(salvage->path, op->err) < 0 ||
                                (salvage->folder = dsh_disk_open(op, salvage->path)) < 0))
        return -1;
    const char *name = path;

    dsh_names_add(salvage->kept, path);
    for (int number = 2; duplicate(salvage, root, source, name) < 0; number++) {
        if (errno != EEXIST)
            return dsh_op_fail_errno(op, "cannot keep '%s' in %s", path, salvage->path);
        if (task->local->image(task->local, root, source, &ours) < 0 ||
            task->local->image(task->local, salvage->folder, name, &theirs) < 0)
            return -1;
        if (dsh_same(ours.id, theirs.id))
            break;
        name = dsh_op_printf(op, "%s.%d", path, number);
    }
    dsh_disk_remove(salvage->folder, DRAFT);
    return 0;
}

static int announce(const struct salvage *salvage, const char *what)
{
    struct task *task = salvage->task;

    if (!salvage->kept->len)
        return 0;
    if (syncfs(salvage->folder) < 0)
        return dsh_op_fail_errno(task->op, "cannot sync '%s'", salvage->path);
    task_say(task, "Kept %s in %s: %s", what, salvage->path,
             dsh_names_line(task->op, salvage->kept));
    return 0;
}

int salvage_ignored(struct task *task, const dsh_git_snapshot *isolated)
{
    struct salvage salvage = salvage_new(task, "");
    int top = dsh_disk_open(task->op, task->isolated->top);

    dsh_git_survey *survey = isolated->checkout->survey(isolated->checkout, true);

    if (!survey || survey->end(survey) < 0)
        return -1;
    for (size_t i = 0; top >= 0 && i < survey->ignored->len; i++) {
        const char *path = survey->ignored->items[i];

        if (!g_str_has_suffix(path, "/") && keep(&salvage, top, path, path) < 0)
            return -1;
    }
    return top < 0 ? -1 : announce(&salvage, "the worktree's ignored files");
}

int salvage_parked(struct task *task, dsh_git_swap *swap, bool all)
{
    struct salvage salvage = salvage_new(task, "-local");

    DSH_EACH(move, swap->moves)
        if (move->images[DSH_GIT_BEFORE].mode && (all || move->lossy) &&
            keep(&salvage, swap->stage, move->slots[DSH_GIT_BEFORE], move->path) < 0)
            return -1;
    return announce(&salvage, "Local's earlier files");
}
