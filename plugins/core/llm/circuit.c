/* A circuit breaker for each provider, so that an outage is not met with every
 * session's retries. */
#include "llm.h"

struct circuit {
    int64_t failures; /* requests in a row */
    int64_t open_until_ms;
};

/* Hold the lock. */
static struct circuit *circuit_of(struct llm *llm, const char *provider)
{
    struct circuit *circuit = g_hash_table_lookup(llm->circuits, provider);

    if (!circuit) {
        circuit = g_new0(struct circuit, 1);
        g_hash_table_insert(llm->circuits, g_strdup(provider), circuit);
    }
    return circuit;
}

/* A log that cannot be written fails the turn at its next event, so no error is passed on. */
static void log_state(const dsh_llm_request *request, const char *state, int64_t failures)
{
    if (request->session)
        dsh_session_log(request->session, NULL, DSH_EVENT_LLM_CIRCUIT,
                        "{'provider':%s,'state':%s,'failures':%ld}", request->model->provider,
                        state, failures);
}

int circuit_enter(struct llm *llm, const struct llm_config *config, const dsh_llm_request *request,
                  dsh_error *err)
{
    const char *provider = request->model->provider;
    int64_t now = dsh_clock_ms();

    pthread_mutex_lock(&llm->lock);
    struct circuit *circuit = circuit_of(llm, provider), before = *circuit;
    bool open = before.failures >= config->circuit_failures;

    /* Everyone else waits while the trial runs. */
    if (open && now >= before.open_until_ms)
        circuit->open_until_ms = now + config->circuit_cooldown_ms;
    pthread_mutex_unlock(&llm->lock);

    if (!open)
        return 0;
    if (now < before.open_until_ms)
        return dsh_fail(err, "circuit_open",
                        "'%s' is paused after %ld failed requests in a row; try again in %ld s, or "
                        "choose another model",
                        provider, before.failures, (before.open_until_ms - now) / 1000 + 1);
    log_state(request, "half-open", before.failures);
    return 1;
}

void circuit_leave(struct llm *llm, const struct llm_config *config, const dsh_llm_request *request,
                   bool answered)
{
    pthread_mutex_lock(&llm->lock);
    struct circuit *circuit = circuit_of(llm, request->model->provider);
    bool was_open = circuit->failures >= config->circuit_failures;
    int64_t failures = answered ? 0 : circuit->failures + 1;

    *circuit = (struct circuit){failures, dsh_clock_ms() + config->circuit_cooldown_ms};
    pthread_mutex_unlock(&llm->lock);

    if (failures >= config->circuit_failures)
        log_state(request, "open", failures);
    else if (was_open)
        log_state(request, "closed", failures);
}
