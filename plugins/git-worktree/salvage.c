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
    GPtrArray *kept;
};

static struct salvage salvage_new(struct task *task, const char *suffix)
{
    struct job *job = &task->job;

    return (struct salvage){task,
                            job_printf(job, "%s/salvage/%s%s", job->ctx->home, task->id, suffix),
                            -1, job_list(job)};
}

static int make_parents(const struct salvage *salvage, const char *path)
{
    const char *parent = path_parent(&salvage->task->job, path);

    if (!parent)
        return 0;
    return make_parents(salvage, parent) < 0 ? -1 : disk_make_folder(salvage->folder, parent, 0700);
}

/* A second name for the file costs nothing; on another file system it takes a copy. */
static int duplicate(const struct salvage *salvage, int root, const char *source, const char *name)
{
    if (disk_remove(salvage->folder, DRAFT) < 0 ||
        (linkat(root, source, salvage->folder, DRAFT, 0) < 0 &&
         disk_copy(root, source, salvage->folder, DRAFT) < 0) ||
        make_parents(salvage, name) < 0)
        return -1;
    return disk_move(salvage->folder, DRAFT, salvage->folder, name);
}

/* Nothing that was kept earlier is replaced: another file of the same name gets a number. */
static int keep(struct salvage *salvage, int root, const char *source, const char *path)
{
    struct task *task = salvage->task;
    struct job *job = &task->job;
    struct leaf ours, theirs;
    struct stat info;

    if (disk_stat(root, source, &info) < 0)
        return job_fail_errno(job, "cannot look at '%s'", path);
    if (!S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode))
        return 0;
    if (salvage->folder < 0 && (dsh_dir_make(salvage->path, job->err) < 0 ||
                                (salvage->folder = disk_open(job, salvage->path)) < 0))
        return -1;
    const char *name = path;

    g_ptr_array_add(salvage->kept, (char *)path);
    for (int number = 2; duplicate(salvage, root, source, name) < 0; number++) {
        if (errno != EEXIST)
            return job_fail_errno(job, "cannot keep '%s' in %s", path, salvage->path);
        if (disk_image(&task->local, root, source, &ours) < 0 ||
            disk_image(&task->local, salvage->folder, name, &theirs) < 0)
            return -1;
        if (dsh_same(ours.id, theirs.id))
            break;
        name = job_printf(job, "%s.%d", path, number);
    }
    disk_remove(salvage->folder, DRAFT);
    return 0;
}

static int announce(const struct salvage *salvage, const char *what)
{
    struct task *task = salvage->task;

    if (!salvage->kept->len)
        return 0;
    if (syncfs(salvage->folder) < 0)
        return job_fail_errno(&task->job, "cannot sync '%s'", salvage->path);
    task_say(task, "Kept %s in %s: %s", what, salvage->path, job_names(&task->job, salvage->kept));
    return 0;
}

int salvage_ignored(struct task *task, const struct snapshot *isolated)
{
    struct salvage salvage = salvage_new(task, "");
    int top = disk_open(&task->job, task->isolated.top);

    for (guint i = 0; top >= 0 && i < isolated->ignored->len; i++) {
        const char *path = isolated->ignored->pdata[i];

        if (!g_str_has_suffix(path, "/") && keep(&salvage, top, path, path) < 0)
            return -1;
    }
    return top < 0 ? -1 : announce(&salvage, "the worktree's ignored files");
}

int salvage_parked(struct task *task, const struct swap *swap, bool all)
{
    struct salvage salvage = salvage_new(task, "-local");

    EACH_ITEM(struct move, move, swap->moves)
        if (move->images[BEFORE].mode && (all || move->lossy) &&
            keep(&salvage, swap->stage, move->slots[BEFORE], move->path) < 0)
            return -1;
    return announce(&salvage, "Local's earlier files");
}
