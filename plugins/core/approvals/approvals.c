/* The user's say over each call: their rules, then the preset, and a prompt where those ask. */
#include "auto.h"
#include "rules.h"
#include <dsh/approvals.h>

#define RULE_PREFIX "approvals:"

struct approvals {
    dsh_approvals_v1 table;
    dsh_ctx *ctx;
    const dsh_asks_v1 *asks;
    const dsh_permissions_v1 *permissions;
    dsh_settings *settings;
};

static const cJSON *note_of(const cJSON *report, const char *key)
{
    return dsh_json_get(dsh_json_get(report, "notes"), key);
}

static bool sandbox_is(const cJSON *report, const char *strength)
{
    return dsh_same(cJSON_GetStringValue(note_of(report, "sandbox")), strength);
}

/* Whether "edits and sandboxed commands" covers the call, for a session or under auto. */
static bool is_routine(const struct approvals *approvals, const dsh_call *call, const cJSON *report)
{
    if (call->tool->flags & DSH_TOOL_EXTERNAL)
        return false;
    if (call->tool->risk == DSH_RISK_WRITE)
        return !auto_guarded_file(approvals->ctx, call, report);
    return sandbox_is(report, "full");
}

static bool approvals_offers(void *data, G_GNUC_UNUSED dsh_session *session, const dsh_tool *tool)
{
    const struct approvals *approvals = data;
    DSH_LOCK(&approvals->settings->lock);
    const cJSON *config = dsh_settings_get(approvals->settings, NULL);

    return config && rules_admit_tool(config, tool->name);
}

static struct ruling preset_ruling(const struct approvals *approvals, const dsh_call *call,
                                   bool routine)
{
    const dsh_permissions_v1 *permissions = approvals->permissions;

    if (call->tool->risk == DSH_RISK_READ)
        return (struct ruling){DSH_ALLOW, "preset"};
    const char *preset = permissions->preset(permissions, call->session, call->root);
    bool allowed =
        dsh_same(preset, DSH_PRESET_FULL_ACCESS) || (routine && dsh_same(preset, DSH_PRESET_AUTO));

    return (struct ruling){allowed ? DSH_ALLOW : DSH_ASK, "preset"};
}

static void approvals_decide(void *data, dsh_call *call)
{
    const struct approvals *approvals = data;
    g_autoptr(cJSON) report = dsh_call_report(call);
    bool routine = is_routine(approvals, call, report);
    const char *guarded = routine ? NULL : auto_guarded_file(approvals->ctx, call, report);
    struct ruling preset = preset_ruling(approvals, call, routine);
    dsh_session *owner = routine && call->session ? call->session->owner(call->session) : NULL;
    bool granted = owner && owner->latest(owner, DSH_EVENT_APPROVAL_GRANTED, NULL) >= 0;
    DSH_LOCK(&approvals->settings->lock);
    dsh_error err;
    const cJSON *config = dsh_settings_get(approvals->settings, &err);

    if (!config) {
        dsh_call_decide(call, DSH_DENY, RULE_PREFIX "invalid",
                        "every call is denied until this is fixed: %s", err.message);
        return;
    }
    struct ruling ruling = rules_judge(config, call, report, preset);
    bool by_pattern = strchr(ruling.rule, '(');

    if (ruling.verdict == DSH_ASK && granted && !by_pattern)
        ruling = (struct ruling){DSH_ALLOW, "session"};
    g_autofree char *rule = g_strconcat(RULE_PREFIX, ruling.rule, NULL);

    if (ruling.verdict == DSH_DENY)
        dsh_call_decide(call, DSH_DENY, rule, "'%s' is denied by the user's approval rule '%s'",
                        call->tool->name, ruling.rule);
    else if (ruling.verdict == DSH_ASK_PERSON)
        dsh_call_decide(call, DSH_ASK_PERSON, rule,
                        "dshc cannot tell whether the user's rule '%s' denies this call",
                        ruling.rule);
    else if (ruling.verdict == DSH_ALLOW && sandbox_is(report, "partial"))
        call->decide(call, DSH_ASK, RULE_PREFIX "partial-sandbox",
                     "this sandbox cannot protect .git, so every command is confirmed");
    else if (ruling.verdict == DSH_ASK && ruling.rule != preset.rule)
        dsh_call_decide(call, DSH_ASK, rule, "the approval rule '%s' asks", ruling.rule);
    else if (ruling.verdict == DSH_ASK && guarded)
        dsh_call_decide(call, DSH_ASK, rule, "other programs run %s without asking", guarded);
    else
        call->decide(call, ruling.verdict, rule, NULL);
}

