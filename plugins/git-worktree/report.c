#include "report.h"
#include "scope.h"
#include "verbs.h"

enum {
    STEPS_SHOWN = 3
};

#define DISCARD_QUESTION "Remove the worktree? Its undelivered work moves to the salvage folder."
#define ABANDON_QUESTION "Leave Local as it is, and give up taking the preview back?"

static const char *join_names(dsh_op *op, const cJSON *names)
{
    dsh_names *list = dsh_op_names(op);

    DSH_JSON_EACH(name, names)
        dsh_names_add(list, name->valuestring);
    return dsh_names_line(op, list);
}

/* The arguments name the revision, so that a card that has gone stale can do nothing. */
static cJSON *add_action(struct task *task, cJSON *actions, const cJSON *record, enum verb verb,
                         const char *label)
{
    DSH_BUF(json);

    dsh_jsonf(&json,
              "{'command':%s,'label':%s,'args':{'id':%s,'revision':%ld},'needs_message':false,"
              "'needs_confirmation':false}",
              dsh_op_printf(task->op, "worktree %s", verb_name(verb)), label,
              json_text(record, "checkout_id"), dsh_json_int(record, "revision", 0));
    cJSON *action = dsh_json_tree(json.str);

    cJSON_AddItemToArray(actions, action);
    return action;
}

static void ask_first(dsh_op *op, cJSON *action, const char *argument, const char *question)
{
    json_set(op, dsh_json_get(action, "args"), argument, "true");
    json_set(op, action, "needs_confirmation", "true");
    json_set(op, action, "confirmation", "%s", question);
}

/* A front end shows the action's `patch` with its question. */
static void offer_touch_ups(dsh_op *op, cJSON *action, const cJSON *touch_ups)
{
    json_set(op, action, "label", "'Accept with your touch-ups'");
    json_set(op, dsh_json_get(action, "args"), "touch_ups", "%s", json_text(touch_ups, "id"));
    json_set(op, action, "needs_confirmation", "true");
    json_set(op, action, "confirmation", "'Commit these touch-ups with the task?'");
    json_set(op, action, "patch", "%s", json_text(touch_ups, "patch"));
}

static void add_verb(struct task *task, cJSON *actions, const cJSON *record, enum verb verb)
{
    dsh_op *op = task->op;
    const cJSON *review = dsh_json_get(record, "review");
    const cJSON *sensitive = dsh_json_get(review, "sensitive_files");
    cJSON *action = add_action(task, actions, record, verb, verb_label(verb));
    cJSON *args = dsh_json_get(action, "args");

    if (verb == VERB_FINALIZE || verb == VERB_FINISH || verb == VERB_CHECKPOINT) {
        json_set(op, action, "needs_message", "true");
        json_set(op, action, "default_message", "%s",
                 json_text(review, "suggested_commit_message"));
    }
    if (verb == VERB_CHECKPOINT) {
        const char *generation = checkpoint_generation(task, record);

        json_set(op, args, "review_id", "%s", json_text(review, "review_id"));
        json_set(op, args, "generation", "%s", generation);
        json_set(op, args, "request_id", "%s", generation);
    }
    if ((verb == VERB_PREVIEW || verb == VERB_FINISH) && cJSON_GetArraySize(sensitive))
        ask_first(op, action, "confirm",
                  dsh_op_printf(
                      op,
                      "The task changes files that git or other programs run unasked: %s. Go on?",
                      join_names(op, sensitive)));
    if (verb == VERB_FINALIZE && dsh_json_get(record, "touch_ups"))
        offer_touch_ups(op, action, dsh_json_get(record, "touch_ups"));
    if (verb == VERB_DISCARD)
        ask_first(op, action, "force", DISCARD_QUESTION);
    if (verb == VERB_RETAIN)
        json_set(op, args, "retention", "'retain_manual'");
}

static cJSON *make_actions(struct task *task, const cJSON *record)
{
    enum state state = state_of(record);
    cJSON *actions = cJSON_CreateArray();
    /* A check has just found that a delivery would be refused. */
    bool is_refused =
        dsh_list_has(DSH_LIST("conflict", "blocked"), json_text(task->result, "status"));

    for (enum verb verb = 0; verb < VERB_COUNT; verb++) {
        if (!verb_is_offered(verb, state) || !scope_may_act(task, record, verb) ||
            (is_refused && (verb == VERB_PREVIEW || verb == VERB_FINISH)) ||
            (verb == VERB_NEXT && scope_is_superseded(task, record)) ||
            (verb == VERB_RESOLVE &&
             !dsh_json_bool(dsh_json_get(record, "conflict"), "committed", false)))
            continue;
        if (verb != VERB_RECOVER || state != STATE_DETACHED)
            add_verb(task, actions, record, verb);
        if (verb == VERB_RECOVER)
            ask_first(task->op, add_action(task, actions, record, verb, "Abandon"), "abandon",
                      ABANDON_QUESTION);
    }
    return actions;
}

