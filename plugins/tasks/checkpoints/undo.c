/* `undo` and `redo`: which changes go back, and what the user and the model are told. */
#include "checkpoints.h"
#include <dshlib/space.h>
#include <dshlib/turns.h>

/* Commands with this prefix can refuse an undo or a redo. */
#define VETO_PREFIX "undo-check "

enum {
    MAX_LISTED_FILES = 500
};

/* One undo or redo. */
struct step {
    struct revert revert;
    const cJSON *args;
    struct ledger ledger;
    struct changes *changes; /* to take back */
    cJSON *moves;            /* the same, of the branch */
    cJSON *record;           /* for the ledger */
    dsh_buf *said;
};

static void put_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddStringToObject(object, key, text);
}

static void put_mark(cJSON *record, const char *key, int64_t turn, const char *note)
{
    cJSON *mark = cJSON_AddObjectToObject(record, key);

    cJSON_AddNumberToObject(mark, "turn", (double)turn);
    put_text(mark, "note", note);
}

static void take_record(struct step *step, const cJSON *record)
{
    dsh_op *op = step->revert.op;
    const char *root = dsh_path_decode(op, dsh_json_string(record, "root", ""));
    const cJSON *move = dsh_json_get(record, "git");

    if (dsh_json_get(record, "begin")) {
        dsh_names_add(
            step->revert.unrestored,
            dsh_op_printf(op, "whatever one call of %s changed (it was not recorded to its end)",
                          dsh_json_string(record, "tool", "")));
    } else if (!dsh_same(root, step->revert.root)) {
        dsh_names_add(step->revert.unrestored,
                      dsh_op_printf(op, "changes in %s (the session has left it)", root));
    } else {
        changes_read(op, dsh_json_get(record, "changes"), step->changes);
        if (cJSON_IsObject(move))
            cJSON_AddItemToArray(step->moves, cJSON_Duplicate(move, true));
    }
}

/* Returns 1 if the changes that overlapped a job or another session are to go back too. */
static int ask_about_overlaps(const struct step *step, int64_t turn)
{
    dsh_op *op = step->revert.op;
    const char *choice = dsh_json_string(step->args, "overlaps", NULL), *with = NULL;
    struct changes *changes = dsh_op_vector(op, struct changes);
    DSH_BUF(said);

    DSH_EACH(record, step->ledger.live) {
        if (dsh_json_int(*record, "turn", 0) >= turn &&
            dsh_json_string(*record, "overlapped", NULL)) {
            with = dsh_json_string(*record, "overlapped", NULL);
            changes_read(op, dsh_json_get(*record, "changes"), changes);
        }
    }
    if (!changes->len || choice)
        return !dsh_same(choice, "keep");
    const char *text = dsh_op_printf(
        op, "These changed while %s was at work, so they may not be this session's: %s", with,
        dsh_names_line(op, changes_by_path(op, changes, dsh_op_table(op))));
    int answer =
        dsh_ask_user(op->ctx, step->revert.session,
                     &(dsh_question){"Undo", text, .yes = "Undo them too", .no = "Keep them"},
                     op->cancel, &said, op->err);

    if (answer >= 0 || dsh_error_is(op->err, DSH_E_CANCELLED))
        return answer;
    return dsh_op_fail(
        op, "confirmation_required",
        "%s. Read them with `dshc diff`, then add --overlaps undo or --overlaps keep", text);
}

static int take_calls(struct step *step, int64_t turn)
{
    cJSON *calls = cJSON_AddArrayToObject(step->record, "calls");
    int takes_overlaps = ask_about_overlaps(step, turn);

    if (takes_overlaps < 0)
        return -1;
    DSH_EACH(each, step->ledger.live) {
        const cJSON *record = *each;

        if (dsh_json_int(record, "turn", 0) < turn)
            continue;
        cJSON_AddItemToArray(calls, cJSON_CreateString(dsh_json_string(
                                        record, "end", dsh_json_string(record, "begin", ""))));
        if (takes_overlaps || !dsh_json_string(record, "overlapped", NULL))
            take_record(step, record);
    }
    return 0;
}

static dsh_names *changed_files(const struct step *step)
{
    dsh_names *files = dsh_op_names(step->revert.op);

    DSH_EACH(change, step->revert.made)
        if (!S_ISDIR(change->before.mode) && !S_ISDIR(change->after.mode))
            dsh_names_add(files, change->path);
    return files;
}

