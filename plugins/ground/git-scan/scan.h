#ifndef GIT_SCAN_SCAN_H
#define GIT_SCAN_SCAN_H

#include <dsh/spaces.h>
#include <dshlib.h>
#include <dshlib/git.h>

/* One look at a space, with one time limit. Declare it with SCAN. */
struct scan {
    dsh_op *op;
    dsh_git_checkout *checkout;
    const char *prefix; /* of the space in its repository; NULL if it is in none */
};

#define SCAN(name) DSH_CLEANUP(scan_clear) struct scan name = {0}
/* [blocks] Succeeds outside a repository too. */
int scan_begin(struct scan *scan, dsh_ctx *ctx, const dsh_invocation *call, dsh_error *err);
void scan_clear(struct scan *scan);
/* [blocks] Runs git in the space. An exit code above 1 is a failure. Codes: timeout, git_failed. */
const dsh_git_process *scan_git(const struct scan *scan, const char *const *args, size_t max_bytes);

/* The words with which every diff starts. */
#define SCAN_DIFF                                                                              \
    "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", "--relative", \
        "--ignore-submodules=dirty", "--src-prefix=a/", "--dst-prefix=b/", "--find-renames"

/* status.c */
struct entry {
    const char *path, *old_path; /* in the space; the last is NULL unless it was renamed */
    char staged, unstaged;       /* git's letters, with '.' for no change and '?' for untracked */
};

/* Borrows from the scan. */
struct status {
    const char *head, *branch, *upstream;
    int64_t ahead, behind;
    GArray *entries;
    bool truncated;
};

#define STATUS(name) DSH_CLEANUP(status_clear) struct status name = {0}
/* [blocks] */
int status_read(struct status *status, const struct scan *scan);
void status_clear(struct status *status);

extern const dsh_command_v1 status_command, diff_command;

#endif
