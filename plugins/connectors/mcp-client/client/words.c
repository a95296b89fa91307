/* A server's own words in an error. */
#include "client.h"

enum {
    SHOWN_BYTES = 1500
};

int fail_with_words(dsh_ctx *ctx, const char *code, const char *words, dsh_error *err)
{
    g_autofree char *valid = g_utf8_make_valid(words, -1);
    DSH_BUF(text);

    dsh_buf_puts(&text, g_strstrip(valid));
    if (dsh_filter_text(ctx, DSH_TEXT_RESULT, &text, err) < 0)
        return -1;
    return dsh_fail(err, code, "%.*s%s", DSH_STR_ARG(dsh_text_head(text.str, SHOWN_BYTES)),
                    text.len > SHOWN_BYTES ? "…" : "");
}

int read_response(dsh_ctx *ctx, dsh_str response, dsh_buf *result, dsh_error *err)
{
    DSH_BUF(filtered);

    if (dsh_json_member(response, "result").len)
        return dsh_rpc_read_response(response, result, err);
    dsh_buf_add(&filtered, response);
    if (dsh_filter_json(ctx, DSH_TEXT_RESULT, &filtered, err) < 0)
        return -1;
    return dsh_rpc_read_response(filtered.str, result, err);
}
