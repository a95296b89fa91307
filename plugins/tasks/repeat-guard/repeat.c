/* Pauses an agent that makes the same call, gets the same result, and does nothing new between. */
#include <dshlib.h>

enum {
    REMEMBERED = 8, /* a loop may have this many different calls */
    OPEN_CALLS = 256,
};

struct guard {
    dsh_ctx *ctx;
    int64_t limit;
    const cJSON *exempt;
    dsh_projection *repeats;
};

struct repeats {
    /* Results are logged in the order of their calls, so a ring pairs them up. */
    uint64_t open[OPEN_CALLS];
    size_t opened, closed;
    struct seen {
        uint64_t hash;
        int64_t times;
    } seen[REMEMBERED];
    size_t next;
    int64_t times; /* of the newest call */
    char tool[65];
};

static uint64_t hash_more(uint64_t hash, dsh_str text)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text.ptr, text.len);

    return hash * UINT64_C(0x100000001b3) + g_bytes_hash(bytes);
}

static void count(struct repeats *repeats, uint64_t hash)
{
    for (size_t i = 0; i < REMEMBERED; i++) {
        if (repeats->seen[i].hash == hash) {
            repeats->times = ++repeats->seen[i].times;
            return;
        }
    }
    /* Something new: the same check after each different edit is no loop. */
    for (size_t i = 0; i < REMEMBERED; i++)
        repeats->seen[i].times = 0;
    repeats->seen[repeats->next++ % REMEMBERED] = (struct seen){hash, 1};
    repeats->times = 1;
}

static void note_result(struct repeats *repeats, dsh_str data)
{
    dsh_json_walk block = {.rest = dsh_json_member(dsh_json_member(data, "message"), "content")};

    dsh_json_next(&block);
    count(repeats, hash_more(repeats->open[repeats->closed++ % OPEN_CALLS],
                             dsh_json_member(block.value, "content")));
}

static int repeats_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct repeats *repeats = state;

    if (!g_str_has_prefix(event->type, "tool/")) {
        *repeats = (struct repeats){0};
    } else if (dsh_same(event->type, DSH_EVENT_TOOL_CALL)) {
        dsh_str name = dsh_json_member(event->data, "name");

        if (name.len > 2)
            g_snprintf(repeats->tool, sizeof repeats->tool, "%.*s", (int)name.len - 2,
                       name.ptr + 1);
        repeats->open[repeats->opened++ % OPEN_CALLS] =
            hash_more(hash_more(0, name), dsh_json_member(event->data, "arguments"));
    } else if (repeats->closed < repeats->opened) {
        note_result(repeats, event->data);
    }
    return 0;
}

/* The name of the tool that is looping, to be freed; NULL if none is. */
static char *find_loop(const struct guard *guard, dsh_session *session)
{
    DSH_PROJECT(struct repeats, repeats, guard->repeats, session, NULL);

    if (!repeats || repeats->times < guard->limit ||
        dsh_json_has_string(guard->exempt, repeats->tool))
        return NULL;
    return g_strdup(repeats->tool);
}

static int before_request(void *data, const dsh_turn *turn, dsh_error *err)
{
    const struct guard *guard = data;
    g_autofree char *tool = turn->step >= guard->limit ? find_loop(guard, turn->session) : NULL;
    DSH_BUF(said);
    DSH_BUF(message);

    if (!tool)
        return 0;
    g_autofree char *text = g_strdup_printf(
        "The agent has made the same %s call %ld times, with the same result.", tool, guard->limit);
    const dsh_question question = {"Repeated call", text, .yes = "Go on", .no = "Stop"};
    int allowed = dsh_ask_user(guard->ctx, turn->session, &question, turn->cancel, &said, err);

    if (allowed < 0 && !dsh_error_is(err, DSH_E_UNATTENDED))
        return -1;
    if (allowed <= 0 && !said.len)
        return dsh_fail(err, allowed < 0 ? DSH_E_UNATTENDED : "repeated_call",
                        "%s It is paused; send a message to go on.", text);
    if (dsh_filter_text(guard->ctx, DSH_TEXT_MESSAGE, &said, err) < 0 ||
        dsh_session_log(turn->session, err, DSH_EVENT_REPEAT_ALLOWED, "{}") < 0)
        return -1;
    dsh_message_write(&message, said.str, NULL);
    if (!said.len)
        return 0;
    return turn->session->append_message(turn->session, DSH_EVENT_USER_MESSAGE, message.str, -1, -1,
                                         err);
}

static int guard_start(dsh_ctx *ctx, G_GNUC_UNUSED dsh_error *err)
{
    static const char *const events[] = {DSH_EVENT_TOOL_CALL, DSH_EVENT_TOOL_RESULT,
                                         DSH_EVENT_TURN_START, DSH_EVENT_REPEAT_ALLOWED, NULL};
    static const dsh_projection_type repeats = {sizeof(struct repeats), events, repeats_apply,
                                                NULL};
    static const dsh_agent_hooks_v1 hooks = {.before_request = before_request};
    struct guard *guard = dsh_ctx_alloc(ctx, sizeof *guard);
    const cJSON *config = dsh_ctx_config(ctx);

    *guard =
        (struct guard){ctx, dsh_json_int(config, "limit", 2), dsh_json_get(config, "exempt_tools"),
                       dsh_projection_new(ctx, &repeats)};
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &hooks, guard);
    return 0;
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "limit": {"type": "integer", "minimum": 2, "default": 5,
        "description": "Pause after this many identical calls with identical results"},
    "exempt_tools": {"type": "array", "items": {"type": "string"}, "default": ["job_output"],
        "description": "Tools that wait, and so are meant to be repeated"}}});

DSH_PLUGIN(.id = "repeat-guard", .summary = "Pauses an agent that is going round in a loop",
           .needs = DSH_LIST(DSH_ASKS_V1), .config_schema = config_schema, .start = guard_start);
