/* What a protocol does with the parts of a reply, as it reads them from the stream. */
#include "provider-private.h"

enum {
    MAX_HELD_BYTES = 64 << 20,
    MAX_NAME_BYTES = 80,
};

void dsh_attempt_usage(dsh_attempt *attempt, const dsh_usage *usage)
{
    int64_t unread = MAX(MAX(usage->input, 0) - MAX(usage->cache_read, 0), 0);
    DSH_BUF(json);

    dsh_jsonf(&json, "{'inputTokens':%ld,'outputTokens':%ld",
              MAX(unread - MAX(usage->cache_write, 0), 0), MAX(usage->output, 0));
    if (usage->cache_read >= 0)
        dsh_jsonf(&json, "'cacheReadTokens':%ld", usage->cache_read);
    if (usage->cache_write >= 0)
        dsh_jsonf(&json, "'cacheWriteTokens':%ld", usage->cache_write);
    if (usage->reasoning >= 0)
        dsh_jsonf(&json, "'reasoningTokens':%ld", usage->reasoning);
    dsh_jsonf(&json, "}");
    attempt->stream->usage(attempt->stream, json.str);
}

static int fail_broken(dsh_attempt *attempt, const char *fault, dsh_error *err)
{
    attempt->stream->retry(attempt->stream, 0);
    return dsh_fail(err, "bad_stream", "the reply from '%s' %s; try again, and check any proxy",
                    attempt->provider->ctx->row, fault);
}

cJSON *dsh_attempt_parse(dsh_attempt *attempt, dsh_str event, dsh_error *err)
{
    cJSON *tree = dsh_json_parse_prose(event, NULL);

    if (!tree)
        fail_broken(attempt, "holds an event that is not whole JSON", err);
    return tree;
}

void dsh_attempt_text(dsh_attempt *attempt, const char *delta)
{
    attempt->progress += delta && *delta;
    attempt->stream->text(attempt->stream, dsh_str_of(delta));
}

void dsh_attempt_reasoning(dsh_attempt *attempt, const char *delta)
{
    attempt->progress += delta && *delta;
    attempt->stream->reasoning(attempt->stream, dsh_str_of(delta));
}

void dsh_attempt_keep(dsh_attempt *attempt, const char *block_type, dsh_str data)
{
    g_autofree char *origin = provider_origin(attempt->provider, attempt->request->model->id);
    DSH_BUF(opaque);

    dsh_jsonf(&opaque, "{'origin':%s,'data':%p}", origin, &data);
    if (attempt->blocks)
        attempt->blocks->end(attempt->blocks, attempt->stream, block_type, opaque.str);
}

int dsh_attempt_hold(dsh_attempt *attempt, size_t bytes, dsh_error *err)
{
    attempt->progress += bytes > 0;
    attempt->held_bytes += bytes;
    if (attempt->held_bytes <= MAX_HELD_BYTES)
        return 0;
    return dsh_fail(err, "reply_too_large",
                    "the model's reply passed %d bytes; ask for less at once", MAX_HELD_BYTES);
}

void dsh_attempt_skip(dsh_attempt *attempt, const char *type)
{
    dsh_str name = dsh_text_head(dsh_str_of(type), MAX_NAME_BYTES);

    if (attempt->request->session)
        dsh_session_notice(attempt->request->session, "warning",
                           "The reply has a part of type '%.*s', which dshc cannot show.",
                           DSH_STR_ARG(name));
}

static bool is_whole(const char *reason)
{
    return dsh_list_has(DSH_LIST("stop", "tool_calls", "tool_call", "function_call", "tool_use",
                                 "end_turn", "stop_sequence", "eos", "eos_token", "end", "done",
                                 "complete", "completed", "finished", "normal"),
                        reason);
}

static bool is_cut_off(const char *reason)
{
    return strstr(reason, "length") || strstr(reason, "max_") || strstr(reason, "exceeded") ||
           dsh_same(reason, "incomplete");
}

static bool is_filtered(const char *reason)
{
    return dsh_list_has(DSH_LIST("refusal", "safety", "recitation", "sensitive", "blocklist",
                                 "prohibited_content", "spii", "guardrail_intervened"),
                        reason) ||
           g_str_has_prefix(reason, "content_filter");
}

static bool is_given_up(const char *reason)
{
    return strstr(reason, "error") || strstr(reason, "abort") || strstr(reason, "malformed") ||
           dsh_same(reason, "insufficient_system_resource");
}

int dsh_attempt_end(dsh_attempt *attempt, const char *given, dsh_error *err)
{
    const char *row = attempt->provider->ctx->row;
    g_autofree char *reason =
        g_ascii_strdown(given, (gssize)dsh_text_head(dsh_str_of(given), MAX_NAME_BYTES).len);

    /* Some proxies write the null of an unfinished reply as a string. */
    if (dsh_same(reason, "null"))
        return 0;
    if (is_filtered(reason))
        return dsh_fail(err, "content_filter",
                        "'%s' stopped the reply with its content filter (%s); reword the request",
                        row, reason);
    if (is_given_up(reason)) {
        attempt->stream->retry(attempt->stream, 0);
        return dsh_fail(err, "server_error", "'%s' gave up on the reply (%s); try again later", row,
                        reason);
    }
    attempt->cut_off |= is_cut_off(reason);
    if (attempt->cut_off)
        attempt->stream->cut_off(attempt->stream);
    else if (!is_whole(reason))
        return dsh_fail(err, "bad_stream",
                        "'%s' ended the reply with the reason '%s', so it may not be whole; send "
                        "the message again",
                        row, reason);
    attempt->finished = true;
    return 0;
}

int dsh_attempt_refuse(dsh_attempt *attempt, dsh_str error, dsh_error *err)
{
    return provider_refusal_report(attempt, &(struct refusal){.body = error}, err);
}

int dsh_attempt_finish(dsh_attempt *attempt, dsh_error *err)
{
    const dsh_protocol *protocol = attempt->provider->protocol;

    if (!attempt->finished && !attempt->done)
        return fail_broken(attempt, "ended before it was complete", err);
    return protocol->finish ? protocol->finish(attempt, err) : 0;
}
