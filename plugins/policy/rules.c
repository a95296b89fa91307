/* The administrator's ordered rules on tool, risk and arguments. The first that matches decides. */
#include "policy.h"
#include <fnmatch.h>

enum {
    MAX_MATCH_BYTES = 4096
};

int rules_compile(struct policy *policy, dsh_error *err)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    int count = cJSON_GetArraySize(dsh_json_get(policy->config, "rules"));

    policy->sound = dsh_ctx_alloc(policy->ctx, (size_t)(count + 1) * sizeof *policy->sound);
    DSH_JSON_EACH(rule, dsh_json_get(policy->config, "rules")) {
        const char *id = dsh_json_string(rule, "id", "");

        if (!g_hash_table_add(ids, (void *)id))
            return dsh_fail(err, DSH_E_CONFIG, "rules: the id '%s' is used twice", id);
        DSH_JSON_EACH(argument, dsh_json_get(rule, "arguments")) {
            pattern *code = pattern_compile(argument->valuestring, false, err);

            if (!code)
                return dsh_fail_prefix(err, "rules: '%s': argument '%s': ", id, argument->string);
            g_hash_table_insert(policy->patterns, (void *)argument, code);
        }
    }
    return 0;
}

static bool fits_traits(const cJSON *rule, const char *name, const char *risk, bool external)
{
    return fnmatch(dsh_json_string(rule, "tool", "*"), name, FNM_CASEFOLD) == 0 &&
           dsh_same(dsh_json_string(rule, "risk", risk), risk) &&
           dsh_json_bool(rule, "external", external) == external;
}

static bool fits_tool(const cJSON *rule, const dsh_tool *tool)
{
    return fits_traits(rule, tool->name, dsh_risk_name(tool->risk),
                       tool->flags & DSH_TOOL_EXTERNAL);
}

/* The first of the rule's arguments that is not a member of `object`, or NULL. */
static const char *missing_argument(const cJSON *rule, const cJSON *object)
{
    DSH_JSON_EACH(wanted, dsh_json_get(rule, "arguments"))
        if (!dsh_json_get(object, wanted->string))
            return wanted->string;
    return NULL;
}

/* Fails if the rule fits some tools, and none of them has its arguments. */
static int check_arguments(const cJSON *rule, const cJSON *tools, dsh_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *missing = NULL;
    DSH_BUF(hint);

    DSH_JSON_EACH(tool, tools) {
        const cJSON *properties = dsh_json_get(dsh_json_get(tool, "parameters"), "properties");

        if (!fits_traits(rule, dsh_json_string(tool, "name", ""), dsh_json_string(tool, "risk", ""),
                         dsh_json_bool(tool, "external", false)))
            continue;
        if (!(missing = missing_argument(rule, properties)))
            return 0;
        DSH_JSON_EACH(property, properties)
            g_ptr_array_add(names, property->string);
    }
    if (!missing)
        return 0;
    dsh_text_suggest(&hint, missing, (const char *const *)names->pdata, names->len);
    return dsh_fail(
        err, DSH_E_CONFIG,
        "the policy's rule '%s' is on the argument '%s', which no tool that it matches has%s",
        dsh_json_string(rule, "id", ""), missing, hint.ptr);
}

/* Servers are asked for their tools only if the known ones leave the rule without a use. */
static int check_sound(const struct policy *policy, const cJSON *rule, dsh_cancel *cancel,
                       dsh_error *err)
{
    const dsh_tools_v1 *service = policy->ctx->service(policy->ctx, DSH_TOOLS_V1);
    g_autoptr(cJSON) known = dsh_tools_list(policy->ctx);

    if (check_arguments(rule, known, err) == 0)
        return 0;
    if (!strpbrk(dsh_json_string(rule, "tool", "*"), "*?["))
        return -1;
    service->discover(service, cancel);
    g_autoptr(cJSON) all = dsh_tools_list(policy->ctx);

    return check_arguments(rule, all, err);
}

int rules_check(const struct policy *policy, dsh_cancel *cancel, dsh_error *err)
{
    g_autoptr(cJSON) tools = dsh_tools_list(policy->ctx);

    DSH_JSON_EACH(rule, dsh_json_get(policy->config, "rules")) {
        if (dsh_tools_check_name(tools, dsh_json_string(rule, "tool", "*"), err) < 0)
            return dsh_fail_prefix(
                err, "the policy's rule '%s' does nothing: ", dsh_json_string(rule, "id", ""));
        if (check_sound(policy, rule, cancel, err) < 0)
            return -1;
    }
    return 0;
}

/* A list reads as its items with spaces between, as a command line does. */
static void write_as_text(const cJSON *value, dsh_buf *text)
{
    DSH_BUF(json);

    if (cJSON_IsArray(value)) {
        DSH_JSON_EACH(item, value) {
            dsh_buf_puts(text, item == value->child ? "" : " ");
            write_as_text(item, text);
        }
        return;
    }
    if (!cJSON_IsString(value))
        dsh_json_print(&json, value);
    dsh_buf_puts(text, json.len ? json.ptr : value->valuestring);
}

