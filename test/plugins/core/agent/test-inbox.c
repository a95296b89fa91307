/* Queueing, steering and cancelling, against the scripted local adapter. */
#include <dsh/agent.h>
#include <dshtest.h>
#include <semaphore.h>

static const char layer[] = "- include: base\n"
                            "- {id: llm, set: {model: local}}\n"
                            "- id: llm-local\n"
                            "  config:\n"
                            "    script: [{tool_calls: [{name: gate, arguments: {}}]},\n"
                            "             {text: one}, {text: two}, {text: three}]\n";

static const dsh_agent_v1 *agent;
static dsh_session *session;
static dsh_cancel *opened;
static sem_t reached;

/* Holds the first step until the test opens it. */
static int gate_run(G_GNUC_UNUSED void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    g_autoptr(dsh_cancel) either = opened->child(opened, call->cancel, 0);

    sem_post(&reached);
    dsh_wait_fd(-1, 0, -1, either, NULL);
    dsh_jsonf(value, "{}");
    return dsh_cancel_check(call->cancel, err);
}

static void send_text(const char *text, dsh_delivery delivery)
{
    DSH_BUF(message);
    dsh_error err;

    dsh_jsonf(&message, "{'content':[{'type':'text','text':%s}]}", text);
    dsh_assert_ok(agent->send(agent, session, message.str, delivery, &err), err);
}

static void reach_the_gate(void)
{
    static const dsh_tool gate = {
        "gate", "", DSH_JSON({"type": "object"}), .risk = DSH_RISK_READ, .run = gate_run};

    dsh_test_boot(layer);
    dsh_ctx *ctx = dsh_test_ctx();
    const dsh_tools_v1 *tools = dsh_test_service(DSH_TOOLS_V1);

    tools->add(tools, ctx, &gate, NULL, NULL);
    opened = ctx->stopping->child(ctx->stopping, NULL, 0);
    ctx->defer(ctx, (GDestroyNotify)dsh_cancel_release, opened);
    agent = dsh_test_service(DSH_AGENT_V1);
    session = dsh_test_session();
    sem_init(&reached, 0, 0);
    send_text("A", DSH_QUEUE);
    sem_wait(&reached);
}

static int outline(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) tree = dsh_json_tree(event->data);

    if (dsh_same(event->type, "turn/end"))
        dsh_buf_printf(data, "%s| ", dsh_json_string(dsh_json_get(tree, "reason"), "kind", ""));
    if (dsh_json_get(dsh_json_get(tree, "source"), "context"))
        return 0;
    size_t before = ((dsh_buf *)data)->len;

    dsh_message_text(dsh_json_get(tree, "message") ?: tree, data);
    dsh_buf_puts(data, ((dsh_buf *)data)->len > before ? " " : "");
    return 0;
}

static void assert_story(const char *expected)
{
    DSH_BUF(answer);
    DSH_BUF(story);

    opened->fire(opened);
    agent->wait(agent, session, NULL, &answer, NULL);
    ck_assert(!agent->running(agent, session));
    session->read(session, 0, DSH_SEQ_END,
                  DSH_LIST("user/message", "assistant/message", "turn/end"), outline, &story, NULL);
    ck_assert_str_eq(story.ptr, expected);
}

static void edit_waiting(int index, const char *action, const char *text)
{
    DSH_BUF(json);
    dsh_error err;

    dsh_assert_ok(agent->inbox(agent, session, &json, &err), err);
    g_autoptr(cJSON) items = dsh_json_tree(json.str);
    const char *id = dsh_json_string(cJSON_GetArrayItem(items, index), "id", "");

    dsh_assert_ok(agent->edit_inbox(agent, session, id, action, text, &err), err);
}

DSH_TEST(steering_joins_the_turn_and_the_queue_follows_it)
{
    reach_the_gate();
    send_text("B", DSH_QUEUE);
    send_text("S", DSH_STEER);
    send_text("C", DSH_QUEUE);
    assert_story("A S one completed| B two completed| C three completed| ");
}

DSH_TEST(waiting_messages_can_be_edited_removed_and_steered)
{
    reach_the_gate();
    send_text("B", DSH_QUEUE);
    send_text("C", DSH_QUEUE);
    send_text("D", DSH_QUEUE);
    edit_waiting(0, "edit", "b");
    edit_waiting(2, "steer", NULL);
    edit_waiting(1, "remove", NULL);
    assert_story("A D one completed| b two completed| ");
}

DSH_TEST(a_cancel_ends_the_tool_and_leaves_the_queue_for_later)
{
    reach_the_gate();
    send_text("B", DSH_QUEUE);
    ck_assert(agent->cancel(agent, session));
    assert_story("A aborted| ");
    send_text("I", DSH_INJECT);
    ck_assert(!agent->running(agent, session));
    send_text("C", DSH_QUEUE);
    assert_story("A aborted| B I one completed| C two completed| ");
}

DSH_TEST(a_fork_stops_at_a_turn_boundary_and_has_no_inbox)
{
    reach_the_gate();
    const dsh_sessions_v1 *sessions = dsh_test_service(DSH_SESSIONS_V1);
    g_autoptr(dsh_session) fork =
        sessions->fork(sessions, session, DSH_SEQ_END, dsh_str_of("{}"), NULL);
    DSH_BUF(inbox);

    ck_assert_int_eq(fork->latest(fork, "turn/start", NULL), -1);
    ck_assert_int_eq(agent->inbox(agent, fork, &inbox, NULL), 0);
    ck_assert_str_eq(inbox.ptr, "[]");
    assert_story("A one completed| ");
}