static void add_step(dsh_buf *text, const char *command, const char *label)
{
    dsh_buf_printf(text, "\n  %-42s %s", command, label);
}

const char *report_next_steps(struct task *task, const cJSON *record)
{
    dsh_op *op = task->op;
    bool in_shell = !task->invocation || task->invocation->in_shell || !task->session;
    dsh_buf *text = dsh_op_buf(op);
    int shown = 0;

    if (state_of(record) == STATE_WORKING && (in_shell || !scope_may_act(task, record, VERB_READY)))
        add_step(text,
                 dsh_op_printf(op, "dshc run --session %.8s TASK",
                               json_text(record, "owner_session_id")),
                 "Have the agent work in it");
    DSH_JSON_EACH(action, dsh_op_json(op, make_actions(task, record))) {
        const cJSON *args = dsh_json_get(action, "args");
        bool lacks_message =
            dsh_json_bool(action, "needs_message", false) && !*json_text(action, "default_message");

        if (shown++ < STEPS_SHOWN)
            add_step(text,
                     dsh_op_printf(op, "%s%s %.8s%s%s%s%s%s%s", in_shell ? "dshc " : "/",
                                   json_text(action, "command"), json_text(args, "id"),
                                   lacks_message ? " -m MESSAGE" : "",
                                   dsh_json_get(args, "confirm") ? " --confirm" : "",
                                   dsh_json_get(args, "abandon") ? " --abandon" : "",
                                   dsh_json_get(args, "retention") ? " retain_manual" : "",
                                   dsh_json_get(args, "touch_ups") ? " --touch-ups " : "",
                                   json_text(args, "touch_ups")),
                     json_text(action, "label"));
    }
    return text->len ? dsh_op_printf(op, "Next:%s", text->ptr) : "";
}

static void copy_members(const cJSON *record, const char *const *keys, cJSON *into)
{
    DSH_JSON_EACH(member, record)
        if (dsh_list_has(keys, member->string))
            cJSON_AddItemToObject(into, member->string, cJSON_Duplicate(member, true));
}

static void describe_record(struct task *task, const cJSON *record, cJSON *into)
{
    copy_members(record, DSH_LIST("checkout_id", "managed_root", "iteration", "revision"), into);
    cJSON_AddStringToObject(into, "target_session_id", json_text(record, "owner_session_id"));
    cJSON_AddStringToObject(into, "state", state_name(state_of(record)));
    if (dsh_json_get(record, "review"))
        copy_members(dsh_json_get(record, "review"), DSH_LIST("review_id"), into);
    if (!task->invocation)
        return;
    copy_members(record,
                 DSH_LIST("owner_session_id", "source_session_id", "predecessor_checkout_id",
                          "local_root", "base_oid", "source_ref", "phase", "delivery", "review",
                          "proof", "checkpoints", "retention", "expires_at", "problem", "conflict",
                          "touch_ups"),
                 into);
    cJSON_AddStringToObject(into, "generation", checkpoint_generation(task, record));
    cJSON_AddItemToObject(into, "actions", make_actions(task, record));
}

static void say_review(struct task *task, const cJSON *review)
{
    const char *validation = json_text(review, "validation_summary");

    if (*json_text(review, "summary"))
        task_say(task, "  %s", json_text(review, "summary"));
    task_say(task, "  %s changed: %s",
             task_count(task, dsh_json_int(review, "file_count", 0), "file"),
             join_names(task->op, dsh_json_get(review, "changed_files")));
    g_autofree char *status = g_strdup(json_text(review, "validation_status"));

    task_say(task, "  Validation: %s%s%s", g_strdelimit(status, "_", ' '), *validation ? ". " : "",
             validation);
}

static void say_state(struct task *task, enum verb verb)
{
    enum state state = state_of(task->record);
    int64_t expiry = dsh_json_int(task->record, "expires_at", 0);
    g_autoptr(GDateTime) time = expiry ? g_date_time_new_from_unix_local(expiry / 1000) : NULL;
    g_autofree char *until = time ? g_date_time_format(time, " until %F %R") : NULL;

    if (verb != VERB_CREATE && verb != VERB_NEXT)
        task_say(task, "Worktree %.8s %s%s.", task->id, state_meaning(state),
                 state == STATE_RETAINED && until ? until : "");
    if (task_part(task, "problem"))
        task_say(task, "  The reason: %s", task_text(task, "problem"));
    if (task_part(task, "review") && (verb == VERB_STATUS || verb == VERB_READY))
        say_review(task, task_part(task, "review"));
    if (task_part(task, "touch_ups") && verb == VERB_STATUS)
        task_say(task, "You have touched up the preview:\n%s",
                 json_text(task_part(task, "touch_ups"), "patch"));
    if (task_part(task, "conflict") && verb == VERB_STATUS)
        task_say(task, "At the last try, the task and Local were in conflict:\n%s",
                 json_text(task_part(task, "conflict"), "lines"));
}

