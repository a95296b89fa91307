#include "salvage.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define DRAFT ".dshc-draft"

struct salvage salvage_new(struct task *task, const char *suffix)
{
    dsh_op *op = task->op;

    return (struct salvage){task,
                            dsh_op_printf(op, "%s/salvage/%s%s", op->ctx->home, task->id, suffix),
                            -1, dsh_op_names(op)};
}

/* Creates the folder, and returns its descriptor. */
static int salvage_open(struct salvage *salvage)
{
    dsh_op *op = salvage->task->op;

    if (salvage->folder < 0 && dsh_dir_make(salvage->path, op->err) == 0)
        salvage->folder = dsh_disk_open(op, salvage->path);
    return salvage->folder;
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

int salvage_file(struct salvage *salvage, int root, const char *source, const char *path)
{
    struct task *task = salvage->task;
    dsh_op *op = task->op;
    dsh_git_leaf ours, theirs;
    struct stat info;

    if (dsh_disk_stat(root, source, &info) < 0)
        return dsh_op_fail_errno(op, "cannot look at '%s'", path);
    if (!S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode))
        return 0;
    if (salvage_open(salvage) < 0)
        return -1;
    const char *name = path;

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

int salvage_whole(struct salvage *salvage, int root, const char *source, const char *path)
{
    dsh_op *op = salvage->task->op;
    struct stat info;

    if (dsh_cancel_check(op->cancel, op->err) < 0)
        return -1;
    if (dsh_disk_stat(root, source, &info) < 0)
        return dsh_op_fail_errno(op, "cannot look at '%s'", path);
    if (!S_ISDIR(info.st_mode))
        return salvage_file(salvage, root, source, path);
    const dsh_names *names = salvage_open(salvage) < 0 ? NULL : dsh_disk_list(op, root, source);

    if (!names)
        return -1;
    if (make_parents(salvage, path) < 0 || dsh_disk_make_folder(salvage->folder, path, 0700) < 0)
        return dsh_op_fail_errno(op, "cannot keep '%s' in %s", path, salvage->path);
    DSH_EACH(name, names)
        if (salvage_whole(salvage, root, dsh_op_printf(op, "%s/%s", source, *name),
                          dsh_op_printf(op, "%s/%s", path, *name)) < 0)
            return -1;
    return 0;
}

int salvage_end(const struct salvage *salvage, const char *what)
{
    struct task *task = salvage->task;

    if (salvage->folder < 0 || !salvage->kept->len)
        return 0;
    if (syncfs(salvage->folder) < 0)
        return dsh_op_fail_errno(task->op, "cannot sync '%s'", salvage->path);
    task_say(task, "Kept %s in %s: %s", what, salvage->path,
             dsh_names_line(task->op, salvage->kept));
    return 0;
}

int salvage_parked(struct task *task, dsh_git_swap *swap, bool all)
{
    struct salvage salvage = salvage_new(task, "-local");

    DSH_EACH(move, swap->moves) {
        if (!move->images[DSH_GIT_BEFORE].mode || !(all || move->lossy))
            continue;
        if (salvage_file(&salvage, swap->stage, move->slots[DSH_GIT_BEFORE], move->path) < 0)
            return -1;
        dsh_names_add(salvage.kept, move->path);
    }
    return salvage_end(&salvage, "Local's earlier files");
}