/* Keeps a search from the files that a pattern holds back, unless the user has approved the call.
 * For a file that a call claims, an ask comes with the call's verdict. */
static int approvals_check_resource(void *data, dsh_call *call, const char *resource, bool claimed,
                                    dsh_error *err)
{
    const struct approvals *approvals = data;

    if (!g_str_has_prefix(resource, "file:"))
        return 0;
    DSH_LOCK(&approvals->settings->lock);
    const cJSON *config = dsh_settings_get(approvals->settings, NULL);

    if (dsh_same(resource, DSH_EVERY_FILE))
        return rules_close_a_file(config)
                   ? dsh_fail(err, RULE_PREFIX "path", "an approval rule holds some files back")
                   : 0;
    struct ruling ruling = rules_judge_file(config, call, resource + strlen("file:"));

    if (ruling.verdict <= DSH_ALLOW)
        return 0;
    g_autoptr(cJSON) report = dsh_call_report(call);

    if (ruling.verdict == DSH_ASK && (claimed || dsh_json_get(report, "approver")))
        return 0;
    return dsh_fail(err, RULE_PREFIX "path", "'%s' is denied by the user's approval rule '%s'",
                    call->tool->name, ruling.rule);
}

/* Lasting answers are offered only where they would spare the next ask. */
static void write_choices(const struct approvals *approvals, const dsh_call *call,
                          const cJSON *report, GPtrArray *rules, dsh_buf *json)
{
    const char *rule = dsh_json_string(report, "rule", "");
    bool ours = g_str_has_prefix(rule, RULE_PREFIX) && !sandbox_is(report, "partial");
    bool routine = ours && call->session && is_routine(approvals, call, report);
    bool offers_auto =
        routine && dsh_same(rule, RULE_PREFIX "preset") && auto_is_allowed(approvals->ctx, call);
    const cJSON *offered = ours ? NULL : note_of(report, "remember");
    DSH_LOCK(&approvals->settings->lock);
    DSH_BUF(label);

    if (ours && !approvals->ctx->locked)
        rules_to_allow(dsh_settings_get(approvals->settings, NULL), call, report, rules);
    for (guint i = 0; i < rules->len; i++)
        dsh_buf_printf(&label, "%s%s", i ? ", " : "Always allow ", (char *)rules->pdata[i]);
    dsh_jsonf(json, "'choices':[{'id':'once','label':'Allow once'}");
    if (routine && !strchr(rule, '('))
        dsh_jsonf(json,
                  "{'id':'session','label':'Allow edits and sandboxed commands for this session'}");
    if (offers_auto)
        dsh_jsonf(json, "{'id':'auto','label':'Allow them from now on in this space (auto)'}");
    for (const char *const *id = DSH_LIST("session", "always"); *id; id++)
        if (dsh_json_string(offered, *id, NULL))
            dsh_jsonf(json, "{'id':%s,'label':%s}", *id, dsh_json_string(offered, *id, NULL));
    if (label.len)
        dsh_jsonf(json, "{'id':'always','label':%s}", label.ptr);
    dsh_jsonf(json, "{'id':'deny','label':'Deny'}]");
}

