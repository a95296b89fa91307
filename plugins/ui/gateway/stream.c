/* assistant-stream-v1: one snapshot of a session, and then all that follows it, with no gap and
 * nothing twice. A reply's chunks travel as a numbered attempt, apart from the events that stay. */
#include "request.h"

enum {
    SNAPSHOT_MESSAGES = 20,
    SNAPSHOT_BYTES = 256 << 10,
};

/* The chunks of one reply. */
struct attempt {
    int64_t first_seq; /* 0 while no reply streams */
    int64_t turn, step, chunks;
};

struct stream {
    struct client *client;
    char *session_id;
    dsh_buf scope; /* the members that every frame has */
    int64_t next_seq, revision;
    struct attempt attempt;
    dsh_buf so_far;       /* the snapshot, and before it the chunks that go into it */
    dsh_session *opening; /* until the stream has caught up with the log */
};

static void stream_free(struct stream *stream)
{
    g_free(stream->session_id);
    dsh_buf_free(&stream->scope);
    dsh_buf_free(&stream->so_far);
    g_free(stream);
}

static bool is_chunk(const dsh_event *event)
{
    return dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK);
}

static bool ends_attempt(const dsh_event *event)
{
    return dsh_list_has(DSH_LIST(DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_LLM_RETRY,
                                 DSH_EVENT_LLM_FALLBACK, DSH_EVENT_STEP_END, DSH_EVENT_TURN_END),
                        event->type);
}

static struct attempt attempt_at(const dsh_event *event)
{
    return (struct attempt){event->seq, dsh_json_count(event->data, "turn"),
                            dsh_json_count(event->data, "step"), .chunks = 0};
}

static void write_attempt(const struct attempt *attempt, dsh_buf *json)
{
    dsh_jsonf(json, "'attemptId':'attempt-%ld','startedAfterSeq':%ld,'turn':%ld,'step':%ld",
              attempt->first_seq, attempt->first_seq - 1, attempt->turn, attempt->step);
}

/* Leaves the object open. */
static void write_chunk(const dsh_event *event, dsh_buf *json)
{
    dsh_str chunk = dsh_json_member(event->data, "chunk");

    dsh_jsonf(json, "{'type':'chunk','time':%ld,'chunk':%p", event->time, &chunk);
}

/* `part` is an open object. */
static void send_part(struct stream *stream, dsh_buf *part)
{
    DSH_BUF(frame);

    write_attempt(&stream->attempt, part);
    dsh_jsonf(part, "'index':%ld,'revision':%ld}", stream->attempt.chunks, ++stream->revision);
    dsh_jsonf(&frame, "{'kind':'assistant-stream',%p,'frame':%p}", &stream->scope.str, &part->str);
    client_send(stream->client, frame.str);
}

static void send_chunk(struct stream *stream, const dsh_event *event)
{
    DSH_BUF(start);
    DSH_BUF(chunk);

    if (!stream->attempt.first_seq) {
        stream->attempt = attempt_at(event);
        dsh_jsonf(&start, "{'type':'start'");
        send_part(stream, &start);
    }
    write_chunk(event, &chunk);
    send_part(stream, &chunk);
    stream->attempt.chunks++;
}

static void send_end(struct stream *stream, const dsh_event *event)
{
    struct attempt of_event = attempt_at(event);
    DSH_BUF(end);

    if (dsh_same(event->type, DSH_EVENT_ASSISTANT_MESSAGE) &&
        of_event.turn == stream->attempt.turn && of_event.step == stream->attempt.step)
        dsh_jsonf(&end, "{'type':'end','outcome':{'kind':'committed','eventType':%s,'seq':%ld}",
                  event->type, event->seq);
    else
        dsh_jsonf(&end, "{'type':'end','outcome':{'kind':'abandoned'}");
    send_part(stream, &end);
    stream->attempt = (struct attempt){0};
}

/* Leaves the frame open. The apps refuse a cursor below 0, which an empty log would have. */
static void write_snapshot_head(const struct stream *stream, dsh_buf *frame)
{
    dsh_jsonf(frame, "{'kind':'session-snapshot',%p,'replace':true,'cursor':%ld",
              &stream->scope.str, MAX(stream->next_seq - 1, 0));
}

/* After the snapshot of an empty log, an app takes event 0 for one that it has. */
static void send_first(struct stream *stream, const dsh_event *event)
{
    DSH_BUF(frame);

    write_snapshot_head(stream, &frame);
    dsh_jsonf(&frame, "'historyFormatVersion':%d,'hasMore':false,'assistantStream':{'revision':0}",
              HISTORY_FORMAT);
    dsh_jsonf(&frame, "'events':[");
    event_write_stored(event, true, &frame);
    dsh_jsonf(&frame, "]}");
    client_send(stream->client, frame.str);
}

