/* An organisation's rules for every call: what may run, on what, and with what data. */
#include "policy.h"

enum {
    HASH_LENGTH = 16
};

/* A denial here is as final as a guard's, and the arguments cannot change, so one scan does. */
static void judge(void *data, dsh_call *call)
{
    const struct policy *policy = data;
    DSH_BUF(note);

    dsh_jsonf(&note, "{'hash':%s}", policy->hash);
    g_autoptr(cJSON) report = policy->enforcing ? NULL : dsh_call_report(call);

    /* A resource that `prepare` claimed may have left its own note. */
    if (!dsh_json_get(dsh_json_get(report, "notes"), "policy"))
        call->annotate(call, "policy", note.str);
    rules_apply(policy, call);
    dlp_judge_arguments(policy, call);
}

/* The policy may have been replaced while the call waited for its approval. */
static void guard(void *data, dsh_call *call)
{
    const struct policy *policy = data;
    g_autoptr(cJSON) report = dsh_call_report(call);
    const cJSON *note = dsh_json_get(dsh_json_get(report, "notes"), "policy");
    dsh_error ignored;

    if (dsh_same(dsh_json_string(note, "hash", NULL), policy->hash))
        return;
    judge(data, call);
    DSH_JSON_EACH(resource, dsh_json_get(report, "resources"))
        scope_check(data, call, resource->valuestring, true, &ignored);
}

/* Keys are sorted, so that the hash depends only on what the policy says. */
static const char *hash_of(dsh_ctx *ctx, const cJSON *config)
{
    g_autoptr(GList) keys = NULL;
    DSH_BUF(text);

    DSH_JSON_EACH(member, config)
        keys = g_list_insert_sorted(keys, member->string, (GCompareFunc)strcmp);
    dsh_jsonf(&text, "%s", DSH_PLUGIN_VERSION);
    for (const GList *key = keys; key; key = key->next) {
        dsh_jsonf(&text, "%s:", (char *)key->data);
        dsh_json_print(&text, dsh_json_get(config, key->data));
    }
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text.ptr, -1);

    return dsh_ctx_printf(ctx, "%.*s", HASH_LENGTH, sum);
}

static void policy_clear(void *data)
{
    struct policy *policy = data;

    g_hash_table_unref(policy->patterns);
    g_clear_pointer(&policy->scanner, scanner_free);
}

static int policy_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_text_filter_v1 filter = {dlp_filter};
    static const dsh_tool_hooks hooks = {.offers = rules_offer,
                                         .pre_execute = judge,
                                         .guard = guard,
                                         .check_resource = scope_check,
                                         .list_scope = scope_list,
                                         .filter_result = dlp_note_result};
    struct policy *policy = dsh_ctx_alloc(ctx, sizeof *policy);
    const cJSON *config = dsh_ctx_config(ctx);

    *policy = (struct policy){
        .ctx = ctx,
        .config = config,
        .hash = hash_of(ctx, config),
        .enforcing = dsh_same(dsh_json_string(config, "mode", NULL), "enforce"),
        .patterns = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pcre2_code_free),
        .scanner = scanner_new(config, err),
    };
    ctx->defer(ctx, policy_clear, policy);
    if (!policy->scanner || rules_compile(policy, err) < 0 || scope_check_config(config, err) < 0 ||
        policy_add_commands(policy, err) < 0)
        return -1;
    policy->seen = seen_new(ctx, policy->scanner);
    dsh_ctx_listen(ctx, DSH_AGENT_HOOKS_V1, &dlp_agent_hooks, policy);
    dsh_ctx_listen(ctx, DSH_HIDES_NOTHING_V1, NULL, NULL);
    dsh_ctx_listen(ctx, DSH_TEXT_FILTER_V1, &filter, policy);
    return dsh_ctx_add_tool_hooks(ctx, &hooks, policy, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "mode": {"enum": ["enforce", "audit"], "default": "enforce",
        "description": "In audit mode, what would be denied or asked is only recorded"},
    "rules": {"type": "array", "maxItems": 1000,
        "description": "Ordered rules; the first that matches a call decides",
        "items": {"type": "object", "required": ["id", "effect"], "properties": {
            "id": {"type": "string", "pattern": "^[A-Za-z0-9_.-]{1,64}$"},
            "effect": {"enum": ["allow", "ask", "deny"]},
            "tool": {"type": "string", "minLength": 1},
            "risk": {"enum": ["read", "write", "execute"]},
            "external": {"type": "boolean"},
            "arguments": {"type": "object", "additionalProperties": {"type": "string"}},
            "reason": {"type": "string", "maxLength": 500}}}},
    "external_writes": {"enum": ["allow", "ask", "deny"], "default": "ask",
        "description": "For a call that changes another system and matches no rule"},
    "allowed_jira_projects": {"default": [],
        "anyOf": [{"type": "array", "items": {"type": "string"}}, {"const": "*"}],
        "description": "Project keys; empty means none, and * all"},
    "allowed_confluence_spaces": {"default": [],
        "anyOf": [{"type": "array", "items": {"type": "string"}}, {"const": "*"}],
        "description": "Space keys; empty means none, and * all"},
    "allowed_resources": {"type": "array", "items": {"type": "string", "pattern": "^[^*?:]+:"},
        "description": "Globs such as sharepoint:site:Eng*; each limits its own kind"},
    "denied_resources": {"type": "array", "items": {"type": "string", "minLength": 1},
        "description": "Globs of resources that are never in scope"},
    "images": {"enum": ["allow", "deny"], "default": "allow",
        "description": "Whether images may reach the model. DLP cannot see into them"},
    "dlp_action": {"enum": ["block", "redact", "ask", "log", "off"], "default": "redact",
        "description": "What a DLP rule does unless it says otherwise"},
    "dlp_actions": {"type": "object",
        "additionalProperties": {"enum": ["block", "redact", "ask", "log", "off"]},
        "description": "Actions by the id of a DLP rule"},
    "dlp_rules": {"type": "array", "maxItems": 200,
        "description": "The organisation's own DLP rules",
        "items": {"type": "object", "required": ["id", "pattern"], "properties": {
            "id": {"type": "string", "pattern": "^[A-Za-z0-9_.-]{1,64}$"},
            "pattern": {"type": "string", "minLength": 1},
            "action": {"enum": ["block", "redact", "ask", "log", "off"]},
            "max_length": {"type": "integer", "minimum": 1, "maximum": 65536}}}},
    "dlp_allow": {"type": "array", "maxItems": 200, "items": {"type": "string"},
        "description": "Patterns of whole values that are known not to be secret"}}});

DSH_PLUGIN(.id = "policy", .summary = "Enforces an organisation's rules, scope and DLP",
           .needs = DSH_LIST(DSH_TOOLS_V1), .config_schema = config_schema, .critical = true,
           .start = policy_start);