static int fits_arguments(const struct policy *policy, const cJSON *rule, const cJSON *args,
                          dsh_error *err)
{
    DSH_JSON_EACH(wanted, dsh_json_get(rule, "arguments")) {
        const cJSON *value = dsh_json_get(args, wanted->string);
        DSH_CLEANUP(matcher_clear) struct matcher matcher = {0};
        struct span ignored;
        DSH_BUF(text);

        write_as_text(value, &text);
        /* A window as long as the text: padding must not carry an argument past a rule. */
        int found = pattern_find(g_hash_table_lookup(policy->patterns, wanted), &matcher, text.str,
                                 0, MAX(text.len, MAX_MATCH_BYTES), &ignored, err);

        if (found <= 0)
            return found;
    }
    return 1;
}

static dsh_verdict verdict_of(const char *effect)
{
    if (dsh_same(effect, "allow"))
        return DSH_ALLOW;
    return dsh_same(effect, "ask") ? DSH_ASK_PERSON : DSH_DENY;
}

static dsh_verdict external_verdict(const struct policy *policy, const dsh_tool *tool)
{
    dsh_verdict verdict = verdict_of(dsh_json_string(policy->config, "external_writes", NULL));
    bool writes_elsewhere = tool->flags & DSH_TOOL_EXTERNAL && tool->risk != DSH_RISK_READ;

    return writes_elsewhere && verdict != DSH_ALLOW ? verdict : DSH_ABSTAIN;
}

/* A rule that was meant to hold calls back, and never could, fails closed. */
static int fits_call(const struct policy *policy, const cJSON *rule, atomic_bool *sound,
                     const dsh_call *call, const cJSON *args, dsh_error *err)
{
    if (!fits_tool(rule, call->tool))
        return 0;
    if (!missing_argument(rule, args))
        return fits_arguments(policy, rule, args, err);
    if (*sound || verdict_of(dsh_json_string(rule, "effect", NULL)) == DSH_ALLOW)
        return 0;
    *sound = check_sound(policy, rule, call->cancel, err) == 0;
    return *sound ? 0 : -1;
}

static void judge(const struct policy *policy, dsh_call *call, const cJSON *args)
{
    const cJSON *rules = dsh_json_get(policy->config, "rules");
    atomic_bool *sound = policy->sound;
    dsh_error err;

    DSH_JSON_EACH(rule, rules) {
        const char *id = dsh_json_string(rule, "id", "");
        int fits = fits_call(policy, rule, sound++, call, args, &err);

        if (fits < 0)
            policy_decide(policy, call, DSH_DENY, id, "%s", err.message);
        else if (fits)
            policy_decide(policy, call, verdict_of(dsh_json_string(rule, "effect", NULL)), id, "%s",
                          dsh_json_string(rule, "reason", "the organisation's policy says so"));
        if (fits)
            return;
    }
    dsh_verdict verdict = external_verdict(policy, call->tool);

    if (verdict != DSH_ABSTAIN)
        policy_decide(policy, call, verdict, "external-write", "'%s' changes another system",
                      call->tool->name);
}

/* Each entry of `edits` is judged as a call of its own would be, so the strictest verdict holds. */
void rules_apply(const struct policy *policy, dsh_call *call)
{
    bool has_rules = cJSON_GetArraySize(dsh_json_get(policy->config, "rules"));
    g_autoptr(cJSON) args = has_rules ? dsh_json_tree(call->args) : NULL;
    const cJSON *edits =
        dsh_same(call->tool->name, "edit_file") ? dsh_json_get(args, "edits") : NULL;

    if (!cJSON_GetArraySize(edits))
        judge(policy, call, args);
    DSH_JSON_EACH(entry, edits) {
        g_autoptr(cJSON) alone = cJSON_Duplicate(entry, true);

        DSH_JSON_EACH(shared, args)
            cJSON_AddItemReferenceToObject(alone, shared->string, (cJSON *)shared);
        judge(policy, call, alone);
    }
}

/* A tool is withheld only if every call of it would be denied. */
bool rules_offer(void *data, G_GNUC_UNUSED dsh_session *session, const dsh_tool *tool)
{
    const struct policy *policy = data;

    if (!policy->enforcing)
        return true;
    DSH_JSON_EACH(rule, dsh_json_get(policy->config, "rules")) {
        bool denies = verdict_of(dsh_json_string(rule, "effect", NULL)) == DSH_DENY;

        if (fits_tool(rule, tool) && (!denies || !dsh_json_get(rule, "arguments")))
            return !denies;
    }
    return external_verdict(policy, tool) != DSH_DENY;
}

bool rules_may_hold_reads(const struct policy *policy)
{
    DSH_JSON_EACH(rule, dsh_json_get(policy->config, "rules"))
        if (verdict_of(dsh_json_string(rule, "effect", NULL)) != DSH_ALLOW &&
            fits_traits(rule, "read_file", "read", false) &&
            (!dsh_json_get(rule, "arguments") ||
             dsh_json_get(dsh_json_get(rule, "arguments"), "path")))
            return true;
    return false;
}
