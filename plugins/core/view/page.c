/* Blocks read from any part of the log, with what later events have made of them. */
#include "view.h"

enum {
    EVENTS_A_READ = 256,
    COUNTED_BYTES = 16 << 10, /* of one event, as the rest of it is cut */
};

struct start {
    int64_t seq;
    size_t bytes;
    bool is_block;
};

static int note_start(void *starts, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct start start = {event->seq, MIN(event->data.len, COUNTED_BYTES),
                          !dsh_same(event->type, DSH_EVENT_TOOL_RESULT)};

    g_array_append_val(starts, start);
    return 0;
}

/* The chunks before this seq belong to replies that are whole, or void. */
static int64_t streams_from(dsh_session *session)
{
    int64_t from = 0;

    for (const char *const *type = DSH_LIST(DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_LLM_RETRY,
                                            DSH_EVENT_STEP_START, DSH_EVENT_STEP_END);
         *type; type++) {
        int64_t seq = session->latest(session, *type, NULL);

        from = MAX(from, seq);
    }
    return from;
}

int64_t page_find_first(dsh_session *session, int64_t end, dsh_view_limits limits, dsh_error *err)
{
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(struct start));
    int64_t first = end, stream = streams_from(session);
    size_t blocks = 0, bytes = 0;

    /* A reply that is streaming is never split between pages. */
    if (session->latest(session, DSH_EVENT_ASSISTANT_CHUNK, NULL) < stream)
        stream = end;
    for (int64_t to = end; to > 0 && limits.blocks; to -= EVENTS_A_READ) {
        g_array_set_size(starts, 0);
        if (session->read(session, to - EVENTS_A_READ, to,
                          DSH_LIST(STARTING_EVENTS, DSH_EVENT_TOOL_RESULT), note_start, starts,
                          err) < 0)
            return -1;
        for (guint i = starts->len; i-- > 0;) {
            const struct start *start = &g_array_index(starts, struct start, i);

            bytes += start->bytes;
            if (blocks && (blocks >= limits.blocks || bytes > limits.bytes) && first <= stream)
                return first;
            blocks += start->is_block;
            first = start->is_block ? start->seq : first;
        }
    }
    return limits.blocks ? 0 : end;
}

int64_t page_rewinds_to(const dsh_event *event)
{
    if (dsh_same(event->type, DSH_EVENT_TURN_UNDONE))
        return dsh_json_count(event->data, "turn");
    if (!dsh_same(event->type, DSH_EVENT_USER_MESSAGE))
        return -1;
    return dsh_json_count(dsh_json_member(event->data, "source"), "takenBack") ?: -1;
}

/* From the start of `turn` up to seq `end`. */
struct rewind {
    int64_t turn, end;
};

struct rewinds {
    GArray *lasting;
    struct rewind undone; /* until a redo withdraws it */
};

static int note_rewind(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct rewinds *rewinds = data;
    struct rewind rewind = {page_rewinds_to(event), event->seq};

    if (dsh_same(event->type, DSH_EVENT_TURN_UNDONE))
        rewinds->undone = rewind;
    else if (rewind.turn > 0)
        g_array_append_val(rewinds->lasting, rewind);
    return 0;
}

static int note_turn(void *turn, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    *(int64_t *)turn = dsh_json_count(event->data, "turn");
    return 0;
}

/* The turn that was the latest at seq `end`, or 0. */
static int64_t turn_at(dsh_session *session, int64_t end)
{
    int64_t turn = 0;

    for (int64_t to = end; to > 0 && !turn; to -= EVENTS_A_READ)
        session->read(session, to - EVENTS_A_READ, to, DSH_LIST(DSH_EVENT_TURN_START), note_turn,
                      &turn, NULL);
    return turn;
}

static bool is_rewound(const GArray *rewinds, int64_t turn, int64_t seq)
{
    for (guint i = 0; i < rewinds->len; i++) {
        const struct rewind *rewind = &g_array_index(rewinds, struct rewind, i);

        if (turn >= rewind->turn && seq < rewind->end)
            return true;
    }
    return false;
}

/* Notices and a person's own calls were never in the history, so they stay as they are. */
static bool is_of_turn(const cJSON *block)
{
    return !dsh_json_get(block, "caller") &&
           !dsh_list_has(DSH_LIST("notice", "job"), dsh_json_string(block, "kind", ""));
}

static int mark_rewound(struct reader *reader, dsh_session *session, int64_t first, int64_t now,
                        dsh_error *err)
{
    g_autoptr(GArray) lasting = g_array_new(false, false, sizeof(struct rewind));
    struct rewinds rewinds = {lasting, {0}};

    if (session->read(session, first, now, DSH_LIST(DSH_EVENT_USER_MESSAGE, DSH_EVENT_TURN_UNDONE),
                      note_rewind, &rewinds, err) < 0)
        return -1;
    if (rewinds.undone.turn > 0)
        g_array_append_val(lasting, rewinds.undone);
    for (cJSON *block = lasting->len ? reader->blocks->child : NULL; block; block = block->next) {
        int64_t seq = dsh_json_int(block, "seq", 0);

        if (is_of_turn(block) &&
            is_rewound(lasting, dsh_json_int(block, "turn", 0) ?: turn_at(session, seq), seq))
            block_set(block, "{'isRewound':true,'canRetry':null}");
    }
    return 0;
}

static int settle(void *data, const dsh_event *event, dsh_error *err)
{
    const struct reader *reader = data;

    reader_take(data, event, err);
    return !g_hash_table_size(reader->calls) && !reader->retry;
}

int page_read(struct reader *reader, dsh_session *session, int64_t first, int64_t end, int64_t now,
              dsh_error *err)
{
    int64_t stream = streams_from(session);

    stream = CLAMP(stream, first, end);
    if (session->read(
            session, first, stream,
            DSH_LIST(STARTING_EVENTS, SETTLING_EVENTS, DSH_EVENT_TURN_START, DSH_EVENT_STEP_START),
            reader_take, reader, err) < 0 ||
        session->read(session, stream, end, NULL, reader_take, reader, err) < 0 ||
        session->read(session, end, now, DSH_LIST(SETTLING_EVENTS, DSH_EVENT_TURN_START), settle,
                      reader, err) < 0)
        return -1;
    return mark_rewound(reader, session, first, now, err);
}

int page_write(const dsh_view_v1 *self, dsh_session *session, int64_t end, dsh_view_limits limits,
               dsh_buf *json, dsh_error *err)
{
    DSH_CLEANUP(reader_clear) struct reader reader;
    int64_t now = session->next_seq(session);

    reader_init(&reader, (const struct view *)self, false);
    end = CLAMP(end, 0, now);
    int64_t first = page_find_first(session, end, limits, err);

    if (first < 0 || page_read(&reader, session, first, end, now, err) < 0)
        return -1;
    dsh_jsonf(json, "{'first':%ld,'end':%ld", first, end);
    reader_write(&reader, json);
    dsh_jsonf(json, "}");
    return 0;
}

int page_write_whole(const dsh_view_v1 *self, dsh_session *session, int64_t seq, dsh_buf *json,
                     dsh_error *err)
{
    DSH_CLEANUP(reader_clear) struct reader reader;
    int64_t now = session->next_seq(session);

    reader_init(&reader, (const struct view *)self, true);
    if (seq >= 0 && seq < now && page_read(&reader, session, seq, seq + 1, now, err) < 0)
        return -1;
    if (!reader.blocks->child)
        return dsh_fail(err, "not_found", "no block starts at seq %ld", seq);
    dsh_json_print(json, reader.blocks->child);
    return 0;
}
