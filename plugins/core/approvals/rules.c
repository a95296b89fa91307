#include "rules.h"
#include "match.h"
#include <dshlib/space.h>
#include <fnmatch.h>

#define FILE_KIND "file:"

/* One member of "tools", which is named TOOL or TOOL(PATTERN). Declare it with RULE. */
struct rule {
    char *tool;
    char *pattern; /* NULL without one; it shares the memory of `tool` */
    struct ruling ruling;
};

#define RULE(name, member) DSH_CLEANUP(rule_clear) struct rule name = rule_parse(member)

static struct ruling ruling_of(const cJSON *rule)
{
    static const char *const words[] = {[DSH_ALLOW] = "allow", [DSH_ASK] = "ask"};

    if (!rule)
        return (struct ruling){DSH_ABSTAIN, NULL};
    for (dsh_verdict verdict = DSH_ALLOW; verdict <= DSH_ASK; verdict++)
        if (dsh_same(rule->valuestring, words[verdict]))
            return (struct ruling){verdict, rule->string};
    return (struct ruling){DSH_DENY, rule->string};
}

static struct ruling stronger(struct ruling a, struct ruling b)
{
    return b.verdict > a.verdict ? b : a;
}

static struct rule rule_parse(const cJSON *member)
{
    struct rule rule = {g_strstrip(g_strdup(member->string)), .ruling = ruling_of(member)};
    char *opening = strchr(rule.tool, '(');

    if (!opening)
        return rule;
    if (g_str_has_suffix(opening, ")"))
        opening[strlen(opening) - 1] = '\0';
    *opening = '\0';
    g_strchomp(rule.tool);
    rule.pattern = g_strstrip(opening + 1);
    return rule;
}

static void rule_clear(struct rule *rule)
{
    g_free(rule->tool);
}

/* A rule that asks or denies is read widely, and one that allows only as it is written. */
static bool holds_back(const struct rule *rule)
{
    return rule->ruling.verdict > DSH_ALLOW;
}

/* "mcp__db__*" is every tool of the server db, and none of the server db_. */
static bool names_server_of(const char *name, const char *tool)
{
    size_t length = strlen(name) - 1;

    return g_str_has_prefix(name, "mcp__") && g_str_has_suffix(name, "__*") &&
           length > strlen("mcp__") && strncmp(name, tool, length) == 0 && tool[length] != '_';
}

/* A denial typed in another letter case must not be lost, so names match in any. */
static bool is_for(const struct rule *rule, const char *tool)
{
    return holds_back(rule)
               ? fnmatch(rule->tool, tool, FNM_CASEFOLD) == 0
               : g_ascii_strcasecmp(rule->tool, tool) == 0 || names_server_of(rule->tool, tool);
}

/* A program that is held back must not run through the other tool for commands. */
static bool binds_commands(const struct rule *rule, const char *tool)
{
    return is_for(rule, tool) ||
           (holds_back(rule) && (is_for(rule, "bash") || is_for(rule, "run_command")));
}

/* Every tool can show a file's text, and every tool that writes can change it. */
static bool binds_files(const struct rule *rule, const dsh_tool *tool)
{
    bool on_writes = is_for(rule, "write_file") || is_for(rule, "edit_file");

    return is_for(rule, tool->name) ||
           (holds_back(rule) &&
            (is_for(rule, "read_file") || (on_writes && tool->risk != DSH_RISK_READ)));
}

static struct ruling judge_command(const cJSON *config, const char *tool, const char *command)
{
    struct ruling ruling = {DSH_ABSTAIN, NULL};

    DSH_JSON_EACH(member, dsh_json_get(config, "tools")) {
        RULE(rule, member);

        if (rule.pattern && binds_commands(&rule, tool) &&
            (holds_back(&rule) ? match_widely : match_exactly)(rule.pattern, command))
            ruling = stronger(ruling, rule.ruling);
    }
    return ruling;
}

static struct ruling judge_chain(const cJSON *config, const char *tool, const cJSON *commands)
{
    struct ruling ruling = {DSH_ABSTAIN, NULL};

    DSH_JSON_EACH(member, commands ? dsh_json_get(config, "tools") : NULL) {
        RULE(rule, member);

        if (rule.pattern && holds_back(&rule) && binds_commands(&rule, tool) &&
            match_chain(rule.pattern, commands))
            ruling = stronger(ruling, rule.ruling);
    }
    return ruling;
}

struct ruling rules_judge_file(const cJSON *config, const dsh_call *call, const char *real)
{
    struct ruling ruling = {DSH_ABSTAIN, NULL};

    DSH_JSON_EACH(member, dsh_json_get(config, "tools")) {
        RULE(rule, member);

        if (rule.pattern && binds_files(&rule, call->tool) &&
            (holds_back(&rule) ? dsh_path_may_match : dsh_path_matches)(rule.pattern, call->root,
                                                                        real))
            ruling = stronger(ruling, rule.ruling);
    }
    return ruling;
}

bool rules_close_a_file(const cJSON *config)
{
    DSH_JSON_EACH(member, dsh_json_get(config, "tools")) {
        RULE(rule, member);

        if (rule.pattern && holds_back(&rule) && is_for(&rule, "read_file"))
            return true;
    }
    return false;
}

/* What the patterns that hold something back say of a call that they might cover. `command` is NULL
 * if the call was not understood. Where a denial might apply, only a person can tell. */
