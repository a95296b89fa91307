/* Permission rules, as approval rules. One that allows is never made to allow more than it did. */
#include "import.h"
#include <fnmatch.h>

#define E_COVERED "covered"

enum pattern {
    NO_PATTERN,
    COMMAND_PATTERN,
    PATH_PATTERN
};

static const struct tool {
    const char *theirs, *ours[3];
    enum pattern takes;
    const char *also[5]; /* other ways to do the same, which a rule that asks or denies must bind */
} tools[] = {
    {"Bash", {"bash"}, COMMAND_PATTERN, {"run_command"}},
    {"Read", {"read_file"}, PATH_PATTERN, {"grep", "glob", "list_dir", "lsp"}},
    {"Edit", {"edit_file", "write_file"}, PATH_PATTERN, {NULL}},
    {"MultiEdit", {"edit_file"}, PATH_PATTERN, {NULL}},
    {"Write", {"write_file"}, PATH_PATTERN, {NULL}},
    {"Grep", {"grep"}, NO_PATTERN, {NULL}},
    {"Glob", {"glob"}, NO_PATTERN, {NULL}},
    {"LS", {"list_dir"}, NO_PATTERN, {NULL}},
    {"WebFetch", {"web_fetch"}, NO_PATTERN, {NULL}},
    {"Task", {"subagent"}, NO_PATTERN, {NULL}},
    {"Agent", {"subagent"}, NO_PATTERN, {NULL}},
    {"TodoWrite", {"todo_write"}, NO_PATTERN, {NULL}},
    {"Skill", {"skill"}, NO_PATTERN, {NULL}},
};

struct rule {
    struct findings *findings;
    const struct source *source;
    const char *verdict;
    bool allows;
    cJSON *ours;       /* {RULE: verdict} */
    cJSON *exceptions; /* as an offer's */
    dsh_buf *note;
};

static char *command_pattern(const char *given)
{
    if (g_str_has_suffix(given, ":*"))
        return g_strdup_printf("%.*s *", (int)(strlen(given) - strlen(":*")), given);
    return g_strdup(given);
}

/* Their "//" is the root, and their "/" the project, or the folder of the user's settings. */
static char *anchor(const struct rule *rule, const char *path)
{
    const char *project = rule->source->project;
    g_autofree char *folder = g_path_get_dirname(rule->source->path);

    if (g_str_has_prefix(path, "//"))
        return g_strdup(path + 1);
    if (g_str_has_prefix(path, "~/"))
        return g_strdup(path);
    if (*path == '/' && !project)
        return g_build_filename(folder, path, NULL);
    path += g_str_has_prefix(path, "./") ? 2 : *path == '/';
    return rule->allows && project ? g_build_filename(project, path, NULL) : g_strdup(path);
}

/* Our '*' crosses slashes, and a name without a slash is at any depth. NULL if that would widen. */
static char *path_pattern(const struct rule *rule, const char *given)
{
    g_autofree char *anchored = anchor(rule, given);
    g_autoptr(GString) path = g_string_new(anchored);

    if (rule->allows) {
        const char *wildcard = strpbrk(anchored, "*?[");

        if (!strchr(anchored, '/') || (wildcard && !dsh_same(wildcard, "**")))
            return NULL;
    }
    if (g_str_has_prefix(anchored, "**/") && !strchr(anchored + strlen("**/"), '/'))
        g_string_erase(path, 0, strlen("**/"));
    g_string_replace(path, "**/", "*", 0);
    g_string_replace(path, "**", "*", 0);
    return g_strdup(path->str);
}

/* The TOOL of TOOL(PATTERN). To be freed. */
static char *tool_of(const char *rule)
{
    return g_strstrip(g_strndup(rule, strcspn(rule, "(")));
}

/* Whether a rule that asks or denies could cover a call of `tool`. Either name may have a '*'. */
static bool bears_on(const char *rule, const char *tool)
{
    g_autofree char *name = tool_of(rule);

    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (dsh_same(tools[i].ours[0], name) && dsh_list_has(tools[i].also, tool))
            return true;
    return fnmatch(name, tool, FNM_CASEFOLD) == 0 || fnmatch(tool, name, FNM_CASEFOLD) == 0;
}

