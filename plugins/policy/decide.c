#include "policy.h"

static int strength_of(const char *effect)
{
    static const char *const effects[] = {"ask", "withhold", "deny"};

    for (size_t i = 0; i < G_N_ELEMENTS(effects); i++)
        if (dsh_same(effect, effects[i]))
            return (int)i + 1;
    return 0;
}

void policy_would(const struct policy *policy, dsh_call *call, const char *effect, const char *rule)
{
    g_autoptr(cJSON) report = dsh_call_report(call);
    const cJSON *earlier = dsh_json_get(dsh_json_get(report, "notes"), "policy");
    DSH_BUF(note);

    if (dsh_same(dsh_json_string(earlier, "hash", NULL), policy->hash) &&
        strength_of(dsh_json_string(earlier, "would", NULL)) >= strength_of(effect))
        return;
    dsh_jsonf(&note, "{'hash':%s,'would':%s,'rule':%s}", policy->hash, effect, rule);
    call->annotate(call, "policy", note.str);
    dsh_ctx_notice(policy->ctx, "audit mode: the policy would %s%s '%s' (rule %s, policy %s)",
                   effect, dsh_same(effect, "withhold") ? " something from" : "", call->tool->name,
                   rule, policy->hash);
}

void policy_decide(const struct policy *policy, dsh_call *call, dsh_verdict verdict,
                   const char *rule, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *why = g_strdup_vprintf(format, args);

    va_end(args);
    if (policy->enforcing || verdict == DSH_ALLOW) {
        g_autofree char *reason =
            g_strdup_printf("%s%s (rule %s, policy %s)", verdict == DSH_DENY ? "denied: " : "", why,
                            rule, policy->hash);

        call->decide(call, verdict, rule, reason);
        return;
    }
    policy_would(policy, call, verdict == DSH_DENY ? "deny" : "ask", rule);
}
