/* A model's event stream gives the same reply however its bytes are split, in each protocol. */
#include "fuzz.h"
#include <dshlib/provider.h>
#include <dshlib/sse.h>

/* The build names it. */
extern const dsh_protocol PROTOCOL;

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

static void on_end(G_GNUC_UNUSED const dsh_llm_blocks_v1 *self, dsh_llm_stream *stream,
                   const char *type, dsh_str opaque)
{
    on_text(stream, dsh_str_of(type));
    on_text(stream, opaque);
}

static int on_event(void *data, dsh_str event, dsh_error *err)
{
    dsh_attempt *attempt = data;

    return attempt->done ? 0 : PROTOCOL.take(attempt, event, err);
}

static int feed(dsh_attempt *attempt, dsh_str input, size_t step)
{
    DSH_CLEANUP(dsh_sse_clear) dsh_sse sse = {on_event, .data = attempt};
    dsh_error err;

    for (size_t at = 0; at < input.len; at += step)
        if (dsh_sse_feed(&sse, (dsh_str){input.ptr + at, MIN(step, input.len - at)}, &err) < 0)
            return -1;
    return dsh_sse_finish(&sse, &err) < 0 ? -1 : dsh_attempt_finish(attempt, &err);
}

static int read_stream(dsh_str input, size_t step, dsh_buf *seen)
{
    static const dsh_llm_blocks_v1 blocks = {on_end};
    const dsh_provider provider = {fuzz_host(""), &PROTOCOL, .endpoint = "", .url_origin = ""};
    const dsh_llm_request request = {.model = &(dsh_model){.context_window = 1000}};
    struct record record = {{on_text, on_text, on_call, on_text, on_cut_off, on_retry, NULL}, seen};
    g_autofree void *state = g_malloc0(PROTOCOL.state_size);
    dsh_attempt attempt = {&provider, &request, &record.stream, &blocks, .state = state};
    int result = feed(&attempt, input, step);

    if (PROTOCOL.clear)
        PROTOCOL.clear(state);
    return result;
}

void fuzz(dsh_str input)
{
    DSH_BUF(whole);
    DSH_BUF(pieces);

    g_assert(read_stream(input, input.len, &whole) ==
             read_stream(input, 1 + input.len % 7, &pieces));
    g_assert(dsh_str_equal(whole.str, pieces.str));
}