static void put(cJSON *rules, const char *name, const char *verdict)
{
    if (!dsh_json_get(rules, name))
        cJSON_AddStringToObject(rules, name, verdict);
}

static int allow(const struct rule *rule, const char *tool, const char *name, dsh_error *err)
{
    const struct findings *findings = rule->findings;
    bool stands = dsh_same(dsh_json_string(findings->approvals, name, NULL), "allow");

    DSH_JSON_EACH(lost, findings->lost) {
        if (!bears_on(lost->valuestring, tool))
            continue;
        dsh_error_set(err, DSH_E_CONFIG,
                      "it would allow too much without its exception, which is left behind");
        if (stands)
            dsh_fail_prefix(err, "approvals.json still allows %s; remove that rule there, as ",
                            name);
        return -1;
    }
    DSH_JSON_EACH(held, findings->held)
        if (bears_on(held->string, tool))
            put(rule->exceptions, held->string, held->valuestring);
    put(rule->ours, name, rule->verdict);
    return 0;
}

/* The user's patterns would outrank a rule for the whole tool, but not the pattern
 * for everything. */
static void override_patterns(const struct rule *rule, const char *tool)
{
    g_autofree char *everything = g_strconcat(tool, "(*)", NULL);

    DSH_JSON_EACH(own, rule->findings->approvals) {
        g_autofree char *name = tool_of(own->string ?: "");

        if (fnmatch(name, tool, FNM_CASEFOLD) != 0 || !strchr(own->string ?: "", '(') ||
            is_as_strict(own->valuestring, rule->verdict))
            continue;
        put(rule->ours, everything, rule->verdict);
        dsh_buf_printf(rule->note, "%sIt overrides %s in approvals.json.",
                       rule->note->len ? " " : "", own->string);
    }
}

/* There a denial beats every allowance. Here a pattern outranks its tool's own rule. */
static int add(const struct rule *rule, const char *tool, const char *pattern, dsh_error *err)
{
    cJSON *held = rule->findings->held;
    g_autofree char *name = pattern ? g_strdup_printf("%s(%s)", tool, pattern) : g_strdup(tool);

    if (dsh_json_get(held, name) || (dsh_json_get(held, tool) && !dsh_same(rule->verdict, "deny")))
        return dsh_fail(err, E_COVERED,
                        "another of these rules is at least as strict, and covers it");
    if (rule->allows)
        return allow(rule, tool, name, err);
    put(held, name, rule->verdict);
    put(rule->ours, name, rule->verdict);
    if (!pattern)
        override_patterns(rule, tool);
    return 0;
}

/* Their name for all of a server's tools is the server's. To be freed. */
static char *mcp_name(const char *name)
{
    return g_strconcat(name, strstr(name + strlen("mcp__"), "__") ? "" : "__*", NULL);
}

static int convert_mcp(const struct rule *rule, const char *name, dsh_error *err)
{
    g_autofree char *ours = mcp_name(name);
    const char *tool = strstr(ours + strlen("mcp__"), "__") + strlen("__");
    const char *star = strchr(ours, '*');

    if (rule->allows && star && (star != tool || star[1]))
        return dsh_fail(err, DSH_E_CONFIG, "a rule that allows must name one tool or one server");
    return add(rule, ours, NULL, err);
}

static int convert_tool(const struct rule *rule, const struct tool *tool, const char *given,
                        dsh_error *err)
{
    g_autofree char *pattern = NULL;

    if (given && tool->takes == NO_PATTERN)
        return dsh_fail(err, DSH_E_CONFIG, "%s takes no pattern here", tool->ours[0]);
    if (!given && rule->allows && rule->source->project && tool->takes != NO_PATTERN)
        return dsh_fail(err, DSH_E_CONFIG,
                        "it would allow every such call in every project; `dshc permission auto "
                        "--space` allows edits and commands in this one");
    if (given)
        pattern = tool->takes == PATH_PATTERN ? path_pattern(rule, given) : command_pattern(given);
    if (given && !pattern)
        return dsh_fail(err, DSH_E_CONFIG, "its pattern would allow more here than it does there");
    for (const char *const *ours = tool->ours; *ours; ours++)
        add(rule, *ours, pattern, err);
    /* A pattern that asks or denies binds those by itself. */
    for (const char *const *also = tool->also; *also && !pattern && !rule->allows; also++)
        add(rule, *also, NULL, err);
    return rule->ours->child ? 0 : -1;
}

