/* Writes what the user has accepted. */
#include "import.h"
#include <dsh/credentials.h>
#include <dshlib/layer.h>

static int add_rules(dsh_ctx *ctx, const cJSON *rules, const dsh_invocation *call, dsh_error *err)
{
    const dsh_commands_v1 *commands = ctx->service(ctx, DSH_COMMANDS_V1);

    DSH_JSON_EACH(rule, rules) {
        dsh_invocation own = *call;
        DSH_BUF(args);
        DSH_BUF(result);

        dsh_jsonf(&args, "{'rule':%s,'verdict':%s}", rule->string, rule->valuestring);
        own.args = args.str;
        if (commands->run(commands, "approvals-add", &own, &result, NULL, err) < 0)
            return -1;
    }
    return 0;
}

/* Returns the first that it could not store, or NULL. */
static const cJSON *store_secrets(const dsh_credentials_v1 *keys, const cJSON *secrets,
                                  dsh_error *err)
{
    DSH_JSON_EACH(secret, secrets) {
        if (keys->source(keys, secret->string)) {
            dsh_error_set(err, DSH_E_CONFIG, "%s has been taken; import again", secret->string);
            return secret;
        }
        if (keys->set(keys, secret->string, dsh_str_of(secret->valuestring), err) < 0)
            return secret;
    }
    return NULL;
}

int offer_accept(dsh_ctx *ctx, const struct offer *offer, const dsh_invocation *call,
                 dsh_error *err)
{
    const dsh_credentials_v1 *keys = ctx->service(ctx, DSH_CREDENTIALS_V1);

    if (!offer->row)
        return add_rules(ctx, offer->config, call, err);
    const cJSON *unstored = store_secrets(keys, offer->secrets, err);

    if (!unstored && dsh_row_save(ctx, offer->row, offer->plugin, offer->config, false, err) == 0)
        return 0;
    DSH_JSON_EACH(secret, offer->secrets) {
        if (secret == unstored)
            break;
        keys->remove(keys, secret->string, NULL);
    }
    return -1;
}
