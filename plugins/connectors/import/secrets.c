/* Tells what must not be shown, or written to a layer. */
#include "import.h"

#define SECRET_WORD "(key|token|secret|passw(or)?d|passphrase|credentials?|cookie|authorization)"

bool holds_secret(const char *text)
{
    static const char pattern[] =
        "://[^/\\s:@]*:[^/\\s@$]+@"                                   /* a password in a URL */
        "|\\b(gh[pousr]_|github_pat_|glpat-|sk-|xox[a-z]-)[\\w-]{16}" /* a well-known prefix */
        "|\\bbearer +[\\w.~+/-]{8}"
        "|" SECRET_WORD "[\"']?[=:] ?[\"']?\\w[\\w.~+/-]{7}"      /* in a query or a setting */
        "|(^|\\s)--?[\\w-]*" SECRET_WORD " +\\w[\\w.~+/-]{7}"     /* after an option */
        "|(?-i:(?=[a-zA-Z]*\\d)(?=\\d*[a-zA-Z])[a-zA-Z\\d]{24})"; /* random letters and digits */

    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}
