#include <dshlib/op.h>
#include <dshlib/turns.h>

struct start {
    int64_t seq, turn;
};

struct search {
    struct starts {
        struct start *items;
        size_t len, cap;
    } * starts;
    size_t next; /* the first start after the event at hand */
    int64_t from, undone;
    int64_t summarised; /* the newest turn that a summary may stand for */
    dsh_turn_span span;
};

static int note_start(void *starts, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    DSH_PUSH((struct starts *)starts,
             (struct start){event->seq, dsh_json_count(event->data, "turn")});
    return 0;
}

static int widen(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct search *search = data;
    dsh_turn_span *span = &search->span;
    dsh_str source = dsh_json_member(event->data, "source");

    span->last = event->seq;
    if (dsh_same(event->type, DSH_EVENT_TOOL_RESULT) || dsh_json_member(source, "takenBack").len)
        return 0;
    /* What came in by a replacement stands for older turns, so a span starts after it. */
    if (dsh_event_replaces(event)) {
        search->summarised = -1;
        span->turn = 0;
        return 0;
    }
    while (search->next < search->starts->len &&
           search->starts->items[search->next].seq < event->seq)
        search->next++;
    int64_t turn = search->next ? search->starts->items[search->next - 1].turn : 0;
    bool is_wanted = search->from ? !span->turn && turn >= search->from
                                  : turn > span->turn && (!search->undone || turn < search->undone);

    if (search->summarised < 0)
        search->summarised = turn - 1;
    if (is_wanted)
        *span = (dsh_turn_span){turn, event->seq, event->seq, -1};
    if (turn == span->turn && span->prompt < 0 &&
        dsh_str_is(dsh_json_member(source, "kind"), "\"user\""))
        span->prompt = event->seq;
    return 0;
}

int dsh_turns_find(dsh_session *session, int64_t from, dsh_turn_span *span, dsh_error *err)
{
    DSH_OP(op, NULL, NULL, err);
    struct search search = {dsh_op_vector(op, struct starts), .from = from,
                            .undone = dsh_turns_undone(session)};

    if (session->read(session, 0, DSH_SEQ_END, DSH_LIST(DSH_EVENT_TURN_START), note_start,
                      search.starts, err) < 0 ||
        dsh_session_history(session, widen, &search, err) < 0)
        return -1;
    *span = search.span.turn && (!from || from > search.summarised) ? search.span
                                                                    : (dsh_turn_span){.prompt = -1};
    return 0;
}

int dsh_turns_take_back(dsh_ctx *ctx, dsh_session *session, const dsh_turn_span *span,
                        const char *note, dsh_error *err)
{
    char id[DSH_UUID_SIZE];
    DSH_BUF(message);

    dsh_uuid(id);
    dsh_jsonf(&message,
              "{'id':%s,'role':'user','content':[{'type':'text','text':%s}],'source':{'kind':'"
              "plugin','plugin':%s,'takenBack':%ld}}",
              id, note, ctx->row, span->turn);
    return session->append_message(session, DSH_EVENT_USER_MESSAGE, message.str, span->first,
                                   span->last, err);
}

int64_t dsh_turns_undone(dsh_session *session)
{
    DSH_BUF(mark);

    if (session->latest(session, DSH_EVENT_TURN_UNDONE, &mark) <=
        session->latest(session, DSH_EVENT_TURN_START, NULL))
        return 0;
    return dsh_json_count(mark.str, "turn");
}

int dsh_turns_settle(dsh_ctx *ctx, dsh_session *session, dsh_error *err)
{
    int64_t undone = dsh_turns_undone(session);
    dsh_turn_span span;

    if (!undone)
        return 0;
    g_autoptr(cJSON) mark = dsh_session_latest(session, DSH_EVENT_TURN_UNDONE);

    if (dsh_turns_find(session, undone, &span, err) < 0 ||
        (span.turn &&
         dsh_turns_take_back(ctx, session, &span, dsh_json_string(mark, "note", ""), err) < 0))
        return -1;
    return dsh_session_log(session, err, DSH_EVENT_TURN_UNDONE, "{'turn':0}");
}
