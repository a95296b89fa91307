/* MCP's lines: each message is taken or refused, and each answer is JSON on one line. */
#include "fuzz.h"
#include <dshlib/rpc.h>

static int check_sent(G_GNUC_UNUSED void *data, dsh_str message, G_GNUC_UNUSED dsh_cancel *cancel,
                      dsh_error *err)
{
    g_assert(dsh_json_check(message, err) == 0 && !memchr(message.ptr, '\n', message.len));
    return 0;
}

static void handle(void *rpc, const char *method, dsh_str id, dsh_str params)
{
    if (id.len && params.len)
        dsh_rpc_answer(rpc, id, params);
    else if (id.len)
        dsh_rpc_refuse(rpc, id, DSH_RPC_NO_SUCH_METHOD, method);
}

static void take(void *rpc, dsh_str line)
{
    if (dsh_json_check(line, NULL) == 0)
        dsh_rpc_feed(rpc, line);
}

void fuzz(dsh_str input)
{
    dsh_rpc rpc = {check_sent, handle, .data = &rpc};
    DSH_BUF(bytes);

    for (size_t at = 0, fresh; at < input.len; at += fresh) {
        fresh = MIN(1 + input.len % 50, input.len - at);
        dsh_buf_add(&bytes, (dsh_str){input.ptr + at, fresh});
        dsh_rpc_take_lines(&bytes, fresh, take, &rpc, NULL);
    }
}
