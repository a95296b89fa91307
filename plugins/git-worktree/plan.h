/* The algebra of delivery: from trees to trees. Nothing here touches a file, an index or a ref. */
#ifndef WORKTREE_PLAN_H
#define WORKTREE_PLAN_H

#include "tree.h"

/* The three layers of a checkout. */
struct layers {
    const char *head, *index, *files;
};

struct plan {
    struct layers local; /* Local before the preview */
    const char *merged;  /* its files with the task in them */
    GArray *touched;     /* from `local.files` to `merged` */
};

/* Code: apply_conflict. */
int plan_preview(struct store *store, const char *base, struct layers local, const char *isolated,
                 struct plan *plan);
/* Local's layers without the preview, and with all that the user has done since.
 * Code: preview_modified. */
int plan_rollback(struct store *store, const struct plan *plan, struct layers now,
                  struct layers *next);
/* Local's layers with the task committed. Codes: preview_modified, commit_isolation_conflict. */
int plan_commit(struct store *store, const struct plan *plan, struct layers now,
                struct layers *next);

#endif
