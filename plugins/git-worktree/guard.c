/* Holds tools to the states, and tells the model of them. A session that has nothing to do with a
 * worktree costs one stat(2) a step. */
#include "engine.h"
#include "place.h"
#include "verbs.h"
#include <dsh/prompt.h>

#define HOLD_RULE "worktree:state"

/* How a session, or a call without one, stands to the records. The texts are its own. */
struct standing {
    char *id, *managed_root, *local_root; /* of the worktree that it is in */
    enum state state;
    bool is_owner;
    bool is_previewed; /* a preview is in its Local, or it is the source of one */
    bool is_source;
    char *handoff;
    char *fault;
};

static void standing_clear(struct standing *standing)
{
    g_free(standing->id);
    g_free(standing->managed_root);
    g_free(standing->local_root);
    g_free(standing->handoff);
    g_free(standing->fault);
}

static bool mentions(const struct engine *engine, const char *text)
{
    return engine->text.len && strstr(engine->text.ptr, text);
}

/* Returns whether the file has changed. */
static bool refresh(struct engine *engine)
{
    if (!dsh_file_changed(engine->registry_path, &engine->stamp) &&
        !dsh_error_is(&engine->fault, "io"))
        return false;
    g_clear_pointer(&engine->records, cJSON_Delete);
    dsh_buf_free(&engine->text);
    engine->fault = (dsh_error){0};
    registry_read(engine->registry_path, &engine->text, &engine->fault);
    return true;
}

/* Recovery and expiry wait for the first step, so that starting the row reads nothing. */
static void tend_if_needed(struct engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    bool has_changed = refresh(engine);
    bool is_unsettled = mentions(engine, "\"journal\"") || mentions(engine, "\"transient\"");
    bool expires = has_changed && mentions(engine, "\"expires_at\"");

    pthread_mutex_unlock(&engine->lock);
    if (has_changed && is_unsettled)
        engine_tend(engine, engine->ctx->stopping, 0, false);
    if (expires)
        engine_start_keeper(engine);
}

static bool lies_in_local(const cJSON *record, const char *path)
{
    const char *local = json_text(record, "local_root"), *top = json_text(record, "local_git_root");

    if (!dsh_path_within(path, top) ||
        !(dsh_path_within(path, local) || dsh_path_within(local, path)))
        return false;
    g_autofree char *nearest = dsh_git_top(path);

    return dsh_same(nearest, top);
}

static void read_records(const cJSON *records, const char *session, const char *path,
                         struct standing *standing)
{
    const cJSON *here = NULL, *handed = NULL;

    DSH_JSON_EACH(record, records) {
        bool is_source = dsh_same(json_text(record, "source_session_id"), session) &&
                         !dsh_json_get(record, "delegation_depth");

        if (dsh_same(json_text(record, "owner_session_id"), session) ||
            dsh_path_within(path, json_text(record, "managed_git_root")))
            here = record;
        if (record_holds_slot(record) && (is_source || lies_in_local(record, path)))
            standing->is_previewed = true;
        if (is_source && !dsh_json_get(record, "proof") && !state_is_closed(state_of(record)))
            handed = record;
        standing->is_source |= is_source;
    }
    if (handed)
        standing->handoff = g_strdup_printf(
            "Worktree %s belongs to session %s. Stop editing; ask the user to open it.",
            json_text(handed, "checkout_id"), json_text(handed, "owner_session_id"));
    if (!here)
        return;
    standing->id = g_strdup(json_text(here, "checkout_id"));
    standing->managed_root = g_strdup(json_text(here, "managed_root"));
    standing->local_root = g_strdup(json_text(here, "local_root"));
    standing->state = state_of(here);
    standing->is_owner = dsh_same(json_text(here, "owner_session_id"), session);
}

/* Without the records, only the repository can tell whether it may hold a preview. */
static bool has_receipt(const struct engine *engine, const char *path)
{
    const dsh_git_v1 *git = engine->ctx->service(engine->ctx, DSH_GIT_V1);
    g_autofree char *top = dsh_git_top(path);
    dsh_error ignored;
    DSH_OP(op, engine->ctx, engine->ctx->stopping, &ignored);

    if (!top)
        return false;
    const char *found = dsh_git_line(dsh_git_run(
        git->at(git, op, top), DSH_LIST("for-each-ref", "refs/dshc/worktrees/*/" RECEIPT_REF)));

    return !found || *found;
}

