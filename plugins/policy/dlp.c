/* What happens to a secret: in a call's arguments, and in text that enters a session. */
#include "policy.h"

/* What the strings of one JSON value hold. */
struct survey {
    const struct policy *policy;
    dsh_text_source source;
    struct finding strongest;
    bool has_marker;
    dsh_buf rules; /* the members of a JSON array */
};

/* The model's own arguments teach nothing, or it could have any text hidden from then on. */
static int find_secrets(const struct policy *policy, dsh_text_source source, dsh_str key,
                        dsh_str text, GArray **findings, dsh_error *err)
{
    if (scanner_scan(policy->scanner, key, text, findings, err) < 0)
        return -1;
    if (source != DSH_TEXT_ARGUMENTS)
        seen_add(policy->seen, text, *findings);
    seen_find(policy->seen, text, findings);
    return 0;
}

static bool holds_marker(const struct scanner *scanner, dsh_str text)
{
    const dsh_str prefix = dsh_str_of(DSH_REDACTED_PREFIX);
    const char *end = text.ptr + text.len;

    for (const char *at = text.ptr; (at = memmem(at, end - at, prefix.ptr, prefix.len));) {
        at += prefix.len;
        const char *close = memchr(at, ']', MIN(end - at, 80));

        close = close ? memchr(at, ',', (size_t)(close - at)) ?: close : NULL;
        if (close && scanner_find_rule(scanner, (dsh_str){at, (size_t)(close - at)}, NULL))
            return true;
    }
    return false;
}

static int survey_string(void *data, dsh_str key, dsh_str text, G_GNUC_UNUSED dsh_buf *changed,
                         dsh_error *err)
{
    struct survey *survey = data;
    g_autoptr(GArray) findings = NULL;

    if (find_secrets(survey->policy, survey->source, key, text, &findings, err) < 0)
        return -1;
    survey->has_marker |= holds_marker(survey->policy->scanner, text);
    for (guint i = 0; findings && i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        g_autofree char *quoted = g_strdup_printf("\"%s\"", finding->rule);

        if (finding->action > survey->strongest.action)
            survey->strongest = *finding;
        if (!survey->rules.len || !strstr(survey->rules.ptr, quoted))
            dsh_jsonf(&survey->rules, "%s", finding->rule);
    }
    return 0;
}

/* Puts the ids of the rules that matched in the call's notes, from where audit takes them. */
static int survey_json(struct survey *survey, dsh_call *call, dsh_str json, const char *note,
                       dsh_error *err)
{
    int result = dsh_json_map_strings(json, survey_string, survey, NULL, err);
    DSH_BUF(list);

    if (survey->rules.len) {
        dsh_jsonf(&list, "[%p]", &survey->rules.str);
        call->annotate(call, note, list.str);
    }
    dsh_buf_free(&survey->rules);
    return result;
}

/* The file tools know exactly when a marker would replace a secret. Others cannot. */
static bool could_overwrite_unseen(const dsh_tool *tool)
{
    return tool->risk == DSH_RISK_EXECUTE ||
           (tool->risk == DSH_RISK_WRITE && tool->flags & DSH_TOOL_EXTERNAL);
}

void dlp_judge_arguments(const struct policy *policy, dsh_call *call)
{
    struct survey survey = {.policy = policy, .source = DSH_TEXT_ARGUMENTS};
    dsh_error err;

    seen_sync(policy->seen, call->session);
    if (survey_json(&survey, call, call->args, "dlp_arguments", &err) < 0)
        policy_decide(policy, call, DSH_DENY, "dlp:error", "%s", err.message);
    if (survey.has_marker && could_overwrite_unseen(call->tool))
        policy_decide(policy, call, DSH_DENY, "dlp:marker",
                      "the arguments hold a redaction marker, which could be written over the "
                      "real value; leave that value alone");
    if (survey.strongest.action < DLP_ASK)
        return;
    g_autofree char *rule = g_strconcat("dlp:", survey.strongest.rule, NULL);

    /* Arguments are frozen, so what would be redacted elsewhere denies the call. */
    policy_decide(policy, call, survey.strongest.action == DLP_ASK ? DSH_ASK_PERSON : DSH_DENY,
                  rule, "the arguments hold sensitive data; leave it out, or refer to it by name");
}

