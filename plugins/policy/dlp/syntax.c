/* From a name to its value, however the two are tied together. */
#include "named.h"

enum {
    MAX_GAP = 80,
    MAX_VALUE = 8192,
    MAX_CONTEXT = 120,
    LEAST_ENDLESS = 512,
};

struct cursor {
    dsh_str text;
    size_t at;
};

static char peek(const struct cursor *cursor, size_t ahead)
{
    return cursor->at + ahead < cursor->text.len ? cursor->text.ptr[cursor->at + ahead] : '\0';
}

static bool is_one_of(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool take(struct cursor *cursor, const char *word)
{
    for (size_t i = 0; word[i]; i++)
        if (g_ascii_tolower(peek(cursor, i)) != word[i])
            return false;
    cursor->at += strlen(word);
    return true;
}

static bool skip(struct cursor *cursor, const char *set)
{
    size_t start = cursor->at;

    while (cursor->at - start < MAX_GAP && is_one_of(peek(cursor, 0), set))
        cursor->at++;
    return cursor->at > start;
}

static bool take_quote(struct cursor *cursor)
{
    struct cursor after = *cursor;

    skip(&after, "\\");
    if (!take(&after, "\"") && !take(&after, "'") && !take(&after, "&quot;"))
        return false;
    *cursor = after;
    return true;
}

static bool take_operator(struct cursor *cursor)
{
    struct cursor after = *cursor;

    skip(&after, " \t");
    bool taken = take(&after, ":=") || take(&after, "=>") || take(&after, "?=") ||
                 take(&after, "||=") || take(&after, "<- ") || take(&after, "：") ||
                 ((take(&after, "=") || take(&after, ":")) && !is_one_of(peek(&after, 0), ":=~"));

    if (taken)
        *cursor = after;
    return taken;
}

/* As in `password: &str = "x"`, `password string = "x"` and `password[] = "x"`. */
static bool take_type_and_operator(struct cursor *cursor)
{
    struct cursor after = *cursor;

    if (!skip(&after, ":[ "))
        return false;
    take(&after, "as ");
    skip(&after, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "&'[]<>?");
    take(&after, " str");
    if (!take(&after, " = ") || !is_one_of(peek(&after, 0), "\"'`"))
        return false;
    *cursor = after;
    return true;
}

/* The name is itself a value, and a member `value` follows: in Kubernetes, XML or Terraform. */
static bool take_value_member(struct cursor *cursor)
{
    struct cursor after = *cursor;

    if (!skip(&after, " \t\r\n,{\\\"'"))
        return false;
    if (take(&after, "type")) {
        skip(&after, " =:\"'");
        skip(&after, G_CSET_a_2_z G_CSET_A_2_Z);
        skip(&after, " \t\r\n,\"'");
    }
    if (!take(&after, "value") && !take(&after, "default") && !take(&after, "parametervalue"))
        return false;
    take_quote(&after);
    if (!take_operator(&after))
        return false;
    *cursor = after;
    return true;
}

static bool read_quoted(struct cursor *cursor, struct value *value)
{
    struct cursor after = *cursor;

    skip(&after, "@Lbru");
    if (after.at > cursor->at + 1)
        return false;
    bool escaped = skip(&after, "\\");
    char quote = peek(&after, 0);

    if (!is_one_of(quote, "\"'`"))
        return false;
    after.at += peek(&after, 1) == quote && peek(&after, 2) == quote ? 3 : 1;
    value->span.start = after.at;
    while (peek(&after, 0) != quote && after.at - value->span.start < MAX_VALUE) {
        if (!peek(&after, 0) || peek(&after, 0) == '\n')
            return false;
        after.at += peek(&after, 0) == '\\' && !escaped && quote == '"' ? 2 : 1;
    }
    value->span.end = MIN(after.at, after.text.len);
    while (escaped && after.text.ptr[value->span.end - 1] == '\\')
        value->span.end--;
    value->quoted = true;
    return true;
}

static bool read_element(struct cursor *cursor, struct value *value)
{
    skip(cursor, " \t\r\n");
    bool is_cdata = take(cursor, "<![cdata[");
    const char *start = cursor->text.ptr + cursor->at;
    const char *end = memmem(start, MIN(cursor->text.len - cursor->at, (size_t)MAX_VALUE / 8),
                             is_cdata ? "]]>" : "</", is_cdata ? 3 : 2);

    if (!end || (!is_cdata && memchr(start, '<', (size_t)(end - start))))
        return false;
    while (end > start && g_ascii_isspace(end[-1]))
        end--;
    value->span = (struct span){cursor->at, (size_t)(end - cursor->text.ptr)};
    value->quoted = true;
    return true;
}

/* <password>, <entry key="password">, and <key>password</key> with the element after it. */
static bool read_markup(struct cursor *cursor, char before, struct value *value)
{
    if (before == '>' && take(cursor, "</")) {
        skip(cursor, G_CSET_a_2_z G_CSET_A_2_Z "-");
        skip(cursor, "> \t\r\n");
        if (!take(cursor, "<value") && !take(cursor, "<string") && !take(cursor, "<param-value"))
            return false;
    } else if (before == '<' || before == ':') {
        for (size_t start = cursor->at; cursor->text.ptr[start] == ' ' &&
                                        cursor->at - start < MAX_GAP &&
                                        !is_one_of(peek(cursor, 0), "<>\n");)
            cursor->at++;
    } else if (!is_one_of(before, "\"'")) {
        return false;
    }
    return take(cursor, ">") && read_element(cursor, value);
}

/* What ends a value without quotes depends on what the name stands in: a query, a connection
 * string, or a string of the language around it. */
static bool ends_bare(const struct cursor *cursor, char before)
{
    char byte = peek(cursor, 0);
    struct cursor after = {cursor->text, cursor->at + 1};

    if (!byte || g_ascii_isspace(byte) || (byte == '\\' && is_one_of(peek(cursor, 1), "nr\"")))
        return true;
    if (is_one_of(byte, "\"'`"))
        return before != '\n' || !peek(cursor, 1) || g_ascii_isspace(peek(cursor, 1));
    if (byte == '<' && peek(cursor, 1) == '/')
        return true;
    if (!is_one_of(byte, "&;,"))
        return false;
    if (byte == before || (byte == '&' && before == '?'))
        return true;
    skip(&after, G_CSET_a_2_z G_CSET_A_2_Z "_");
    return before != '\n' && after.at > cursor->at + 2 && is_one_of(peek(&after, 0), "=:");
}

static bool at_line_end(struct cursor cursor)
{
    take_quote(&cursor);
    bool spaced = skip(&cursor, " \t");

    return !peek(&cursor, 0) || is_one_of(peek(&cursor, 0), "\r\n") || take(&cursor, "\\n") ||
           (spaced && is_one_of(peek(&cursor, 0), "#\\"));
}

static bool read_bare(struct cursor *cursor, char before, struct value *value)
{
    size_t start = cursor->at;

    while (cursor->at - start < MAX_VALUE && !ends_bare(cursor, before))
        cursor->at++;
    value->endless = before != '\n' && cursor->at - start >= LEAST_ENDLESS;
    value->span = (struct span){start, cursor->at};
    value->setting &= at_line_end(*cursor) || peek(cursor, 0) == ' ' || before != '\n';
    if (value->setting && !at_line_end(*cursor) && cursor->at > start &&
        cursor->text.ptr[cursor->at - 1] == ',') {
        value->span.end--;
        return true;
    }
    while (!value->setting && value->span.end > start &&
           is_one_of(cursor->text.ptr[value->span.end - 1], ",;)}]."))
        value->span.end--;
    value->listed = value->span.end < cursor->at && cursor->text.ptr[value->span.end] != '.';
    return value->span.end > start;
}

/* A literal in brackets, or in a call that only changes its type. */
static bool read_wrapped(struct cursor cursor, struct value *value)
{
    for (const char *const *wrapper = DSH_LIST("(", "[]byte(", "string::from(", "some(",
                                               "secretstr(", "buffer.from(", "new string(");
         *wrapper; wrapper++) {
        if (!take(&cursor, *wrapper))
            continue;
        skip(&cursor, " \t\r\n");
        value->loose = true;
        return read_quoted(&cursor, value);
    }
    return false;
}

/* A long line is broken after its operator. The next one counts if it is nothing but a value. */
static bool read_next_line(struct cursor cursor, struct value *value)
{
    take(&cursor, "\r");
    if (!take(&cursor, "\n") || !skip(&cursor, " \t"))
        return false;
    *value = (struct value){.loose = true};
    if (read_quoted(&cursor, value)) {
        cursor.at = value->span.end + 1;
        skip(&cursor, ",;");
        return at_line_end(cursor);
    }
    if (is_one_of(peek(&cursor, 0), "#*&") || !read_bare(&cursor, '\n', value))
        return false;
    dsh_str line = span_text(cursor.text, value->span);
    /* Base64 ends in signs of its own, and an assignment has one earlier. */
    bool is_assignment = memchr(line.ptr, '=', line.len - (line.len % 4 ? 0 : strlen("==")));

    return at_line_end(cursor) && !is_assignment && line.ptr[line.len - 1] != ':';
}

static bool read_value(struct cursor *cursor, char before, struct value *value)
{
    skip(cursor, " \t");
    /* YAML's block scalar, and the end of a bold label in Markdown. */
    if (is_one_of(peek(cursor, 0), "|>") && is_one_of(peek(cursor, 1), "-\r\n"))
        skip(cursor, "|>- \t\r\n");
    take(cursor, "** ");
    return read_quoted(cursor, value) || read_wrapped(*cursor, value) ||
           read_bare(cursor, before, value);
}

/* A default, as in `env("PASSWORD") or "x"`, or what the name is compared with. */
static bool read_alternative(struct cursor cursor, struct value *value)
{
    skip(&cursor, ")] ");
    for (const char *const *sign = DSH_LIST("||", "??", "?:", "or ", "===", "!==", "==", "!=",
                                            ".unwrap_or(", ".orelse(", "| default(");
         *sign; sign++) {
        if (!take(&cursor, *sign))
            continue;
        skip(&cursor, " ");
        value->loose = true;
        return read_quoted(&cursor, value);
    }
    return false;
}

/* Whether a name starts its line, apart from the margin that grep, diff, blame, `cat -n`, a log or
 * a comment puts before it. */
static bool starts_line(dsh_str text, size_t name)
{
    size_t start = name;
    char last = start > 0 ? text.ptr[start - 1] : '\n';
    char earlier = start > 1 ? text.ptr[start - 2] : '\n';

    if (last == ' ')
        return is_one_of(earlier, "\n)]|<>#:-");
    if (last == '\t')
        return g_ascii_isdigit(earlier);
    if (last == ':') {
        while (start && !is_one_of(text.ptr[start - 1], "\n ;{(") && name - start < MAX_CONTEXT)
            start--;
        return !start || text.ptr[start - 1] == '\n';
    }
    return is_one_of(last, "\n+#") || (last == 'n' && earlier == '\\');
}

/* What stands before a name on its line, apart from an indent. */
static dsh_str context_of(dsh_str text, size_t start)
{
    size_t from = start;

    while (from && start - from < MAX_CONTEXT && text.ptr[from - 1] != '\n')
        from--;
    return dsh_text_trim((dsh_str){text.ptr + from, start - from});
}

/* In .netrc, a password follows a login on the same line or the line before. */
static bool follows_login(dsh_str text, struct span name)
{
    size_t from = name.start - MIN(name.start, (size_t)MAX_CONTEXT);
    g_autofree char *before = g_strndup(text.ptr + from, name.start - from);

    return dsh_str_is(span_text(text, name), "password") && strstr(before, "login") &&
           g_regex_match_simple("(machine\\s+\\S+|default)\\s+login\\s+\\S+\\s+$", before,
                                G_REGEX_RAW, 0);
}

/* `requirepass x`, `ENV TOKEN x`, `--password x` and `WITH PASSWORD 'x'`. */
static bool read_after_space(struct cursor *cursor, struct span name, struct value *value)
{
    bool is_option = cursor->text.ptr[name.start] == '-';

    if (!skip(cursor, " \t") || is_one_of(peek(cursor, 0), "-`"))
        return false;
    /* A sentence, a cell of a table, and the type that network devices put before a password. */
    bool is_told = take(cursor, "is ") || take(cursor, "is: ") || take(cursor, "| ") ||
                   take(cursor, "0 ") || take(cursor, "7 ");

    value->setting = follows_login(cursor->text, name);
    value->loose = !value->setting;
    value->option = is_option;
    if (!read_value(cursor, '\n', value))
        return false;
    if (value->setting || value->quoted || is_option)
        return true;
    if (is_told)
        return at_line_end(*cursor) || take(cursor, " |") || value->span.end < cursor->at;
    dsh_str context = context_of(cursor->text, name.start);

    return at_line_end(*cursor) && (context.len <= 1 || !strchr("#/*-\"'", *context.ptr));
}

bool syntax_may_bind(dsh_str text, size_t name_end)
{
    struct cursor cursor = {text, name_end};

    skip(&cursor, "\"'\\] \t");
    char next = peek(&cursor, 0);

    if (next == '(' || next == ',')
        return is_one_of(peek(&cursor, 1), "\"'") ||
               (cursor.at > name_end && is_one_of(peek(&cursor, 1), " \r\n"));
    if (next == ')' && cursor.at > name_end)
        return is_one_of(peek(&cursor, 1), " .");
    return next && !is_one_of(next, ");}.");
}

bool syntax_find_value(dsh_str text, struct span name, struct value *value)
{
    struct cursor cursor = {text, name.end};
    char before = name.start ? text.ptr[name.start - 1] : '\n';
    bool name_is_quoted = is_one_of(before, "\"'") && take_quote(&cursor);

    *value = (struct value){0};
    if (g_ascii_isspace(before) ||
        (is_one_of(before, "+#") && (name.start == 1 || text.ptr[name.start - 2] == '\n')))
        before = '\n';
    if (take_value_member(&cursor)) {
        value->setting = true;
        return read_value(&cursor, '\n', value);
    }
    if (take_type_and_operator(&cursor))
        return read_quoted(&cursor, value);
    if (read_alternative(cursor, value))
        return true;
    take(&cursor, "]");
    if (is_one_of(before, "*`"))
        skip(&cursor, "*`");
    if (peek(&cursor, 0) == ' ' && g_ascii_isdigit(peek(&cursor, 1)) && peek(&cursor, 2) == ':')
        cursor.at += strlen(" 1"); /* one of several, as in "Unseal Key 1:" */
    size_t operator_at = cursor.at;

    /* As in an ARN, and in a test's verdict. */
    if (peek(&cursor, 0) == ':' &&
        ((before == ':' && peek(&cursor, 1) != ' ') || dsh_str_is(span_text(text, name), "PASS")))
        return false;
    if (take_operator(&cursor)) {
        bool tight = text.ptr[operator_at] == '=' && !is_one_of(peek(&cursor, 0), " >");
        dsh_str written = span_text(text, name);

        if (tight || text.ptr[operator_at] == ':')
            value->setting = name_is_shouted(written) || (tight && is_one_of(before, ";&?")) ||
                             (tight && (*written.ptr == '-' || starts_line(text, name.start)));
        return read_next_line(cursor, value) || read_value(&cursor, before, value);
    }
    if (read_markup(&(struct cursor){text, cursor.at}, before, value))
        return true;
    if ((name_is_quoted && take(&cursor, ",")) || take(&cursor, "(")) {
        value->loose = true;
        skip(&cursor, " ");
        return read_quoted(&cursor, value);
    }
    return read_after_space(&cursor, name, value);
}
