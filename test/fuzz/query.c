/* A query that is accepted cannot close the parentheses that it is put in. */
#include "query.h"
#include "fuzz.h"

void fuzz(dsh_str input)
{
    FUZZ_TEXT(text, input);
    dsh_error err;
    int depth = 0;
    DSH_BUF(query);
    DSH_BUF(order);

    if (query_add_foreign(&query, text, input.len % 2, &order, &err) < 0)
        return;
    g_autoptr(GArray) tokens = query_lex(query.ptr, &err);

    for (guint i = 0; tokens && i + 1 < tokens->len; i++) {
        const struct token *token = &g_array_index(tokens, struct token, i);

        depth += token_is(token, "(") - token_is(token, ")");
        g_assert((depth > 0) == (i + 2 < tokens->len));
    }
}
