/* What needs several requests in one process, or messages that no command makes. */
#include <dsh/llm.h>
#include <dshtest.h>

#define LAYER \
    "- include: base\n- {id: llm, set: {retries: 1, retry_delay_ms: 0, circuit_failures: 2"

struct flaky {
    bool down;
    int attempts;
};

static int flaky_stream(void *data, G_GNUC_UNUSED const dsh_llm_request *request,
                        dsh_llm_stream *stream, dsh_error *err)
{
    struct flaky *flaky = data;

    flaky->attempts++;
    stream->text(stream, dsh_str_of("ok"));
    if (!flaky->down)
        return 0;
    stream->retry(stream, 0);
    return dsh_fail(err, "network", "down");
}

static dsh_session *boot_flaky(const char *layer, struct flaky *flaky)
{
    static const dsh_llm_provider_v1 provider = {.stream = flaky_stream};
    dsh_error err;

    dsh_test_boot(layer);
    dsh_ctx *ctx = dsh_test_ctx();

    dsh_assert_ok(ctx->add_hook(ctx, DSH_LLM_PROVIDER_V1, "flaky", &provider, flaky, &err), err);
    return dsh_test_session();
}

/* `code` is "" for success. */
static void assert_outcome(dsh_session *session, const char *code)
{
    const dsh_llm_v1 *llm = dsh_test_service(DSH_LLM_V1);
    dsh_llm_request request = {.model = &(dsh_model){.provider = "flaky"}, .session = session};
    dsh_error err = {0};
    DSH_BUF(reply);

    llm->complete(llm, &request, &reply, &err);
    ck_assert_str_eq(err.code, code);
}

static int add_state(void *data, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    g_autoptr(cJSON) tree = dsh_json_tree(event->data);

    dsh_buf_printf(data, "%s ", dsh_json_string(tree, "state", ""));
    return 0;
}

static void assert_states(dsh_session *session, const char *expected)
{
    DSH_BUF(states);

    session->read(session, 0, DSH_SEQ_END, DSH_LIST("llm/circuit"), add_state, &states, NULL);
    ck_assert_str_eq(states.ptr, expected);
}

DSH_TEST(an_open_circuit_asks_nothing_of_the_provider)
{
    static struct flaky flaky = {.down = true};
    dsh_session *session = boot_flaky(LAYER ", circuit_cooldown_ms: 3600000}}", &flaky);

    assert_outcome(session, "network");
    assert_outcome(session, "network");
    assert_outcome(session, "circuit_open");
    ck_assert_int_eq(flaky.attempts, 4);
    assert_states(session, "open ");
}

DSH_TEST(one_attempt_after_the_cooldown_decides)
{
    static struct flaky flaky = {.down = true};
    dsh_session *session = boot_flaky(LAYER ", circuit_cooldown_ms: 0}}", &flaky);

    for (int i = 0; i < 3; i++)
        assert_outcome(session, "network");
    ck_assert_int_eq(flaky.attempts, 5);
    flaky.down = false;
    assert_outcome(session, "");
    assert_outcome(session, "");
    assert_states(session, "open half-open open half-open closed ");
}

static void assert_image(const char *name, const char *id, const char *expected)
{
    const dsh_llm_v1 *llm = dsh_test_service(DSH_LLM_V1);
    dsh_model model;
    dsh_error err;
    DSH_BUF(message);
    DSH_BUF(encoded);

    dsh_jsonf(&message,
              "{'role':'user','content':[{'type':'text','text':'See'},{'type':'image',"
              "'attachment':{'attachmentId':%s,'mediaType':'image/png'}}]}",
              id);
    dsh_assert_ok(llm->select(llm, NULL, name, &model, &err), err);
    dsh_assert_ok(llm->encode(llm, &model, message.str, &encoded, &err), err);
    dsh_assert_contains(encoded.ptr, expected);
}

DSH_TEST(an_image_comes_only_from_the_attachments_and_only_to_a_model_that_sees)
{
    dsh_test_write("~/attachments/abc", "PNG");
    dsh_test_write("~/outside", "PNG");
    dsh_test_boot("- include: base\n"
                  "- insert: [{id: own, name: llm-chat, config: {base_url: 'http://own.invalid', "
                  "model: eyes, images: [eyes]}}]");
    assert_image("own", "abc", "\"data:image/png;base64,UE5H\"");
    assert_image("own/blind", "abc", "\"See\\n[An image is attached here, but this model cannot");
    assert_image("own", "../outside", "cannot be read");
    assert_image("own", "missing", "cannot be read");
}
