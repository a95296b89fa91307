/* Writes what the user has accepted. */
#include "import.h"
#include <dsh/credentials.h>
#include <dshlib/layer.h>

static int check_exceptions(const dsh_ctx *ctx, const cJSON *exceptions, dsh_error *err)
{
    g_autoptr(cJSON) standing = read_approvals(ctx);

    DSH_JSON_EACH(rule, exceptions)
        if (!is_as_strict(dsh_json_string(standing, rule->string, NULL), rule->valuestring))
            return dsh_fail(err, DSH_E_CONFIG,
                            "it would allow too much without its exception %s: \"%s\", which "
                            "approvals.json lacks",
                            rule->string, rule->valuestring);
    return 0;
}

/* One that is refused keeps no other from holding. */
static int add_rules(dsh_ctx *ctx, const cJSON *rules, const dsh_invocation *call, dsh_error *err)
{
    const dsh_commands_v1 *commands = ctx->service(ctx, DSH_COMMANDS_V1);
    bool has_added = false;
    DSH_BUF(refusals);

    DSH_JSON_EACH(rule, rules) {
        dsh_invocation own = *call;
        dsh_error why;
        DSH_BUF(args);
        DSH_BUF(result);

        dsh_jsonf(&args, "{'rule':%s,'verdict':%s}", rule->string, rule->valuestring);
        own.args = args.str;
        if (commands->run(commands, "approvals-add", &own, &result, NULL, &why) == 0)
            has_added = true;
        else if (!refusals.len || !strstr(refusals.ptr, why.message))
            dsh_buf_printf(&refusals, "%s%s", refusals.len ? ". " : "", why.message);
    }
    if (refusals.len)
        return dsh_fail(err, has_added ? E_PARTLY : DSH_E_CONFIG, "%s", refusals.ptr);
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
        return check_exceptions(ctx, offer->exceptions, err)
                   ?: add_rules(ctx, offer->config, call, err);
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
