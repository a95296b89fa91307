/* The framing and the cancellation of each protocol. */
#include <dshlib/rpc.h>
#include <dshtest.h>

static int keep_sent(void *sent, dsh_str message, G_GNUC_UNUSED dsh_cancel *cancel,
                     G_GNUC_UNUSED dsh_error *err)
{
    dsh_buf_add(sent, message);
    return 0;
}

static void keep_taken(void *taken, dsh_str message)
{
    dsh_buf_printf(taken, "<%.*s>", DSH_STR_ARG(message));
}

DSH_TEST(frames_survive_every_split)
{
    const dsh_rpc rpc = {.protocol = DSH_RPC_LSP};
    DSH_BUF(stream);

    dsh_rpc_frame(&rpc, dsh_str_of("{\"é\":\r\n\r\n1}"), &stream);
    dsh_buf_puts(&stream, "Content-Type: a\r\ncontent-length:2\r\n\r\n{}");
    for (size_t step = 1; step <= stream.len; step++) {
        DSH_BUF(bytes);
        DSH_BUF(taken);

        for (size_t at = 0; at < stream.len; at += step) {
            size_t fresh = MIN(step, stream.len - at);

            dsh_buf_add(&bytes, (dsh_str){stream.ptr + at, fresh});
            ck_assert_int_eq(dsh_rpc_take(&rpc, &bytes, fresh, keep_taken, &taken, NULL), 0);
        }
        ck_assert_str_eq(taken.ptr, "<{\"é\":\r\n\r\n1}><{}>");
        ck_assert_uint_eq(bytes.len, 0);
    }
}

DSH_TEST(a_bad_length_is_refused_at_once)
{
    const dsh_rpc rpc = {.protocol = DSH_RPC_LSP};

    for (const char *const *length = DSH_LIST("-1", "", "2x", "99999999999"); *length; length++) {
        DSH_BUF(bytes);

        dsh_buf_printf(&bytes, "Content-Length: %s\r\n\r\n", *length);
        ck_assert_int_eq(dsh_rpc_take(&rpc, &bytes, bytes.len, keep_taken, NULL, NULL), -1);
    }
}

DSH_TEST(each_protocol_cancels_in_its_own_words)
{
    static const char *const endings[] = {
        [DSH_RPC_MCP] = "\"notifications/cancelled\",\"params\":{\"requestId\":1}}",
        [DSH_RPC_LSP] = "\"$/cancelRequest\",\"params\":{\"id\":1}}",
        [DSH_RPC_ACP] = "\"$/cancel_request\",\"params\":{\"requestId\":1}}",
    };

    dsh_test_boot("[]");
    dsh_cancel *stopping = dsh_test_ctx()->stopping;

    for (dsh_rpc_protocol protocol = DSH_RPC_MCP; protocol <= DSH_RPC_ACP; protocol++) {
        g_autoptr(dsh_cancel) cancel = stopping->child(stopping, NULL, 1);
        DSH_BUF(sent);
        dsh_rpc rpc = {.send = keep_sent, .data = &sent, .protocol = protocol};
        dsh_error err;

        ck_assert_int_eq(dsh_rpc_call(&rpc, "slow", dsh_str_of(""), cancel, NULL, &err), -1);
        dsh_assert_contains(sent.ptr, "\"method\":\"slow\"}");
        dsh_assert_contains(sent.ptr, endings[protocol]);
        dsh_str notice = dsh_str_of(strstr(sent.ptr, "}{") + 1);
        g_autofree char *method = dsh_json_unquote(dsh_json_member(notice, "method"));

        ck_assert(
            dsh_str_is(dsh_rpc_cancelled_id(&rpc, method, dsh_json_member(notice, "params")), "1"));
    }
}