static void plan_branch(struct step *step)
{
    dsh_op *op = step->revert.op;
    const char *why;
    const cJSON *move = branch_plan_return(op, step->revert.root, step->moves, &why);
    const cJSON *to = dsh_json_get(move, "to");

    if (why)
        dsh_names_add(step->revert.unrestored,
                      dsh_op_printf(op, "the branch and the index (%s)", why));
    if (!move)
        return;
    cJSON_AddItemToObject(step->record, "git", cJSON_Duplicate(move, true));
    const char *ref = dsh_path_decode(op, dsh_json_string(to, "ref", ""));

    if (cJSON_Compare(dsh_json_get(move, "from"), to, true))
        dsh_buf_puts(step->said, "\nThe index is restored.");
    else
        dsh_buf_printf(step->said, "\nHEAD is now %s at %.8s; it was at %.8s.",
                       dsh_same(ref, "HEAD") ? "detached" : ref, dsh_json_string(to, "head", ""),
                       dsh_json_string(dsh_json_get(move, "from"), "head", ""));
}

/* Plans the files and the branch, and says what will have happened to them. */
static int plan(struct step *step)
{
    struct revert *revert = &step->revert;
    dsh_op *op = revert->op;

    if (revert_plan(revert, step->changes) < 0) {
        journal_drop_stage(op, revert->store, revert->root);
        return -1;
    }
    const dsh_names *files = changed_files(step);

    if (files->len)
        dsh_buf_printf(step->said, "\nRestored %zu file%s: %s", files->len,
                       files->len == 1 ? "" : "s", dsh_names_line(op, files));
    else
        dsh_buf_puts(step->said, "\nNo file needed a change.");
    plan_branch(step);
    for (size_t i = 0; i < MIN(revert->unrestored->len, MAX_LISTED_FILES); i++)
        dsh_buf_printf(step->said, "\nNot restored: %s", revert->unrestored->items[i]);
    if (revert->unrestored->len > MAX_LISTED_FILES)
        dsh_buf_printf(step->said, "\nNot restored: %zu more",
                       revert->unrestored->len - MAX_LISTED_FILES);
    return dsh_make_showable(op->ctx, step->said, op->err) < 0 ? -1 : 0;
}

/* Leaves the result open. */
static int carry_out(struct step *step, const char *kind, const char *headline, dsh_buf *result)
{
    const struct revert *revert = &step->revert;
    dsh_op *op = revert->op;
    char id[DSH_UUID_SIZE];
    DSH_BUF(changes);
    DSH_BUF(record);

    dsh_uuid(id);
    changes_write(op, revert->made, &changes);
    put_text(step->record, kind, id);
    put_text(step->record, "root", dsh_path_encode(op, revert->root));
    put_text(step->record, "notice", headline);
    cJSON_AddNumberToObject(step->record, "latest_turn", (double)latest_turn(revert->session));
    cJSON_AddItemToObject(step->record, "changes", dsh_json_tree(changes.str));
    dsh_json_print(&record, step->record);
    if (journal_carry_out(revert, record.str) < 0)
        return -1;
    dsh_jsonf(result, "{'turn':%ld,'session_id':%s,'notice':%s",
              dsh_json_int(step->record, "turn", 0), revert->session->id, headline);
    dsh_json_put(result, "files",
                 dsh_op_json(op, dsh_names_json(changed_files(step), MAX_LISTED_FILES)));
    dsh_json_put(result, "not_restored",
                 dsh_op_json(op, dsh_names_json(revert->unrestored, MAX_LISTED_FILES)));
    return 0;
}

static int read_prompt(void *prompt, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) message = dsh_json_tree(event->data);

    dsh_buf_puts(prompt, dsh_json_string(cJSON_GetArrayItem(dsh_json_get(message, "content"), 0),
                                         "text", ""));
    return 1;
}

/* The first turn to take back, or 0. Unless the user names one, it is the newest of which anything
 * stands. `span` gets its conversation, if that can go too. */
static int64_t choose_turn(const struct step *step, dsh_turn_span *span)
{
    dsh_session *session = step->revert.session;
    dsh_error *err = step->revert.op->err;
    bool files_only = dsh_json_bool(step->args, "files_only", false);
    int64_t turn = dsh_json_int(step->args, "turn", 0), newest = 0,
            undone = dsh_turns_undone(session);

    *span = (dsh_turn_span){.prompt = -1};
    DSH_EACH(record, step->ledger.live)
        newest = MAX(newest, dsh_json_int(*record, "turn", 0));
    if (!files_only && !turn && dsh_turns_find(session, 0, span, err) < 0)
        return -1;
    turn = turn ?: MAX(newest, span->turn);
    if (!files_only && turn && dsh_turns_find(session, turn, span, err) < 0)
        return -1;
    if (undone && span->turn >= undone)
        *span = (dsh_turn_span){.prompt = -1};
    return span->turn || newest >= turn ? turn : 0;
}

