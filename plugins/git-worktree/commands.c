/* The user's verbs: `dshc worktree VERB` in a shell, and `/worktree VERB` in a session. */
#include "engine.h"
#include "verbs.h"

#define RETENTIONS "cleanup", "retain_24h", "retain_3d", "retain_manual"

#define FLAG(name, text) "\"" name "\": {\"type\": \"boolean\", \"description\": \"" text "\"}"
#define SESSION \
    DSH_JSON("session": {"type": "string", "minLength": 1, "maxLength": 36, \
    "description": "Act with this session's rights, and not as the user of the project"})
#define TARGET \
    SESSION "," DSH_JSON( \
    "id": {"type": "string", "minLength": 1, "maxLength": 20000, \
        "description": "The worktree's id, or its start; not needed when only one fits"}, \
    "revision": {"type": "integer", "minimum": 1, \
        "description": "Refuse unless the record has this revision"}, \
    "review_id": {"type": "string", "maxLength": 36, \
        "description": "Refuse unless this is the present review"})
#define MESSAGE \
    DSH_JSON("message": {"type": "string", "maxLength": 20000, \
    "description": "The commit message"})
#define CONFIRM                                                                                  \
    FLAG("confirm", "Go on although the task changes hooks or git attributes; finish then runs " \
                    "the hooks outside the sandbox")
#define FORCE FLAG("force", "Go on although work is undelivered; it is kept in the salvage folder")
#define RETENTION \
    DSH_JSON("retention": {"type": "string", \
    "enum": ["cleanup", "retain_24h", "retain_3d", "retain_manual"], \
    "description": "How long to keep the worktree's folder after delivery"})
#define TOUCH_UPS \
    DSH_JSON("touch_ups": {"type": "string", "maxLength": 64, \
    "description": "Commit your edits of the previewed lines too; the status gives their id"})
#define DELIVERY                        \
    MESSAGE "," RETENTION "," TOUCH_UPS \
            "," FLAG("no_verify", "Skip the pre-commit and commit-msg hooks")

#define FILES                                                                       \
    FLAG("all", "List every file as it is now, past the limits and after a review") \
    "," DSH_JSON("path": {"type": "string", "description": "Only this file, with its whole patch"})
#define OWNER \
    DSH_JSON("owner": {"type": "string", \
    "pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", \
    "description": "The id to give the new session"})
#define TERMS \
    DSH_JSON("terms": {"type": "array", "maxItems": 3, "items": {"type": "string"}, \
    "description": "A review id and a revision, a retention, or all three"})
#define REQUEST \
    DSH_JSON("generation": {"type": "string", "maxLength": 64, \
        "description": "Refuse unless the status still gives this generation"}, \
    "request_id": {"type": "string", "minLength": 1, "maxLength": 200, \
        "description": "Makes the request safe to send again"})

#define ARGS(properties) DSH_ARGS((), properties)
#define ID DSH_LIST("id")
#define WITH_MESSAGE DSH_LIST("m=message")

static bool looks_like_id(const char *word)
{
    return strlen(word) >= 8 && !word[strspn(word, "0123456789abcdefABCDEF-")];
}

static int place_term(struct task *task, const char *term)
{
    dsh_op *op = task->op;
    gint64 revision;

    if (dsh_list_has(DSH_LIST(RETENTIONS), term))
        json_set(op, task->args, "retention", "%s", term);
    else if (g_uuid_string_is_valid(term))
        json_set(op, task->args, "review_id", "%s", term);
    else if (g_ascii_string_to_signed(term, 10, 1, INT32_MAX, &revision, NULL))
        json_set(op, task->args, "revision", "%ld", revision);
    else
        return task_fail(task, DSH_E_USAGE,
                         "'%s' is no review id, revision or retention; a message goes after -m",
                         term);
    return 0;
}

/* The id may be left out, so a first word that is not one belongs to what follows it. */
static int sort_words(struct task *task, enum verb verb)
{
    dsh_op *op = task->op;
    const char *first = dsh_json_string(task->args, "id", NULL);
    const char *rest = dsh_json_string(task->args, "message", NULL);
    const cJSON *terms = dsh_json_get(task->args, "terms");
    const char *second = terms && terms->child ? terms->child->valuestring : "";
    bool takes_terms = verb == VERB_FINALIZE || verb == VERB_RETAIN;

    if (first && (verb == VERB_FINISH || verb == VERB_CHECKPOINT) && !looks_like_id(first)) {
        json_set(op, task->args, "message", "%s",
                 rest ? dsh_op_printf(op, "%s %s", first, rest) : first);
        json_drop(op, task->args, "id");
    }
    if (first && takes_terms &&
        (dsh_list_has(DSH_LIST(RETENTIONS), first) ||
         (g_uuid_string_is_valid(first) && *second && !second[strspn(second, G_CSET_DIGITS)]))) {
        place_term(task, first);
        json_drop(op, task->args, "id");
    }
    DSH_JSON_EACH(term, terms)
        if (place_term(task, term->valuestring) < 0)
            return -1;
    return 0;
}

struct binding {
    struct engine *engine;
    enum verb verb;
};

