/* The algebra of delivery: from trees to trees. Nothing here touches a file, an index or a ref. */
#ifndef WORKTREE_PLAN_H
#define WORKTREE_PLAN_H

#include <dshlib/git.h>

struct plan {
    dsh_git_layers local;     /* Local before the preview */
    const char *merged;       /* its files with the task in them */
    dsh_git_changes *touched; /* from `local.files` to `merged` */
};

/* Code: DSH_GIT_E_CONFLICT. */
int plan_preview(dsh_git_store *store, const char *base, dsh_git_layers local, const char *isolated,
                 struct plan *plan);
/* The preview with its touch-ups: each file in which the user has since edited previewed lines is
 * taken whole from `files`. For a commit, so is one in which a previewed change is undone. */
const char *plan_touch_up(dsh_git_store *store, const struct plan *plan, const char *files,
                          bool for_commit);
/* Makes the plan as it would be had `touched_up` been previewed, and staged wherever the preview
 * is. */
int plan_amend(dsh_git_store *store, struct plan *plan, const char *touched_up,
               dsh_git_layers *now);
/* Local's layers without the preview, and with all that the user has done since.
 * Code: preview_modified. */
int plan_rollback(dsh_git_store *store, const struct plan *plan, dsh_git_layers now,
                  dsh_git_layers *next);
/* Local's layers with the task committed. Codes: preview_modified, commit_isolation_conflict. */
int plan_commit(dsh_git_store *store, const struct plan *plan, dsh_git_layers now,
                dsh_git_layers *next);

#endif
