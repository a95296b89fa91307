#include "split.h"

#define PLAIN G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:=,@%^"
#define EXPANDING "*?[]~"
#define BLANKS " \t"
#define WORD_ENDS BLANKS "\n;&|"

/* Keywords, and commands that run their arguments or change what later words mean. */
static const char *const opaque_commands[] = {
    "case",    "coproc",   "do",      "done",      "elif",     "else",    "esac",   "fi",
    "for",     "function", "if",      "select",    "then",     "time",    "until",  "while",
    ".",       "alias",    "builtin", "command",   "compgen",  "declare", "enable", "eval",
    "exec",    "export",   "fc",      "getopts",   "hash",     "jobs",    "let",    "local",
    "mapfile", "printf",   "read",    "readarray", "readonly", "set",     "shopt",  "source",
    "test",    "trap",     "typeset", "unset",     "wait",     "bash",    "dash",   "sh",
    "zsh",     "env",      "nice",    "nohup",     "setsid",   "stdbuf",  "sudo",   "timeout",
    "xargs",   NULL};

/* They write no file. */
static const char *const harmless_redirections[] = {
    "2>&1", "1>&2", ">&2", ">/dev/null", "> /dev/null", "2>/dev/null", "2> /dev/null"};

static bool is_plain(char byte)
{
    return (unsigned char)byte >= 0x80 || (byte && strchr(PLAIN, byte));
}

void split_add_word(dsh_buf *line, const char *word)
{
    const char *end = word;

    while (is_plain(*end))
        end++;
    g_autofree char *quoted = *end || !*word ? g_shell_quote(word) : NULL;

    dsh_buf_printf(line, "%s%s", line->len ? " " : "", quoted ?: word);
}

/* Each `take` returns what follows, or NULL for something that it does not understand. */
static const char *take_double_quoted(const char *at, dsh_buf *word)
{
    for (; *at != '"'; at++) {
        if (!*at || *at == '$' || *at == '`' || (*at == '\\' && at[1] == '\n'))
            return NULL;
        at += *at == '\\' && at[1] && strchr("\"\\$`", at[1]);
        dsh_buf_putc(word, *at);
    }
    return at + 1;
}

static const char *take_piece(const char *at, dsh_buf *word)
{
    const char *closing = *at == '\'' ? strchr(at + 1, '\'') : NULL;

    if (closing) {
        dsh_buf_add(word, (dsh_str){at + 1, (size_t)(closing - at - 1)});
        return closing + 1;
    }
    if (*at == '"')
        return take_double_quoted(at + 1, word);
    if (*at == '\\' && at[1] && at[1] != '\n')
        at++;
    else if (!is_plain(*at) && !strchr(EXPANDING, *at))
        return NULL;
    dsh_buf_putc(word, *at);
    return at + 1;
}

static bool names_one_program(const char *word)
{
    const char *slash = strrchr(word, '/');

    return !strpbrk(word, "=%" EXPANDING) &&
           !dsh_list_has(opaque_commands, slash ? slash + 1 : word);
}

static const char *take_word(const char *at, dsh_buf *line)
{
    const char *start = at;
    bool expands = false;
    DSH_BUF(word);

    while (at && !strchr(WORD_ENDS, *at)) {
        expands |= strchr(EXPANDING, *at) != NULL;
        at = take_piece(at, &word);
    }
    if (!at || at == start || (!line->len && !names_one_program(word.ptr)))
        return NULL;
    if (!expands)
        split_add_word(line, word.ptr);
    else if (word.len == (size_t)(at - start))
        dsh_buf_printf(line, " %s", word.ptr);
    else
        return NULL; /* partly quoted and partly expanded */
    return at;
}

static const char *take_redirection(const char *at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(harmless_redirections); i++) {
        size_t length = strlen(harmless_redirections[i]);

        if (strncmp(at, harmless_redirections[i], length) == 0 && strchr(WORD_ENDS, at[length]))
            return at + length;
    }
    return NULL;
}

static const char *take_simple_command(const char *at, dsh_buf *list)
{
    DSH_BUF(line);

    while (at && !strchr("\n;&|", *(at += strspn(at, BLANKS))))
        at = take_redirection(at) ?: take_word(at, &line);
    dsh_jsonf(list, "%s", line.ptr);
    return line.len ? at : NULL;
}

static const char *take_operator(const char *at)
{
    bool doubled = g_str_has_prefix(at, "&&") || g_str_has_prefix(at, "||");
    bool needs_more = doubled || *at == '|';

    if (*at == '&' && !doubled)
        return NULL;
    at += doubled ? 2 : *at != '\0';
    at += strspn(at, BLANKS "\n");
    return needs_more && !*at ? NULL : at;
}

void split_command(const char *command, dsh_buf *json)
{
    const char *at = command + strspn(command, BLANKS "\n");
    DSH_BUF(list);

    do {
        at = take_simple_command(at, &list);
        at = at ? take_operator(at) : NULL;
    } while (at && *at);
    if (at)
        dsh_jsonf(json, "[%p]", &list.str);
    else
        dsh_jsonf(json, "null");
}