static struct standing look_up(struct engine *engine, dsh_session *session, const char *path)
{
    struct standing standing = {0};

    tend_if_needed(engine);
    DSH_LOCK(&engine->lock);

    refresh(engine);
    if (!engine->records && !*engine->fault.code)
        engine->records = registry_parse(engine->registry_path, engine->text.str, &engine->fault);
    bool is_named = strstr(path, WORKTREE_SUFFIX) || (session && mentions(engine, session->id));

    if (!engine->records && (is_named || has_receipt(engine, path)))
        standing.fault = g_strdup(engine->fault.message);
    else if (is_named || mentions(engine, "\"receipt\""))
        read_records(engine->records, session ? session->id : NULL, path, &standing);
    return standing;
}

#define STANDING(name, engine, session, path) \
    DSH_CLEANUP(standing_clear) struct standing name = look_up(engine, session, path)

/* Why nothing may be written; NULL if it may. */
static const char *find_hold(const struct standing *standing)
{
    if (standing->id && !state_lets_tools_write(standing->state))
        return state_instruction(standing->state);
    return standing->is_previewed ? state_instruction(STATE_PREVIEW) : standing->fault;
}

static bool may_write(const dsh_tool *tool)
{
    return tool->risk != DSH_RISK_READ && !tools_include(tool);
}

static void guard_call(void *engine, dsh_call *call)
{
    if (!may_write(call->tool))
        return;
    STANDING(standing, engine, call->session, call->root);
    const char *hold = find_hold(&standing);

    if (hold)
        dsh_call_decide(call, DSH_DENY, HOLD_RULE, "'%s' is denied. %s", call->tool->name, hold);
}

/* A space may have a worktree, or a Local, somewhere below its root. */
static int guard_file(void *engine, dsh_call *call, const char *resource, bool claimed,
                      dsh_error *err)
{
    if (!claimed || !may_write(call->tool) || !g_str_has_prefix(resource, "file:/"))
        return 0;
    STANDING(standing, engine, NULL, resource + strlen("file:"));
    const char *hold = find_hold(&standing);

    return hold ? dsh_fail(err, HOLD_RULE, "'%s' is denied. %s", call->tool->name, hold) : 0;
}

/* A review ends when the work changes. Looking afterwards lets a command that only reads run. */
static void resume_if_edited(void *data, dsh_call *call)
{
    struct engine *engine = data;

    if (!may_write(call->tool) || call->tool->risk == DSH_RISK_UNDECLARED)
        return;
    STANDING(standing, engine, call->session, call->root);

    if (!standing.id || standing.state != STATE_READY)
        return;
    dsh_error err;
    TASK(task, engine->ctx, engine->ctx->stopping, &err);

    task.id = standing.id;
    if (task_reload(&task) < 0 || task_lock(&task, task_text(&task, "git_common_dir"), -1) < 0 ||
        task_reload(&task) < 0 || state_of(task.record) != STATE_READY ||
        task_open_isolated(&task) < 0)
        return;
    const dsh_git_snapshot *isolated =
        dsh_git_scanned(task.isolated->scan(task.isolated, task.store));

    if (isolated)
        review_require_current(&task, isolated);
}

bool guard_is_owner(struct engine *engine, dsh_session *session)
{
    STANDING(standing, engine, session, session ? session->root(session) : "/");

    return standing.is_owner;
}

static bool offers(void *engine, dsh_session *session, const dsh_tool *tool)
{
    if (!tools_include(tool) || !session)
        return true;
    STANDING(standing, engine, session, session->root(session));
    g_autofree char *top = standing.id ? NULL : dsh_git_top(session->root(session));

    return tools_fit(tool, standing.is_owner, top);
}

static void write_context(void *engine, dsh_session *session, dsh_buf *text)
{
    STANDING(standing, engine, session, session->root(session));
    const char *hold = find_hold(&standing);

    if (standing.id) {
        dsh_buf_printf(text, "Edit only in %s, never in %s.", standing.managed_root,
                       standing.local_root);
        if (hold || standing.is_owner)
            dsh_buf_printf(text, " %s", hold ?: state_instruction(standing.state));
    } else if (hold || standing.handoff) {
        dsh_buf_puts(text, hold ?: standing.handoff);
    } else if (standing.is_source) {
        dsh_buf_puts(text, "You are in the Local checkout; no worktree is active.");
    }
}

