/* What the files of the llm plugin share. Each calls only what stands below it here. */
#ifndef LLM_H
#define LLM_H

#include <dsh/llm.h>
#include <dshlib.h>

struct llm {
    dsh_llm_v1 api;
    dsh_ctx *ctx;
    dsh_settings *settings;
    pthread_mutex_t lock;
    GHashTable *circuits; /* by provider row, under `lock` */
};

/* The config, as one request sees it. */
struct llm_config {
    char model[256];
    int64_t retries, retry_delay_ms, retry_max_delay_ms, retry_after_limit_ms;
    int64_t circuit_failures, circuit_cooldown_ms;
    int64_t max_reply_bytes;
};

/* commands.c */
int llm_add_commands(struct llm *llm, dsh_error *err);

/* fallback.c */
extern const dsh_agent_hooks_v1 fallback_hooks;
/* For `config check`: a slip in the list would otherwise show only during an outage. */
int fallback_check(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err);

/* complete.c */
int llm_complete(const dsh_llm_v1 *self, const dsh_llm_request *request, dsh_buf *json,
                 dsh_error *err);

/* charge.c */
int charge_whole(const dsh_llm_request *request, dsh_str usage, dsh_error *err);
/* For an attempt that gave no answer. What the provider has not `reported` is estimated. */
void charge_unfinished(const dsh_llm_request *request, dsh_str reported, size_t reply_bytes);

/* circuit.c */
/* Fails while the provider's circuit is open. Returns 1 for the one trial after a cooldown. */
int circuit_enter(struct llm *llm, const struct llm_config *config, const dsh_llm_request *request,
                  dsh_error *err);
/* Records whether the provider was able to answer a request. */
void circuit_leave(struct llm *llm, const struct llm_config *config, const dsh_llm_request *request,
                   bool answered);

/* select.c */
/* A snapshot with exactly one item, or NULL if the row provides no models. */
dsh_hooks *provider_acquire(struct llm *llm, const char *row, dsh_error *err);
/* The provider's [{id, efforts}]. */
cJSON *provider_models(const dsh_hook *provider);
/* Sets only the provider and the id, which stays empty for the row's default. */
int model_name_parse(struct llm *llm, const char *name, dsh_model *model, dsh_error *err);
/* Fills in the rest. Code: credential_missing, with `model` still filled in. */
int model_describe(struct llm *llm, dsh_model *model, dsh_error *err);
/* Both at once, for a name from the config, which some row must claim. */
int model_claimed(struct llm *llm, const char *name, dsh_model *model, dsh_error *err);
/* The llm/fallback event of the running turn, or NULL. */
cJSON *fallback_in_force(dsh_session *session);
int llm_select(const dsh_llm_v1 *self, dsh_session *session, const char *name, dsh_model *model,
               dsh_error *err);

/* config.c */
extern const char llm_config_schema[];
int llm_config_read(struct llm *llm, struct llm_config *config, dsh_error *err);

#endif