static int run_verb(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct binding *binding = data;
    dsh_ctx *ctx = binding->engine->ctx;
    const dsh_sessions_v1 *sessions = ctx->service(ctx, DSH_SESSIONS_V1);
    TASK(task, ctx, call->cancel, err);

    task.args = dsh_op_json(task.op, dsh_json_tree(call->args));
    const char *as = dsh_json_string(task.args, "session", NULL);
    g_autoptr(dsh_session) named = as ? sessions->open(sessions, as, false, err) : NULL;

    if ((as && !named) || sort_words(&task, binding->verb) < 0)
        return -1;
    task.invocation = call;
    task.session = named ?: call->session;
    task.cwd = task.session ? task.session->root(task.session) : call->cwd;
    if (task_flag(&task, "own") && !guard_is_owner(binding->engine, task.session))
        return dsh_fail(err, "target_unselected", "this session owns no worktree");
    return engine_perform(binding->engine, &task, binding->verb, result);
}

static void render_diff(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    diff_write(dsh_json_get(tree, "files"), text);
    dsh_buf_puts(text, json_text(tree, "message"));
}

static const dsh_command_v1 commands[VERB_COUNT] = {
    [VERB_CREATE] = {"worktree create",
                     "Make a worktree at Local's HEAD, with a session of its own",
                     ARGS(SESSION "," OWNER "," FLAG(
                         "subagent", "Make the new session a subagent of the calling one")),
                     .run = run_verb},
    [VERB_LIST] = {"worktree list", "List this project's worktrees",
                   ARGS(SESSION "," FLAG("all", "Closed ones too")), .run = run_verb},
    [VERB_STATUS] = {"worktree status", "Show a worktree's state and the next step",
                     ARGS(TARGET
                          "," FLAG("own", "Fail at once unless the session owns a worktree")),
                     ID, .run = run_verb},
    [VERB_DIFF] = {"worktree diff", "Show what the task has changed", ARGS(TARGET "," FILES), ID,
                   .render = render_diff, .run = run_verb},
    [VERB_READY] = {"worktree ready", "Mark the work as ready for review, in the agent's place",
                    ARGS(TARGET "," MESSAGE), ID, WITH_MESSAGE, .run = run_verb},
    [VERB_PREFLIGHT] = {"worktree preflight", "Say what a preview would do, and change nothing",
                        ARGS(TARGET), ID, .run = run_verb},
    [VERB_PREVIEW] = {"worktree preview", "Put the task's changes in Local, unstaged",
                      ARGS(TARGET "," CONFIRM), ID, .run = run_verb},
    [VERB_ROLLBACK] = {"worktree rollback", "Take the preview out of Local",
                       ARGS(TARGET
                            "," FLAG("resume", "Drop the review too, so that the work goes on")),
                       ID, .run = run_verb},
    [VERB_FINALIZE] = {"worktree finalize", "Accept the preview as one commit",
                       ARGS(TARGET "," DELIVERY "," TERMS), DSH_LIST("id", "terms"), WITH_MESSAGE,
                       .run = run_verb},
    [VERB_FINISH] = {"worktree finish", "Preview and accept in one step",
                     ARGS(TARGET "," DELIVERY "," CONFIRM), DSH_LIST("id", "message..."),
                     WITH_MESSAGE, .run = run_verb},
    [VERB_RESOLVE] =
        {"worktree resolve",
         "Bring Local's commits into the worktree, and have the agent resolve conflicts",
         ARGS(TARGET "," FLAG("no_agent", "Leave the conflict markers for you") "," FLAG(
             "yes", "In a shell, answer the agent's asks as `run --yes` does")),
         ID, .run = run_verb},
    [VERB_CHECKPOINT] = {"worktree checkpoint", "Commit the work so far in the worktree, and go on",
                         ARGS(TARGET "," MESSAGE "," REQUEST), DSH_LIST("id", "message..."),
                         WITH_MESSAGE, .run = run_verb},
    [VERB_CONTINUE] = {"worktree continue", "Drop the review, so that the work goes on",
                       ARGS(TARGET), ID, .run = run_verb},
    [VERB_NEXT] = {"worktree next", "Make a delivered worktree again, at Local's HEAD",
                   ARGS(TARGET), ID, .run = run_verb},
    [VERB_DISCARD] = {"worktree discard", "Take any preview back, and remove the worktree",
                      ARGS(TARGET "," FORCE), ID, .run = run_verb},
    [VERB_REMOVE] = {"worktree remove", "Discard a worktree; once it is closed, forget its record",
                     DSH_ARGS(("id"), TARGET "," FORCE), ID, .run = run_verb},
    [VERB_RETAIN] = {"worktree retain", "Say how long a delivered worktree is kept",
                     ARGS(TARGET "," RETENTION), DSH_LIST("id", "retention"), .run = run_verb},
    [VERB_CLEANUP] = {"worktree cleanup", "Remove a delivered worktree", ARGS(TARGET), ID,
                      .run = run_verb},
    [VERB_RECOVER] = {"worktree recover", "End an operation that was cut short",
                      ARGS(TARGET "," FLAG("abandon", "Give up, and leave all files as they are")),
                      ID, .run = run_verb},
};

int commands_add(struct engine *engine, dsh_error *err)
{
    struct binding *bindings = dsh_ctx_alloc(engine->ctx, VERB_COUNT * sizeof *bindings);

    for (enum verb verb = 0; verb < VERB_COUNT; verb++) {
        bindings[verb] = (struct binding){engine, verb};
        if (dsh_ctx_add_commands(engine->ctx, &commands[verb], 1, &bindings[verb], err) < 0)
            return -1;
    }
    return 0;
}
