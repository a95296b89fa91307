/* A server's error, as a code, its own words, and what the user can do. */
#include "chat.h"

enum {
    MAX_QUOTED_BYTES = 1000
};

static bool mentions(const char *text, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strcasestr(text, *phrases))
            return true;
    return false;
}

/* Appends the advice, and returns the code. A status of 0 is unknown. */
static const char *diagnose(const struct chat *chat, int64_t status, const char *body,
                            dsh_buf *advice)
{
    if (status != 429 &&
        mentions(body, DSH_LIST("maximum context length", "context_length_exceeded",
                                "exceed_context_size", "exceeds the context window"))) {
        dsh_buf_puts(advice, "The session no longer fits the model; start a new one.");
        return "context_overflow";
    }
    if ((status == 401 || status == 403) && !chat->key_ref) {
        dsh_buf_puts(advice, "No key was sent; name one as key_ref in that row.");
        return "auth";
    }
    if (status == 401 || status == 403) {
        dsh_buf_printf(advice,
                       "Check the key: `dshc auth status %s` shows where it comes from, and "
                       "`dshc auth set %s` replaces it.",
                       chat->key_ref, chat->key_ref);
        return "auth";
    }
    if (status == 402 ||
        (status == 429 && mentions(body, DSH_LIST("insufficient_quota", "insufficient balance",
                                                  "exceeded your current quota")))) {
        dsh_buf_puts(advice, "Add credit to the account, or choose another model.");
        return "quota";
    }
    if (status == 429) {
        dsh_buf_puts(advice, "Wait a little, and try again.");
        return "rate_limit";
    }
    if (status == 0 || status == 408 || status >= 500) {
        dsh_buf_puts(advice, "Try again later.");
        return "server_error";
    }
    if (status < 400 || status == 404 || status == 405) {
        dsh_buf_printf(advice,
                       "Check the model's name and %s: it must lead, without a redirect, to a "
                       "server that streams chat completions.",
                       chat->url_origin);
        return "bad_endpoint";
    }
    dsh_buf_puts(advice, "Check the model's name and settings. If an earlier message is the cause, "
                         "rewind the turn, or start a new session.");
    return "bad_request";
}

int refusal_report(const struct chat *chat, const struct refusal *refusal, dsh_llm_stream *stream,
                   dsh_error *err)
{
    g_autofree char *body = g_utf8_make_valid(refusal->body.ptr, (gssize)refusal->body.len);
    g_autoptr(cJSON) tree = dsh_json_parse_prose(refusal->body, NULL);
    const cJSON *error = dsh_json_get(tree, "error") ?: tree;
    int64_t inner = dsh_json_int(error, "code", 0);
    int64_t status = refusal->status < 300 && inner >= 400 && inner < 600 ? inner : refusal->status;
    DSH_BUF(words);
    DSH_BUF(advice);
    DSH_BUF(label);

    dsh_buf_puts(
        &words, dsh_json_string(error, "message", cJSON_GetStringValue(error) ?: g_strstrip(body)));
    /* Before the cut, which could leave part of a key that no filter knows. */
    if (dsh_filter_text(chat->ctx, DSH_TEXT_RESULT, &words, NULL) < 0)
        dsh_buf_set_len(&words, 0);
    dsh_str quoted =
        words.len ? dsh_text_head(words.str, MAX_QUOTED_BYTES) : dsh_str_of("(no text)");
    const char *code = diagnose(chat, status, body, &advice);

    if (dsh_same(code, "rate_limit") || dsh_same(code, "server_error"))
        stream->retry(stream, dsh_http_retry_after_ms(refusal->headers));
    if (status)
        dsh_buf_printf(&label, " (HTTP %ld)", status);
    return dsh_fail(err, code, "'%s' answered%s: %.*s\n%s", chat->ctx->row, label.ptr,
                    DSH_STR_ARG(quoted), advice.ptr);
}