/* As `choose_turn`, but it fails where there is none. */
static int64_t need_turn(const struct step *step, dsh_turn_span *span)
{
    dsh_session *session = step->revert.session;

    return choose_turn(step, span)
               ?: dsh_op_fail(step->revert.op, "nothing_to_undo",
                              "session %.8s has nothing %sleft to undo; its last turn is %ld",
                              session->id,
                              dsh_json_get(step->args, "turn") ? "from that turn on " : "",
                              latest_turn(session));
}

static int undo(struct step *step, dsh_buf *result)
{
    dsh_op *op = step->revert.op;
    dsh_session *session = step->revert.session;
    dsh_turn_span span;
    int64_t turn = need_turn(step, &span);
    DSH_BUF(prompt);

    if (turn < 0)
        return -1;
    if (span.turn && span.first < session->latest(session, DSH_EVENT_SESSION_END_SEED, NULL))
        dsh_names_add(step->revert.unrestored,
                      "files of the turns before the fork (undo those in the first session)");
    if (take_calls(step, turn) < 0 || plan(step) < 0 ||
        (span.prompt >= 0 && session->read(session, span.prompt, span.prompt + 1, NULL, read_prompt,
                                           &prompt, op->err) < 0))
        return -1;
    const char *headline = dsh_op_printf(
        op, "Undid %sturn %ld%s.", span.turn ? "" : "the files of ", turn,
        turn < latest_turn(session) && dsh_json_get(step->args, "turn") ? " and those after it"
                                                                        : "");
    g_autoptr(cJSON) mark =
        dsh_turns_undone(session) ? dsh_session_latest(session, DSH_EVENT_TURN_UNDONE) : NULL;

    cJSON_AddNumberToObject(step->record, "turn", (double)turn);
    if (span.turn) {
        put_mark(step->record, "earlier_mark", dsh_json_int(mark, "turn", 0),
                 dsh_json_string(mark, "note", ""));
        put_mark(step->record, "mark", span.turn,
                 dsh_op_printf(op, "%s%s",
                               dsh_json_string(mark, "note",
                                               "The user undid the last part of this conversation, "
                                               "with its changes to files."),
                               step->said->ptr));
    } else {
        put_text(
            step->record, "tell",
            dsh_op_printf(op, "The user undid your latest changes to files.%s", step->said->ptr));
    }
    if (carry_out(step, "undo", headline, result) < 0)
        return -1;
    dsh_jsonf(result, "'conversation':%i,'prompt':%s", span.turn > 0,
              prompt.len ? prompt.ptr : NULL);
    return dsh_result_end(result, "%s%s%s%s", headline, step->said->ptr,
                          prompt.len ? "\nYour prompt was: " : "", prompt.ptr);
}

static int need_undo(const struct ledger *ledger, const dsh_session *session, dsh_op *op)
{
    return ledger->undos->len ? 0
                              : dsh_op_fail(op, "nothing_to_redo",
                                            "session %.8s has no undo to reverse", session->id);
}

static int redo(struct step *step, dsh_buf *result)
{
    dsh_op *op = step->revert.op;
    const struct records *undos = step->ledger.undos;

    if (need_undo(&step->ledger, step->revert.session, op) < 0)
        return -1;
    const cJSON *undone = undos->items[undos->len - 1], *mark = dsh_json_get(undone, "mark");
    int64_t turn = dsh_json_int(undone, "turn", 0);
    bool is_marked = mark &&
                     dsh_json_int(undone, "latest_turn", 0) == latest_turn(step->revert.session) &&
                     dsh_turns_undone(step->revert.session) == dsh_json_int(mark, "turn", 0);
    const char *headline =
        dsh_op_printf(op, "Redid %sturn %ld.", is_marked ? "" : "the files of ", turn);

    take_record(step, undone);
    if (plan(step) < 0)
        return -1;
    put_text(step->record, "reverses", dsh_json_string(undone, "undo", ""));
    cJSON_AddNumberToObject(step->record, "turn", (double)turn);
    if (is_marked)
        cJSON_AddItemToObject(step->record, "mark",
                              cJSON_Duplicate(dsh_json_get(undone, "earlier_mark"), true));
    else
        put_text(step->record, "tell",
                 dsh_op_printf(op, "The user brought back changes to files that they had undone.%s",
                               step->said->ptr));
    if (carry_out(step, "redo", headline, result) < 0)
        return -1;
    dsh_jsonf(result, "'conversation':%i", is_marked);
    return dsh_result_end(
        result, "%s%s%s", headline, step->said->ptr,
        mark && !is_marked ? "\nThe conversation has gone on since, and stays as it is." : "");
}

