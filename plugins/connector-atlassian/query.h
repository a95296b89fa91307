/* JQL and CQL: a lexer that keeps a caller's query inside its parentheses. Pure functions. */
#ifndef QUERY_H
#define QUERY_H

#include <dsh/plugin.h>
#include <dshlib/json.h>

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_STRING,   /* its text is without the quotes, and unescaped */
    TOKEN_OPERATOR, /* a run of = ! < > ~ & | */
    TOKEN_MARK,     /* one of ( ) [ ] , */
};

struct token {
    enum token_kind kind;
    char *text;
    size_t start;
};

/* An array of struct token, with TOKEN_END last. It refuses whatever a server's lexer might split
 * in another way. Code: invalid_query. */
GArray *query_lex(const char *text, dsh_error *err);
/* For any kind but a string, in any letter case. */
bool token_is(const struct token *token, const char *text);

/* Each of these adds a condition to `query`, with AND if it is not empty. */
void query_add_clause(dsh_buf *query, const char *clause);
void query_add_in(dsh_buf *query, const char *field, const cJSON *names);
void query_add_equal(dsh_buf *query, const char *field, const char *value);
/* Plain words to search for. It fails if there is none. */
int query_add_words(dsh_buf *query, const char *words, dsh_error *err);
/* A caller's query, which may be empty. Its ORDER BY, if any, is appended to `order`. `strict`
 * refuses the fields and functions that match by facts of other issues and pages. */
int query_add_foreign(dsh_buf *query, const char *text, bool strict, dsh_buf *order,
                      dsh_error *err);

#endif
