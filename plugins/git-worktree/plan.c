#include "plan.h"

#define DETACHED_WAY_OUT \
    "undo that and try again, or keep Local as it is with `dshc worktree recover --abandon`"

/* Turns a conflict into the refusal that it means here. Other failures stay as they are. */
static int refuse(dsh_git_store *store, const char *code, const char *what, const char *way_out)
{
    const dsh_error *err = store->op->err;

    if (!dsh_error_is(err, DSH_GIT_E_CONFLICT))
        return -1;
    return dsh_op_fail(store->op, code, "%s: %s; %s", what,
                       dsh_op_copy(store->op, dsh_str_of(err->message)), way_out);
}

/* Fails as a conflict does, with the paths that differ. */
static int require_equal(dsh_git_store *store, const char *expected, const char *actual)
{
    const dsh_git_changes *changes = store->diff(store, expected, actual);

    if (!changes || !changes->len)
        return changes ? 0 : -1;
    return dsh_op_fail(store->op, DSH_GIT_E_CONFLICT, "%s",
                       dsh_names_line(store->op, dsh_changes_paths(store->op, changes)));
}

int plan_preview(dsh_git_store *store, const char *base, dsh_git_layers local, const char *isolated,
                 struct plan *plan)
{
    *plan = (struct plan){local, store->merge(store, base, local.files, isolated), NULL};
    if (!plan->merged)
        return -1;
    plan->touched = store->diff(store, local.files, plan->merged);
    return plan->touched ? 0 : -1;
}

/* The files in which `files` does not simply have the preview; none if it has. */
static dsh_git_changes *find_overlaps(dsh_git_store *store, const char *without, const char *with,
                                      const char *files, bool for_commit)
{
    dsh_git_changes *overlaps = dsh_changes_new(store->op);
    const char *probe = store->merge(store, with, files, without);

    if (probe && for_commit && (probe = store->merge(store, without, files, with)))
        return store->diff(store, files, probe);
    if (probe || !dsh_error_is(store->op->err, DSH_GIT_E_CONFLICT))
        return probe ? overlaps : NULL;
    DSH_EACH(path, store->conflicts)
        dsh_changes_add(overlaps, *path, (dsh_git_leaf){0}, (dsh_git_leaf){0});
    return overlaps;
}

/* A conflict hides what else differs, so this goes on until it finds nothing new. */
const char *plan_touch_up(dsh_git_store *store, const struct plan *plan, const char *files,
                          bool for_commit)
{
    const char *with = plan->merged, *before = NULL;

    while (with && !dsh_same(with, before)) {
        before = with;
        with = store->take(store, with, files,
                           find_overlaps(store, plan->local.files, with, files, for_commit));
    }
    return with;
}

int plan_amend(dsh_git_store *store, struct plan *plan, const char *touched_up, dsh_git_layers *now)
{
    const dsh_git_changes *touch_ups = store->diff(store, plan->merged, touched_up);
    dsh_git_changes *staged = dsh_changes_new(store->op);
    dsh_git_leaf indexed;

    if (!touch_ups)
        return -1;
    DSH_EACH(change, touch_ups) {
        if (store->find(store, now->index, change->path, &indexed) < 0)
            return -1;
        if (dsh_git_same(indexed, change->before))
            DSH_PUSH(staged, *change);
    }
    now->index = store->patch(store, now->index, staged);
    plan->merged = touched_up;
    plan->touched = store->diff(store, plan->local.files, touched_up);
    return now->index && plan->touched ? 0 : -1;
}

/* The two sides of the preview, as they would be had it been made on a later commit. Only the
 * touched paths are carried over: what became of the user's other work is no reason to refuse. */
static int carry_over(dsh_git_store *store, const struct plan *plan, const char *head,
                      const char **without, const char **with)
{
    const char *before = store->take(store, plan->local.head, plan->local.files, plan->touched);
    const char *after = store->patch(store, before, plan->touched);

    *without = after ? store->merge(store, plan->local.head, head, before) : NULL;
    if (!*without ||
        require_equal(store, *without, store->merge(store, after, *without, before)) < 0)
        return -1;
    *with = store->merge(store, before, *without, after);
    return *with ? 0 : -1;
}

static dsh_git_changes *staged_since(dsh_git_store *store, const struct plan *plan,
                                     const char *index)
{
    const char *then = plan->local.index;

    return store->diff(store, then, store->take(store, then, index, plan->touched));
}

int plan_rollback(dsh_git_store *store, const struct plan *plan, dsh_git_layers now,
                  dsh_git_layers *next)
{
    const char *without = plan->local.files, *with = plan->merged;

    if (!dsh_same(now.head, plan->local.head) &&
        carry_over(store, plan, now.head, &without, &with) < 0)
        return refuse(store, "preview_modified", "a new commit holds or overlaps the preview of",
                      DETACHED_WAY_OUT);
    *next = (dsh_git_layers){now.head, NULL, store->merge(store, with, now.files, without)};
    if (!next->files)
        return refuse(store, "preview_modified", "edits in Local overlap the preview of",
                      DETACHED_WAY_OUT);
    const dsh_git_changes *staged = staged_since(store, plan, now.index);
    const char *unstaged = store->merge(store, with, store->patch(store, with, staged), without);

    next->index = unstaged ? store->take(store, now.index, unstaged, staged) : NULL;
    if (!next->index)
        return refuse(store, "preview_modified", "staged changes overlap the preview of",
                      DETACHED_WAY_OUT);
    return 0;
}

int plan_commit(dsh_git_store *store, const struct plan *plan, dsh_git_layers now,
                dsh_git_layers *next)
{
    const char *without = plan->local.files, *with = plan->merged;

    if (!store->merge(store, with, now.files, without) ||
        require_equal(store, now.files, store->merge(store, without, now.files, with)) < 0)
        return refuse(store, "preview_modified", "Local has changed or undone the preview of",
                      DETACHED_WAY_OUT);
    *next = (dsh_git_layers){store->merge(store, without, now.head, with), NULL, now.files};
    next->index = store->merge(store, now.head, next->head, now.index);
    if (!next->index)
        return refuse(store, "commit_isolation_conflict",
                      "the task cannot be committed apart from Local's own changes to",
                      "commit or unstage those first");
    return 0;
}