static int load_settled(struct ledger *ledger, struct keeper *keeper, dsh_session *session,
                        dsh_op *op)
{
    if (journal_lock(op, &keeper->store, -1) < 0 || journal_settle(op, &keeper->store, session) < 0)
        return -1;
    return ledger_load(ledger, &keeper->store, op);
}

/* A step that has nothing to do must not cost the session its jobs. */
static int check_work(struct checkpoints *checkpoints, dsh_invocation *call, bool is_redo,
                      dsh_error *err)
{
    DSH_OP(op, checkpoints->ctx, call->cancel, err);
    KEEPER(keeper, checkpoints, call->session);
    struct step step = {{op, &keeper->store, .session = call->session},
                        .args = dsh_op_json(op, dsh_json_tree(call->args))};
    dsh_turn_span span;

    if (g_hash_table_size(keeper->calls))
        return dsh_fail(err, "agent_busy", "a call is running; stop it first");
    if (!is_redo)
        record_jobs(checkpoints, keeper, call->session);
    if (load_settled(&step.ledger, keeper, call->session, op) < 0)
        return -1;
    if (is_redo)
        return need_undo(&step.ledger, call->session, op);
    return need_turn(&step, &span) < 0 ? -1 : 0;
}

static int run_step(struct checkpoints *checkpoints, dsh_invocation *call,
                    int (*take)(struct step *step, dsh_buf *result), dsh_buf *result,
                    dsh_error *err)
{
    dsh_session *session = call->session;
    DSH_OP(op, checkpoints->ctx, call->cancel, err);

    if (session->owner(session) != session)
        return dsh_fail(err, DSH_E_USAGE,
                        "a subagent's changes belong to session %.8s; undo them there",
                        session->owner(session)->id);
    if (dsh_space_vetoes(op->ctx, VETO_PREFIX, call, err) < 0 ||
        check_work(checkpoints, call, take == redo, err) < 0 ||
        company_stop(checkpoints, session, op) < 0)
        return -1;
    KEEPER(keeper, checkpoints, session);
    const cJSON *args = dsh_op_json(op, dsh_json_tree(call->args));
    struct step step = {{op, &keeper->store, session, session->root(session),
                         dsh_json_bool(args, "skip_conflicts", false),
                         .unrestored = dsh_op_names(op)},
                        args,
                        .changes = dsh_op_vector(op, struct changes),
                        .moves = dsh_op_json(op, cJSON_CreateArray()),
                        .record = dsh_op_json(op, cJSON_CreateObject()),
                        .said = dsh_op_buf(op)};

    if (g_hash_table_size(keeper->calls))
        return dsh_fail(err, "agent_busy", "a call is running; stop it first");
    record_jobs(checkpoints, keeper, session);
    if (load_settled(&step.ledger, keeper, session, op) < 0)
        return -1;
    secrets_recall(op, &keeper->store, &step.ledger);
    return take(&step, result);
}

static int undo_run(void *checkpoints, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return run_step(checkpoints, call, undo, result, err);
}

static int redo_run(void *checkpoints, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    return run_step(checkpoints, call, redo, result, err);
}

#define SKIP_CONFLICTS \
    DSH_JSON("skip_conflicts": {"type": "boolean", \
    "description": "Leave files that later edits overlap as they are, and do the rest"})
#define UNDO_OPTIONS \
    DSH_JSON("turn": {"type": "integer", "minimum": 1, \
        "description": "Take back this turn and all later ones"}, \
    "files_only": {"type": "boolean", "description": "Leave the conversation as it is"}, \
    "overlaps": {"type": "string", "enum": ["undo", "keep"], \
        "description": "What to do with changes made while a job or another session ran"})

const dsh_command_v1 undo_command = {
    .name = "undo",
    .summary = "Take back the last turn: its files and its conversation",
    .args_schema = DSH_ARGS((), UNDO_OPTIONS "," SKIP_CONFLICTS),
    .flags = DSH_COMMAND_NEEDS_SESSION | DSH_COMMAND_NEWEST_SESSION,
    .run = undo_run,
};

const dsh_command_v1 redo_command = {
    .name = "redo",
    .summary = "Reverse the last undo",
    .args_schema = DSH_ARGS((), SKIP_CONFLICTS),
    .flags = DSH_COMMAND_NEEDS_SESSION | DSH_COMMAND_NEWEST_SESSION,
    .run = redo_run,
};
