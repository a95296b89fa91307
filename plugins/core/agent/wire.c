/* Keeps the history encoded for the provider, always from the log, so that a resumed session sends
 * the very bytes that a live one does. */
#include "agent.h"

struct encoder {
    struct wire *wire;
    const dsh_llm_v1 *llm;
    const dsh_model *model;
};

static void wire_clear(void *state)
{
    struct wire *wire = state;

    dsh_buf_free(&wire->encoded);
    g_queue_clear_full(&wire->unanswered, g_free);
    wire->cursor = (dsh_history_cursor){0};
    wire->size = (struct size){0};
}

const dsh_projection_type wire_type = {.size = sizeof(struct wire), .clear = wire_clear};

static int encode(const struct encoder *encoder, dsh_str message, dsh_error *err)
{
    return encoder->llm->encode(encoder->llm, encoder->model, message, &encoder->wire->encoded,
                                err);
}

/* A provider refuses a call without its result, which a repaired copy of a log can hold. */
static int answer_lost_calls(const struct encoder *encoder, dsh_error *err)
{
    while (encoder->wire->unanswered.length) {
        g_autofree char *id = g_queue_pop_head(&encoder->wire->unanswered);
        DSH_BUF(message);

        dsh_message_write_result(&message, id, dsh_str_of("Error: the result was lost."), true);
        if (encode(encoder, message.str, err) < 0)
            return -1;
    }
    return 0;
}

/* False for a result whose call is not in the history. */
static bool take_answered(struct wire *wire, dsh_str message)
{
    g_autofree char *id =
        dsh_json_unquote(dsh_json_member(dsh_json_member(message, "source"), "callId"));
    GList *link = g_queue_find_custom(&wire->unanswered, id, (GCompareFunc)g_strcmp0);

    if (link) {
        g_free(link->data);
        g_queue_delete_link(&wire->unanswered, link);
    }
    return link != NULL;
}

/* A reply's usage is out of date once anything before it has been replaced. */
static void measure(struct size *size, const dsh_event *event, dsh_str message)
{
    if (dsh_same(event->type, DSH_EVENT_ASSISTANT_MESSAGE) && event->seq > size->newest_seq) {
        dsh_str usage = dsh_json_member(event->data, "usage");

        if (usage.len) {
            size->reported = dsh_usage_input(usage);
            size->guess_then = size->guess;
        }
    }
    size->newest_seq = MAX(size->newest_seq, event->seq);
    size->guess += dsh_message_tokens(message);
}

int64_t wire_tokens(struct wire *wire, int64_t fixed)
{
    const struct size *size = &wire->size;
    int64_t then = size->guess_then + fixed + 1;

    if (size->reported)
        wire->density = (double)size->reported / (double)then;
    int64_t counted = size->reported ? MAX(size->reported, then) : then;

    return counted +
           (int64_t)((double)(size->guess - size->guess_then) * CLAMP(wire->density, 1, 4));
}

static int encode_event(void *data, const dsh_event *event, dsh_error *err)
{
    const struct encoder *encoder = data;
    dsh_str message = dsh_event_message(event);

    measure(&encoder->wire->size, event, message);
    if (dsh_same(event->type, DSH_EVENT_TOOL_RESULT))
        return take_answered(encoder->wire, message) ? encode(encoder, message, err) : 0;
    if (!message.len)
        return 0;
    if (answer_lost_calls(encoder, err) < 0)
        return -1;
    for (dsh_json_walk block = {.rest = dsh_json_member(message, "content")};
         dsh_json_next(&block);)
        if (dsh_str_is(dsh_json_member(block.value, "type"), "\"tool-call\""))
            g_queue_push_tail(&encoder->wire->unanswered,
                              dsh_json_unquote(dsh_json_member(block.value, "id")));
    return encode(encoder, message, err);
}

int wire_update(struct wire *wire, const dsh_llm_v1 *llm, const dsh_model *model,
                dsh_session *session, dsh_error *err)
{
    struct encoder encoder = {wire, llm, model};
    int result;

    /* Each row gets back only its own opaque data, so no two share their bytes. */
    if (!dsh_same(wire->model.provider, model->provider) ||
        !dsh_same(wire->model.encoding, model->encoding)) {
        wire_clear(wire);
        wire->model = *model;
    }
    while ((result = session->history(session, &wire->cursor, encode_event, &encoder, err)) > 0)
        wire_clear(wire);
    if (result == 0 && answer_lost_calls(&encoder, err) == 0)
        return 0;
    wire_clear(wire);
    return -1;
}