static int veto_move(void *engine, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    STANDING(standing, engine, call->session, call->cwd);

    if (standing.fault)
        return dsh_fail(err, "registry_corrupt", "%s", standing.fault);
    if (standing.is_owner)
        return dsh_fail(err, "operation_not_allowed",
                        "this session belongs to worktree %.8s, and cannot change its space; start "
                        "a new session there",
                        standing.id);
    return 0;
}

/* An undo writes files, so what holds the tools holds it too. */
static int veto_undo(void *engine, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    STANDING(standing, engine, call->session, call->cwd);

    if (!find_hold(&standing))
        return 0;
    if (standing.fault)
        return dsh_fail(err, "registry_corrupt", "%s", standing.fault);
    if (!standing.id || state_lets_tools_write(standing.state))
        return dsh_fail(err, "operation_not_allowed",
                        "Local holds a worktree's preview, which an undo would mix with; run `dshc "
                        "worktree finalize` or `dshc worktree rollback` first");
    return dsh_fail(err, "operation_not_allowed",
                    "the work of worktree %.8s has gone to Local, where undo cannot follow; %s",
                    standing.id,
                    standing.state == STATE_PREVIEW ? "run `dshc worktree rollback` first"
                                                    : "see `dshc worktree status`");
}

/* The sessions of the worktrees that a user has started from a folder, as a set. */
static GHashTable *owners_from(struct engine *engine, const char *folder)
{
    GHashTable *owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    STANDING(standing, engine, NULL, folder); /* reads the records */
    DSH_LOCK(&engine->lock);

    DSH_JSON_EACH(record, engine->records)
        if (dsh_same(json_text(record, "local_root"), folder) &&
            !dsh_json_get(record, "delegation_depth"))
            g_hash_table_add(owners, g_strdup(json_text(record, "owner_session_id")));
    return owners;
}

/* A worktree's session has a folder of its own, so Local's newest may be an unrelated,
 * older one. */
static int veto_newest(void *data, dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                       dsh_error *err)
{
    struct engine *engine = data;
    const dsh_sessions_v1 *sessions = engine->ctx->service(engine->ctx, DSH_SESSIONS_V1);
    g_autoptr(GHashTable) owners = owners_from(engine, call->cwd);
    DSH_BUF(local);
    DSH_BUF(all);

    if (!g_hash_table_size(owners))
        return 0;
    sessions->newest(sessions, call->cwd, &local);
    sessions->list(sessions, &all);
    for (dsh_json_walk each = {.rest = all.str}; dsh_json_next(&each);) {
        g_autofree char *id = dsh_json_unquote(dsh_json_member(each.value, "id"));

        if (dsh_same(id, local.ptr))
            break;
        if (g_hash_table_contains(owners, id))
            return dsh_fail(err, DSH_E_USAGE,
                            "the newest work from this folder was done in a worktree; add "
                            "--session %.8s for that%s%.8s%s",
                            id, local.len ? ", or --session " : "", local.ptr,
                            local.len ? " for the last work in the folder itself" : "");
    }
    return 0;
}

static const dsh_command_v1 vetoes[] = {
    {.name = "space-check worktree",
     .summary = "Keep a worktree's session in its worktree",
     .flags = DSH_COMMAND_HIDDEN | DSH_COMMAND_NEEDS_SESSION,
     .run = veto_move},
    {.name = "undo-check worktree",
     .summary = "Refuse an undo where a preview or a delivery holds the files",
     .flags = DSH_COMMAND_HIDDEN | DSH_COMMAND_NEEDS_SESSION,
     .run = veto_undo},
    {.name = "newest-check worktree",
     .summary = "Refuse to guess a session where a worktree's is newer than the folder's own",
     .flags = DSH_COMMAND_HIDDEN,
     .run = veto_newest},
};

int guard_add(struct engine *engine, dsh_error *err)
{
    static const dsh_tool_hooks hooks = {.offers = offers,
                                         .guard = guard_call,
                                         .check_resource = guard_file,
                                         .outcome = resume_if_edited};
    static const dsh_prompt_part_v1 context = {write_context};
    dsh_ctx *ctx = engine->ctx;

    if (ctx->add_hook(ctx, DSH_PROMPT_CONTEXT_V1, "worktree", &context, engine, err) < 0 ||
        dsh_ctx_add_commands(ctx, vetoes, G_N_ELEMENTS(vetoes), engine, err) < 0)
        return -1;
    return dsh_ctx_add_tool_hooks(ctx, &hooks, engine, err);
}
