/* Keeps, in HOME/salvage, what would otherwise be lost. Nothing there is ever replaced: another
 * file of the same name gets a number. */
#ifndef WORKTREE_SALVAGE_H
#define WORKTREE_SALVAGE_H

#include "task.h"

struct salvage {
    struct task *task;
    const char *path;
    int folder;      /* -1 until there is something to keep */
    dsh_names *kept; /* what the user is told; the caller adds to it */
};

/* Its folder is named by the worktree's id and `suffix`. */
struct salvage salvage_new(struct task *task, const char *suffix);
/* Keeps a file or a link, which is at `source` below `root`, under the name `path`. */
int salvage_file(struct salvage *salvage, int root, const char *source, const char *path);
/* The same, and a folder with all that is in it. */
int salvage_whole(struct salvage *salvage, int root, const char *source, const char *path);
/* Makes it durable, and tells the user. */
int salvage_end(const struct salvage *salvage, const char *what);

/* A swap's parked files: the lossy ones, or all. */
int salvage_parked(struct task *task, dsh_git_swap *swap, bool all);

#endif
