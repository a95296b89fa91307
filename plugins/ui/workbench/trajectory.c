/* `workbench trajectory`: a ledger of steps, with when each part of them happened. */
#include "workbench.h"

enum {
    EVENTS_A_PAGE = 3000,
    EXCERPT_BYTES = 200,
};

struct ledger {
    const dsh_transcript_v1 *transcript;
    cJSON *steps;
    cJSON *step;        /* the newest; NULL until one starts */
    int64_t cleared_at; /* when the newest calls were free to run, after any approval */
};

static void put_number(cJSON *object, const char *key, int64_t number)
{
    if (!dsh_json_get(object, key))
        cJSON_AddNumberToObject(object, key, (double)number);
}

static void put_excerpt(cJSON *object, const char *key, const char *text)
{
    g_autofree char *cut = g_strndup(text, dsh_text_head(dsh_str_of(text), EXCERPT_BYTES).len);

    cJSON_AddStringToObject(object, key, g_strdelimit(cut, "\n\t", ' '));
}

static void add_call(struct ledger *ledger, const dsh_event *event, const cJSON *entry)
{
    cJSON *call = cJSON_CreateObject();

    put_number(call, "seq", event->seq);
    for (const char *const *key = DSH_LIST("callId", "name", "subject"); *key; key++)
        put_excerpt(call, *key, dsh_json_string(entry, *key, ""));
    cJSON_AddItemToArray(dsh_json_get(ledger->step, "calls"), call);
}

static void add_result(const struct ledger *ledger, const dsh_event *event, const cJSON *entry)
{
    const char *id = dsh_json_string(entry, "callId", "");

    for (cJSON *call = dsh_json_get(ledger->step, "calls")->child; call; call = call->next) {
        if (!dsh_same(dsh_json_string(call, "callId", ""), id))
            continue;
        put_number(call, "resultSeq", event->seq);
        put_number(call, "start", ledger->cleared_at);
        put_number(call, "durationMs", dsh_json_int(entry, "durationMs", 0));
        put_excerpt(call, "result", dsh_json_string(entry, "text", ""));
        cJSON_AddBoolToObject(call, "failed", dsh_json_bool(entry, "failed", false));
        return;
    }
}

static void add_entry(struct ledger *ledger, const dsh_event *event)
{
    DSH_BUF(json);

    ledger->transcript->entry(ledger->transcript, event, &json);
    g_autoptr(cJSON) entry = dsh_json_tree(json.str);
    const char *kind = dsh_json_string(entry, "kind", "");

    if (dsh_same(kind, "call")) {
        add_call(ledger, event, entry);
    } else if (dsh_same(kind, "result")) {
        add_result(ledger, event, entry);
    } else if (dsh_same(kind, "user") && !dsh_json_get(ledger->step, "input")) {
        put_excerpt(ledger->step, "input", dsh_json_string(entry, "text", ""));
        put_number(ledger->step, "inputSeq", event->seq);
    } else if (dsh_same(kind, "assistant")) {
        put_excerpt(ledger->step, "reply", dsh_json_string(entry, "text", ""));
        put_number(ledger->step, "replySeq", event->seq);
        put_number(ledger->step, "replied", event->time);
        put_number(ledger->step, "outputTokens",
                   dsh_json_int(dsh_json_get(entry, "usage"), "outputTokens", 0));
    }
}

static int note_event(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct ledger *ledger = data;

    if (dsh_same(event->type, DSH_EVENT_STEP_START)) {
        ledger->step = dsh_json_tree(event->data);
        put_number(ledger->step, "seq", event->seq);
        put_number(ledger->step, "start", event->time);
        cJSON_AddArrayToObject(ledger->step, "calls");
        cJSON_AddItemToArray(ledger->steps, ledger->step);
    }
    if (dsh_list_has(DSH_LIST(DSH_EVENT_TOOL_CALL, DSH_EVENT_APPROVAL_DECIDED), event->type))
        ledger->cleared_at = event->time;
    if (ledger->step && dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK))
        put_number(ledger->step, "firstToken", event->time);
    else if (ledger->step)
        add_entry(ledger, event);
    return 0;
}

static int note_first(void *first, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    *(int64_t *)first = event->seq;
    return 1;
}

static int trajectory_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = data;
    dsh_session *session = call->session;
    int64_t count = session->next_seq(session);
    int64_t end = MIN(dsh_json_count(call->args, "end") ?: count, count), first = 0;
    g_autoptr(cJSON) steps = cJSON_CreateArray();
    struct ledger ledger = {ctx->service(ctx, DSH_TRANSCRIPT_V1), .steps = steps};

    /* A page starts with a step, however long the last one is. */
    for (int64_t from = end - EVENTS_A_PAGE; from > 0 && !first; from -= EVENTS_A_PAGE)
        if (session->read(session, from, end, DSH_LIST(DSH_EVENT_STEP_START), note_first, &first,
                          err) < 0)
            return -1;
    if (session->read(session, first, end, NULL, note_event, &ledger, err) < 0)
        return -1;
    dsh_jsonf(result, "{'first':%ld", first);
    dsh_json_put(result, "steps", steps);
    dsh_jsonf(result, "}");
    return 0;
}

static const char args_schema[] = DSH_JSON({"properties": {
    "end": {"type": "integer", "minimum": 1, "description": "Only the steps before this seq"}}});

const dsh_command_v1 trajectory_command = {
    .name = "workbench trajectory",
    .summary = "List a session's newest steps, with their calls and timings",
    .args_schema = args_schema,
    .flags = IN_SESSION,
    .run = trajectory_run,
};
