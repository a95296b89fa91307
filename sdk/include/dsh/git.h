/* Git: safe calls of the program, trees and their three-way merge, snapshots of a checkout, and
 * changes to its files that a crash cannot split.
 *
 * Every handle here is made in an operation (dsh/op.h), and lasts as long as that. Paths are bytes,
 * and ids are hexadecimal. An id or a list of changes may be NULL, the result of an earlier
 * failure, which then stands. Nearly every function blocks. The common code is git_error. */
#ifndef DSH_GIT_H
#define DSH_GIT_H

#include <dsh/op.h>
#include <dsh/process.h>

/* Calls. Git runs no hook and no file system monitor, asks nothing, takes no optional lock, and
 * inherits no variable that could point it at another repository. */

enum {
    DSH_GIT_MAY_SAY_NO = 1,   /* exit code 1 is an answer */
    DSH_GIT_MAY_FAIL = 2,     /* so is any exit code */
    DSH_GIT_WRITES = 4,       /* it keeps the operation's lock if dshc dies, so recovery waits */
    DSH_GIT_SEES_HOOKS = 8,   /* hooks stay on */
    DSH_GIT_SUPERVISED = 16,  /* it runs programs that may outlive it */
    DSH_GIT_SMALL_INDEX = 32, /* `index` is a throwaway one with a few entries */
    DSH_GIT_OFFLINE = 64,     /* it fetches nothing, not even what a partial clone lacks */
};

typedef struct dsh_git_call {
    const char *const *args; /* after "git" */
    dsh_str input;
    const char *index;      /* a file in place of the checkout's own index, or NULL */
    const char *const *env; /* as in a process spec */
    uint32_t flags;
    size_t max_bytes; /* more output than this stops git, which is no failure; 0 for no limit */
} dsh_git_call;

typedef struct dsh_git_process dsh_git_process;
struct dsh_git_process {
    dsh_op *op;
    dsh_child *child; /* until `finish`, for a dialogue with git */
    dsh_buf *out, *err;
    int code;
    bool truncated;
    /* Gives git the call's input and waits for it. A failure has git's own message. */
    int (*finish)(dsh_git_process *self);
};

/* Trees. */

enum {
    DSH_GIT_TREE = 040000,
    DSH_GIT_FILE = 0100644,
    DSH_GIT_PROGRAM = 0100755,
    DSH_GIT_LINK = 0120000,
    DSH_GIT_SUBMODULE = 0160000,
};

/* What is at a path; all zero if nothing is. An *image* is a leaf that describes a file on disk:
 * its whole st_mode, and the id that its raw bytes would have as a blob. */
typedef struct dsh_git_leaf {
    unsigned mode;
    const char *id;
} dsh_git_leaf;

/* A file, link or submodule that differs. Folders have no changes of their own. */
typedef struct dsh_git_change {
    const char *path;
    dsh_git_leaf before, after;
} dsh_git_change;

typedef struct dsh_git_changes {
    dsh_git_change *items;
    size_t len, cap;
} dsh_git_changes;

#define DSH_GIT_E_CONFLICT "conflict"

/* A repository's objects. Trees are built in memory, and each function costs what differs. */
typedef struct dsh_git_store dsh_git_store;
struct dsh_git_store {
    dsh_op *op;
    const char *empty;    /* the tree without entries */
    dsh_names *conflicts; /* the paths over which the last merge failed */

    const char *(*tree_of)(dsh_git_store *self, const char *commit);
    /* Appends a blob and returns 1, or returns 0 if it has more than `max` bytes. With the file's
     * `path`, and not NULL, one that git-crypt has encrypted is decrypted if the key is there. */
    int (*blob)(dsh_git_store *self, const char *path, const char *id, size_t max, dsh_buf *bytes);
    /* Writes the bytes, as they are, to the repository. */
    const char *(*add_blob)(dsh_git_store *self, dsh_str bytes);
    /* Writes trees, with those below them, to the repository. `ids` ends in NULL. */
    int (*write)(dsh_git_store *self, const char *const *ids);

    /* What is at a path; nothing, if that is a folder. */
    int (*find)(dsh_git_store *self, const char *tree, const char *path, dsh_git_leaf *found);
    dsh_git_changes *(*diff)(dsh_git_store *self, const char *before, const char *after);
    /* The tree in which each change's path is its `after`. */
    const char *(*patch)(dsh_git_store *self, const char *tree, const dsh_git_changes *changes);
    /* `tree`, with the paths of `changes` as `source` has them. */
    const char *(*take)(dsh_git_store *self, const char *tree, const char *source,
                        const dsh_git_changes *changes);
    /* Git's three-way merge. Code: DSH_GIT_E_CONFLICT. */
    const char *(*merge)(dsh_git_store *self, const char *base, const char *ours,
                         const char *theirs);
    /* After a conflict: the merged tree, with conflict markers that carry these two labels. */
    const char *(*marked)(dsh_git_store *self, const char *ours, const char *theirs);
};

