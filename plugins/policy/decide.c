#include "policy.h"

void policy_decide(const struct policy *policy, dsh_call *call, dsh_verdict verdict,
                   const char *rule, const char *format, ...)
{
    const char *effect = verdict == DSH_DENY ? "deny" : "ask";
    va_list args;
    DSH_BUF(note);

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
    dsh_jsonf(&note, "{'hash':%s,'would':%s,'rule':%s}", policy->hash, effect, rule);
    call->annotate(call, "policy", note.str);
    dsh_ctx_notice(policy->ctx, "audit mode: the policy would %s '%s' (rule %s, policy %s)", effect,
                   call->tool->name, rule, policy->hash);
}
