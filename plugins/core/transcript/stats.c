/* Tokens and timings, folded from the log. */
#include "transcript.h"

struct stats {
    int64_t turns, steps, tool_calls;
    int64_t input, output, cache_read, cache_write, reasoning;
    int64_t context_tokens, context_window;
    int64_t llm_ms, tool_ms, ttft_ms, ttft_steps, decode_ms, decode_tokens;
    int64_t tool_wait_ms;              /* for a person, by calls that have yet to end */
    int64_t step_started, first_chunk; /* times in the current step; 0 if not yet */
};

static void count_usage(struct stats *stats, dsh_str usage)
{
    stats->input += dsh_json_count(usage, "inputTokens");
    stats->output += dsh_json_count(usage, "outputTokens");
    stats->cache_read += dsh_json_count(usage, "cacheReadTokens");
    stats->cache_write += dsh_json_count(usage, "cacheWriteTokens");
    stats->reasoning += dsh_json_count(usage, "reasoningTokens");
}

static void count_reply(struct stats *stats, const dsh_event *event)
{
    dsh_str usage = dsh_json_member(event->data, "usage");
    int64_t output = dsh_json_count(usage, "outputTokens");

    count_usage(stats, usage);
    if (usage.len)
        stats->context_tokens = dsh_usage_input(usage) + output;
    if (stats->step_started)
        stats->llm_ms += MAX(event->time - stats->step_started, 0);
    if (stats->step_started && stats->first_chunk) {
        stats->ttft_ms += MAX(stats->first_chunk - stats->step_started, 0);
        stats->ttft_steps++;
        stats->decode_ms += MAX(event->time - stats->first_chunk, 0);
        stats->decode_tokens += output;
    }
}

/* A question before the request, such as the budget's, or else one that a tool asked. */
static void discount_wait(struct stats *stats, const dsh_event *event)
{
    int64_t ms = dsh_json_count(event->data, "ms");

    if (dsh_json_member(event->data, "sessionId").len)
        return;
    if (stats->step_started)
        stats->step_started += ms;
    else
        stats->tool_wait_ms += ms;
}

static int stats_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct stats *stats = state;

    if (dsh_same(event->type, DSH_EVENT_ASSISTANT_CHUNK)) {
        stats->first_chunk = stats->first_chunk ?: event->time;
    } else if (dsh_same(event->type, DSH_EVENT_STEP_START)) {
        stats->steps++;
        stats->turns = dsh_json_count(event->data, "turn");
        stats->step_started = event->time;
        stats->first_chunk = 0;
    } else if (dsh_same(event->type, DSH_EVENT_ASSISTANT_MESSAGE)) {
        count_reply(stats, event);
        stats->step_started = 0;
    } else if (dsh_same(event->type, DSH_EVENT_ASK_WAITED)) {
        discount_wait(stats, event);
    } else if (dsh_same(event->type, DSH_EVENT_REQUEST_CONTEXT)) {
        stats->context_window = dsh_json_count(event->data, "contextWindow");
    } else if (dsh_same(event->type, DSH_EVENT_COMPACTION_END)) {
        stats->context_tokens = dsh_json_count(event->data, "tokensAfter");
    } else if (!dsh_event_replaces(event)) {
        int64_t ms = dsh_json_count(dsh_json_member(event->data, "meta"), "durationMs");
        int64_t waited = MIN(ms, stats->tool_wait_ms);

        stats->tool_calls++;
        stats->tool_ms += ms - waited;
        stats->tool_wait_ms -= waited;
    }
    return 0;
}

const dsh_projection_type stats_type = {
    .size = sizeof(struct stats),
    .events = DSH_LIST(DSH_EVENT_ASSISTANT_CHUNK, DSH_EVENT_STEP_START, DSH_EVENT_ASSISTANT_MESSAGE,
                       DSH_EVENT_TOOL_RESULT, DSH_EVENT_REQUEST_CONTEXT, DSH_EVENT_COMPACTION_END,
                       DSH_EVENT_ASK_WAITED),
    .apply = stats_apply,
};

int stats_write(const dsh_transcript_v1 *self, dsh_session *session, dsh_buf *json, dsh_error *err)
{
    DSH_PROJECT(struct stats, stats, ((const struct transcript *)self)->stats, session, err);

    if (!stats)
        return -1;
    int64_t sent = stats->input + stats->cache_read + stats->cache_write;

    dsh_jsonf(json, "{'turns':%ld,'steps':%ld,'toolCalls':%ld", stats->turns, stats->steps,
              stats->tool_calls);
    dsh_jsonf(json, "'cacheWriteTokens':%ld", stats->cache_write);
    dsh_jsonf(json,
              "'inputTokens':%ld,'outputTokens':%ld,'cacheReadTokens':%ld,'reasoningTokens':%ld,"
              "'cacheHitRate':%g,'contextTokens':%ld,'contextWindow':%ld",
              stats->input, stats->output, stats->cache_read, stats->reasoning,
              sent ? (double)stats->cache_read / (double)sent : 0.0, stats->context_tokens,
              stats->context_window);
    dsh_jsonf(json,
              "'llmMs':%ld,'toolMs':%ld,'ttftMs':%ld,'ttftSteps':%ld,'decodeMs':%ld,"
              "'decodeTokens':%ld}",
              stats->llm_ms, stats->tool_ms, stats->ttft_ms, stats->ttft_steps, stats->decode_ms,
              stats->decode_tokens);
    return 0;
}
