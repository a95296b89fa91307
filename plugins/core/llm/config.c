#include "llm.h"

const char llm_config_schema[] = DSH_JSON({"type": "object", "properties": {
    "model": {"type": "string", "minLength": 1, "maxLength": 240, "default": "deepseek",
        "description": "The default model: ROW, ROW/MODEL or MODEL."},
    "fallback": {"type": "array", "maxItems": 8, "items": {"type": "string", "minLength": 1},
        "description": "The models to go on with, in order, when one is down or out of quota."},
    "retries": {"type": "integer", "minimum": 0, "maximum": 30, "default": 5,
        "description": "Further attempts after a failure that may pass."},
    "retry_delay_ms": {"type": "integer", "minimum": 0, "maximum": 600000, "default": 500,
        "description": "The first wait. It doubles with each attempt."},
    "retry_max_delay_ms": {"type": "integer", "minimum": 0, "maximum": 600000, "default": 10000,
        "description": "The longest wait, unless the provider asks for more."},
    "retry_after_limit_ms": {"type": "integer", "minimum": 0, "default": 300000,
        "description": "A request fails if the provider asks for a longer wait."},
    "circuit_failures": {"type": "integer", "minimum": 1, "default": 3,
        "description": "Requests in a row that must run out of retries to pause a provider."},
    "circuit_cooldown_ms": {"type": "integer", "minimum": 0, "default": 30000,
        "description": "How long a provider stays paused."},
    "max_reply_bytes": {"type": "integer", "minimum": 1, "maximum": 268435456, "default": 16777216,
        "description": "The limit on the text, reasoning and calls of one reply."}
}});

int llm_config_read(struct llm *llm, struct llm_config *config, dsh_error *err)
{
    DSH_LOCK(&llm->settings->lock);
    const cJSON *tree = dsh_settings_get(llm->settings, err);

    if (!tree)
        return -1;
    *config = (struct llm_config){
        .retries = dsh_json_int(tree, "retries", 0),
        .retry_delay_ms = dsh_json_int(tree, "retry_delay_ms", 0),
        .retry_max_delay_ms = dsh_json_int(tree, "retry_max_delay_ms", 0),
        .retry_after_limit_ms = dsh_json_int(tree, "retry_after_limit_ms", 0),
        .circuit_failures = dsh_json_int(tree, "circuit_failures", 0),
        .circuit_cooldown_ms = dsh_json_int(tree, "circuit_cooldown_ms", 0),
        .max_reply_bytes = dsh_json_int(tree, "max_reply_bytes", 0),
    };
    g_strlcpy(config->model, dsh_json_string(tree, "model", ""), sizeof config->model);
    return 0;
}
