#include "query.h"

#define WORD_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.:+"
#define REFUSE(...) dsh_fail(err, "invalid_query", __VA_ARGS__)

/* Returns the length of the string at `at`, with its quotes. */
static int64_t lex_string(const char *at, dsh_buf *text, dsh_error *err)
{
    for (const char *next = at + 1; *next; next++) {
        if (*next == *at)
            return next + 1 - at;
        if (g_ascii_iscntrl(*next))
            return REFUSE("a string in the query holds a line break or a control character");
        if (*next == '\\' && (!*++next || !strchr("\"'\\", *next)))
            return REFUSE("in a string, a backslash may come only before a quote or a backslash");
        dsh_buf_putc(text, *next);
    }
    return REFUSE("a string in the query has no closing quote");
}

static int64_t lex_token(const char *at, struct token *token, dsh_error *err)
{
    DSH_BUF(text);
    int64_t length = 1;

    if (*at == '"' || *at == '\'') {
        token->kind = TOKEN_STRING;
        length = lex_string(at, &text, err);
        token->text = length < 0 ? NULL : g_strdup(text.ptr);
        return length;
    }
    if (strchr("()[],", *at))
        token->kind = TOKEN_MARK;
    else if ((length = (int64_t)strspn(at, "=!<>~&|")))
        token->kind = TOKEN_OPERATOR;
    else if ((length = (int64_t)strspn(at, WORD_BYTES)))
        token->kind = TOKEN_WORD;
    else
        return REFUSE("byte %zu of the query is allowed only in a string; put that value in "
                      "double quotes",
                      token->start + 1);
    token->text = g_strndup(at, (size_t)length);
    return length;
}

static void token_clear(void *data)
{
    g_free(((struct token *)data)->text);
}

GArray *query_lex(const char *text, dsh_error *err)
{
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(struct token));

    g_array_set_clear_func(tokens, token_clear);
    for (const char *at = text; *(at += strspn(at, " \t\r\n"));) {
        struct token token = {.start = (size_t)(at - text)};
        int64_t length = lex_token(at, &token, err);

        if (length < 0)
            return NULL;
        g_array_append_val(tokens, token);
        at += length;
    }
    g_array_append_vals(tokens, &(struct token){TOKEN_END, g_strdup(""), strlen(text)}, 1);
    return g_steal_pointer(&tokens);
}

bool token_is(const struct token *token, const char *text)
{
    return token->kind != TOKEN_STRING && g_ascii_strcasecmp(token->text, text) == 0;
}

static bool token_is_any(const struct token *token, const char *const *texts)
{
    for (; *texts; texts++)
        if (token_is(token, *texts))
            return true;
    return false;
}

static bool is_name(const struct token *token)
{
    return token->kind == TOKEN_WORD || token->kind == TOKEN_STRING;
}

/* Only letters and digits, so that no spelling of a name passes for another. */
static char *bare_name(const struct token *token)
{
    char *name = g_ascii_strdown(token->text, -1), *to = name;

    for (const char *from = name; *from; from++)
        if (g_ascii_isalnum(*from))
            *to++ = *from;
    *to = '\0';
    return name;
}

static bool reaches_outside(const struct token *field)
{
    static const char *const prefixes[] = {
        "parent",         "epiclink",      "issuelink",     "linkedissue", "workitemlink",
        "linkedworkitem", "ancestor",      "container",     "subtask",     "filter",
        "savedfilter",    "searchrequest", "issuefunction", "customfield", NULL};
    g_autofree char *name = bare_name(field);
    /* A number could be the id of any field, those above included. */
    const char *number = name + (g_str_has_prefix(name, "cf") ? 2 : 0);

    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (g_str_has_prefix(name, *prefix))
            return true;
    return dsh_same(name, "request") || (*name && !number[strspn(number, G_CSET_DIGITS)]);
}

static bool is_harmless_function(const struct token *function)
{
    g_autofree char *name = g_ascii_strdown(function->text, -1);

    return dsh_list_has(DSH_LIST("now", "currentuser", "currentlogin", "lastlogin", "membersof",
                                 "startofday", "startofweek", "startofmonth", "startofyear",
                                 "endofday", "endofweek", "endofmonth", "endofyear", "opensprints",
                                 "closedsprints", "futuresprints", "standardissuetypes",
                                 "subtaskissuetypes", "releasedversions", "unreleasedversions",
                                 "watchedissues", "votedissues", "issuehistory"),
                        name);
}

