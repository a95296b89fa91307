/* `diff`: what the agent has changed, without the user's edits in between. */
#include "checkpoints.h"

static const struct room command_room = {200, 100 << 10, 1 << 20};
static const struct room names_room = {SIZE_MAX, 0, SIZE_MAX};

static int diff_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    struct checkpoints *checkpoints = data;
    dsh_session *session = call->session->owner(call->session);
    int64_t turn = dsh_json_count(call->args, "turn");
    DSH_OP(op, checkpoints->ctx, call->cancel, err);
    KEEPER(keeper, checkpoints, session);
    struct changes *changes = dsh_op_vector(op, struct changes);
    struct ledger ledger;
    bool is_brief = dsh_str_is(dsh_json_member(call->args, "name_only"), "true");
    size_t count = 0;

    if (turn > latest_turn(session))
        return dsh_fail(err, DSH_E_USAGE, "session %.8s has no turn %ld; its last is %ld",
                        session->id, turn, latest_turn(session));
    record_jobs(checkpoints, keeper, session);
    if (ledger_load(&ledger, &keeper->store, op) < 0)
        return -1;
    secrets_recall(op, &keeper->store, &ledger);
    DSH_EACH(record, ledger.live)
        if ((!turn || dsh_json_int(*record, "turn", 0) == turn) &&
            dsh_json_int(*record, "turn", 0) >= dsh_json_count(call->args, "since"))
            changes_read(op, dsh_json_get(*record, "changes"), changes);
    dsh_jsonf(result, "{'files':[");
    size_t left_out = patches_write(op, &keeper->store, session, changes,
                                    is_brief ? names_room : command_room, &count, result);

    dsh_jsonf(result, "],'file_count':%zu,'truncated':%i", count, left_out > 0);
    if (left_out)
        return dsh_result_end(result, "%zu more not shown; --turn N shows one turn.", left_out);
    return dsh_result_end(result, "%s",
                          count  ? ""
                          : turn ? "That turn changed no file, or has been undone."
                                 : "This session changed no file, or all is undone.");
}

static void diff_render(dsh_str result, dsh_buf *text)
{
    g_autoptr(cJSON) tree = dsh_json_tree(result);

    DSH_JSON_EACH(file, dsh_json_get(tree, "files")) {
        if (!dsh_json_get(file, "patch"))
            dsh_buf_printf(text, "%s\n", dsh_json_string(file, "path", ""));
        if (dsh_json_string(file, "note", NULL))
            dsh_buf_printf(text, "%s: %s (%s)\n", dsh_json_string(file, "path", ""),
                           dsh_json_string(file, "status", ""), dsh_json_string(file, "note", ""));
        dsh_buf_puts(text, dsh_json_string(file, "patch", ""));
    }
    dsh_buf_puts(text, dsh_json_string(tree, "message", ""));
}

static const char diff_args[] = DSH_JSON({"type": "object", "properties": {
    "turn": {"type": "integer", "minimum": 1, "description": "Only this turn"},
    "name_only": {"type": "boolean", "description": "Name every file, without its lines"},
    "since": {"type": "integer", "minimum": 1, "description": "Only this turn and the later ones"}}});

const dsh_command_v1 diff_command = {
    .name = "diff",
    .summary = "Show what the session, or one turn, has changed",
    .args_schema = diff_args,
    .flags = DSH_COMMAND_NEEDS_SESSION | DSH_COMMAND_NEWEST_SESSION,
    .run = diff_run,
    .render = diff_render,
};
