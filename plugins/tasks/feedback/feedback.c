/* The user's rating of a reply. It stays in the log, and neither the model nor anyone else
 * gets it. */
#include <dshlib.h>

static int found(void *data, G_GNUC_UNUSED const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    *(bool *)data = true;
    return 0;
}

static int feedback_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_session *session = call->session;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);
    int64_t seq =
        dsh_json_int(args, "seq", session->latest(session, DSH_EVENT_ASSISTANT_MESSAGE, NULL));
    bool is_reply = false;
    DSH_BUF(note);

    if (seq >= 0 && session->read(session, seq, seq + 1, DSH_LIST(DSH_EVENT_ASSISTANT_MESSAGE),
                                  found, &is_reply, err) < 0)
        return -1;
    if (!is_reply)
        return dsh_fail(err, "not_found", "there is no such reply to rate");
    dsh_buf_puts(&note, dsh_json_string(args, "note", ""));
    if (dsh_filter_text(data, DSH_TEXT_MESSAGE, &note, err) < 0 ||
        dsh_session_log(session, err, DSH_EVENT_MESSAGE_FEEDBACK,
                        "{'seq':%ld,'rating':%s,'note':%s}", seq,
                        dsh_json_string(args, "rating", ""), note.ptr) < 0)
        return -1;
    dsh_jsonf(result, "{'seq':%ld", seq);
    return dsh_result_end(result, "Your feedback is in this session's log, and goes nowhere else.");
}

static const char args_schema[] = DSH_JSON({"required": ["rating"], "properties": {
    "rating": {"type": "string", "enum": ["good", "bad"], "description": "How the reply was"},
    "note": {"type": "string", "maxLength": 4000, "description": "Why"},
    "seq": {"type": "integer", "minimum": 0, "maximum": 1000000000000,
        "description": "The reply's event; without it, the newest"}}});

static const dsh_command_v1 command = {"feedback",
                                       "Rate a reply",
                                       args_schema,
                                       DSH_LIST("rating", "note..."),
                                       .flags = DSH_COMMAND_NEEDS_SESSION,
                                       .run = feedback_run};

static int feedback_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_ctx_add_commands(ctx, &command, 1, ctx, err);
}

DSH_PLUGIN(.id = "feedback", .summary = "Records the user's rating of a reply",
           .start = feedback_start);
