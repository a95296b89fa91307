#include "budget.h"
#include <dshlib/provider-config.h>

static int budget_start(dsh_ctx *ctx, dsh_error *err)
{
    struct budget *budget = dsh_ctx_alloc(ctx, sizeof *budget);

    *budget = (struct budget){{ledger_write_cost},
                              ctx,
                              dsh_settings_new(ctx),
                              dsh_projection_new(ctx, &ledger_type),
                              dsh_projection_new(ctx, &gate_type),
                              dsh_projection_new(ctx, &breaks_type)};
    ctx->provide(ctx, DSH_PRICES_V1, budget);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &cap_hooks, budget);
    if (dsh_ctx_add_commands(ctx, &budget_command, 1, budget, err) < 0)
        return -1;
    return dsh_ctx_add_commands(ctx, &usage_command, 1, budget, err);
}

static const char config_schema[] = DSH_JSON({
    "type" : "object", "properties":
    {
    "max_tokens": {"type": "integer", "minimum": 1,
        "description": "The cap on tokens of a session that has not set its own"},
    "max_cost": {"type": "number", "minimum": 0.0001,
        "description": "The cap on cost of a session that has not set its own"},
    "currency": {"type": "string", "maxLength": 8, "default": "$",
        "description": "What is written before an amount"},
    "prices":) "{" DSH_JSON("type": "object",
        "description": "By model id, for a million tokens. They win over a preset's.")
    ",\"additionalProperties\":{" DSH_PRICE_SCHEMA "}}}}";

    DSH_PLUGIN(.id = "budget", .summary = "Counts tokens and cost, and pauses a session at its cap",
               .provides = DSH_LIST(DSH_PRICES_V1), .needs = DSH_LIST(DSH_ASKS_V1),
               .config_schema = config_schema, .critical = true, .start = budget_start);