static struct ruling judge_doubt(const cJSON *config, const char *tool, bool runs,
                                 const char *command)
{
    struct ruling ruling = {DSH_ABSTAIN, NULL};

    DSH_JSON_EACH(member, dsh_json_get(config, "tools")) {
        RULE(rule, member);

        if (!rule.pattern || !holds_back(&rule) || !(runs ? binds_commands : is_for)(&rule, tool))
            continue;
        bool might = !command || match_possibly(rule.pattern, command);

        if (might && rule.ruling.verdict == DSH_DENY)
            return (struct ruling){DSH_ASK_PERSON, member->string};
        if (might || strpbrk(command, WILDCARDS))
            ruling = stronger(ruling, (struct ruling){DSH_ASK, member->string});
    }
    return ruling;
}

/* A rule for the name that a tool had before dshc changed it only ever tightens. */
static struct ruling judge_name(const cJSON *config, const char *tool, struct ruling fallback)
{
    struct ruling ruling = {DSH_ABSTAIN, NULL}, by_alias = ruling;

    DSH_JSON_EACH(member, dsh_json_get(config, "tools")) {
        RULE(rule, member);

        if (!rule.pattern && is_for(&rule, tool))
            ruling = stronger(ruling, rule.ruling);
        else if (!rule.pattern && holds_back(&rule) && match_alias(rule.tool, tool))
            by_alias = stronger(by_alias, rule.ruling);
    }
    if (!ruling.verdict)
        ruling = ruling_of(dsh_json_get(config, "default"));
    return stronger(ruling.verdict ? ruling : fallback, by_alias);
}

static const cJSON *subjects_of(const cJSON *report)
{
    return dsh_json_get(dsh_json_get(report, "notes"), "subjects");
}

/* A pattern outranks the tool's own rule, but another tool's pattern cannot lift its denial. */
static struct ruling outrank(struct ruling general, struct ruling pattern, const char *tool)
{
    if (!pattern.verdict)
        return general;
    bool own = g_ascii_strncasecmp(pattern.rule, tool, strlen(tool)) == 0;

    return !own && general.verdict == DSH_DENY ? general : pattern;
}

struct ruling rules_judge(const cJSON *config, const dsh_call *call, const cJSON *report,
                          struct ruling fallback)
{
    const char *tool = call->tool->name;
    const cJSON *subjects = subjects_of(report);
    struct ruling general = judge_name(config, tool, fallback);
    struct ruling ruling = judge_chain(config, tool, subjects);

    DSH_JSON_EACH(subject, subjects) {
        const char *command = subject->valuestring ?: "*";

        ruling = stronger(ruling, outrank(general, judge_command(config, tool, command), tool));
        ruling = stronger(ruling, judge_doubt(config, tool, true, command));
    }
    DSH_JSON_EACH(resource, subjects ? NULL : dsh_json_get(report, "resources")) {
        const char *name = resource->valuestring;

        if (g_str_has_prefix(name, FILE_KIND))
            ruling = stronger(
                ruling,
                outrank(general, rules_judge_file(config, call, name + strlen(FILE_KIND)), tool));
    }
    return ruling.verdict ? ruling : stronger(general, judge_doubt(config, tool, subjects, NULL));
}

bool rules_admit_tool(const cJSON *config, const char *tool)
{
    DSH_JSON_EACH(member, dsh_json_get(config, "tools")) {
        RULE(rule, member);

        if (rule.pattern && is_for(&rule, tool) && rule.ruling.verdict != DSH_DENY)
            return true;
    }
    return judge_name(config, tool, (struct ruling){DSH_ASK, NULL}).verdict != DSH_DENY;
}

const char *rules_lifted_denial(const cJSON *config, const char *name)
{
    g_autofree char *tool = g_strstrip(g_strndup(name, strcspn(name, "(")));
    struct ruling general = judge_name(config, tool, (struct ruling){DSH_ABSTAIN, NULL});

    return general.verdict == DSH_DENY ? general.rule : NULL;
}

void rules_to_allow(const cJSON *config, const dsh_call *call, const cJSON *report,
                    GPtrArray *names)
{
    const cJSON *subjects = subjects_of(report);
    const char *tool = call->tool->name;

    if (judge_chain(config, tool, subjects).verdict)
        return;
    if (!subjects && !strchr(dsh_json_string(report, "rule", ""), '('))
        g_ptr_array_add(names, g_strdup(tool));
    DSH_JSON_EACH(subject, subjects) {
        const char *command = subject->valuestring ?: "*";
        dsh_verdict verdict = judge_command(config, tool, command).verdict;

        /* A '*' would be saved as a wildcard, and an 'ask' pattern would outrank the new rule. */
        if (strpbrk(command, WILDCARDS) || verdict > DSH_ALLOW ||
            judge_doubt(config, tool, true, command).verdict) {
            g_ptr_array_set_size(names, 0);
            return;
        }
        if (verdict != DSH_ALLOW)
            g_ptr_array_add(names, g_strdup_printf("%s(%s)", tool, command));
    }
}

int rules_check(const cJSON *config, const cJSON *tools, dsh_error *err)
{
    DSH_JSON_EACH(member, dsh_json_get(config, "tools")) {
        RULE(rule, member);
        bool empty = rule.pattern && !*rule.pattern;

        if (empty)
            dsh_error_set(err, DSH_E_CONFIG, "its pattern is empty");
        if (holds_back(&rule) && (empty || dsh_tools_check_name(tools, rule.tool, err) < 0))
            return dsh_fail_prefix(err,
                                   "approvals.json: the rule '%s' does nothing: ", member->string);
    }
    return 0;
}
