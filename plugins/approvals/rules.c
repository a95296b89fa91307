#include "rules.h"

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

    if (g_ascii_strncasecmp(name, tool, length) != 0 || name[length] != '(' ||
        !g_str_has_suffix(name, ")"))
        return NULL;
    return g_strstrip(g_strndup(name + length + 1, strlen(name) - length - 2));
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
            pattern++;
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

    DSH_JSON_EACH(subject, subjects) {
        struct ruling own = judge_patterns(config, tool, subject->valuestring ?: "");

        ruling = stronger(ruling, own.verdict ? own : general);
    }
    if (ruling.verdict)
        return ruling;
    /* What was not understood could be anything that a pattern holds back. */
    struct ruling strictest = judge_patterns(config, tool, NULL);

    if (strictest.verdict > DSH_ALLOW)
        return stronger(general, (struct ruling){DSH_ASK, strictest.rule});
    return general;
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
        dsh_verdict verdict = judge_patterns(config, tool, text).verdict;

        /* A '*' would be saved as a wildcard, and an 'ask' pattern would outrank the new rule. */
        if (strchr(text, '*') || verdict > DSH_ALLOW) {
            g_ptr_array_set_size(names, 0);
            return;
        }
        if (verdict != DSH_ALLOW)
            g_ptr_array_add(names, g_strdup_printf("%s(%s)", tool, text));
    }
}
