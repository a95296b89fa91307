/* A language server's bytes give the same messages however they are split, and so do those
 * messages when they are framed again. */
#include "fuzz.h"
#include <dshlib/rpc.h>

static const dsh_rpc rpc = {.protocol = DSH_RPC_LSP};

static void frame_again(void *frames, dsh_str message)
{
    dsh_rpc_frame(&rpc, message, frames);
}

static void read_in_pieces(dsh_str input, size_t piece, dsh_buf *frames)
{
    DSH_BUF(bytes);

    for (size_t at = 0, fresh; at < input.len; at += fresh) {
        fresh = MIN(piece, input.len - at);
        dsh_buf_add(&bytes, (dsh_str){input.ptr + at, fresh});
        if (dsh_rpc_take(&rpc, &bytes, fresh, frame_again, frames, NULL) < 0)
            return;
    }
}

void fuzz(dsh_str input)
{
    DSH_BUF(whole);
    DSH_BUF(split);
    DSH_BUF(again);

    read_in_pieces(input, input.len, &whole);
    read_in_pieces(input, 1 + input.len % 23, &split);
    read_in_pieces(whole.str, whole.len, &again);
    g_assert(dsh_str_equal(whole.str, split.str) && dsh_str_equal(whole.str, again.str));
}
