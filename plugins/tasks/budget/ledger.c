/* Tokens by model, folded from the owner's log. Prices apply when it is read, as they may change.
 */
#include "budget.h"

struct ledger {
    GHashTable *models; /* name -> struct spending */
};

static int ledger_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    struct ledger *ledger = state;
    dsh_str usage = dsh_json_member(event->data, "usage");
    dsh_str source = dsh_same(event->type, DSH_EVENT_LLM_USAGE)
                         ? event->data
                         : dsh_json_member(dsh_event_message(event), "source");
    g_autofree char *model = dsh_json_unquote(dsh_json_member(source, "model"));

    if (!model || dsh_same(model, "local"))
        return 0;
    if (!ledger->models)
        ledger->models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct spending *spending = g_hash_table_lookup(ledger->models, model);

    if (!spending) {
        spending = g_new0(struct spending, 1);
        g_hash_table_insert(ledger->models, g_strdup(model), spending);
    }
    spending->input += dsh_json_count(usage, "inputTokens");
    spending->cached += dsh_json_count(usage, "cacheReadTokens");
    spending->output += dsh_json_count(usage, "outputTokens");
    spending->requests++;
    spending->unmetered += !usage.len;
    return 0;
}

static void ledger_clear(void *state)
{
    g_clear_pointer(&((struct ledger *)state)->models, g_hash_table_unref);
}

const dsh_projection_type ledger_type = {
    .size = sizeof(struct ledger),
    .events = DSH_LIST(DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_LLM_USAGE),
    .apply = ledger_apply,
    .clear = ledger_clear,
};

/* Needs the settings' lock. */
static const cJSON *find_price(const struct budget *budget, const char *model)
{
    return dsh_json_get(dsh_json_get(dsh_settings_get(budget->settings, NULL), "prices"), model);
}

static double charge(const cJSON *rate, int64_t tokens)
{
    return cJSON_GetNumberValue(rate) * (double)tokens / 1e6;
}

static void add_model(const struct budget *budget, const char *model, const struct spending *used,
                      struct spending *sum)
{
    DSH_LOCK(&budget->settings->lock);
    const cJSON *price = find_price(budget, model), *input = dsh_json_get(price, "input");

    sum->input += used->input;
    sum->cached += used->cached;
    sum->output += used->output;
    sum->requests += used->requests;
    sum->unmetered += used->unmetered;
    if (!price)
        g_strlcpy(sum->unpriced, model, sizeof sum->unpriced);
    else
        sum->cost += charge(input, used->input) +
                     charge(dsh_json_get(price, "cached_input") ?: input, used->cached) +
                     charge(dsh_json_get(price, "output"), used->output);
}

int spending_read(const struct budget *budget, dsh_session *session, struct spending *spending,
                  dsh_error *err)
{
    DSH_PROJECT(struct ledger, ledger, budget->ledgers, session->owner(session), err);
    GHashTableIter models;
    void *model, *used;

    *spending = (struct spending){0};
    if (!ledger || !ledger->models)
        return ledger ? 0 : -1;
    g_hash_table_iter_init(&models, ledger->models);
    while (g_hash_table_iter_next(&models, &model, &used))
        add_model(budget, model, used, spending);
    return 0;
}

int64_t spending_tokens(const struct spending *spending)
{
    return spending->input + spending->cached + spending->output;
}

bool model_has_price(const struct budget *budget, const char *model)
{
    DSH_LOCK(&budget->settings->lock);

    return dsh_same(model, "local") || find_price(budget, model);
}

char *money_text(const struct budget *budget, double amount)
{
    DSH_LOCK(&budget->settings->lock);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(digits, sizeof digits, amount > 0 && amount < 0.1 ? "%.4f" : "%.2f", amount);
    return g_strconcat(dsh_json_string(dsh_settings_get(budget->settings, NULL), "currency", "$"),
                       digits, NULL);
}
