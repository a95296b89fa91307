/* What a request costs. */
#include "budget.h"
#include <dsh/llm.h>
#include <time.h>

static bool counts_dollars(const cJSON *config)
{
    g_autofree char *currency = g_ascii_strdown(dsh_json_string(config, "currency", "$"), -1);

    return dsh_list_has(DSH_LIST("$", "us$", "usd"), g_strstrip(currency));
}

bool prices_are_dollars(const struct budget *budget)
{
    DSH_LOCK(&budget->settings->lock);
    const cJSON *config = dsh_settings_get(budget->settings, NULL);

    return counts_dollars(config) && !cJSON_GetArraySize(dsh_json_get(config, "prices"));
}

static cJSON *provider_price(dsh_ctx *ctx, const char *provider, const char *model)
{
    g_autoptr(dsh_hooks) rows = ctx->hooks(ctx, DSH_LLM_PROVIDER_V1, provider);
    DSH_BUF(json);

    DSH_EACH_HOOK(row, rows)
        ((const dsh_llm_provider_v1 *)row->table)->models(row->data, &json);
    g_autoptr(cJSON) models = dsh_json_tree(json.str);

    DSH_JSON_EACH(known, models)
        if (dsh_same(dsh_json_string(known, "id", NULL), model))
            return cJSON_Duplicate(dsh_json_get(known, "price"), true);
    return NULL;
}

cJSON *price_find(const struct budget *budget, const char *provider, const char *model)
{
    DSH_LOCK(&budget->settings->lock);
    const cJSON *config = dsh_settings_get(budget->settings, NULL);
    const cJSON *own = dsh_json_get(dsh_json_get(config, "prices"), model);

    if (dsh_same(model, STAND_IN_MODEL))
        return cJSON_CreateObject();
    if (own || !counts_dollars(config))
        return cJSON_Duplicate(own, true);
    return provider_price(budget->ctx, provider, model);
}

/* A kind of input that has no rate of its own costs what any input does. */
static double charge(const cJSON *rates, const char *kind, int64_t tokens)
{
    const cJSON *rate = dsh_json_get(rates, kind) ?: dsh_json_get(rates, "input");

    return cJSON_IsNumber(rate) ? rate->valuedouble * (double)tokens / 1e6 : 0;
}

static double peak_factor(const cJSON *peak, int64_t unix_ms)
{
    time_t seconds = unix_ms / 1000;
    struct tm utc;

    if (!peak || !gmtime_r(&seconds, &utc) || utc.tm_wday == 0 || utc.tm_wday == 6)
        return 1;
    DSH_JSON_EACH(hour, dsh_json_get(peak, "utc_hours"))
        if (hour->valueint == utc.tm_hour)
            return cJSON_GetNumberValue(dsh_json_get(peak, "factor"));
    return 1;
}

double price_of(const cJSON *price, const struct request *request)
{
    const cJSON *rates = dsh_json_get(price, "long");

    if (request->input + request->cached + request->written <=
        dsh_json_int(rates, "above", INT64_MAX))
        rates = price;
    return (charge(rates, "input", request->input) +
            charge(rates, "cached_input", request->cached) +
            charge(rates, "cache_write", request->written) +
            charge(rates, "output", request->output)) *
           peak_factor(dsh_json_get(price, "peak"), request->time);
}

char *money_text(const struct budget *budget, double amount)
{
    DSH_LOCK(&budget->settings->lock);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    g_ascii_formatd(digits, sizeof digits, amount > 0 && amount < 0.1 ? "%.4f" : "%.2f", amount);
    return g_strconcat(dsh_json_string(dsh_settings_get(budget->settings, NULL), "currency", "$"),
                       digits, NULL);
}
