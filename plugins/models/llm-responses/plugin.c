/* A provider for OpenAI and other servers that stream Responses. One row, one server. */
#include "responses.h"

#define THINKING \
    DSH_JSON({"enum": ["summary", "effort", "none"], "description": \
        "summary asks to see the reasoning; none is for a model that does not reason."})

#define OWN_KEYS \
    DSH_JSON( \
    "cache": {"type": "boolean", \
        "description": "false sends no prompt_cache_key, for a server that refuses it."})

static int responses_start(dsh_ctx *ctx, dsh_error *err)
{
    return dsh_provider_start(ctx, &responses_protocol, NULL, err);
}

DSH_PLUGIN(.id = "llm-responses", .summary = "OpenAI, or any server that streams Responses",
           DSH_PROVIDER_SERVICES, .config_schema = DSH_PROVIDER_SCHEMA(THINKING, OWN_KEYS),
           .start = responses_start);
