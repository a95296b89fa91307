/* A provider for Anthropic and other servers that stream Messages. One row, one server. */
#include "messages.h"

#define THINKING \
    DSH_JSON({"enum": ["adaptive", "budget", "none"], "description": \
        "adaptive asks for thinking always; budget turns an effort into a number of tokens."})

#define OWN_KEYS \
    DSH_JSON( \
    "cache": {"type": "boolean", \
        "description": "false sends no cache breakpoints, for a server that refuses them."})

static int messages_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_provider_start(ctx, &messages_protocol, NULL, err);
}

DSH_PLUGIN(.id = "llm-messages", .summary = "Anthropic, or any server that streams Messages",
           DSH_PROVIDER_SERVICES, .config_schema = DSH_PROVIDER_SCHEMA(THINKING, OWN_KEYS),
           .start = messages_start);