/* In place of a request that a filter has blocked. Nothing that is unseen can be remembered. */
static void write_withheld(const dsh_call *call, const cJSON *report, dsh_buf *json)
{
    dsh_buf_set_len(json, 0);
    dsh_jsonf(json, "{'toolName':%s,'callId':%s,'reason':%s,'personOnly':%i,'rule':%s",
              call->tool->name, call->id, "a filter has withheld the reason",
              dsh_same(dsh_json_string(report, "verdict", NULL), "ask_person"),
              dsh_json_string(report, "rule", ""));
    dsh_jsonf(json, "'choices':[{'id':'once','label':'Allow once'},{'id':'deny','label':'Deny'}]}");
}

static void write_request(const struct approvals *approvals, dsh_call *call, dsh_str preview,
                          GPtrArray *rules, dsh_buf *json)
{
    g_autoptr(cJSON) report = dsh_call_report(call);
    DSH_BUF(args);
    DSH_BUF(about);

    dsh_filter_arguments(approvals->ctx, call->args, &args);
    dsh_jsonf(&about, "{'toolName':%s,'callId':%s,'reason':%s,'personOnly':%i", call->tool->name,
              call->id, dsh_json_string(report, "reason", ""),
              dsh_same(dsh_json_string(report, "verdict", NULL), "ask_person"));
    dsh_jsonf(&about, "'rule':%s", dsh_json_string(report, "rule", ""));
    if (note_of(report, "grants"))
        dsh_json_put(&about, "grants", note_of(report, "grants"));
    write_choices(approvals, call, report, rules, &about);
    dsh_jsonf(&about, "}");
    /* The reason and the labels may quote the arguments. */
    int filtered = dsh_filter_json(approvals->ctx, DSH_TEXT_ARGUMENTS, &about, NULL);

    if (filtered)
        g_ptr_array_set_size(rules, 0);
    if (filtered < 0)
        write_withheld(call, report, &about);
    dsh_buf_add(json, (dsh_str){about.ptr, about.len - strlen("}")});
    dsh_jsonf(json, "'arguments':%s", args.ptr);
    if (preview.len)
        dsh_jsonf(json, "'preview':%p", &preview);
    dsh_jsonf(json, "}");
}

static int add_rules(void *data, dsh_str current, dsh_buf *edited, G_GNUC_UNUSED dsh_error *err)
{
    const GPtrArray *rules = data;
    DSH_BUF(tools);

    dsh_buf_add(&tools, dsh_json_member(current, "tools"));
    for (guint i = 0; i < rules->len; i++) {
        DSH_BUF(next);

        dsh_json_with(&next, tools.str, rules->pdata[i], dsh_str_of("\"allow\""));
        dsh_buf_set_len(&tools, 0);
        dsh_buf_add(&tools, next.str);
    }
    dsh_json_with(edited, current, "tools", tools.str);
    return 0;
}

static int log_decision(const dsh_call *call, const cJSON *answer, const dsh_error *failure,
                        dsh_error *err)
{
    const char *choice = dsh_json_string(answer, "choice", NULL);
    const char *outcome = dsh_same(choice, "deny") ? "rejected" : "allowed-once";

    if (!choice)
        outcome = dsh_error_is(failure, DSH_E_UNATTENDED) ? "unavailable" : "cancelled";
    return dsh_session_log(call->session, err, DSH_EVENT_APPROVAL_DECIDED,
                           "{'callId':%s,'outcome':%s,'choice':%s,'by':%s}", call->id, outcome,
                           choice, dsh_json_string(answer, "by", NULL));
}

/* Keeps a lasting answer, or hands it to the plugin that offered it. */
static int remember(const struct approvals *approvals, dsh_call *call, const char *choice,
                    GPtrArray *rules, dsh_error *err)
{
    g_autoptr(cJSON) report = dsh_call_report(call);
    DSH_BUF(note);

    if (dsh_same(choice, "once"))
        return 0;
    if (!g_str_has_prefix(dsh_json_string(report, "rule", ""), RULE_PREFIX)) {
        dsh_jsonf(&note, "%s", choice);
        call->annotate(call, "remembered", note.str);
        return 0;
    }
    if (dsh_same(choice, "session"))
        return dsh_session_log(call->session->owner(call->session), err, DSH_EVENT_APPROVAL_GRANTED,
                               "{}");
    if (dsh_same(choice, "auto"))
        return auto_choose(approvals->ctx, call, err);
    return approvals->ctx->edit_settings(approvals->ctx, add_rules, rules, err);
}

