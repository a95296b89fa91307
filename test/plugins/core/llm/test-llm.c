/* What needs several requests in one process, or messages that no command makes. */
#include <dsh/images.h>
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

static int echo_encode(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const dsh_model *model,
                       dsh_str message, dsh_buf *encoded, G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(encoded, message);
    return 0;
}

DSH_TEST(a_provider_that_forwards_messages_whole_gets_no_opaque_data_of_another)
{
    static const dsh_llm_provider_v1 provider = {.encode = echo_encode};
    static const char reply[] =
        DSH_JSON({"role":"assistant","source":{"provider":"signer"},
        "content":[{"type":"text","text":"Hello","opaque":{"signature":"sealed"}}]});
    dsh_error err;

    dsh_test_boot("- include: base");
    dsh_ctx *ctx = dsh_test_ctx();
    const dsh_llm_v1 *llm = dsh_test_service(DSH_LLM_V1);

    for (const char *const *row = DSH_LIST("signer", "stranger"); *row; row++) {
        dsh_model model = {0};
        DSH_BUF(encoded);

        g_strlcpy(model.provider, *row, sizeof model.provider);
        dsh_assert_ok(ctx->add_hook(ctx, DSH_LLM_PROVIDER_V1, *row, &provider, NULL, &err), err);
        dsh_assert_ok(llm->encode(llm, &model, dsh_str_of(reply), &encoded, &err), err);
        dsh_assert_contains(encoded.ptr, "Hello");
        ck_assert_int_eq(strstr(encoded.ptr, "sealed") != NULL, dsh_same(*row, "signer"));
    }
}

DSH_TEST(an_image_comes_only_from_the_attachments)
{
    const dsh_image_limits limits = {100, 4096};
    DSH_BUF(bytes);

    dsh_test_write("~/attachments/abc", "GIF89a");
    dsh_test_write("~/outside", "GIF89a");
    dsh_test_boot("- include: base");
    const dsh_images_v1 *images = dsh_test_service(DSH_IMAGES_V1);

    ck_assert_str_eq(images->fit(images, "abc", &limits, NULL, &bytes, NULL), "image/gif");
    ck_assert_ptr_null(images->fit(images, "../outside", &limits, NULL, &bytes, NULL));
    ck_assert_ptr_null(images->fit(images, "missing", &limits, NULL, &bytes, NULL));
}
