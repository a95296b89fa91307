/* Requests by model, folded from the owner's log. Prices apply when it is read, as they
 * may change. */
#include "budget.h"

struct account {
    char *provider, *model;
    GArray *requests;
    int64_t unmetered;
};

struct ledger {
    GPtrArray *accounts;
};

static void account_free(void *data)
{
    struct account *account = data;

    g_free(account->provider);
    g_free(account->model);
    g_array_unref(account->requests);
    g_free(account);
}

static struct account *account_of(struct ledger *ledger, const char *provider, const char *model)
{
    if (!ledger->accounts)
        ledger->accounts = g_ptr_array_new_with_free_func(account_free);
    for (guint i = 0; i < ledger->accounts->len; i++) {
        struct account *account = ledger->accounts->pdata[i];

        if (dsh_same(account->provider, provider) && dsh_same(account->model, model))
            return account;
    }
    struct account *added = g_new(struct account, 1);

    *added = (struct account){g_strdup(provider), g_strdup(model),
                              .requests = g_array_new(false, false, sizeof(struct request))};
    g_ptr_array_add(ledger->accounts, added);
    return added;
}

static int ledger_apply(void *state, const dsh_event *event, G_GNUC_UNUSED dsh_error *err)
{
    dsh_str usage = dsh_json_member(event->data, "usage");
    dsh_str source = dsh_same(event->type, DSH_EVENT_LLM_USAGE)
                         ? event->data
                         : dsh_json_member(dsh_event_message(event), "source");
    g_autofree char *provider = dsh_json_unquote(dsh_json_member(source, "provider"));
    g_autofree char *model = dsh_json_unquote(dsh_json_member(source, "model"));
    const struct request request = {
        event->time, dsh_json_count(usage, "inputTokens"), dsh_json_count(usage, "cacheReadTokens"),
        dsh_json_count(usage, "cacheWriteTokens"), dsh_json_count(usage, "outputTokens")};

    /* What a stopped reply used is in an llm/usage event before it. */
    if (!model || dsh_same(model, STAND_IN_MODEL) ||
        (!usage.len && dsh_json_member(event->data, "interrupted").len))
        return 0;
    struct account *account = account_of(state, provider ?: "", model);

    g_array_append_val(account->requests, request);
    account->unmetered += !usage.len;
    return 0;
}

static void ledger_clear(void *state)
{
    g_clear_pointer(&((struct ledger *)state)->accounts, g_ptr_array_unref);
}

const dsh_projection_type ledger_type = {
    .size = sizeof(struct ledger),
    .events = DSH_LIST(DSH_EVENT_ASSISTANT_MESSAGE, DSH_EVENT_LLM_USAGE),
    .apply = ledger_apply,
    .clear = ledger_clear,
};

static void add_account(const struct budget *budget, const struct account *account,
                        struct spending *sum)
{
    g_autoptr(cJSON) price = price_find(budget, account->provider, account->model);

    for (guint i = 0; i < account->requests->len; i++) {
        const struct request *request = &g_array_index(account->requests, struct request, i);

        sum->input += request->input;
        sum->cached += request->cached;
        sum->written += request->written;
        sum->output += request->output;
        sum->cost += price_of(price, request);
    }
    sum->requests += account->requests->len;
    sum->unmetered += account->unmetered;
    if (!price)
        g_strlcpy(sum->unpriced, account->model, sizeof sum->unpriced);
}

void ledger_write_cost(const dsh_prices_v1 *self, const dsh_event *event, dsh_buf *json)
{
    const struct budget *budget = (const struct budget *)self;
    DSH_CLEANUP(ledger_clear) struct ledger alone = {0};
    struct spending spent = {0};

    ledger_apply(&alone, event, NULL);
    if (!alone.accounts)
        return;
    add_account(budget, alone.accounts->pdata[0], &spent);
    g_autofree char *text = money_text(budget, spent.cost);

    if (!*spent.unpriced && !spent.unmetered)
        dsh_jsonf(json, "'cost':%g,'costText':%s", spent.cost, text);
}

int spending_read(const struct budget *budget, dsh_session *session, struct spending *spending,
                  dsh_error *err)
{
    DSH_PROJECT(struct ledger, ledger, budget->ledgers, session->owner(session), err);

    *spending = (struct spending){0};
    if (!ledger)
        return -1;
    for (guint i = 0; ledger->accounts && i < ledger->accounts->len; i++)
        add_account(budget, ledger->accounts->pdata[i], spending);
    return 0;
}

int64_t spending_tokens(const struct spending *spending)
{
    return spending->input + spending->cached + spending->written + spending->output;
}
