/* Shorthands for the git service. */
#ifndef DSHLIB_GIT_H
#define DSHLIB_GIT_H

#include <dsh/git.h>
#include <dshlib/op.h>

/* Waits for a process, which may be NULL, and returns it; NULL if it has failed. */
dsh_git_process *dsh_git_finish(dsh_git_process *process);
/* Both take the arguments, and then any other members of a call. */
#define dsh_git_start(checkout, ...) \
    (checkout)->start(checkout, &(dsh_git_call){.args = __VA_ARGS__})
#define dsh_git_run(checkout, ...) dsh_git_finish(dsh_git_start(checkout, __VA_ARGS__))
/* The output, without its last newline, of a finished process; NULL if that is NULL. */
const char *dsh_git_line(const dsh_git_process *process);
/* The end of what a finished process has said, for a message. */
const char *dsh_git_complaint(const dsh_git_process *process);
/* Takes the next NUL-ended field off `rest`; NULL when no whole one is left. */
const char *dsh_git_next_field(dsh_str *rest);
void dsh_git_add_field(dsh_buf *fields, const char *text);
/* The keys and values, in turn, that a finished `git config -z` has listed; NULL for NULL. */
dsh_names *dsh_git_settings(const dsh_git_process *listing);

/* 1 if `commit` is `tip` or one of its ancestors; 0 if not, or if either is gone. */
int dsh_git_contains(dsh_git_checkout *checkout, const char *tip, const char *commit);
/* Ends a scan, which may be NULL, with nothing known or forced, and returns it. */
dsh_git_snapshot *dsh_git_scanned(dsh_git_snapshot *scan);
/* After a conflict: the lines of its first few files, with markers that carry these labels. */
const char *dsh_git_conflict_lines(dsh_git_store *store, const char *ours, const char *theirs);

/* These three read the disk, and start no git. They fail with errno set. */
/* The line in one of git's one-line files, which must not be a link. */
const char *dsh_git_note(dsh_op *op, const char *folder, const char *file);
/* The real path that such a file names: a .git, a commondir or a gitdir. */
const char *dsh_git_pointer(dsh_op *op, const char *folder, const char *file);
/* Where git would go from there. The file may be a link, and the path need not be real or exist. */
const char *dsh_git_named_path(dsh_op *op, const char *folder, const char *file);

static inline bool dsh_git_same(dsh_git_leaf a, dsh_git_leaf b)
{
    return a.mode == b.mode && (!a.mode || strcmp(a.id, b.id) == 0);
}

dsh_git_changes *dsh_changes_new(dsh_op *op);
void dsh_changes_add(dsh_git_changes *changes, const char *path, dsh_git_leaf before,
                     dsh_git_leaf after);
dsh_names *dsh_changes_paths(dsh_op *op, const dsh_git_changes *changes);

#endif
