#include "rules.h"

#define WILDCARDS "*?["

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

/* The PATTERN of a rule named TOOL(PATTERN), to be freed; NULL for any other rule. */
static char *pattern_of(const char *name, const char *tool)
{
    size_t length = strlen(tool);

    if (g_ascii_strncasecmp(name, tool, length) != 0)
        return NULL;
    const char *rest = name + length + strspn(name + length, " ");

    if (*rest++ != '(')
        return NULL;
    char *pattern = g_strstrip(g_strdup(rest));

    if (g_str_has_suffix(pattern, ")"))
        pattern[strlen(pattern) - 1] = '\0';
    return g_strchomp(pattern);
}

/* Only '*' is special. A pattern that ends in " *" also matches without anything there. */
static bool matches(const char *pattern, const char *text)
{
    const char *after_star = NULL, *resume = NULL;

    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (*pattern == *text) {
            pattern += *text == ' ' && text[1] != ' ' ? strspn(pattern, " ") : 1;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")] || dsh_same(pattern, " *");
}

/* The strongest pattern rule that matches; with `subject` at NULL, the strongest of all. */
static struct ruling judge_patterns(const cJSON *config, const char *tool, const char *subject)
{
    struct ruling ruling = {DSH_ABSTAIN, NULL};

    DSH_JSON_EACH(rule, dsh_json_get(config, "tools")) {
        g_autofree char *pattern = pattern_of(rule->string, tool);

        if (pattern && (!subject || matches(pattern, subject)))
            ruling = stronger(ruling, ruling_of(rule));
    }
    return ruling;
}

/* A pattern holds a program back by whatever path it is named, but allows only what it says. */
static struct ruling judge_subject(const cJSON *config, const char *tool, const char *subject)
{
    const char *slash = memrchr(subject, '/', strcspn(subject, " "));
    struct ruling own = judge_patterns(config, tool, subject);
    struct ruling by_name = slash ? judge_patterns(config, tool, slash + 1) : own;

    return by_name.verdict > DSH_ALLOW ? stronger(own, by_name) : own;
}

/* A denial typed in another letter case must not be lost, so names match in any. */
static struct ruling judge_name(const cJSON *config, const char *tool, struct ruling fallback)
{
    struct ruling ruling = {DSH_ABSTAIN, NULL};

    DSH_JSON_EACH(rule, dsh_json_get(config, "tools"))
        if (g_ascii_strcasecmp(rule->string, tool) == 0)
            ruling = stronger(ruling, ruling_of(rule));
    if (!ruling.verdict)
        ruling = ruling_of(dsh_json_get(config, "default"));
    return ruling.verdict ? ruling : fallback;
}

struct ruling rules_judge(const cJSON *config, const char *tool, const cJSON *subjects,
                          struct ruling fallback)
{
    struct ruling general = judge_name(config, tool, fallback);
    struct ruling ruling = {DSH_ABSTAIN, NULL};
    bool certain = cJSON_GetArraySize(subjects) > 0;

    DSH_JSON_EACH(subject, subjects) {
        const char *text = subject->valuestring ?: "*";
        struct ruling own = judge_subject(config, tool, text);

        ruling = stronger(ruling, own.verdict ? own : general);
        certain &= !strpbrk(text, WILDCARDS);
    }
    if (!ruling.verdict)
        ruling = general;
    /* What was not understood, or what a wildcard expands to, could be anything that a pattern
     * holds back. */
    struct ruling strictest = judge_patterns(config, tool, NULL);

    if (!certain && strictest.verdict > DSH_ALLOW)
        return stronger(ruling, (struct ruling){DSH_ASK, strictest.rule});
    return ruling;
}

bool rules_admit_tool(const cJSON *config, const char *tool)
{
    DSH_JSON_EACH(rule, dsh_json_get(config, "tools")) {
        g_autofree char *pattern = pattern_of(rule->string, tool);

        if (pattern && ruling_of(rule).verdict != DSH_DENY)
            return true;
    }
    return judge_name(config, tool, (struct ruling){DSH_ASK, NULL}).verdict != DSH_DENY;
}

void rules_to_allow(const cJSON *config, const char *tool, const cJSON *subjects, GPtrArray *names)
{
    if (!subjects)
        g_ptr_array_add(names, g_strdup(tool));
    DSH_JSON_EACH(subject, subjects) {
        const char *text = subject->valuestring ?: "*";
        dsh_verdict verdict = judge_subject(config, tool, text).verdict;

        /* A '*' would be saved as a wildcard, and an 'ask' pattern would outrank the new rule. */
        if (strpbrk(text, WILDCARDS) || verdict > DSH_ALLOW) {
            g_ptr_array_set_size(names, 0);
            return;
        }
        if (verdict != DSH_ALLOW)
            g_ptr_array_add(names, g_strdup_printf("%s(%s)", tool, text));
    }
}