/* Snapshots. Taking one never writes the index. */

typedef struct dsh_git_checkout dsh_git_checkout;

/* What `git status` lists, without hashing anything. It never enters a nested repository. */
typedef struct dsh_git_survey dsh_git_survey;
struct dsh_git_survey {
    const char *head, *ref;    /* `head` is NULL before the first commit; `ref` may be "HEAD" */
    dsh_git_changes *staged;   /* from HEAD to the index */
    dsh_git_changes *unstaged; /* from the index; `after` has only a mode, 0 for a deletion */
    dsh_names *nested;         /* embedded repositories and moved submodules */
    dsh_names *ignored;        /* a folder ends in a slash */
    dsh_names *unmerged;
    /* Waits for git, and fills in the above. */
    int (*end)(dsh_git_survey *self);
};

/* The three layers of a checkout, as trees. */
typedef struct dsh_git_layers {
    const char *head, *index, *files;
} dsh_git_layers;

enum {
    DSH_GIT_SKIP_WORKTREE = 1,
    DSH_GIT_ASSUME_UNCHANGED = 2,
};

/* A checkout at one moment. The caller may set `trees.files` and `watched`. */
typedef struct dsh_git_snapshot dsh_git_snapshot;
struct dsh_git_snapshot {
    dsh_git_store *store;
    dsh_git_checkout *checkout;
    const char *head, *ref;
    dsh_git_layers trees;     /* `files` is what `git add -A` would record, once it is scanned */
    dsh_names *nested;        /* as in a survey; `files` omits them */
    dsh_git_changes *watched; /* each `after` is an image */

    /* Ends a scan. `known` has changes whose `after` stands for what is on disk, and `forced` those
     * whose files count even if git ignores them. Here NULL means none. Codes: unborn_head,
     * local_busy. */
    int (*end)(dsh_git_snapshot *self, const dsh_git_changes *known, const dsh_git_changes *forced);
    /* The flags of a path's index entry. */
    int (*flags)(dsh_git_snapshot *self, const char *path);
    /* Fails if HEAD, the index or a watched file has changed. Code: stale_local. */
    int (*check_current)(dsh_git_snapshot *self);
    /* Writes a copy of the index that holds `tree`, in which entries keep their flags. With `path`
     * at NULL it is the draft that the checkout's `install_index` takes. */
    int (*draft_index)(dsh_git_snapshot *self, const char *tree, const char *path);
};

/* Swaps: changing files by renames alone, following no link. The new files wait in a stage on the
 * same file system, and each old one is parked there, as it is. So a swap needs no space once it
 * has begun. Save its journal before `run`, and after a crash `settle` ends it on either side. */

typedef enum dsh_git_side {
    DSH_GIT_BEFORE,
    DSH_GIT_AFTER,
} dsh_git_side;

typedef struct dsh_git_move {
    const char *path;
    dsh_git_leaf images[2]; /* by side */
    const char *slots[2];   /* where in the stage each side's file is while it is not at `path` */
    bool lossy;             /* git could not make the old file again from what it stores */
} dsh_git_move;

typedef struct dsh_git_moves {
    dsh_git_move *items;
    size_t len, cap;
} dsh_git_moves;

typedef struct dsh_git_swap dsh_git_swap;
struct dsh_git_swap {
    int top, stage; /* open folders */
    dsh_git_moves *moves;

    /* Plans `changes` to the snapshot's files, which lead to the tree `target`. It proves that they
     * destroy nothing, has git build the new files, and has the snapshot watch the old ones. If
     * they undo a swap in the same stage, `undone` gives it and `undone_from` the tree that it
     * started from, and its parked files are used again. Codes: local_obstruction,
     * nested_repository, stale_local. */
    int (*build)(dsh_git_swap *self, dsh_git_snapshot *snapshot, const dsh_git_changes *changes,
                 const char *target, const dsh_git_swap *undone, const char *undone_from);
    /* The same for files that the caller has built, with no repository. `before` is the image that
     * the path must have. `after` has a mode unless it is a removal, and its `id` names the new
     * file in the stage. */
    int (*adopt)(dsh_git_swap *self, const dsh_git_changes *changes);
    /* Says that a side has a folder, with these permissions or with 0 for the usual ones. A folder
     * that a plan leaves empty is removed unless its new side has it. */
    void (*add_folder)(dsh_git_swap *self, dsh_git_side side, const char *path, unsigned mode);
    /* Appends the plan as a JSON object. */
    void (*journal)(const dsh_git_swap *self, dsh_buf *json);
    int (*run)(const dsh_git_swap *self);
    /* If any path is as neither side has it, this writes nothing. Code: recovery_unsafe. */
    int (*settle)(const dsh_git_swap *self, dsh_git_side to);
};