static void send_event(struct stream *stream, const dsh_event *event)
{
    DSH_BUF(live);
    DSH_BUF(frame);

    if (event_write_live(stream->client->gateway, event, &live)) {
        dsh_jsonf(&frame, "{'kind':'event',%p,'seq':%ld,'time':%ld,'event':%p}", &stream->scope.str,
                  event->seq, event->time, &live.str);
        client_send(stream->client, frame.str);
    }
    if (stream->attempt.first_seq && ends_attempt(event))
        send_end(stream, event);
}

/* The listener and a stream that is catching up both offer events, and only the next one
 * is taken. */
void streams_offer(struct gateway *gateway, const char *session_id, const dsh_event *event)
{
    DSH_LOCK(&gateway->streams_lock);

    for (guint i = 0; i < gateway->streams->len; i++) {
        struct stream *stream = gateway->streams->pdata[i];

        if (stream->next_seq != event->seq || !dsh_same(stream->session_id, session_id))
            continue;
        stream->next_seq++;
        if (event->seq == 0)
            send_first(stream, event);
        else if (is_chunk(event))
            send_chunk(stream, event);
        else
            send_event(stream, event);
    }
}

static int recall_chunk(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct stream *stream = data;

    if (ends_attempt(event)) {
        stream->attempt = (struct attempt){0};
        dsh_buf_set_len(&stream->so_far, 0);
    } else if (is_chunk(event)) {
        if (!stream->attempt.first_seq)
            stream->attempt = attempt_at(event);
        stream->attempt.chunks++;
        write_chunk(event, &stream->so_far);
        dsh_jsonf(&stream->so_far, "}");
    }
    return 0;
}

static int write_snapshot(struct stream *stream, const struct request *request, dsh_buf *frame)
{
    dsh_session *session = request->session;
    int64_t step = session->latest(session, DSH_EVENT_STEP_START, NULL);
    struct request into_frame = *request;

    stream->next_seq = session->next_seq(session);
    if (step >= 0 && session->read(session, step, stream->next_seq, NULL, recall_chunk, stream,
                                   request->err) < 0)
        return -1;
    write_snapshot_head(stream, frame);
    dsh_jsonf(frame, "'assistantStream':{'revision':0");
    if (stream->attempt.first_seq) {
        dsh_jsonf(frame, "'activeAttempt':{'nextIndex':%ld,'stream':[%p]", stream->attempt.chunks,
                  &stream->so_far.str);
        write_attempt(&stream->attempt, frame);
        dsh_jsonf(frame, "}");
    }
    dsh_jsonf(frame, "}");
    into_frame.reply = frame;
    if (history_write(&into_frame, (struct history_range){stream->next_seq, SNAPSHOT_MESSAGES,
                                                          SNAPSHOT_BYTES, true, true}) < 0)
        return -1;
    dsh_jsonf(frame, "}");
    return 0;
}

int stream_prepare(struct request *request)
{
    struct stream *stream = g_new(struct stream, 1);
    char id[DSH_UUID_SIZE];
    dsh_buf snapshot = {0};

    *stream = (struct stream){request->client, .session_id = g_strdup(request->session->id)};
    dsh_uuid(id);
    dsh_jsonf(&stream->scope, "'sessionId':%s,'subscriptionId':%s,'streamId':%s",
              stream->session_id, id, id);
    int result = write_snapshot(stream, request, &snapshot);

    dsh_buf_free(&stream->so_far);
    stream->so_far = snapshot;
    if (result < 0) {
        stream_free(stream);
        return -1;
    }
    dsh_jsonf(request->reply, "'assistantStream':true,'subscriptionId':%s", id);
    stream->opening = request->session->retain(request->session);
    request->stream = stream;
    return 0;
}

static void add_stream(struct stream *stream)
{
    struct client *client = stream->client;
    DSH_LOCK(&client->gateway->streams_lock);

    if (client->close_code) {
        stream_free(stream);
        return;
    }
    client->stream = stream;
    g_ptr_array_add(client->gateway->streams, stream);
}

struct catching_up {
    struct gateway *gateway;
    const char *session_id;
    int64_t next_seq;
};

static int offer_logged(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct catching_up *reader = data;

    streams_offer(reader->gateway, reader->session_id, event);
    reader->next_seq = event->seq + 1;
    return 0;
}

/* Once this has offered the log's last event, the listener has yet to offer the next. */
void stream_start(struct stream *stream)
{
    g_autoptr(dsh_session) session = g_steal_pointer(&stream->opening);
    struct client *client = stream->client;
    struct catching_up reader = {client->gateway, session->id, stream->next_seq};

    client_send(client, stream->so_far.str);
    dsh_buf_free(&stream->so_far);
    add_stream(stream);
    while (!client->close_code && reader.next_seq < session->next_seq(session))
        if (session->read(session, reader.next_seq, DSH_SEQ_END, NULL, offer_logged, &reader,
                          NULL) < 0)
            client_drop(client, CLOSE_TOO_SLOW);
}

void stream_stop(struct client *client)
{
    DSH_LOCK(&client->gateway->streams_lock);

    g_ptr_array_remove_fast(client->gateway->streams, client->stream);
    g_clear_pointer(&client->stream, stream_free);
}