static int refuse(dsh_call *call, const cJSON *request, const dsh_error *why, dsh_error *err)
{
    const char *reason = dsh_json_string(request, "reason", "");
    g_autoptr(cJSON) report = dsh_call_report(call);
    const char *way = "The user can pass --yes, or allow it in approvals.json.";

    if (note_of(report, "grants"))
        way =
            "The user can pass --allow-host, --allow-read or --allow-write; --yes grants nothing.";
    else if (dsh_json_bool(request, "personOnly", false))
        way = "Only a person, at a terminal or in a workbench, can allow this.";
    if (!dsh_error_is(why, DSH_E_UNATTENDED))
        return dsh_fail(err, why->code, "%s", why->message);
    return dsh_fail(err, DSH_E_UNATTENDED,
                    "'%s' did not run: it needs an approval%s%s%s, and nobody "
                    "is there to give it. %s",
                    call->tool->name, *reason ? " (" : "", reason, *reason ? ")" : "", way);
}

/* The reason is filtered before an error's size can cut it. */
static int deny(const char *reason, dsh_ctx *ctx, dsh_error *err)
{
    DSH_BUF(said);

    dsh_buf_add(&said, dsh_text_trim(dsh_str_of(reason)));
    if (!said.len || dsh_filter_text(ctx, DSH_TEXT_MESSAGE, &said, NULL) < 0)
        return dsh_fail(err, DSH_E_DENIED, "the user denied this call; do not repeat it unasked");
    return dsh_fail(err, DSH_E_DENIED, "the user denied this call, and said: %s", said.ptr);
}

static bool was_typed_by_person(dsh_call *call)
{
    if (!dsh_call_is_typed(call))
        return false;
    g_autoptr(cJSON) report = dsh_call_report(call);

    return dsh_same(dsh_json_string(report, "verdict", NULL), "ask");
}

static int approvals_approve(const dsh_approvals_v1 *self, dsh_call *call, dsh_str preview,
                             dsh_buf *approver, dsh_error *err)
{
    const struct approvals *approvals = (const struct approvals *)self;
    dsh_session *session = call->session;
    g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(g_free);
    DSH_BUF(request_json);
    DSH_BUF(answer_json);
    DSH_BUF(logged);
    dsh_error why = {0};

    if (was_typed_by_person(call)) {
        dsh_buf_puts(approver, "person");
        return 0;
    }
    write_request(approvals, call, preview, rules, &request_json);
    dsh_json_with(&logged, request_json.str, "arguments", dsh_str_of("")); /* tool/call has them */
    if (session && session->append(session, DSH_EVENT_APPROVAL_ASKED, logged.str, err) < 0)
        return -1;
    approvals->asks->ask(approvals->asks, session, "approval", request_json.str, call->cancel,
                         &answer_json, &why);
    g_autoptr(cJSON) request = dsh_json_tree(logged.str);
    g_autoptr(cJSON) answer = dsh_json_tree(answer_json.str);
    const char *choice = dsh_json_string(answer, "choice", NULL);

    if (session && log_decision(call, answer, &why, err) < 0)
        return -1;
    if (!choice)
        return refuse(call, request, &why, err);
    dsh_buf_puts(approver, dsh_json_string(answer, "by", "unknown"));
    if (dsh_same(choice, "deny"))
        return deny(dsh_json_string(answer, "reason", ""), approvals->ctx, err);
    if (remember(approvals, call, choice, rules, &why) < 0)
        dsh_ctx_notice(approvals->ctx, "allowed only this once, as the answer was not saved: %s",
                       why.message);
    return 0;
}

static int check_run(void *data, G_GNUC_UNUSED dsh_invocation *call, G_GNUC_UNUSED dsh_buf *result,
                     dsh_error *err)
{
    const struct approvals *approvals = data;
    g_autoptr(cJSON) tools = dsh_tools_list(approvals->ctx);
    DSH_LOCK(&approvals->settings->lock);

    return rules_check(dsh_settings_get(approvals->settings, NULL), tools, err);
}