/* A folder that git is run in. Its paths are canonical. */
struct dsh_git_checkout {
    dsh_op *op;
    const char *name; /* for messages; the caller may set it */
    const char *top;
    const char *git_dir, *common_dir, *hooks_dir; /* NULL if it came from `at` */

    /* Starts git in `top`, so that it works beside the caller until `finish`. */
    dsh_git_process *(*start)(dsh_git_checkout *self, const dsh_git_call *call);
    /* The settings whose keys match a regular expression, as key, value, key, value. The last value
     * of a key holds. A key without a value has "true". */
    dsh_names *(*config)(dsh_git_checkout *self, const char *keys);
    /* From now on, git starts its clean and smudge filters in a folder whose files the user trusts,
     * and not in `top`. With NULL it runs none. */
    int (*run_filters_in)(dsh_git_checkout *self, const char *folder);
    /* Another checkout of the same repository, taken on trust. */
    dsh_git_checkout *(*sibling)(dsh_git_checkout *self, const char *top, const char *git_dir);

    /* HEAD's commit and its ref, which is "HEAD" if it is detached. Code: unborn_head. */
    int (*head)(dsh_git_checkout *self, const char **commit, const char **ref);
    /* Refuses while a merge, a rebase or their like is under way, or the index is locked.
     * Code: local_busy. */
    int (*check_idle)(dsh_git_checkout *self);
    /* The image of a file or link below an open folder. A folder has none. It starts no git. */
    int (*image)(dsh_git_checkout *self, int folder, const char *path, dsh_git_leaf *image);

    dsh_git_store *(*store)(dsh_git_checkout *self);
    /* These two return at once, so that several can run; call `end` on the result. A survey names
     * an untracked folder, and not its files. A scan needs the operation's scratch folder. */
    dsh_git_survey *(*survey)(dsh_git_checkout *self, bool with_ignored);
    dsh_git_snapshot *(*scan)(dsh_git_checkout *self, dsh_git_store *store);
    /* HEAD and the index alone, without a look at any file. `with_flags` saves time for a caller
     * that will draft an index. `index` is a file in place of the checkout's own, or NULL. */
    dsh_git_snapshot *(*read_index)(dsh_git_checkout *self, dsh_git_store *store, const char *index,
                                    bool with_flags);

    /* Takes index.lock, with `owner` written in it, unless `owner` has it. Code: local_busy. */
    int (*lock_index)(dsh_git_checkout *self, const char *owner);
    int (*install_index)(dsh_git_checkout *self);
    /* Removes the lock and the draft, only if `owner` has the lock. */
    int (*unlock_index)(dsh_git_checkout *self, const char *owner);

    /* A swap, empty or from its journal. Its stage is named by `id`, and lies in the folder `near`,
     * or in `top` if no rename reaches that far. */
    dsh_git_swap *(*swap)(dsh_git_checkout *self, const char *near, const char *id,
                          dsh_str journal);
    /* Makes the checks of a swap's `build`, and writes nothing. */
    int (*check_swap)(dsh_git_checkout *self, dsh_git_snapshot *snapshot,
                      const dsh_git_changes *changes);
    /* Removes a stage, with what is parked in it. */
    int (*remove_stage)(dsh_git_checkout *self, const char *near, const char *id);
};

/* The name of a stage starts with this. */
#define DSH_GIT_STAGE_PREFIX ".dshc-stage--"

/* The places through which a change would make git run a program. The paths are absolute, may lead
 * through links, and need not exist. */
typedef struct dsh_git_controls {
    dsh_names *git_dirs; /* each .git, and the folders that it points to */
    dsh_names *hooks;    /* folders */
    dsh_names *files;    /* config, included config and the programs that it names */
} dsh_git_controls;

#define DSH_GIT_V1 "dsh.git/1"
typedef struct dsh_git_v1 dsh_git_v1;
struct dsh_git_v1 {
    /* Any folder, in a repository or not. It starts no git, and never fails. */
    dsh_git_checkout *(*at)(const dsh_git_v1 *self, dsh_op *op, const char *folder);
    /* The checkout that holds `folder`. Code: not_git_repository. */
    dsh_git_checkout *(*open)(const dsh_git_v1 *self, dsh_op *op, const char *folder);
    /* Those of the user, of the system, and of every repository that holds `folder`. An include
     * counts whether or not its condition holds today. Git is started only for a config file that
     * may name a path and is new to this process. */
    dsh_git_controls *(*controls)(const dsh_git_v1 *self, dsh_op *op, const char *folder);
};

#endif
