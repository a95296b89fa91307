/* The model service. It chooses a provider row, and knows no protocol. */
#include "llm.h"
#include "reply.h"

/* Appends the reply without its blocks' opaque data. */
static void write_without_opaque(dsh_str reply, dsh_buf *stripped)
{
    DSH_BUF(content);

    dsh_jsonf(&content, "[");
    for (dsh_json_walk block = {.rest = dsh_json_member(reply, "content")};
         dsh_json_next(&block);) {
        DSH_BUF(plain);

        dsh_json_with(&plain, block.value, "opaque", dsh_str_of(""));
        dsh_jsonf(&content, "%p", &plain.str);
    }
    dsh_jsonf(&content, "]");
    dsh_json_with(stripped, reply, "content", content.str);
}

static int llm_encode(const dsh_llm_v1 *self, const dsh_model *model, dsh_str message,
                      dsh_buf *encoded, dsh_error *err)
{
    g_autoptr(dsh_hooks) held = provider_acquire((struct llm *)self, model->provider, err);
    DSH_BUF(stripped);

    if (!held)
        return -1;
    const dsh_llm_provider_v1 *provider = held->items->table;

    if (dsh_message_has_opaque(message) && !dsh_message_is_from(message, model->provider))
        write_without_opaque(message, &stripped);
    return provider->encode(held->items->data, model, stripped.len ? stripped.str : message,
                            encoded, err);
}

static void llm_clear(void *data)
{
    struct llm *llm = data;

    g_hash_table_unref(llm->circuits);
}

static int llm_start(dsh_ctx *ctx, dsh_error *err)
{
    struct llm *llm = dsh_ctx_alloc(ctx, sizeof *llm);

    *llm = (struct llm){
        .api = {.select = llm_select, .encode = llm_encode, .complete = llm_complete},
        .ctx = ctx,
        .settings = dsh_settings_new(ctx),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .circuits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    ctx->defer(ctx, llm_clear, llm);
    ctx->provide(ctx, DSH_LLM_V1, &llm->api);
    ctx->provide(ctx, DSH_LLM_BLOCKS_V1, &reply_blocks);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &fallback_hooks, llm);
    return llm_add_commands(llm, err);
}

DSH_PLUGIN(.id = "llm", .summary = "Chooses a model and asks it, with retries",
           .provides = DSH_LIST(DSH_LLM_V1, DSH_LLM_BLOCKS_V1), .uses = DSH_LIST(DSH_COMMANDS_V1),
           .config_schema = llm_config_schema, .start = llm_start);
