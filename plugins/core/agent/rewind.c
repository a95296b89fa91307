/* `rewind`: takes turns out of the history, as when a provider refuses something in one. */
#include "agent.h"
#include <dshlib/turns.h>

static int rewind_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct agent *agent = data;
    dsh_session *session = call->session;
    int64_t turn = dsh_json_count(call->args, "turn");
    DSH_PROJECT(struct seat, seat, agent->seats, session, err);
    dsh_turn_span span;

    if (seat->idle)
        return dsh_fail(err, "agent_busy", "a turn is running; stop it first");
    if (dsh_turns_settle(agent->ctx, session, err) < 0 ||
        dsh_turns_find(session, turn, &span, err) < 0)
        return -1;
    if (!span.turn)
        return dsh_fail(err, "nothing_to_rewind",
                        "%s turn is not in the history; `session fork` can go back further",
                        turn ? "that" : "the last");
    if (dsh_turns_take_back(
            agent->ctx, session, &span,
            turn ? "The user took back the last turns. Files that they changed stay changed."
                 : "The user took back the last turn. Files that it changed stay changed.",
            err) < 0)
        return -1;
    dsh_jsonf(result, "{'turn':%ld", span.turn);
    return dsh_result_end(
        result,
        "The model no longer sees turn %ld or anything after it. The log and the edits remain.",
        span.turn);
}

static const char rewind_args[] =
    DSH_JSON({"type": "object", "properties": {
    "turn": {"type": "integer", "minimum": 1, "description": "Take back this turn and all later ones"}}});

const dsh_command_v1 rewind_command = {
    .name = "rewind",
    .summary = "Take the last turn out of what the model sees",
    .args_schema = rewind_args,
    .flags = DSH_COMMAND_NEEDS_SESSION | DSH_COMMAND_NEWEST_SESSION,
    .run = rewind_run,
};
