/* The part of JQL and CQL that the sample site answers. It ignores ORDER BY. */
#include "../query.h"
#include "sample.h"

enum {
    MAX_DEPTH = 32
};

struct matcher {
    const struct token *token;
    const cJSON *facts;
    int depth;
    bool failed;
};

static bool take(struct matcher *matcher, const char *text)
{
    bool taken = token_is(matcher->token, text);

    matcher->token += taken;
    return taken;
}

static const char *take_name(struct matcher *matcher)
{
    if (matcher->token->kind == TOKEN_WORD || matcher->token->kind == TOKEN_STRING)
        return matcher->token++->text;
    matcher->failed = true;
    return "";
}

static bool equals_next(struct matcher *matcher, const cJSON *values)
{
    const char *wanted = take_name(matcher);

    if (take(matcher, "(")) {
        matcher->failed |= g_ascii_strcasecmp(wanted, "currentUser") != 0 || !take(matcher, ")");
        wanted = "sample-user";
    }
    DSH_JSON_EACH(value, values)
        if (g_ascii_strcasecmp(cJSON_GetStringValue(value) ?: "", wanted) == 0)
            return true;
    return false;
}

static bool has_word(const cJSON *values, const char *word)
{
    DSH_JSON_EACH(value, values)
        if (strcasestr(cJSON_GetStringValue(value) ?: "", word))
            return true;
    return false;
}

static bool match_comparison(struct matcher *matcher)
{
    g_autofree char *field = g_ascii_strdown(take_name(matcher), -1);
    const cJSON *values = dsh_json_get(matcher->facts, field);
    bool found = false;

    matcher->failed |= !values;
    if (take(matcher, "="))
        return equals_next(matcher, values);
    if (take(matcher, "!="))
        return !equals_next(matcher, values);
    if (take(matcher, "~")) {
        g_auto(GStrv) words = g_strsplit(take_name(matcher), " ", -1);

        for (char **word = words; *word; word++)
            if (!has_word(values, *word))
                return false;
        return true;
    }
    bool is = take(matcher, "is"), negated = take(matcher, "not");

    if (is) {
        matcher->failed |= !take(matcher, "empty") && !take(matcher, "null");
        return negated == cJSON_IsString(cJSON_GetArrayItem(values, 0));
    }
    matcher->failed |= !take(matcher, "in") || !take(matcher, "(");
    do
        found |= equals_next(matcher, values);
    while (take(matcher, ","));
    matcher->failed |= !take(matcher, ")");
    return found != negated;
}

static bool match_any(struct matcher *matcher);

static bool match_term(struct matcher *matcher)
{
    bool negated = take(matcher, "not");

    if (matcher->depth == MAX_DEPTH || !take(matcher, "("))
        return match_comparison(matcher) != negated;
    matcher->depth++;
    bool matches = match_any(matcher);

    matcher->depth--;
    matcher->failed |= !take(matcher, ")");
    return matches != negated;
}

static bool match_any(struct matcher *matcher)
{
    bool any = false;

    do {
        bool all = match_term(matcher);

        while (take(matcher, "and"))
            all &= match_term(matcher);
        any |= all;
    } while (take(matcher, "or"));
    return any;
}

int sample_matches(const char *query, const cJSON *facts)
{
    g_autoptr(GArray) tokens = query_lex(query ?: "", NULL);

    if (!tokens)
        return -1;
    struct matcher matcher = {.token = &g_array_index(tokens, struct token, 0), .facts = facts};
    bool matches = match_any(&matcher);
    bool ended = matcher.token->kind == TOKEN_END || token_is(matcher.token, "order");

    return ended && !matcher.failed ? matches : -1;
}
