/* `workbench trajectory`: a ledger of steps, with when each part of them happened.
 *
 * A step is {seq, turn, step, start, firstToken?, replied?, retries?, failure?, input?, reply?,
 * usage?, cost?, costText?, calls, waits}. `replied` is when its request ended, in any way. A wait,
 * {seq, start, ms}, is a person's time, and is no part of the request's or of a call's. */
#include "workbench.h"
#include <dsh/prices.h>

enum {
    EVENTS_A_PAGE = 3000,
    EXCERPT_BYTES = 200,
};

struct ledger {
    const dsh_transcript_v1 *transcript;
    const dsh_prices_v1 *prices; /* may be NULL */
    cJSON *steps;
    cJSON *step;      /* the newest; NULL until one starts */
    int64_t asked_at; /* of the newest approval */
    int64_t alive_at; /* the time of the newest event that a repair cannot have written */
};

static void put_number(cJSON *object, const char *key, int64_t number)
{
    if (!dsh_json_get(object, key))
        cJSON_AddNumberToObject(object, key, (double)number);
}

static void put_excerpt(cJSON *object, const char *key, const char *text)
{
    dsh_str head = dsh_text_head(dsh_str_of(text), EXCERPT_BYTES);
    g_autofree char *cut = g_strdup_printf("%.*s%s", DSH_STR_ARG(head), text[head.len] ? "…" : "");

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

static void set_number(cJSON *object, const char *key, int64_t number)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    put_number(object, key, number);
}

static void add_wait(const struct ledger *ledger, const dsh_event *event, int64_t ms)
{
    dsh_str child = dsh_json_member(event->data, "sessionId");
    DSH_BUF(wait);

    dsh_jsonf(&wait, "{'seq':%ld,'start':%ld,'ms':%ld,'sessionId':%p}", event->seq,
              event->time - ms, ms, &child);
    cJSON_AddItemToArray(dsh_json_get(ledger->step, "waits"), dsh_json_tree(wait.str));
    /* A question such as the budget's comes before the request. */
    if (!child.len && !dsh_json_get(ledger->step, "replied"))
        set_number(ledger->step, "start", event->time);
}

/* How much of the time from `start` to `end` a call spent waiting for a person. */
static int64_t waited_by(const struct ledger *ledger, const cJSON *entry, int64_t start,
                         int64_t end)
{
    const char *child = dsh_json_string(dsh_json_get(entry, "value"), "session_id", NULL);
    int64_t waited = 0;

    DSH_JSON_EACH(wait, dsh_json_get(ledger->step, "waits")) {
        int64_t from = dsh_json_int(wait, "start", 0), to = from + dsh_json_int(wait, "ms", 0);

        if (dsh_same(dsh_json_string(wait, "sessionId", NULL), child))
            waited += MAX(MIN(to, end) - MAX(from, start), 0);
    }
    return MIN(waited, end - start);
}

static void add_result(const struct ledger *ledger, const dsh_event *event, const cJSON *entry)
{
    const char *id = dsh_json_string(entry, "callId", "");
    int64_t ms = dsh_json_int(entry, "durationMs", 0);

    ms -= waited_by(ledger, entry, event->time - ms, event->time);
    for (cJSON *call = dsh_json_get(ledger->step, "calls")->child; call; call = call->next) {
        if (!dsh_same(dsh_json_string(call, "callId", ""), id))
            continue;
        put_number(call, "resultSeq", event->seq);
        put_number(call, "start", event->time - ms);
        put_number(call, "durationMs", ms);
        put_excerpt(call, "result", dsh_json_string(entry, "text", ""));
        cJSON_AddBoolToObject(call, "failed", dsh_json_bool(entry, "failed", false));
        return;
    }
}

static void add_usage(const struct ledger *ledger, const dsh_event *event)
{
    dsh_str usage = dsh_json_member(event->data, "usage");
    DSH_BUF(json);

    if (!usage.len || dsh_json_get(ledger->step, "usage"))
        return;
    dsh_jsonf(&json, "{'usage':%p", &usage);
    if (ledger->prices)
        ledger->prices->write_cost(ledger->prices, event, &json);
    dsh_jsonf(&json, "}");
    g_autoptr(cJSON) members = dsh_json_tree(json.str);

    DSH_JSON_EACH(member, members)
        cJSON_AddItemToObject(ledger->step, member->string, cJSON_Duplicate(member, true));
}

/* A request that gave no reply lasted until its turn ended, unless a crash came first. */
static void add_end(const struct ledger *ledger, const dsh_event *event, const cJSON *entry)
{
    bool has_crashed = dsh_same(dsh_json_string(entry, "reason", NULL), "interrupted");

    if (dsh_json_get(ledger->step, "replied"))
        return;
    put_number(ledger->step, "replied", has_crashed ? ledger->alive_at : event->time);
    put_number(ledger->step, "replySeq", event->seq);
    put_excerpt(ledger->step, "failure", dsh_json_string(entry, "text", ""));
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
        add_usage(ledger, event);
    } else if (dsh_same(kind, "end")) {
        add_end(ledger, event, entry);
    }
}

static void note_in_step(struct ledger *ledger, const dsh_event *event)
{
    const char *type = event->type;

    if (dsh_same(type, DSH_EVENT_ASSISTANT_CHUNK)) {
        put_number(ledger->step, "firstToken", event->time);
    } else if (dsh_same(type, DSH_EVENT_LLM_RETRY)) {
        cJSON_DeleteItemFromObjectCaseSensitive(ledger->step, "firstToken");
        set_number(ledger->step, "retries", dsh_json_int(ledger->step, "retries", 0) + 1);
    } else if (dsh_same(type, DSH_EVENT_APPROVAL_ASKED)) {
        ledger->asked_at = event->time;
    } else if (dsh_same(type, DSH_EVENT_APPROVAL_DECIDED)) {
        add_wait(ledger, event, MAX(event->time - (ledger->asked_at ?: event->time), 0));
    } else if (dsh_same(type, DSH_EVENT_ASK_WAITED)) {
        add_wait(ledger, event, dsh_json_count(event->data, "ms"));
    } else {
        add_entry(ledger, event);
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
        cJSON_AddArrayToObject(ledger->step, "waits");
        cJSON_AddItemToArray(ledger->steps, ledger->step);
    } else if (ledger->step) {
        note_in_step(ledger, event);
    }
    if (!dsh_list_has(DSH_LIST(DSH_EVENT_STEP_END, DSH_EVENT_ASSISTANT_MESSAGE), event->type))
        ledger->alive_at = event->time;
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
    DSH_ACQUIRE(dsh_prices_v1, prices, ctx, DSH_PRICES_V1);
    struct ledger ledger = {ctx->service(ctx, DSH_TRANSCRIPT_V1), prices, .steps = steps};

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
