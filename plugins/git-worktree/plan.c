#include "plan.h"

#define DETACHED_WAY_OUT \
    "undo that and try again, or keep Local as it is with `dshc worktree recover --abandon`"

/* Turns a conflict into the refusal that it means here. Other failures stay as they are. */
static int refuse(const struct store *store, const char *code, const char *what,
                  const char *way_out)
{
    const dsh_error *err = store->job->err;

    if (!dsh_error_is(err, TREE_CONFLICT))
        return -1;
    return job_fail(store->job, code, "%s: %s; %s", what,
                    job_copy(store->job, dsh_str_of(err->message)), way_out);
}

/* Fails as a conflict does, with the paths that differ. */
static int require_equal(struct store *store, const char *expected, const char *actual)
{
    const GArray *changes = tree_diff(store, expected, actual);

    if (!changes || !changes->len)
        return changes ? 0 : -1;
    return job_fail(store->job, TREE_CONFLICT, "%s",
                    job_names(store->job, changes_paths(store->job, changes)));
}

int plan_preview(struct store *store, const char *base, struct layers local, const char *isolated,
                 struct plan *plan)
{
    *plan = (struct plan){local, tree_merge(store, base, local.files, isolated), NULL};
    if (!plan->merged)
        return refuse(store, "apply_conflict", "Local and the task both changed",
                      "undo the change in Local, or commit it and have the task rebased on it");
    plan->touched = tree_diff(store, local.files, plan->merged);
    return plan->touched ? 0 : -1;
}

/* The two sides of the preview, as they would be had it been made on a later commit. Only the
 * touched paths are carried over: what became of the user's other work is no reason to refuse. */
static int carry_over(struct store *store, const struct plan *plan, const char *head,
                      const char **without, const char **with)
{
    const char *before = tree_take(store, plan->local.head, plan->local.files, plan->touched);
    const char *after = tree_patch(store, before, plan->touched);

    *without = after ? tree_merge(store, plan->local.head, head, before) : NULL;
    if (!*without || require_equal(store, *without, tree_merge(store, after, *without, before)) < 0)
        return -1;
    *with = tree_merge(store, before, *without, after);
    return *with ? 0 : -1;
}

static GArray *staged_since(struct store *store, const struct plan *plan, const char *index)
{
    const char *then = plan->local.index;

    return tree_diff(store, then, tree_take(store, then, index, plan->touched));
}

int plan_rollback(struct store *store, const struct plan *plan, struct layers now,
                  struct layers *next)
{
    const char *without = plan->local.files, *with = plan->merged;

    if (!dsh_same(now.head, plan->local.head) &&
        carry_over(store, plan, now.head, &without, &with) < 0)
        return refuse(store, "preview_modified", "a new commit holds or overlaps the preview of",
                      DETACHED_WAY_OUT);
    *next = (struct layers){now.head, NULL, tree_merge(store, with, now.files, without)};
    if (!next->files)
        return refuse(store, "preview_modified", "edits in Local overlap the preview of",
                      DETACHED_WAY_OUT);
    const GArray *staged = staged_since(store, plan, now.index);
    const char *unstaged = tree_merge(store, with, tree_patch(store, with, staged), without);

    next->index = unstaged ? tree_take(store, now.index, unstaged, staged) : NULL;
    if (!next->index)
        return refuse(store, "preview_modified", "staged changes overlap the preview of",
                      DETACHED_WAY_OUT);
    return 0;
}

int plan_commit(struct store *store, const struct plan *plan, struct layers now,
                struct layers *next)
{
    const char *without = plan->local.files, *with = plan->merged;

    if (!tree_merge(store, with, now.files, without) ||
        require_equal(store, now.files, tree_merge(store, without, now.files, with)) < 0)
        return refuse(store, "preview_modified", "Local has changed or undone the preview of",
                      DETACHED_WAY_OUT);
    *next = (struct layers){tree_merge(store, without, now.head, with), NULL, now.files};
    next->index = tree_merge(store, now.head, next->head, now.index);
    if (!next->index)
        return refuse(store, "commit_isolation_conflict",
                      "the task cannot be committed apart from Local's own changes to",
                      "commit or unstage those first");
    return 0;
}