static bool is_keyword(const struct token *token)
{
    return token_is_any(token, DSH_LIST("and", "or", "not", "in", "is", "was", "changed", "during",
                                        "by", "from", "to", "on", "before", "after"));
}

static int refuse_reach(const struct token *token, dsh_error *err)
{
    return REFUSE("'%.60s' could match by what lies outside the allowed projects and spaces, so "
                  "strict_queries refuses it; name a custom field by its name, and find children "
                  "with parent_key",
                  token->text);
}

static int check_reach(const struct token *token, dsh_error *err)
{
    const struct token *next = token + 1;
    bool compared = (next->kind == TOKEN_OPERATOR && !strchr("&|", *next->text)) ||
                    token_is_any(next, DSH_LIST("[", "in", "not", "is", "was", "changed"));

    if (!is_name(token) || is_keyword(token))
        return 0;
    if (token_is(next, "(") ? !is_harmless_function(token) : compared && reaches_outside(token))
        return refuse_reach(token, err);
    return 0;
}

static int check_order(const struct token *token, bool strict, dsh_error *err)
{
    for (; is_name(token); token++) {
        if (strict && reaches_outside(token))
            return refuse_reach(token, err);
        token++;
        if (token_is(token, "[") && token[1].kind == TOKEN_WORD && token_is(token + 2, "]"))
            token += 3;
        token += token_is(token, "asc") || token_is(token, "desc");
        if (token->kind == TOKEN_END)
            return 0;
        if (!token_is(token, ","))
            break;
    }
    return REFUSE("ORDER BY comes last, and takes only fields, commas, ASC and DESC");
}

/* Returns the token that ends the conditions: ORDER, or the end. */
static const struct token *check_conditions(const struct token *token, bool strict, dsh_error *err)
{
    int64_t depth = 0;

    for (; token->kind != TOKEN_END && depth >= 0; token++) {
        if (token_is(token, "order") && token_is(token + 1, "by"))
            break;
        if (strict && check_reach(token, err) < 0)
            return NULL;
        depth += token_is(token, "(") - token_is(token, ")");
    }
    if (depth == 0)
        return token;
    dsh_error_set(err, "invalid_query",
                  "the query's parentheses do not match, or ORDER BY stands inside them");
    return NULL;
}

void query_add_clause(dsh_buf *query, const char *clause)
{
    dsh_buf_printf(query, "%s%s", query->len ? " AND " : "", clause);
}

int query_add_foreign(dsh_buf *query, const char *text, bool strict, dsh_buf *order, dsh_error *err)
{
    g_autoptr(GArray) tokens = query_lex(text, err);
    const struct token *first = tokens ? &g_array_index(tokens, struct token, 0) : NULL;
    const struct token *end = first ? check_conditions(first, strict, err) : NULL;

    if (!end || (end->kind != TOKEN_END && check_order(end + 2, strict, err) < 0))
        return -1;
    g_autofree char *line = g_strdelimit(g_strdup(text), "\t\r\n", ' ');

    if (end->kind != TOKEN_END)
        dsh_buf_printf(order, " %s", g_strchomp(line + end->start));
    line[end->start] = '\0';
    if (end > first) {
        query_add_clause(query, "(");
        dsh_buf_printf(query, "%s)", g_strstrip(line));
    }
    return 0;
}

static void add_string(dsh_buf *query, const char *value)
{
    dsh_buf_putc(query, '"');
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            dsh_buf_putc(query, '\\');
        dsh_buf_putc(query, g_ascii_iscntrl(*value) ? ' ' : *value);
    }
    dsh_buf_putc(query, '"');
}

void query_add_in(dsh_buf *query, const char *field, const cJSON *names)
{
    query_add_clause(query, field);
    dsh_buf_puts(query, " in (");
    DSH_JSON_EACH(name, names) {
        add_string(query, cJSON_GetStringValue(name) ?: "");
        dsh_buf_puts(query, name->next ? ", " : "");
    }
    dsh_buf_putc(query, ')');
}

void query_add_equal(dsh_buf *query, const char *field, const char *value)
{
    query_add_clause(query, field);
    dsh_buf_puts(query, " = ");
    add_string(query, value);
}

/* The value of ~ is parsed a second time, in a language with operators of its own. */
int query_add_words(dsh_buf *query, const char *words, dsh_error *err)
{
    g_autofree char *plain = g_ascii_strdown(words, -1);

    if (!*g_strstrip(g_strdelimit(plain, "+-&|!(){}[]^~*?\\:\"/", ' ')))
        return REFUSE("there is no word to search for");
    query_add_clause(query, "text ~ ");
    add_string(query, plain);
    return 0;
}
