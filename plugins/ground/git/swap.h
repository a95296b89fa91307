/* Changing files in a checkout by renames alone. */
#ifndef GIT_SWAP_H
#define GIT_SWAP_H

#include "snapshot.h"

struct swap {
    dsh_git_swap handle;
    dsh_git_checkout *checkout;
    const char *stage_path;
    GHashTable *folders[2]; /* the folders of each side, to their modes; 0 for the usual one */
};

static inline struct swap *swap_of(const dsh_git_swap *handle)
{
    return (struct swap *)handle;
}

/* An empty swap that can be checked, but not built. */
dsh_git_swap *swap_unstaged(dsh_git_checkout *checkout);
/* Its handle lacks the two functions of stage.c. */
dsh_git_swap *swap_open(dsh_git_checkout *checkout, const char *near, const char *id,
                        dsh_str journal);
void swap_add_folder(dsh_git_swap *swap, dsh_git_side side, const char *path, unsigned mode);
int swap_remove_stage(dsh_git_checkout *checkout, const char *near, const char *id);

/* stage.c */
int swap_build(dsh_git_swap *swap, dsh_git_snapshot *snapshot, const dsh_git_changes *changes,
               const char *target, const dsh_git_swap *undone, const char *undone_from);
int swap_adopt(dsh_git_swap *swap, const dsh_git_changes *changes);
int swap_check(dsh_git_checkout *checkout, dsh_git_snapshot *snapshot,
               const dsh_git_changes *changes);

#endif
