/* A server's error, as a code, its own words, and what the user can do. */
#include "provider-private.h"

enum {
    MAX_QUOTED_BYTES = 1000,
    LEAST_WINDOW = 1000,
};

struct complaint {
    int64_t status;   /* 0 if it is not known */
    const char *body; /* all that the server said, codes included */
    const char *words;
    int64_t wait_ms;
};

static bool mentions(const char *text, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (strcasestr(text, *phrases))
            return true;
    return false;
}

static bool blames(const struct refusal *refusal, const char *const *phrases)
{
    g_autofree char *body = g_strndup(refusal->body.ptr, refusal->body.len);

    return (refusal->status == 400 || refusal->status == 422 || refusal->status == 500) && body &&
           mentions(body, phrases);
}

bool provider_refusal_names_images(const struct refusal *refusal)
{
    return blames(refusal, DSH_LIST("image")) && !blames(refusal, DSH_LIST("tools", "context"));
}

bool provider_refusal_names_opaque(const struct refusal *refusal)
{
    return blames(refusal, DSH_LIST("signature", "encrypted", "`thinking`", "redacted_thinking",
                                    "type 'reasoning'", "'reasoning' item", "reasoning_details"));
}

/* The error itself, out of the arrays and objects that servers wrap it in. */
static const cJSON *unwrap(const cJSON *tree)
{
    const cJSON *inner = cJSON_IsArray(tree) ? tree->child : dsh_json_get(tree, "error");

    if (!inner)
        inner = dsh_json_get(dsh_json_get(tree, "response"), "error");
    return cJSON_IsObject(inner) || cJSON_IsArray(inner) ? unwrap(inner) : tree;
}

static void add_words(dsh_buf *words, dsh_str body, bool follows_router)
{
    g_autoptr(cJSON) tree = dsh_json_parse_prose(body, NULL);
    g_autofree char *whole = g_utf8_make_valid(body.ptr, (gssize)body.len);
    const cJSON *error = unwrap(tree), *raw = dsh_json_get(dsh_json_get(error, "metadata"), "raw");
    const char *said = NULL;
    DSH_BUF(cause);

    for (const char *const *key = DSH_LIST("message", "error", "detail"); *key && !said; key++)
        said = dsh_json_string(error, *key, NULL);
    dsh_buf_puts(words, said ?: g_strstrip(whole));
    /* A router says only that its provider failed, and passes the cause on beside that. */
    if (!said || !follows_router || !raw || cJSON_IsNull(raw))
        return;
    if (cJSON_IsString(raw))
        dsh_buf_puts(&cause, raw->valuestring);
    else
        dsh_json_print(&cause, raw);
    dsh_buf_puts(words, ": ");
    add_words(words, cause.str, false);
}

/* An error inside a stream has no status of its own. */
static int64_t status_within(const cJSON *error)
{
    static const struct {
        const char *name;
        int status;
    } names[] = {
        {"insufficient_quota", 402},   {"billing_error", 402},     {"rate_limit_error", 429},
        {"rate_limit_exceeded", 429},  {"too_many_requests", 429}, {"RESOURCE_EXHAUSTED", 429},
        {"authentication_error", 401}, {"permission_error", 403},  {"not_found_error", 404},
        {"request_too_large", 413},    {"invalid_prompt", 400},    {"invalid_request_error", 400},
        {"overloaded_error", 529},
    };
    int64_t code = dsh_json_int(error, "code", 0);

    if (code >= 400 && code < 600)
        return code;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        for (const char *const *key = DSH_LIST("code", "type", "status"); *key; key++)
            if (dsh_same(dsh_json_string(error, *key, NULL), names[i].name))
                return names[i].status;
    return 0;
}

static int64_t asked_wait_ms(dsh_str headers, const cJSON *error)
{
    g_autofree char *exact = dsh_http_header(headers, "retry-after-ms");
    double wait_ms = exact ? g_ascii_strtod(exact, NULL) : (double)dsh_http_retry_after_ms(headers);

    DSH_JSON_EACH(detail, dsh_json_get(error, "details"))
        wait_ms =
            MAX(wait_ms, g_ascii_strtod(dsh_json_string(detail, "retryDelay", ""), NULL) * 1000);
    return wait_ms > 0 ? (int64_t)MIN(wait_ms, 1e12) : 0;
}

/* Servers call a limit for each minute a quota too, but then they say when to come back. */
static bool is_out_of_credit(const struct complaint *complaint)
{
    const char *body = complaint->body;

    if (complaint->status == 402 ||
        mentions(body, DSH_LIST("insufficient_quota", "insufficient balance", "credit balance",
                                "exceeded_current_quota", "spending limit", "API usage limits")))
        return true;
    if (complaint->status != 429)
        return false;
    if (mentions(body, DSH_LIST("PerDay", "per day", "per-day", "per month")))
        return true;
    return !complaint->wait_ms && mentions(body, DSH_LIST("exceeded your current quota")) &&
           !mentions(body, DSH_LIST("minute", "per min", "retry in", "try again in",
                                    "RESOURCE_EXHAUSTED"));
}