int dlp_note_result(void *data, dsh_call *call, dsh_str value, G_GNUC_UNUSED dsh_buf *redacted,
                    dsh_error *err)
{
    struct survey survey = {.policy = data, .source = DSH_TEXT_RESULT};
    int result = survey_json(&survey, call, value, "dlp_result", err);

    seen_sync(survey.policy->seen, call->session);
    return result;
}

static int before_message(void *data, dsh_session *session, G_GNUC_UNUSED const char *text,
                          G_GNUC_UNUSED dsh_buf *blocks, G_GNUC_UNUSED dsh_error *err)
{
    seen_sync(((struct policy *)data)->seen, session);
    return 0;
}

static int before_request(void *data, const dsh_turn *turn, dsh_error *err)
{
    return before_message(data, turn->session, NULL, NULL, err);
}

const dsh_agent_hooks_v1 dlp_agent_hooks = {.expand = before_message,
                                            .before_request = before_request};

/* An image is known by the member that names its attachment. */
static int check_image(const struct policy *policy, dsh_str key, dsh_error *err)
{
    if (!dsh_str_is(key, "attachmentId") ||
        !dsh_same(dsh_json_string(policy->config, "images", NULL), "deny"))
        return 0;
    if (policy->enforcing)
        return dsh_fail(err, DSH_E_DENIED,
                        "images are refused, since DLP cannot see into them; send the text instead "
                        "(rule images, policy %s)",
                        policy->hash);
    dsh_ctx_notice(policy->ctx,
                   "audit mode: the policy would refuse an image (rule images, policy %s)",
                   policy->hash);
    return 0;
}

/* The lines of a secret stay as empty ones, so that the text after it keeps its line numbers. A
 * recalled one has a marker of its own, so an edit that takes away what marks a secret
 * is noticed. */
static void write_marker(dsh_buf *redacted, const struct finding *finding, dsh_str hidden)
{
    if (finding)
        dsh_buf_printf(redacted, DSH_REDACTED_PREFIX "%s%s]", finding->rule,
                       finding->recalled ? ", seen before" : "");
    for (size_t i = 0; i < hidden.len; i++)
        if (hidden.ptr[i] == '\n')
            dsh_buf_putc(redacted, '\n');
}

int dlp_filter(void *data, dsh_text_source source, dsh_str key, dsh_str text, dsh_buf *redacted,
               dsh_error *err)
{
    const struct policy *policy = data;
    g_autoptr(GArray) findings = NULL;
    size_t copied = 0;

    if ((source != DSH_TEXT_ARGUMENTS && check_image(policy, key, err) < 0) ||
        find_secrets(policy, source, key, text, &findings, err) < 0)
        return -1;
    for (guint i = 0; findings && i < findings->len; i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        size_t start = MAX(finding->span.start, copied), end = finding->span.end;

        if (finding->action == DLP_BLOCK && policy->enforcing && source != DSH_TEXT_ARGUMENTS)
            return dsh_fail(err, DSH_E_DENIED,
                            "the text is withheld, as it holds sensitive data (rule dlp:%s, "
                            "policy %s)",
                            finding->rule, policy->hash);
        if (finding->action == DLP_LOG && source == DSH_TEXT_MESSAGE)
            dsh_ctx_notice(policy->ctx, "a message matches the DLP rule '%s'", finding->rule);
        if (finding->action == DLP_LOG || end <= copied)
            continue;
        dsh_buf_add(redacted, (dsh_str){text.ptr + copied, start - copied});
        write_marker(redacted, start == finding->span.start ? finding : NULL,
                     (dsh_str){text.ptr + start, end - start});
        copied = end;
    }
    if (copied)
        dsh_buf_add(redacted, (dsh_str){text.ptr + copied, text.len - copied});
    return copied > 0;
}
