/* A model's event stream gives the same reply however its bytes are split. */
#include "deltas.h"
#include "fuzz.h"
#include <dshlib/sse.h>

struct record {
    dsh_llm_stream stream;
    dsh_buf *seen;
};

static void on_text(dsh_llm_stream *self, dsh_str text)
{
    g_assert(!text.len || g_utf8_validate_len(text.ptr, text.len, NULL));
    dsh_buf_add(((struct record *)self)->seen, text);
}

static void on_call(dsh_llm_stream *self, const char *id, const char *name, dsh_str arguments)
{
    on_text(self, dsh_str_of(id));
    on_text(self, dsh_str_of(name));
    on_text(self, arguments);
}

static void on_cut_off(dsh_llm_stream *self)
{
    on_text(self, dsh_str_of("cut"));
}

static void on_retry(dsh_llm_stream *self, G_GNUC_UNUSED int64_t after_ms)
{
    on_text(self, dsh_str_of("retry"));
}

static int read_stream(dsh_str input, size_t step, dsh_buf *seen)
{
    const struct chat chat = {fuzz_host(""), .url = "", .url_origin = ""};
    struct record record = {{on_text, on_text, on_call, on_text, on_cut_off, on_retry, NULL}, seen};
    DSH_CLEANUP(deltas_clear) struct deltas deltas = {&chat, .stream = &record.stream};
    DSH_CLEANUP(dsh_sse_clear) dsh_sse sse = {deltas_take, .data = &deltas};
    dsh_error err;

    for (size_t at = 0; at < input.len; at += step)
        if (dsh_sse_feed(&sse, (dsh_str){input.ptr + at, MIN(step, input.len - at)}, &err) < 0)
            return -1;
    return dsh_sse_finish(&sse, &err) < 0 ? -1 : deltas_finish(&deltas, &err);
}

void fuzz(dsh_str input)
{
    DSH_BUF(whole);
    DSH_BUF(pieces);

    g_assert(read_stream(input, input.len, &whole) ==
             read_stream(input, 1 + input.len % 7, &pieces));
    g_assert(dsh_str_equal(whole.str, pieces.str));
}
