#include "scope.h"

static bool is_caller(const struct task *task, const cJSON *record, const char *key)
{
    return task->session && dsh_same(json_text(record, key), task->session->id);
}

bool scope_is_superseded(const struct task *task, const cJSON *record)
{
    return registry_newest(task->records, "predecessor_checkout_id",
                           json_text(record, "checkout_id"));
}

/* The worktree that the caller stands in, even if its folder is gone. */
static const cJSON *find_here(const struct task *task)
{
    const cJSON *here = NULL;

    DSH_JSON_EACH(record, task->records)
        if (dsh_path_within(task->cwd, json_text(record, "managed_git_root")))
            here = record;
    return here;
}

/* The top of the Local checkout that the caller stands in, or that its worktree belongs to. */
static const char *find_project(struct task *task)
{
    const cJSON *here = find_here(task);

    return here ? json_text(here, "local_git_root")
                : dsh_op_own(task->op, dsh_git_top(task->cwd), g_free);
}

static GPtrArray *new_list(struct task *task)
{
    return dsh_op_own(task->op, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *scope_visible(struct task *task)
{
    const char *project = find_project(task);
    GPtrArray *visible = new_list(task);

    DSH_JSON_EACH(record, task->records)
        if (dsh_same(json_text(record, "local_git_root"), project) &&
            (!task->session || is_caller(task, record, "owner_session_id") ||
             is_caller(task, record, "source_session_id")))
            g_ptr_array_add(visible, (cJSON *)record);
    return visible;
}

static bool owner_has_begun(struct task *task, const cJSON *record)
{
    const dsh_sessions_v1 *sessions = task->op->ctx->service(task->op->ctx, DSH_SESSIONS_V1);
    dsh_error why = {0};
    g_autoptr(dsh_session) owner =
        sessions->open(sessions, json_text(record, "owner_session_id"), false, &why);

    if (!owner)
        return !dsh_error_is(&why, "session_not_found");
    return owner->next_seq(owner) > owner->latest(owner, DSH_EVENT_SESSION_PROJECT, NULL) + 1;
}

bool scope_may_act(struct task *task, const cJSON *record, enum verb verb)
{
    if (!task->session || is_caller(task, record, "owner_session_id"))
        return true;
    if (!is_caller(task, record, "source_session_id"))
        return false;
    /* Nobody types in a subagent's session, so the user acts on its worktree from the parent's. */
    if (verb == VERB_STATUS || (task->invocation && dsh_json_get(record, "delegation_depth")))
        return true;
    return (verb == VERB_DISCARD || verb == VERB_REMOVE) && !owner_has_begun(task, record);
}

static int refuse_choice(struct task *task, const GPtrArray *records)
{
    dsh_names *choices = dsh_op_names(task->op);

    for (size_t i = 0; i < records->len; i++)
        dsh_names_add(choices, dsh_op_printf(task->op, "%.8s (%s)",
                                             json_text(records->pdata[i], "checkout_id"),
                                             state_name(state_of(records->pdata[i]))));
    return task_fail(task, "target_unselected",
                     "more than one worktree fits; add one of these ids: %s",
                     dsh_names_line(task->op, choices));
}

static int select_named(struct task *task, const char *prefix)
{
    g_autofree char *lower = g_ascii_strdown(prefix, -1);
    GPtrArray *named = new_list(task);

    DSH_JSON_EACH(record, task->records)
        if (g_str_has_prefix(json_text(record, "checkout_id"), lower))
            g_ptr_array_add(named, (cJSON *)record);
    if (!named->len)
        return task_fail(task, "checkout_missing",
                         "no worktree has the id '%s'; see `dshc worktree list`", prefix);
    task->record = named->pdata[0];
    return named->len > 1 ? refuse_choice(task, named) : 0;
}

static int select_fitting(struct task *task, enum verb verb)
{
    const GPtrArray *visible = scope_visible(task);
    GPtrArray *fitting = new_list(task), *open = new_list(task);

    if (!find_project(task))
        return task_fail(task, "project_not_found",
                         "%s is in no git checkout; go to the project first", task->cwd);
    if (!visible->len)
        return task_fail(task, "target_unselected",
                         "there is no worktree here; start one with `dshc run --worktree TASK`");
    for (size_t i = 0; i < visible->len; i++) {
        cJSON *record = visible->pdata[i];

        if (!state_is_closed(state_of(record)))
            g_ptr_array_add(open, record);
        if (verb == VERB_RECOVER ? verb_is_offered(verb, state_of(record))
                                 : verb != VERB_STATUS && verb_is_allowed(verb, record) &&
                                       !scope_is_superseded(task, record))
            g_ptr_array_add(fitting, record);
    }
    const GPtrArray *best = fitting->len ? fitting : open;

    task->record = best->len ? best->pdata[0] : visible->pdata[visible->len - 1];
    return best->len > 1 ? refuse_choice(task, best) : 0;
}

static int check_standing(struct task *task, enum verb verb)
{
    const char *local = task_text(task, "local_git_root");

    if (!scope_may_act(task, task->record, verb))
        return task_fail(task, "not_owner",
                         "worktree %.8s belongs to session %.8s; act on it there, or in a shell",
                         task->id, task_text(task, "owner_session_id"));
    if (is_caller(task, task->record, "owner_session_id") &&
        !dsh_same(task->cwd, task_text(task, "managed_root")))
        return task_fail(task, "project_mismatch",
                         "the session works in %s, which is not its worktree; use `dshc worktree` "
                         "in a shell",
                         task->cwd);
    if (!dsh_same(find_project(task), local) && g_file_test(local, G_FILE_TEST_EXISTS))
        return task_fail(task, "project_mismatch",
                         "worktree %.8s belongs to another project; run this there", task->id);
    return 0;
}

int scope_select(struct task *task, enum verb verb)
{
    const char *prefix = dsh_json_string(task->args, "id", NULL);

    task->record = task->session
                       ? registry_newest(task->records, "owner_session_id", task->session->id)
                       : NULL;
    task->record = task->record ?: (cJSON *)find_here(task);
    if (prefix ? select_named(task, prefix) : !task->record ? select_fitting(task, verb) : 0)
        return -1;
    task->id = task_text(task, "checkout_id");
    return check_standing(task, verb);
}
