/* One request: attempts, and the waits between them. */
#include "llm.h"
#include "reply.h"

enum {
    MAX_REASKS = 2, /* after a useless reply, which is paid for each time */
};

struct exchange {
    struct llm *llm;
    struct llm_config config;
    const dsh_hook *provider;
    dsh_llm_request request;
    int64_t attempts, reasks;
};

enum outcome {
    ANSWERED,
    USELESS,     /* the provider works, but the model said nothing that can be used */
    UNAVAILABLE, /* the provider may work later */
    FAILED,
    CANCELLED,
};

/* A provider may quote the key, or anything else in the request. */
static void filter_failure(dsh_ctx *ctx, dsh_error *err)
{
    DSH_BUF(text);

    dsh_buf_puts(&text, err->message);
    if (dsh_filter_text(ctx, DSH_TEXT_RESULT, &text, NULL) < 0)
        dsh_error_set(err, err->code, "the model request failed, and a filter withheld the reason");
    else
        dsh_error_set(err, err->code, "%s", text.ptr);
}

static enum outcome attempt(struct exchange *exchange, struct reply *reply, dsh_error *err)
{
    const dsh_llm_provider_v1 *provider = exchange->provider->table;
    const dsh_llm_request *request = &exchange->request;

    exchange->attempts++;
    if (provider->stream(exchange->provider->data, request, &reply->stream, err) < 0) {
        if (dsh_cancel_check(request->cancel, err) < 0) {
            reply_log_rest(reply, NULL);
            return CANCELLED;
        }
        filter_failure(exchange->llm->ctx, err);
        if (dsh_error_is(err, "malformed_reply"))
            return USELESS;
        return reply->retryable ? UNAVAILABLE : FAILED;
    }
    if (reply_check(reply, err) < 0)
        return dsh_error_is(err, "reply_too_large") ? FAILED : USELESS;
    return reply_log_rest(reply, err) < 0 ? FAILED : ANSWERED;
}

/* How long to wait before the next attempt; -1 if there is to be none. */
static int64_t next_delay(struct exchange *exchange, enum outcome outcome, int64_t asked_ms,
                          dsh_error *err)
{
    const struct llm_config *config = &exchange->config;

    if ((outcome != USELESS && outcome != UNAVAILABLE) || exchange->attempts > config->retries)
        return -1;
    if (outcome == USELESS && exchange->reasks++ == MAX_REASKS)
        return -1;
    if (asked_ms > config->retry_after_limit_ms)
        return dsh_fail_prefix(err, "the provider asks for a wait of %ld s: ", asked_ms / 1000);
    int64_t backoff =
        MIN(config->retry_delay_ms << (exchange->attempts - 1), config->retry_max_delay_ms);
    int64_t jitter = g_get_monotonic_time() % (backoff / 10 + 1);

    return MAX(backoff - jitter, asked_ms);
}

/* `err` comes in as the failure that is retried. */
static int wait_to_retry(const struct exchange *exchange, int64_t delay_ms, dsh_error *err)
{
    const dsh_llm_request *request = &exchange->request;

    if (request->session &&
        dsh_session_log(request->session, err, DSH_EVENT_LLM_RETRY,
                        "{'turn':%ld,'step':%ld,'attempt':%ld,'delayMs':%ld,'code':%s,"
                        "'message':%s}",
                        request->turn, request->step, exchange->attempts, delay_ms, err->code,
                        err->message) < 0)
        return -1;
    return dsh_wait_fd(-1, 0, delay_ms, request->cancel, err);
}

static enum outcome exchange_run(struct exchange *exchange, dsh_buf *json, dsh_error *err)
{
    for (;;) {
        DSH_CLEANUP(reply_clear) struct reply reply;

        reply_init(&reply, &exchange->request, (size_t)exchange->config.max_reply_bytes);
        enum outcome outcome = attempt(exchange, &reply, err);
        int64_t delay_ms = next_delay(exchange, outcome, reply.retry_after_ms, err);

        if (outcome == ANSWERED && charge_whole(&exchange->request, reply.usage.str, err) < 0)
            return FAILED;
        if (outcome == CANCELLED || (outcome != ANSWERED && (reply.bytes || reply.usage.len)))
            charge_unfinished(&exchange->request, reply.usage.str,
                              reply.bytes - reply.opaque_bytes);
        if (outcome == ANSWERED || outcome == CANCELLED)
            reply_write(&reply, outcome == ANSWERED, json);
        if (delay_ms < 0)
            return outcome;
        if (wait_to_retry(exchange, delay_ms, err) == 0)
            continue;
        if (dsh_cancel_check(exchange->request.cancel, NULL) == 0)
            return FAILED;
        dsh_jsonf(json, "{'content':[],'finish':'stop'}");
        return CANCELLED;
    }
}

int llm_complete(const dsh_llm_v1 *self, const dsh_llm_request *request, dsh_buf *json,
                 dsh_error *err)
{
    struct llm *llm = (struct llm *)self;
    struct exchange exchange = {.llm = llm, .request = *request};
    g_autoptr(dsh_hooks) held = provider_acquire(llm, request->model->provider, err);

    if (!held || llm_config_read(llm, &exchange.config, err) < 0)
        return -1;
    int trial = circuit_enter(llm, &exchange.config, request, err);

    if (trial < 0)
        return -1;
    if (trial || request->once)
        exchange.config.retries = 0;
    dsh_cancel *stopping = held->items->stopping;
    g_autoptr(dsh_cancel) cancel = stopping->child(stopping, request->cancel, 0);
    dsh_error failure;

    exchange.provider = held->items;
    exchange.request.cancel = cancel;
    enum outcome outcome = exchange_run(&exchange, json, &failure);

    if (outcome != CANCELLED)
        circuit_leave(llm, &exchange.config, request, outcome != UNAVAILABLE);
    if (outcome == ANSWERED)
        return 0;
    if (outcome != CANCELLED && exchange.attempts > 1)
        dsh_error_prefix(&failure, "after %ld attempts: ", exchange.attempts);
    return dsh_fail(err, failure.code, "%s", failure.message);
}
