#ifndef BUDGET_BUDGET_H
#define BUDGET_BUDGET_H

#include <dsh/prices.h>
#include <dshlib.h>

#define STAND_IN_MODEL "local"

struct budget {
    dsh_prices_v1 table;
    dsh_ctx *ctx;
    dsh_settings *settings;
    dsh_projection *ledgers, *gates, *breaks;
};

/* What a session and its subagents have used. */
struct spending {
    int64_t input, cached, written, output; /* `written` went into the cache */
    int64_t requests;
    int64_t unmetered;  /* requests for which the provider gave no usage */
    double cost;        /* of the models that have a price */
    char unpriced[160]; /* a model that has none, or nothing */
};

/* ledger.c */
extern const dsh_projection_type ledger_type;
int spending_read(const struct budget *budget, dsh_session *session, struct spending *spending,
                  dsh_error *err);
int64_t spending_tokens(const struct spending *spending);
void ledger_write_cost(const dsh_prices_v1 *self, const dsh_event *event, dsh_buf *json);

/* price.c */
/* One request, as the log has it. */
struct request {
    int64_t time;
    int64_t input, cached, written, output;
};

/* The user's price for a model, else its provider's; NULL if there is none. The caller frees it. */
cJSON *price_find(const struct budget *budget, const char *provider, const char *model);
double price_of(const cJSON *price, const struct request *request);
/* Whether the only prices are the providers', which are in US dollars. */
bool prices_are_dollars(const struct budget *budget);
/* An amount with the row's currency, to be freed. */
char *money_text(const struct budget *budget, double amount);

/* cap.c */
extern const dsh_projection_type gate_type;
extern const dsh_agent_hooks_v1 cap_hooks;
extern const dsh_command_v1 budget_command;

/* usage.c */
extern const dsh_projection_type breaks_type;
extern const dsh_command_v1 usage_command;

#endif
