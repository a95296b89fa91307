/* `rewind`: takes the last turn out of the history, for when a provider refuses something in it. */
#include "agent.h"

struct span {
    int64_t turn_start; /* seq */
    int64_t first, last;
};

static int widen(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct span *span = data;

    /* What came in by a replacement stands for older turns, so the span starts after it. */
    if (!dsh_str_is(dsh_json_member(event->line, "surfaceOp"), "\"append\"") &&
        !dsh_same(event->type, DSH_EVENT_TOOL_RESULT))
        span->first = -1;
    else if (span->first < 0 && event->seq > span->turn_start &&
             !dsh_same(event->type, DSH_EVENT_TOOL_RESULT))
        span->first = event->seq;
    span->last = event->seq;
    return 0;
}

static int rewind_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    const struct agent *agent = data;
    dsh_session *session = call->session;
    struct span span = {session->latest(session, DSH_EVENT_TURN_START, NULL), -1, -1};
    DSH_PROJECT(struct seat, seat, agent->seats, session, err);
    DSH_BUF(note);

    if (dsh_session_history(session, widen, &span, err) < 0)
        return -1;
    if (seat->idle)
        return dsh_fail(err, "agent_busy", "a turn is running; stop it first");
    if (span.first < 0)
        return dsh_fail(err, "nothing_to_rewind",
                        "the last turn is not in the history; "
                        "`session fork` can go back further");
    dsh_message_write(&note,
                      dsh_str_of("The user took back the last turn. Files that it changed stay "
                                 "changed."),
                      agent->ctx->row);
    dsh_jsonf(result, "{'message':%s}",
              "The model no longer sees the last turn. Its log and its edits remain.");
    return session->append_message(session, DSH_EVENT_USER_MESSAGE, note.str, span.first, span.last,
                                   err);
}

const dsh_command_v1 rewind_command = {
    .name = "rewind",
    .summary = "Take the last turn out of what the model sees",
    .flags = DSH_COMMAND_NEEDS_SESSION,
    .run = rewind_run,
};
