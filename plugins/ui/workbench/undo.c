/* `workbench undo`, which a bare /undo runs: a picker of turns, and then what would go back. */
#include "workbench.h"
#include <dshlib/diff.h>
#include <dshlib/turns.h>

enum {
    MAX_TURNS = 50,
    DIFF_LINES = 2000,
};

struct turns {
    GArray *starts;     /* the seq of each turn's start, by its number */
    GPtrArray *prompts; /* of those that are in the history, by the same; else NULL */
};

static int note_start(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    const struct turns *turns = data;

    while (turns->starts->len <= MIN(dsh_json_count(event->data, "turn"), event->seq + 1)) {
        g_array_append_val(turns->starts, event->seq);
        g_ptr_array_add(turns->prompts, NULL);
    }
    return 0;
}

static int note_prompt(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    const struct turns *turns = data;
    guint turn = turns->starts->len;

    if (!dsh_same(event->type, DSH_EVENT_USER_MESSAGE) || dsh_event_replaces(event))
        return 0;
    while (turn > 0 && g_array_index(turns->starts, int64_t, turn - 1) > event->seq)
        turn--;
    g_autoptr(cJSON) message = dsh_json_tree(event->data);
    DSH_BUF(line);

    if (!turn || turns->prompts->pdata[turn - 1] ||
        dsh_json_get(dsh_json_get(message, "source"), "context"))
        return 0;
    dsh_text_one_line(dsh_str_of(dsh_json_string(
                          cJSON_GetArrayItem(dsh_json_get(message, "content"), 0), "text", "")),
                      &line);
    if (!g_str_has_prefix(line.ptr, "<context>"))
        turns->prompts->pdata[turn - 1] = g_strdup(line.len ? line.ptr : "(an image)");
    return 0;
}

static int offer_turns(dsh_session *session, dsh_buf *result, dsh_error *err)
{
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func(g_free);
    struct turns turns = {starts, prompts};
    int count = 0;

    if (session->read(session, 0, DSH_SEQ_END, DSH_LIST(DSH_EVENT_TURN_START), note_start, &turns,
                      err) < 0 ||
        dsh_session_history(session, note_prompt, &turns, err) < 0)
        return -1;
    dsh_jsonf(
        result,
        "{'message':'','then':{'pick':{'title':'Undo back to before which message?','items':[");
    for (int64_t turn = MIN(dsh_turns_undone(session) ?: prompts->len, prompts->len) - 1;
         turn > 0 && count < MAX_TURNS; turn--) {
        if (!prompts->pdata[turn])
            continue;
        dsh_jsonf(result, "{'label':%s,'detail':'turn %ld','line':'/workbench undo --turn %ld'}",
                  (char *)prompts->pdata[turn], turn, turn);
        count++;
    }
    dsh_jsonf(result, "]}}}");
    if (!count)
        return dsh_fail(err, "nothing_to_undo",
                        "no message is left to undo; /undo --files-only takes back the files of a "
                        "compacted turn");
    return 0;
}

static int preview(dsh_ctx *ctx, const dsh_invocation *call, int64_t turn, dsh_buf *result,
                   dsh_error *err)
{
    g_autoptr(cJSON) diff =
        dsh_command_call(ctx, call->session, call->cancel, err, "diff", "{'since':%ld}", turn);
    int64_t count = dsh_json_int(diff, "file_count", 0);
    DSH_BUF(patch);
    DSH_BUF(text);

    if (!diff)
        return -1;
    dsh_diff_join(&patch, dsh_json_get(diff, "files"));
    if (count)
        dsh_buf_printf(&text,
                       "The agent's changes to %ld file%s go back, and your own edits stay. ",
                       count, count == 1 ? "" : "s");
    else
        dsh_buf_puts(&text, "No file changes. ");
    dsh_buf_printf(&text, "The conversation goes back too, and /redo reverses it.%s",
                   dsh_json_bool(diff, "truncated", false) ? " Not every file is shown." : "");
    dsh_jsonf(result, "{'message':'','then':{'confirm':{'title':'Undo from turn %ld on?','text':%s",
              turn, text.ptr);
    dsh_jsonf(result, "'label':'Undo','line':'/undo --turn %ld','diff':", turn);
    dsh_diff_layout(patch.str, DIFF_LINES, result);
    dsh_jsonf(result, "}}}");
    return 0;
}

static int undo_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    int64_t turn = dsh_json_count(call->args, "turn");

    return turn ? preview(data, call, turn, result, err) : offer_turns(call->session, result, err);
}

int undo_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_command_v1 command = {
        "workbench undo", "Offer the turns to undo, or show what one undo would change",
        DSH_ARGS((), NUMBER("turn", "The first to take back")), .flags = IN_SESSION,
        .run = undo_run};

    return dsh_ctx_add_commands(ctx, &command, 1, ctx, err);
}
