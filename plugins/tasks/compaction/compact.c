/* One compaction: prune if that is enough, and otherwise summarise all but the newest messages. */
#include "compaction.h"
#include <dsh/moments.h>

enum {
    MOST_PERCENT = 80, /* of the window, at which it starts */
    TAIL_PERCENT = 16, /* of the window, which stays as it is */
    LEAST_SPAN_TOKENS = 500,
    EASY_PERCENT = 60, /* of the limit: pruning is enough if it gets this low */
};

static const char *const cause_names[] = {
    [CAUSE_PRESSURE] = "pressure", [CAUSE_OVERFLOW] = "overflow", [CAUSE_USER] = "user"};

/* The reply counts against the window too. Where max_tokens is most of it, the agent asks
 * for less. */
int64_t compact_limit(const dsh_model *model)
{
    int64_t window = model->context_window;
    int64_t left = window - MIN(model->max_tokens, window / 2);

    return MIN(window * MOST_PERCENT / 100, left - left / 16);
}

static int64_t request_tokens(const struct job *job)
{
    return job->fixed + history_tokens(job, 0, job->items->len);
}

static int replace_span(const struct job *job, size_t end, dsh_str summary, dsh_error *err)
{
    dsh_session *session = job->turn->session;
    const struct item *items = (struct item *)job->items->data;
    g_autofree char *text = g_strdup_printf(
        "<compacted-summary>\nYour own summary of the earlier conversation. session_search finds "
        "anything that it leaves out.\n\n%.*s\n</compacted-summary>",
        DSH_STR_ARG(summary));
    char id[DSH_UUID_SIZE];
    DSH_BUF(message);

    dsh_uuid(id);
    dsh_jsonf(&message, "{'id':%s,'role':'user','content':[{'type':'text','text':%s}", id, text);
    if (requests_write(job, end, &message, err) < 0)
        return -1;
    dsh_jsonf(&message, "],'source':{'kind':'plugin','plugin':%s}}", job->ctx->row);
    if ((double)dsh_message_tokens(message.str) * job->density >=
        (double)history_tokens(job, 0, end))
        return dsh_fail(err, "bad_summary", "the summary is no shorter than what it would replace");
    if (session->append_message(session, DSH_EVENT_USER_MESSAGE, message.str, items[0].seq,
                                items[end - 1].seq, err) < 0)
        return -1;
    return dsh_session_log(session, err, DSH_EVENT_COMPACTION_SUMMARY, "{'summary':%.*s}",
                           DSH_STR_ARG(summary));
}

static size_t span_end(const struct job *job, enum cause cause)
{
    if (cause == CAUSE_USER)
        return job->items->len;
    return history_tail(
        job, cause == CAUSE_OVERFLOW ? 0 : job->turn->model->context_window * TAIL_PERCENT / 100);
}

static int shrink(struct job *job, enum cause cause, dsh_error *err)
{
    int64_t limit = compact_limit(job->turn->model);
    size_t end = span_end(job, cause);
    DSH_BUF(summary);

    if (cause == CAUSE_PRESSURE &&
        request_tokens(job) - prune_saving(job, end) <= limit * EASY_PERCENT / 100)
        return prune(job, end, err);
    /* After an overflow no cache is left to spare, so the summary can read the shorter texts. */
    if (cause == CAUSE_OVERFLOW && (prune(job, end, err) < 0 || history_measure(job, err) < 0))
        return -1;
    bool worth_it = cause == CAUSE_USER || history_tokens(job, 0, end) >= LEAST_SPAN_TOKENS;
    int summarised = worth_it ? summary_write(job, end, &summary, err) : 0;

    if (worth_it && summarised == 0)
        summarised = replace_span(job, end, summary.str, err);
    if (history_measure(job, NULL) < 0 || cause == CAUSE_USER ||
        (summarised < 0 && dsh_error_is(err, DSH_E_CANCELLED)))
        return summarised;
    /* The last resort: the newest results are too large by themselves. */
    if (summarised == 0 ? request_tokens(job) > limit : cause == CAUSE_OVERFLOW)
        prune(job, job->items->len, NULL);
    return summarised;
}

/* The provider's count of the last request corrects our guesses. */
static void calibrate(struct job *job)
{
    job->density = 1;
    job->fixed = dsh_text_tokens(job->turn->system) + dsh_text_tokens(job->turn->tools);
    job->density = MAX(1, (double)job->turn->tokens / (double)(request_tokens(job) + 1));
    job->fixed = (int64_t)((double)job->fixed * job->density);
}

static void announce(dsh_ctx *ctx, const dsh_turn *turn, enum cause cause)
{
    g_autoptr(dsh_hooks) listeners = ctx->hooks(ctx, DSH_MOMENTS_V1, NULL);

    DSH_EACH_HOOK(hook, listeners) {
        const dsh_moments_v1 *moments = hook->table;

        if (moments->compacting)
            moments->compacting(hook->data, turn, cause_names[cause]);
    }
}

int compact(dsh_ctx *ctx, const dsh_turn *turn, enum cause cause, dsh_error *err)
{
    dsh_session *session = turn->session;
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(struct item));
    struct job job = {ctx, ctx->service(ctx, DSH_LLM_V1), turn, .items = items};

    announce(ctx, turn, cause);
    if (history_measure(&job, err) < 0 || dsh_session_log(session, err, DSH_EVENT_COMPACTION_START,
                                                          "{'cause':%s}", cause_names[cause]) < 0)
        return -1;
    calibrate(&job);
    int64_t before = request_tokens(&job);
    int result = shrink(&job, cause, err);

    history_measure(&job, NULL);
    int64_t after = request_tokens(&job);

    dsh_session_log(session, NULL, DSH_EVENT_COMPACTION_END,
                    "{'tokensBefore':%ld,'tokensAfter':%ld,'contextWindow':%ld,'error':%s}", before,
                    after, turn->model->context_window, result < 0 ? err->code : NULL);
    if (after >= before)
        return result;
    dsh_session_notice(session, "info", "Compacted the history from about %ld to %ld tokens.",
                       before, after);
    return 1;
}
