/* Calls of the git program, which nothing else in the plugin starts. */
#ifndef WORKTREE_GIT_H
#define WORKTREE_GIT_H

#include "job.h"
#include <dshlib/process.h>

/* A working tree. Its paths are canonical. */
struct checkout {
    struct job *job;
    const char *name; /* "Local" or "the worktree", for messages */
    const char *top, *git_dir, *common_dir, *hooks_dir;
    GChecksumType hash;
    GPtrArray *settings; /* KEY=VALUE for every call; may be NULL */
};

enum {
    GIT_MAY_SAY_NO = 1,   /* exit code 1 is an answer */
    GIT_MAY_FAIL = 2,     /* so is any exit code */
    GIT_WRITES = 4,       /* it keeps the repository's lock if dshc dies, so that recovery waits */
    GIT_SEES_HOOKS = 8,   /* every other call has hooks turned off */
    GIT_SUPERVISED = 16,  /* it runs programs that may outlive it */
    GIT_SMALL_INDEX = 32, /* `index` is a throwaway one with a few entries */
};

struct git_call {
    const char *const *args;
    dsh_str input;
    const char *index; /* in place of the checkout's own */
    const char *const *env;
    unsigned flags;
};

struct git_process {
    struct job *job;
    const char *verb;
    dsh_str input;
    unsigned flags;
    dsh_child *child;
    dsh_buf *out, *err;
    int code;
};

/* Starts git, so that it works beside the caller until `git_finish`. */
struct git_process *git_start(const struct checkout *checkout, const struct git_call *call);
/* Waits for a process, which may be NULL. Code: git_error, with git's own message. */
struct git_process *git_finish(struct git_process *process);
/* Takes the arguments, and then any other members of a call. */
#define git_run(checkout, ...) \
    git_finish(git_start(checkout, &(struct git_call){.args = __VA_ARGS__}))
/* The output, without its last newline, of a finished process; NULL if that is NULL. */
const char *git_line(const struct git_process *process);
/* The end of what a finished process has said, for a message. */
const char *git_complaint(const struct git_process *process);
/* Takes the next NUL-ended field off `rest`; NULL when there is none. */
const char *git_next_field(dsh_str *rest);
void git_add_field(dsh_buf *fields, const char *text);

/* Fills in the checkout that holds `folder`. Code: not_git_repository. */
int git_open(struct checkout *checkout, struct job *job, const char *folder);
/* Has the checkout's filters start in a folder whose files the user trusts. */
int git_run_filters_in(struct checkout *checkout, const char *folder);
/* HEAD's commit and its ref, which is "HEAD" if it is detached. Code: unborn_head. */
int git_head(const struct checkout *checkout, const char **commit, const char **ref);
/* 1 if `commit` is `tip` or one of its ancestors; 0 if not, or if either is gone. */
int git_contains(const struct checkout *checkout, const char *tip, const char *commit);
/* These three are for the engine's own refs alone: they clear a lock that a crashed git left. */
int git_set_ref(const struct checkout *checkout, const char *ref, const char *id);
int git_drop_ref(const struct checkout *checkout, const char *ref);
/* Deletes every ref below a prefix. */
int git_drop_refs(const struct checkout *checkout, const char *prefix);
/* Refuses while a merge, a rebase or their like is under way, or the index is locked.
 * Code: local_busy. */
int git_check_idle(const struct checkout *checkout);

/* These two read the disk, and start no git. */
/* The real path that one of git's one-line files names; NULL with errno set if there is none. */
const char *git_pointer(struct job *job, const char *folder, const char *file);
/* The line in such a file; NULL with errno set if it cannot be read. */
const char *git_note(struct job *job, const char *folder, const char *file);

#endif
