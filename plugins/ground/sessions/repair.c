/* Closes a turn that a crash or a full disk left open. */
#include "log.h"

struct open_turn {
    int64_t turn, step;
    bool in_step;
    GPtrArray *unanswered; /* call ids, in order */
    GPtrArray *started;
};

static int note_event(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct open_turn *open = data;
    g_autoptr(cJSON) tree = dsh_json_tree(event->data);
    guint index;

    if (dsh_json_int(tree, "turn", 0) <= 0)
        return 0; /* a call that the user made meanwhile */
    open->turn = dsh_json_int(tree, "turn", 0);
    open->step = dsh_json_int(tree, "step", open->step);
    if (g_str_has_prefix(event->type, "step/"))
        open->in_step = dsh_same(event->type, DSH_EVENT_STEP_START);
    if (dsh_same(event->type, DSH_EVENT_TOOL_CALL))
        g_ptr_array_add(open->started, g_strdup(dsh_json_string(tree, "callId", "")));
    if (dsh_same(event->type, DSH_EVENT_ASSISTANT_MESSAGE))
        g_ptr_array_set_size(open->started, 0);
    DSH_JSON_EACH(block, dsh_json_get(dsh_json_get(tree, "message"), "content")) {
        const char *answers = dsh_json_string(block, "toolCallId", NULL);

        if (dsh_same(dsh_json_string(block, "type", NULL), "tool-call"))
            g_ptr_array_add(open->unanswered, g_strdup(dsh_json_string(block, "id", "")));
        if (answers &&
            g_ptr_array_find_with_equal_func(open->unanswered, answers, g_str_equal, &index))
            g_ptr_array_remove_index(open->unanswered, index);
    }
    return 0;
}

static int answer_call(dsh_session *session, const struct open_turn *open, const char *id,
                       dsh_error *err)
{
    bool started = g_ptr_array_find_with_equal_func(open->started, id, g_str_equal, NULL);
    const char *text = started ? "Error: interrupted. The call may or may not have taken effect; "
                                 "check before you repeat it."
                               : "Error: interrupted before the call started. It had no effect.";
    DSH_BUF(data);

    dsh_jsonf(&data, "{'turn':%ld,'step':%ld,'message':", open->turn, open->step);
    dsh_message_write_result(&data, id, dsh_str_of(text), true);
    dsh_jsonf(&data, "'error':{'name':'Interrupted','code':%s}}",
              started ? "interrupted" : "not_started");
    return session->append_message(session, DSH_EVENT_TOOL_RESULT, data.str, -1, -1, err);
}

int log_repair(dsh_session *self, dsh_error *err)
{
    DSH_LOCK(&((struct log *)self)->lock);
    int64_t start = log_latest(self, DSH_EVENT_TURN_START, NULL);

    if (start <= log_latest(self, DSH_EVENT_TURN_END, NULL))
        return 0;
    g_autoptr(GPtrArray) unanswered = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) started = g_ptr_array_new_with_free_func(g_free);
    struct open_turn open = {.unanswered = unanswered, .started = started};

    /* Earlier steps are whole, since a step ends only after its results. */
    if (log_read(self, MAX(start, log_latest(self, DSH_EVENT_STEP_END, NULL)), DSH_SEQ_END,
                 DSH_LIST(DSH_EVENT_TURN_START, DSH_EVENT_STEP_START, DSH_EVENT_STEP_END,
                          DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_TOOL_CALL, DSH_EVENT_TOOL_RESULT),
                 note_event, &open, err) < 0)
        return -1;
    for (guint i = 0; i < unanswered->len; i++)
        if (answer_call(self, &open, unanswered->pdata[i], err) < 0)
            return -1;
    if (open.in_step && dsh_session_log(self, err, DSH_EVENT_STEP_END, "{'turn':%ld,'step':%ld}",
                                        open.turn, open.step) < 0)
        return -1;
    return dsh_session_log(self, err, DSH_EVENT_TURN_END,
                           "{'turn':%ld,'reason':{'kind':'interrupted'}}", open.turn);
}