/* What is brought in replaces no rule, and lifts no denial of the user's own. */
static int add_given_rule(void *data, dsh_str current, dsh_buf *edited, dsh_error *err)
{
    const char *rule = dsh_json_string(data, "rule", "");
    const char *verdict = dsh_json_string(data, "verdict", "");
    g_autoptr(cJSON) settings = dsh_json_tree(current);
    const char *existing = dsh_json_string(dsh_json_get(settings, "tools"), rule, verdict);
    const char *lifted = dsh_same(verdict, "deny") ? NULL : rules_lifted_denial(settings, rule);
    DSH_BUF(value);
    DSH_BUF(tools);

    if (lifted)
        return dsh_fail(err, DSH_E_CONFIG, "approvals.json already says 'deny' for %s", lifted);
    if (!dsh_same(existing, verdict))
        return dsh_fail(err, DSH_E_CONFIG,
                        "approvals.json already says '%s' for %s; remove that rule there, and "
                        "import again",
                        existing, rule);
    dsh_jsonf(&value, "%s", verdict);
    dsh_json_with(&tools, dsh_json_member(current, "tools"), rule, value.str);
    dsh_json_with(edited, current, "tools", tools.str);
    return 0;
}

static int add_run(void *data, dsh_invocation *call, dsh_buf *result, dsh_error *err)
{
    dsh_ctx *ctx = ((struct approvals *)data)->ctx;
    g_autoptr(cJSON) args = dsh_json_tree(call->args);

    dsh_jsonf(result, "{}");
    return ctx->edit_settings(ctx, add_given_rule, args, err);
}

static const char add_schema[] = DSH_JSON({"required": ["rule", "verdict"], "properties": {
    "rule": {"type": "string", "minLength": 1}, "verdict": {"enum": ["allow", "ask", "deny"]}}});

static int approvals_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_tool_hooks hooks = {.offers = approvals_offers,
                                         .pre_execute = approvals_decide,
                                         .check_resource = approvals_check_resource};
    static const dsh_command_v1 commands[] = {
        {"config-check approvals", "Check the approval rules", .flags = DSH_COMMAND_HIDDEN,
         .run = check_run},
        {"approvals-add", "Add an approval rule", add_schema,
         .flags = DSH_COMMAND_HIDDEN | DSH_COMMAND_SHELL_ONLY, .run = add_run},
    };
    struct approvals *approvals = dsh_ctx_alloc(ctx, sizeof *approvals);

    *approvals = (struct approvals){
        .table = {approvals_approve},
        .ctx = ctx,
        .asks = ctx->service(ctx, DSH_ASKS_V1),
        .permissions = ctx->service(ctx, DSH_PERMISSIONS_V1),
        .settings = dsh_settings_new(ctx),
    };
    ctx->provide(ctx, DSH_APPROVALS_V1, approvals);
    if (dsh_ctx_add_commands(ctx, commands, G_N_ELEMENTS(commands), approvals, err) < 0)
        return -1;
    return dsh_ctx_add_tool_hooks(ctx, &hooks, approvals, err);
}

static const char config_schema[] = DSH_JSON({"type": "object", "properties": {
    "default": {"enum": ["allow", "ask", "deny"],
        "description": "For a tool without a rule; the preset decides if this is absent"},
    "tools": {"type": "object", "additionalProperties": {"enum": ["allow", "ask", "deny"]},
        "description": "Rules by tool name, by command as in bash(git *), or by path as in read_file(.env)"}}});

DSH_PLUGIN(.id = "approvals",
           .summary = "Applies the user's approval rules, and asks where they say",
           .provides = DSH_LIST(DSH_APPROVALS_V1),
           .needs = DSH_LIST(DSH_TOOLS_V1, DSH_ASKS_V1, DSH_PERMISSIONS_V1),
           .uses = DSH_LIST(DSH_REACH_V1), .config_schema = config_schema, .critical = true,
           .start = approvals_start);