static int convert(const struct rule *rule, const char *text, dsh_error *err)
{
    g_autofree char *name = g_strstrip(g_strdup(text));
    char *pattern = strchr(name, '(');

    if (pattern && !g_str_has_suffix(name, ")"))
        return dsh_fail(err, DSH_E_CONFIG, "its bracket is not closed");
    if (pattern) {
        name[strlen(name) - 1] = '\0';
        *pattern++ = '\0';
    }
    if (dsh_same(pattern, "*") || dsh_same(pattern, ""))
        pattern = NULL;
    if (g_str_has_prefix(name, "mcp__") && !pattern)
        return convert_mcp(rule, name, err);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_ascii_strcasecmp(tools[i].theirs, name) == 0)
            return convert_tool(rule, &tools[i], pattern, err);
    return dsh_fail(err, DSH_E_CONFIG, "dshc has no such tool");
}

/* Notes the tools of a rule that asks or denies, and cannot be carried over. */
static void note_lost(struct findings *findings, const char *text)
{
    g_autofree char *name = tool_of(text);
    g_autofree char *of_mcp = g_str_has_prefix(name, "mcp__") ? mcp_name(name) : NULL;

    if (of_mcp || strchr(name, '*'))
        cJSON_AddItemToArray(findings->lost, cJSON_CreateString(of_mcp ?: name));
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        for (const char *const *ours = tools[i].ours; *ours; ours++)
            if (fnmatch(name, tools[i].theirs, FNM_CASEFOLD) == 0)
                cJSON_AddItemToArray(findings->lost, cJSON_CreateString(*ours));
}

static bool is_known(const struct rule *rule)
{
    DSH_JSON_EACH(ours, rule->ours)
        if (!cJSON_Compare(ours, dsh_json_get(rule->findings->approvals, ours->string), true))
            return false;
    return true;
}

void find_rules(struct findings *findings, const struct source *source, const cJSON *rules,
                const char *verdict)
{
    if (rules && !cJSON_IsArray(rules))
        findings_leave(findings, source, "permissions.%s: it is not a list", verdict);
    DSH_JSON_EACH(given, cJSON_IsArray(rules) ? rules : NULL) {
        const char *text = given->valuestring ?: "";
        g_autoptr(cJSON) ours = cJSON_CreateObject();
        g_autoptr(cJSON) exceptions = cJSON_CreateObject();
        DSH_BUF(note);
        const struct rule rule = {findings, source,     verdict, dsh_same(verdict, "allow"),
                                  ours,     exceptions, &note};
        g_autofree char *title = g_strdup_printf("%s %s", verdict, text);
        dsh_error why = {0};

        dsh_buf_puts(&note, source->project ? "Approval rules hold in every project." : "");
        bool is_secret = holds_secret(text);
        bool is_left = is_secret || convert(&rule, text, &why) < 0;

        if (is_left && !rule.allows && !dsh_error_is(&why, E_COVERED))
            note_lost(findings, text);
        if (is_secret)
            findings_leave(findings, source, "a rule under '%s': it seems to hold a secret",
                           verdict);
        else if (is_left)
            findings_leave(findings, source, "the rule %s: %s", title, why.message);
        else if (!is_known(&rule))
            findings_offer(findings, source,
                           (struct offer){.kind = "rule",
                                          .config = g_steal_pointer(&ours),
                                          .exceptions = g_steal_pointer(&exceptions)},
                           title, note.len ? note.ptr : NULL);
    }
}
