/* What every tool does around its own work: early claims, previews and the mark of sample data. */
#include "atlassian.h"
#include "query.h"

struct binding {
    dsh_tool tool;
    const struct action *action;
    const struct atlassian *atlassian;
    const struct site *site;
};

void op_clear(struct op *op)
{
    dsh_buf_free(&op->about);
    dsh_buf_free(&op->diff);
    dsh_op_end(op->owner);
}

const char *op_encode(struct op *op, const char *text)
{
    return op_keep(op, g_uri_escape_string(text ?: "", NULL, false));
}

const char *op_arg(const struct op *op, const char *name)
{
    return dsh_json_string(op->args, name, NULL);
}

static bool has_marker(const cJSON *value)
{
    DSH_JSON_EACH(member, value)
        if (has_marker(member))
            return true;
    return cJSON_IsString(value) && strstr(value->valuestring, DSH_REDACTED_PREFIX);
}

int op_check_no_marker(struct op *op)
{
    return has_marker(op->args) ? op_fail_marker(op) : 0;
}

int op_fail_marker(struct op *op)
{
    return dsh_fail(op->err, "redacted_text",
                    DSH_REDACTED_PREFIX "...] stands for stored text that is hidden, and this "
                                        "would overwrite it; change only other text");
}

void op_note_created(struct op *op, const char *resource)
{
    if (op->call->in_scope(op->call, resource))
        op->call->claim(op->call, resource, NULL);
}

void op_put(struct op *op, const char *key, const char *text)
{
    if (text && *text)
        dsh_jsonf(op->value, "%s:%s", key, text);
}

const char *text_at(const cJSON *tree, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);

    for (char **key = keys; *key; key++)
        tree = dsh_json_get(tree, *key);
    return cJSON_GetStringValue(tree);
}

bool scope_add(struct op *op, const char *kind, const char *field, dsh_buf *query)
{
    DSH_BUF(json);

    op->call->scope(op->call, kind, &json);
    g_autoptr(cJSON) names = dsh_json_tree(json.str);

    if (cJSON_IsArray(names) && names->child)
        query_add_in(query, field, names);
    return cJSON_IsNull(names) || cJSON_GetArraySize(names);
}

#define ISSUE_FORM "^([A-Za-z][A-Za-z0-9_]*-)?[0-9]+$", "an issue key such as ENG-42, or an id"
#define ID_FORM "^[1-9][0-9]{0,18}$", "an id, in digits"

/* The arguments that go into a URL or a query, and the kind of resource that each names. */
static const struct identifier {
    const char *argument, *pattern, *form, *kind;
} identifiers[] = {
    {"project_key", "^[A-Za-z][A-Za-z0-9_]*$", "a project key such as ENG", "jira:project"},
    {"issue_key", ISSUE_FORM, "jira:issue"},
    {"parent_key", ISSUE_FORM, "jira:issue"},
    {"target_key", ISSUE_FORM, "jira:issue"},
    {"space_key", "^~?[A-Za-z0-9][A-Za-z0-9_.:@-]*$", "a space key such as ENG",
     "confluence:space"},
    {"page_id", ID_FORM, "confluence:page"},
    {"parent_id", ID_FORM, "confluence:page"},
    {"reply_to", ID_FORM, NULL},
};

static int claim_identifier(dsh_call *call, const char *kind, const char *given, bool cloud,
                            dsh_error *err)
{
    bool in_jira = g_str_has_prefix(kind, "jira:");
    g_autofree char *name = in_jira ? g_ascii_strup(given, -1) : g_strdup(given);
    const char *dash = strchr(name, '-');

    if (dsh_same(kind, "jira:issue") && !dash)
        return 0;
    if (in_jira && dash &&
        dsh_call_claim(call, err, "jira:project:%.*s", (int)(dash - name), name) < 0)
        return -1;
    /* A space may be in scope by its other name, which only the server knows. */
    if (dsh_same(kind, "confluence:space") && cloud &&
        !dsh_call_in_scope(call, "%s:%s", kind, name) &&
        dsh_call_in_scope(call, DSH_ALIAS_PREFIX "%s:%s", kind, name))
        return 0;
    return dsh_call_claim(call, err, "%s:%s", kind, name);
}

/* Claims what the arguments say, with no request. The tool claims what they turn out to mean. */
static int action_prepare(void *data, dsh_call *call, dsh_error *err)
{
    bool cloud = ((const struct binding *)data)->atlassian->confluence.cloud;

    for (const struct identifier *each = identifiers;
         each < identifiers + G_N_ELEMENTS(identifiers); each++) {
        g_autofree char *given = dsh_json_unquote(dsh_json_member(call->args, each->argument));

        if (!given)
            continue;
        if (strlen(given) > 255 ||
            !g_regex_match_simple(each->pattern, given, G_REGEX_DOLLAR_ENDONLY, 0))
            return dsh_fail(err, "invalid_arguments", "%s must be %s", each->argument, each->form);
        if (each->kind && claim_identifier(call, each->kind, given, cloud, err) < 0)
            return -1;
    }
    return 0;
}

static int perform(const struct binding *binding, struct op *op)
{
    op->atlassian = binding->atlassian;
    op->site = binding->site;
    op->args = op_keep_tree(op, dsh_json_tree(op->call->args));
    dsh_jsonf(op->value, binding->atlassian->sample ? "{'sample_data':true" : "{");
    if (binding->action->run(op) == 0) {
        dsh_jsonf(op->value, "}");
        return 0;
    }
    return binding->atlassian->sample ? dsh_fail_prefix(op->err, "sample data: ") : -1;
}

static int action_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    OP(op, .call = call, .value = value, .err = err);

    return perform(data, &op);
}

/* Whoever is asked sees what the keys and ids lead to, and is not asked about a call that fails. */
static int action_preview(void *data, dsh_call *call, dsh_buf *json, dsh_error *err)
{
    DSH_BUF(unused);
    DSH_BUF(text);
    DSH_BUF(args);
    OP(op, .call = call, .value = &unused, .err = err, .previewing = true);

    if (perform(data, &op) < 0 && !op.reached_write)
        return -1;
    dsh_buf_printf(&text, "%s at %s\n", op.site->name, op.site->browse_url);
    dsh_buf_add(&text, op.about.str);
    dsh_filter_arguments(op.atlassian->ctx, call->args, &args);
    if (op.diff.len)
        dsh_buf_add(&text, op.diff.str);
    else
        dsh_json_pretty(&text, args.str);
    dsh_jsonf(json, "{'kind':%s,'text':%s}", op.diff.len ? "diff" : "text", text.ptr);
    return 0;
}

int actions_add(struct atlassian *atlassian, const struct site *site,
                const struct action *const *actions, dsh_error *err)
{
    for (; site->base_url && *actions; actions++) {
        struct binding *binding = dsh_ctx_alloc(atlassian->ctx, sizeof *binding);

        *binding = (struct binding){(*actions)->tool, *actions, atlassian, site};
        binding->tool.flags = DSH_TOOL_EXTERNAL;
        binding->tool.prepare = action_prepare;
        binding->tool.preview = binding->tool.risk == DSH_RISK_WRITE ? action_preview : NULL;
        binding->tool.run = action_run;
        if (dsh_ctx_add_tools(atlassian->ctx, &binding->tool, 1, binding, err) < 0)
            return -1;
    }
    return 0;
}
