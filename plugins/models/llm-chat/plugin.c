/* A provider for DeepSeek and other servers that stream chat completions. One row, one server. */
#include "chat.h"
#include <dsh/view.h>

/* Only this row obeys the DEEPSEEK_ variables. */
#define SHIPPED_ROW "deepseek"

#define THINKING \
    DSH_JSON({"enum": ["deepseek", "effort", "none"], "description": \
        "How an effort is sent: as DeepSeek takes it, or as reasoning_effort. none refuses one."})

#define OWN_KEYS \
    DSH_JSON( \
    "max_tokens_field": {"enum": ["max_tokens", "max_completion_tokens"], \
        "description": "What the server calls the limit on a reply. Else max_tokens."}, \
    "ask_usage": {"type": "boolean", \
        "description": "false leaves out stream_options, for a server that refuses it."}, \
    "send_reasoning": {"type": "boolean", \
        "description": "false keeps the model's earlier reasoning from being sent back."}, \
    "always_reasoning": {"type": "boolean", \
        "description": "Gives every earlier reply a reasoning_content, even an empty one."}, \
    "reasoning_field": {"enum": ["reasoning_content", "reasoning", "content"], "description": \
        "Reasoning that came in this field goes back in it. Else reasoning_content."}, \
    "call_id_length": {"type": "integer", "minimum": 8, "maximum": 64, \
        "description": "For a server that takes only call ids of that many letters and digits."}, \
    "unsigned_call": {"type": "object", \
        "description": "The extra_content of a call that another provider made."})

/* NULL if the variable is blank, or is not for this row. */
static const char *variable_for(dsh_ctx *ctx, const char *key, const char *variable)
{
    g_autofree char *value = g_strdup(g_getenv(variable));

    if (!dsh_same(ctx->row, SHIPPED_ROW) || !value || !*g_strstrip(value))
        return NULL;
    if (ctx->locked) {
        dsh_ctx_notice(ctx, "%s is ignored, as the managed layer locks row '%s'", variable,
                       ctx->row);
        return NULL;
    }
    dsh_override_v1 *override = dsh_ctx_alloc(ctx, sizeof *override);

    *override = (dsh_override_v1){variable, dsh_ctx_printf(ctx, "%s", value)};
    ctx->add_hook(ctx, DSH_OVERRIDE_V1, dsh_ctx_printf(ctx, "%s.%s", ctx->row, key), override, NULL,
                  NULL);
    return override->value;
}

static int chat_start(dsh_ctx *ctx, dsh_error *err)
{
    const dsh_provider_overrides overrides = {
        .base_url = variable_for(ctx, "base_url", "DEEPSEEK_BASE_URL"),
        .url_origin = "DEEPSEEK_BASE_URL",
        .model = variable_for(ctx, "model", "DEEPSEEK_MODEL"),
    };

    return dsh_provider_start(ctx, &chat_protocol, &overrides, err);
}

DSH_PLUGIN(.id = "llm-chat", .summary = "DeepSeek, or any server that streams chat completions",
           DSH_PROVIDER_SERVICES, .config_schema = DSH_PROVIDER_SCHEMA(THINKING, OWN_KEYS),
           .start = chat_start);