void report_write(struct task *task, enum verb verb, dsh_buf *json)
{
    if (task->record)
        describe_record(task, task->record, task->result);
    else if (task->invocation)
        cJSON_AddArrayToObject(task->result, "actions");
    if (task->invocation)
        json_set(task->op, task->result, "outcome", "%s", task->said->ptr);
    if (task->record && verb != VERB_DIFF) {
        const char *steps = task->invocation ? report_next_steps(task, task->record) : "";

        say_state(task, verb);
        if (*steps)
            task_say(task, "%s", steps);
    }
    json_set(task->op, task->result, "kind", "%s",
             dsh_op_printf(task->op, "worktree_%s", verb_name(verb)));
    json_set(task->op, task->result, "message", "%s", task->said->ptr);
    dsh_json_print(json, task->result);
}

static int add_survey(struct task *task, const char *key, dsh_git_checkout *checkout,
                      dsh_git_survey *survey)
{
    if (!survey || survey->end(survey) < 0)
        return -1;
    bool is_dirty = survey->staged->len || survey->unstaged->len || survey->nested->len ||
                    survey->unmerged->len;
    const char *branch = dsh_same(survey->ref, "HEAD") ? NULL : survey->ref + strlen("refs/heads/");

    json_set(task->op, task->result, key, "{'branch':%s,'head':%s,'dirty':%i}", branch,
             survey->head, is_dirty);
    task_say(task, "%-9s %s (%s, %s)",
             checkout == task->local ? "Local:" : "Worktree:", checkout->top, branch ?: "detached",
             is_dirty ? "uncommitted changes" : "clean");
    return 0;
}

static int add_live_facts(struct task *task)
{
    bool is_open = !state_is_closed(state_of(task->record));
    const char *commit = json_text(task_part(task, "proof"), "commit");

    if ((is_open ? task_open_isolated(task) : task_open_local(task)) < 0)
        return -1;
    dsh_git_survey *isolated = is_open ? task->isolated->survey(task->isolated, false) : NULL;

    if (add_survey(task, "local", task->local, task->local->survey(task->local, false)) < 0 ||
        (is_open && add_survey(task, "isolated", task->isolated, isolated) < 0))
        return -1;
    int is_there = *commit ? cleanup_find_commit(task) : 0;

    if (*commit && is_there >= 0) {
        json_set(task->op, task->result, "commit_in_local_history", "%i", is_there);
        task_say(task, "The delivered commit %.8s %s Local's history.", commit,
                 is_there ? "is in" : "has left");
    }
    return is_there < 0 ? -1 : 0;
}

int status_run(struct task *task)
{
    enum state state = state_of(task->record);
    const char *trouble = state >= STATE_PREPARING ? NULL : task_attempt(task, add_live_facts);

    /* Touch-ups are found by a scan, which needs the lock. */
    if (!trouble && task_part(task, "receipt") && task->op->lock >= 0)
        task_attempt(task, touchup_note);
    if (trouble && state_of(task->record) != STATE_RECOVERY)
        json_set(task->op, task->record, "problem", "%s", trouble);
    return 0;
}

int list_run(struct task *task)
{
    const GPtrArray *visible = scope_visible(task);
    cJSON *list = cJSON_AddArrayToObject(task->result, "worktrees");

    for (size_t i = 0; i < visible->len; i++) {
        const cJSON *record = visible->pdata[i];
        const cJSON *report = dsh_json_get(record, "review") ?: dsh_json_get(record, "proof");
        enum state state = state_of(record);

        if (!task_flag(task, "all") &&
            (scope_is_superseded(task, record) || (state_is_closed(state) && !task->session)))
            continue;
        cJSON *item = cJSON_CreateObject();

        cJSON_AddItemToArray(list, item);
        describe_record(task, record, item);
        task_say(task, "%.8s  %-17s  %s", json_text(record, "checkout_id"), state_name(state),
                 *json_text(report, "summary") ? json_text(report, "summary")
                                               : json_text(record, "managed_root"));
    }
    if (!list->child)
        task_say(task, "There is no open worktree here.");
    return 0;
}