static bool says_too_long(const char *body)
{
    return mentions(body, DSH_LIST("context length", "context_length", "context window",
                                   "context_window", "context size", "context_size",
                                   "context limit", "prompt is too long", "prompt too long",
                                   "input is too long", "input too long", "maximum prompt length",
                                   "maximum model length", "input token count", "input length",
                                   "input tokens exceed", "prompt token count", "model token limit",
                                   "reduce the length", "too many tokens", "`inputs` tokens"));
}

/* In whatever language, a complaint about a request's size tends to quote that size or
 * its limit. */
static bool quotes_size(const char *words, int64_t tokens, int64_t max_tokens)
{
    g_autoptr(GRegex) pattern = g_regex_new("(?<![A-Za-z0-9._-])\\d{1,3}(,?\\d{3}){1,2}"
                                            "(?![A-Za-z0-9_-]|\\.\\w)",
                                            0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool near = false;

    for (g_regex_match(pattern, words, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 0);
        int64_t number = 0;

        for (const char *at = digits; *at; at++)
            number = *at == ',' ? number : number * 10 + (*at - '0');
        if (number == max_tokens)
            return false;
        near |= number >= MAX(tokens / 2, LEAST_WINDOW) && number <= tokens * 2;
    }
    return near;
}

/* Wording differs from server to server, so the request's own size is evidence too. */
static bool is_overflow(const dsh_llm_request *request, const struct complaint *complaint)
{
    int64_t status = complaint->status;
    int64_t tokens = dsh_text_tokens(request->system) + dsh_text_tokens(request->tools) +
                     dsh_text_tokens(request->messages);

    if (status == 413 || (status != 429 && says_too_long(complaint->body)))
        return true;
    if (status != 400 && status != 422)
        return false;
    return tokens >= request->model->context_window / 2 ||
           quotes_size(complaint->words, tokens, request->max_tokens);
}

static const char *advise_on_key(const dsh_provider *provider, dsh_buf *advice)
{
    if (!provider->key_ref)
        dsh_buf_puts(advice, "No key was sent; name one as key_ref in that row.");
    else
        dsh_buf_printf(advice,
                       "Check the key: `dshc auth status %s` shows where it comes from, and "
                       "`dshc auth set %s` replaces it.",
                       provider->key_ref, provider->key_ref);
    return "auth";
}

/* Appends the advice, and returns the code. */
static const char *diagnose(const dsh_attempt *attempt, const struct complaint *complaint,
                            dsh_buf *advice)
{
    const dsh_provider *provider = attempt->provider;
    int64_t status = complaint->status;

    if (is_out_of_credit(complaint)) {
        dsh_buf_puts(advice, "Add credit to the account, or choose another model.");
        return "quota";
    }
    if (status == 401 || status == 403 ||
        mentions(complaint->words, DSH_LIST("API key not valid", "Incorrect API key")))
        return advise_on_key(provider, advice);
    if (is_overflow(attempt->request, complaint)) {
        dsh_buf_puts(advice, "The session no longer fits the model, it seems. Check context_window "
                             "in that row, or start a new session.");
        return "context_overflow";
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
                       "server that streams %s.",
                       provider->url_origin, provider->protocol->name);
        return "bad_endpoint";
    }
    dsh_buf_puts(advice, "Check the model's name and settings. If an earlier message is the cause, "
                         "rewind the turn, or start a new session.");
    return "bad_request";
}

int provider_refusal_report(dsh_attempt *attempt, const struct refusal *refusal, dsh_error *err)
{
    dsh_ctx *ctx = attempt->provider->ctx;
    g_autofree char *body = g_utf8_make_valid(refusal->body.ptr, (gssize)refusal->body.len);
    g_autoptr(cJSON) tree = dsh_json_parse_prose(refusal->body, NULL);
    const cJSON *error = unwrap(tree);
    DSH_BUF(words);
    DSH_BUF(advice);
    DSH_BUF(label);

    add_words(&words, refusal->body, true);
    /* Before the cut, which could leave part of a key that no filter knows. */
    if (dsh_filter_text(ctx, DSH_TEXT_RESULT, &words, NULL) < 0)
        dsh_buf_set_len(&words, 0);
    const struct complaint complaint = {
        .status = refusal->status < 300 ? status_within(error) ?: refusal->status : refusal->status,
        .body = body,
        .words = words.len ? words.ptr : "(no text)",
        .wait_ms = asked_wait_ms(refusal->headers, error),
    };
    const char *code = diagnose(attempt, &complaint, &advice);

    if (dsh_same(code, "rate_limit") || dsh_same(code, "server_error"))
        attempt->stream->retry(attempt->stream, complaint.wait_ms);
    if (complaint.status)
        dsh_buf_printf(&label, " (HTTP %ld)", complaint.status);
    return dsh_fail(err, code, "'%s' answered%s: %.*s\n%s", ctx->row, label.ptr,
                    DSH_STR_ARG(dsh_text_head(dsh_str_of(complaint.words), MAX_QUOTED_BYTES)),
                    advice.ptr);
}
