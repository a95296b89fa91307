/* Calls of the git program. The functions in this plugin's headers are those of dsh/git.h. */
#ifndef GIT_CALL_H
#define GIT_CALL_H

#include <dshlib.h>
#include <dshlib/disk.h>
#include <dshlib/git.h>
#include <dshlib/process.h>

/* What the checkouts that came from one `at` share. It is filled in at the first call. */
struct program {
    dsh_ctx *ctx; /* of this row */
    const dsh_process_v1 *processes;
    const char *path;
    dsh_names *env;
};

struct checkout {
    dsh_git_checkout handle;
    struct program *program;
    GChecksumType hash;
    const dsh_names *settings; /* key, value, key, value, for every call; may be NULL */
};

static inline struct checkout *checkout_of(dsh_git_checkout *handle)
{
    return (struct checkout *)handle;
}

dsh_git_process *git_start(dsh_git_checkout *checkout, const dsh_git_call *call);
dsh_names *git_config(dsh_git_checkout *checkout, const char *keys);
/* The lines of a finished process's output. */
GStrv git_lines(const dsh_git_process *process);
int git_head(dsh_git_checkout *checkout, const char **commit, const char **ref);
int git_check_idle(dsh_git_checkout *checkout);

/* filters.c */
int git_run_filters_in(dsh_git_checkout *checkout, const char *folder);

#endif
