/* The algebra of delivery: from trees to trees. Nothing here touches a file, an index or a ref. */
#ifndef WORKTREE_PLAN_H
#define WORKTREE_PLAN_H

#include <dshlib/git.h>

struct plan {
    dsh_git_layers local;     /* Local before the preview */
    const char *merged;       /* its files with the task in them */
    dsh_git_changes *touched; /* from `local.files` to `merged` */
};

/* Code: apply_conflict. */
int plan_preview(dsh_git_store *store, const char *base, dsh_git_layers local, const char *isolated,
                 struct plan *plan);
/* Local's layers without the preview, and with all that the user has done since.
 * Code: preview_modified. */
int plan_rollback(dsh_git_store *store, const struct plan *plan, dsh_git_layers now,
                  dsh_git_layers *next);
/* Local's layers with the task committed. Codes: preview_modified, commit_isolation_conflict. */
int plan_commit(dsh_git_store *store, const struct plan *plan, dsh_git_layers now,
                dsh_git_layers *next);

#endif
