/* What happens to a secret: in a call's arguments, and in text that enters a session. */
#include "policy.h"

/* What the strings of one JSON value hold. */
struct survey {
    const struct policy *policy;
    struct finding strongest;
    bool has_marker;
    dsh_buf rules; /* the members of a JSON array */
};

static bool holds_marker(const struct scanner *scanner, dsh_str text)
{
    const dsh_str prefix = dsh_str_of(DSH_REDACTED_PREFIX);
    const char *end = text.ptr + text.len;

    for (const char *at = text.ptr; (at = memmem(at, end - at, prefix.ptr, prefix.len));) {
        at += prefix.len;
        const char *close = memchr(at, ']', MIN(end - at, 80));

        if (close && scanner_has_rule(scanner, (dsh_str){at, (size_t)(close - at)}))
            return true;
    }
    return false;
}

static int survey_string(void *data, dsh_str key, dsh_str text, G_GNUC_UNUSED dsh_buf *changed,
                         dsh_error *err)
{
    struct survey *survey = data;
    g_autoptr(GArray) findings = NULL;

    if (scanner_scan(survey->policy->scanner, key, text, &findings, err) < 0)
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
    struct survey survey = {.policy = policy};
    dsh_error err;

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
    return survey_json(&(struct survey){.policy = data}, call, value, "dlp_result", err);
}

/* The lines of a secret stay as empty ones, so that the text after it keeps its line numbers. */
static void write_marker(dsh_buf *redacted, const char *rule, dsh_str hidden)
{
    if (rule)
        dsh_buf_printf(redacted, DSH_REDACTED_PREFIX "%s]", rule);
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

    if (scanner_scan(policy->scanner, key, text, &findings, err) < 0)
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
        write_marker(redacted, start == finding->span.start ? finding->rule : NULL,
                     (dsh_str){text.ptr + start, end - start});
        copied = end;
    }
    if (copied)
        dsh_buf_add(redacted, (dsh_str){text.ptr + copied, text.len - copied});
    return copied > 0;
}
