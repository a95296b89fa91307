#include "plausible.h"
#include "pattern.h"

enum {
    LEAST_PASSWORD = 6,
    MAX_JUDGED = 512, /* the start of a longer value says enough */
    LEAST_BARE_TOKEN = 20,
    LEAST_SCRAMBLED = 32,
    LEAST_RUN_TOGETHER = 11, /* most single words are shorter */
};

struct makeup {
    size_t lower, upper, digits, symbols, joiners, spaces, foreign;
    size_t turns;       /* changes between upper case, lower case and digits */
    size_t longest_run; /* of one character, or of characters that count up */
    size_t in_words;    /* letters in runs of four or more with a vowel, as words have */
};

static int kind_of(char byte)
{
    return g_ascii_islower(byte) + 2 * g_ascii_isupper(byte) + 3 * g_ascii_isdigit(byte);
}

static struct makeup makeup_of(dsh_str text)
{
    struct makeup makeup = {0};
    size_t run = 0, word = 0, vowels = 0;
    int before = 0;

    for (size_t i = 0; i < MIN(text.len, (size_t)MAX_JUDGED); i++) {
        char next = text.ptr[i];
        int kind = kind_of(next), step = i ? next - text.ptr[i - 1] : 2;
        bool turns = kind && before && kind != before && !(before == 2 && kind == 1);
        bool is_letter = kind == 1 || kind == 2;

        makeup.lower += kind == 1;
        makeup.upper += kind == 2;
        makeup.digits += kind == 3;
        makeup.symbols += !kind && next && strchr("!@#$%^&*+?~", next);
        makeup.joiners += !kind && next && strchr("_.-/:", next);
        makeup.spaces += next == ' ';
        makeup.foreign += (unsigned char)next > 127;
        makeup.turns += turns;
        run = step == 0 || step == 1 ? run + 1 : 1;
        makeup.longest_run = MAX(makeup.longest_run, run);
        if (!is_letter || turns) {
            makeup.in_words += word >= 4 && vowels * 5 >= word ? word : 0;
            word = vowels = 0;
        }
        word += is_letter;
        vowels += is_letter && strchr("aeiouy", g_ascii_tolower(next));
        before = kind;
    }
    makeup.in_words += word >= 4 && vowels * 5 >= word ? word : 0;
    return makeup;
}

static bool contains_any(dsh_str text, const char *const *words)
{
    char lower[MAX_JUDGED + 1];
    size_t length = MIN(text.len, (size_t)MAX_JUDGED);

    for (size_t i = 0; i < length; i++)
        lower[i] = g_ascii_tolower(text.ptr[i]);
    lower[length] = '\0';
    for (; *words; words++)
        if (strstr(lower, *words))
            return true;
    return false;
}

static bool starts_with_any(dsh_str text, const char *const *starts)
{
    for (; *starts; starts++)
        if (text.len >= strlen(*starts) &&
            g_ascii_strncasecmp(text.ptr, *starts, strlen(*starts)) == 0)
            return true;
    return false;
}

static bool says_example(dsh_str text)
{
    return contains_any(text, DSH_LIST("xxxxx", "****", "...", "…", "example", "placeholder",
                                       "redacted", "dummy", "changeme", "change-me", "change_me",
                                       "replace", "your_", "your-", "_here", "-here"));
}

/* $NAME, %NAME%, <name>, {name}, #{name}, @name@ and their like. */
static bool is_variable(dsh_str text)
{
    static const char *const pairs[] = {"%%", "<>", "{}", "[]", "()", "@@", "__", "``", "||"};
    struct makeup makeup = makeup_of(text);

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (*text.ptr == pairs[i][0] && text.ptr[text.len - 1] == pairs[i][1])
            return true;
    if (*text.ptr == '$' && (text.ptr[1] == '(' || (makeup.symbols == 1 && makeup.turns < 3)))
        return true;
    return starts_with_any(text,
                           DSH_LIST("#{", "%(", "%{", "{%", "<%", "<?", "!vault", "!secret", "!ref",
                                    "!env", "env:", "env(", "vault:", "op://", "enc[", "enc(",
                                    "arn:", "ref+", "secretref:", "file:", "@microsoft")) ||
           contains_any(text, DSH_LIST("${", "{{", "{}", "{0}", "=%s", ":%s", "(?", "\\x", "\\u0"));
}

static bool is_location(dsh_str text)
{
    struct makeup makeup = makeup_of(text);

    return starts_with_any(text, DSH_LIST("http://", "https://", "./", "../", "~/", "c:\\",
                                          "urn:", "classpath:", "projects/")) ||
           (*text.ptr == '/' && !makeup.symbols && makeup.turns * 6 < text.len);
}

static bool is_placeholder(dsh_str text)
{
    return text.len < 4 || says_example(text) || is_variable(text) || is_location(text) ||
           starts_with_any(text, DSH_LIST("your", "%s"));
}

/* Nothing but the words that examples and tests use, as in "my_password" and "secret123". */
static bool is_stock(dsh_str text)
{
    static const char *const words[] = {
        "password", "passphrase", "passwd", "pass",     "pwd",      "secret",    "token",  "key",
        "testing",  "test",       "fake",   "mock",     "sample",   "demo",      "foo",    "bar",
        "baz",      "username",   "user",   "admin",    "root",     "guest",     "my",     "some",
        "new",      "old",        "bad",    "wrong",    "invalid",  "default",   "none",   "null",
        "true",     "false",      "string", "value",    "access",   "api",       "client", "abc",
        "postgres", "mysql",      "redis",  "required", "optional", "undefined", "hidden", "the",
        "word",     "not",        "proxy",  "db",       "123456",   "12345",     "1234",   "123",
        "1",        "2",          "_",      "-",        ".",        " ",         NULL};

    while (text.len) {
        const char *const *word = words;

        while (*word && !starts_with_any(text, DSH_LIST(*word)))
            word++;
        if (!*word)
            return false;
        text = (dsh_str){text.ptr + strlen(*word), text.len - strlen(*word)};
    }
    return true;
}

/* A test's password is often a stock one with a sign added, to pass a check of its strength. */
static bool is_for_tests(dsh_str text)
{
    return starts_with_any(text, DSH_LIST("test", "fake", "mock", "wrong", "invalid", "sample")) &&
           text.ptr[text.len - 1] == '!' && is_stock((dsh_str){text.ptr, text.len - 1});
}

bool is_mixed_case(dsh_str text)
{
    struct makeup makeup = makeup_of(text);

    return makeup.lower && makeup.upper;
}

bool is_generated(dsh_str text)
{
    struct makeup makeup = makeup_of(text);
    size_t length = MIN(text.len, (size_t)MAX_JUDGED);

    /* Names made of words change case about once a word, and have few capitals; tokens change every
     * few characters. The more often they do, the more of their letters may look like words. */
    bool is_even = length >= 24 && makeup.upper * 10 >= length * 3 && makeup.lower * 5 >= length &&
                   !makeup.joiners;
    size_t tenths_in_words = is_even ? 10 : makeup.turns * 4 > length ? 8 : makeup.upper ? 5 : 7;

    return makeup.turns * (makeup.digits ? 7 : 4) >= length + 6 * (makeup.digits == 1) &&
           makeup.in_words * 10 < length * tenths_in_words && !makeup.spaces && !makeup.foreign &&
           !is_placeholder(text);
}

bool is_scrambled(dsh_str text)
{
    struct makeup makeup = makeup_of(text);
    size_t signs = text.len - makeup.lower - makeup.upper - makeup.digits;

    return text.len >= LEAST_SCRAMBLED && text.len <= MAX_JUDGED && makeup.symbols >= 2 &&
           makeup.digits && MIN(MIN(makeup.lower, makeup.upper), signs) * 7 >= text.len &&
           makeup.in_words * 3 < text.len && makeup.spaces < 4 && !makeup.foreign &&
           !contains_any(text, DSH_LIST("\\", "a-z", "0-9", "redacted"));
}

bool is_encoded(dsh_str text)
{
    struct makeup makeup = makeup_of(text);
    size_t length = MIN(text.len, (size_t)MAX_JUDGED);

    return makeup.turns * 7 >= length;
}

bool is_issued(dsh_str text)
{
    struct makeup makeup = makeup_of(text);
    size_t length = MIN(text.len, (size_t)MAX_JUDGED);
    bool is_words = makeup.in_words * 10 >= length * 7 && makeup.turns * 5 < length &&
                    makeup.lower > makeup.upper * 4;

    return !contains_any(text, DSH_LIST("xxxxxx", "example")) && !is_words &&
           makeup.longest_run * 2 < length;
}

static bool is_any_password(dsh_str text)
{
    return text.len >= LEAST_PASSWORD && !is_placeholder(text) && !is_stock(text);
}

/* A short one is believed only if it decodes to NAME:PASSWORD. */
bool is_header_credential(dsh_str text)
{
    g_autofree char *copy = g_strndup(text.ptr, MIN(text.len, (size_t)MAX_JUDGED));
    gsize length;
    const char *decoded = (char *)g_base64_decode_inplace(copy, &length);
    const char *colon = memchr(decoded, ':', length);

    if (colon && g_utf8_validate_len(decoded, length, NULL))
        return is_any_password((dsh_str){colon + 1, (size_t)(decoded + length - colon - 1)});
    return text.len >= 20 && is_generated(text);
}

/* Keys of maps and caches are often hashes, so those count only under the name of a setting. */
bool is_key_material(dsh_str text, dsh_str name)
{
    bool is_setting = !makeup_of(name).lower && name.len > strlen("KEY");
    struct makeup makeup = makeup_of(text);

    return is_generated(text) && makeup.digits &&
           !contains_any(text, DSH_LIST(".", "\\", "ssh-", "sha")) &&
           (is_setting || (makeup.lower && makeup.upper && text.len <= 128));
}

/* "Password", "db.password" and "Enter the password" are a label, a name and a prompt, and
 * "varchar64" is a type. */
static bool is_label(dsh_str text, const struct makeup *makeup)
{
    bool is_plain = !makeup->symbols && makeup->digits < 2;

    if (!makeup->symbols && text.len <= strlen("nvarchar2000") &&
        starts_with_any(text, DSH_LIST("varchar", "nvarchar", "base64", "sha256", "sha512")))
        return true;
    if (makeup->foreign)
        return !makeup->digits || makeup->spaces;
    if (makeup->spaces)
        return makeup->spaces < 2 || makeup->spaces > 7 || makeup->upper ||
               makeup->lower + makeup->digits + makeup->spaces + makeup->symbols < text.len ||
               contains_any(text,
                            DSH_LIST("pass", "the ", " is ", " to ", " of ", " for ", " a ", "not ",
                                     " be ", " or ", " in ", " de ", "with", "secret", "key"));
    return is_plain &&
           contains_any(text, DSH_LIST("passw", "passph", "pwd", "pass_", "_pass", "senha",
                                       "contrase", "kennwort", "wachtwoord", "parol"));
}

bool is_stated_password(dsh_str text)
{
    struct makeup makeup = makeup_of(text);
    bool one_word = makeup.lower + makeup.upper == text.len && !makeup.turns;

    if (text.len < LEAST_PASSWORD || is_placeholder(text) || is_stock(text) || is_for_tests(text) ||
        is_label(text, &makeup) || makeup.longest_run == text.len)
        return false;
    if (!makeup.lower && !makeup.upper)
        return makeup.digits == text.len && makeup.longest_run < LEAST_PASSWORD;
    if (!makeup.lower && !makeup.digits && !makeup.symbols)
        return false; /* the name of a constant or a variable */
    return !one_word || (text.len >= 8 && !makeup.upper);
}

bool is_url_password(dsh_str text)
{
    struct makeup makeup = makeup_of(text);

    if (is_stated_password(text))
        return true;
    return makeup.digits && makeup.lower + makeup.upper && !is_placeholder(text) && !is_stock(text);
}

/* A generator does not always draw a digit. Names have fewer capitals, and more words. */
static bool is_random_letters(dsh_str text, const struct makeup *makeup)
{
    return text.len >= 12 && makeup->lower + makeup->upper == text.len && makeup->turns >= 2 &&
           makeup->upper * 4 >= text.len && makeup->lower * 4 >= text.len &&
           makeup->in_words * 2 < text.len;
}

static bool speaks_of_secrets(dsh_str text)
{
    return contains_any(text, DSH_LIST("secret", "key", "token", "cred", "auth"));
}

/* Words run together end as a noun does, and one long word often in a suffix. */
static bool has_suffix(dsh_str word)
{
    for (const char *const *suffix = DSH_LIST("ing", "ion", "ive", "ly", "ment", "ory", "ity", "ed",
                                              "able", "ence", "ance", "ions");
         *suffix; suffix++)
        if (dsh_str_is(dsh_text_tail(word, strlen(*suffix)), *suffix))
            return true;
    return false;
}

bool is_worded_password(dsh_str text, bool unnumbered)
{
    struct makeup makeup = makeup_of(text);
    /* A variable such as `body_text2` has one digit, next to its last word. */
    bool is_numbered =
        makeup.lower >= LEAST_PASSWORD && g_ascii_isdigit(text.ptr[text.len - 1]) &&
        !(memchr(text.ptr, '_', text.len) && g_ascii_isalpha(text.ptr[text.len - 2]));
    bool is_run_together =
        makeup.lower == text.len && text.len >= LEAST_RUN_TOGETHER && !has_suffix(text);

    if (!is_numbered && !(unnumbered && is_run_together))
        return false;
    for (size_t i = 0; i < text.len; i++)
        if (!g_ascii_isalnum(text.ptr[i]) && text.ptr[i] != '_' && text.ptr[i] != '-')
            return false;
    return g_ascii_isalpha(*text.ptr) && !speaks_of_secrets(text) &&
           !contains_any(text, DSH_LIST("pass", "pw", "hash", "crypt", "input", "field", "param",
                                        "value", "string", "text")) &&
           is_stated_password(text);
}

bool is_argument_password(dsh_str text)
{
    struct makeup makeup = makeup_of(text);
    bool is_varied = makeup.symbols ? makeup.digits || makeup.upper
                                    : makeup.digits && (makeup.turns > 1 || !makeup.joiners);

    is_varied |= is_random_letters(text, &makeup);
    return is_varied && text.len >= 7 && makeup.lower + makeup.upper >= 3 && !makeup.spaces &&
           !memchr(text.ptr, '\\', text.len) && is_stated_password(text);
}

bool is_command_password(dsh_str text)
{
    return *text.ptr != '-' && !memchr(text.ptr, ':', text.len) &&
           (is_argument_password(text) || is_worded_password(text, true));
}

bool is_chosen_secret(dsh_str text, bool is_literal)
{
    struct makeup makeup = makeup_of(text);
    size_t hyphens = 0;

    for (size_t i = 0; i < text.len; i++)
        hyphens += text.ptr[i] == '-';
    if (is_argument_password(text) || (text.len >= 16 && is_generated(text)))
        return true;
    /* Words alone could be the name of a secret, or of a variable. */
    if (speaks_of_secrets(text) || makeup.upper || text.len < 14 || !is_stated_password(text))
        return false;
    return hyphens >= 2 || (makeup.lower == text.len && (is_literal || text.len >= 18)) ||
           (is_literal && makeup.spaces);
}

static bool is_identifier_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '.' || byte == ':' || byte == '$';
}

/* A name in code can have digits, as in sha256Key, but it is mostly words. */
static bool is_words(dsh_str path)
{
    struct makeup makeup = makeup_of(path);

    if (!path.len || g_ascii_isdigit(*path.ptr))
        return false;
    return makeup.in_words * 2 >= path.len ||
           (makeup.digits <= 3 && makeup.turns * (makeup.digits ? 4 : 3) <= path.len);
}

static bool goes_on_as_code(dsh_str rest)
{
    return starts_with_any(
        rest, DSH_LIST("(", "[", "<", "{", ",", ";", ")", "->", "?.", "!.", "!(", "!["));
}

static bool is_bare_token(dsh_str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (!is_base64(text.ptr[i]) && text.ptr[i] != '=')
            return false;
    return text.len >= LEAST_BARE_TOKEN && is_generated(text);
}

/* What follows the colon of a declaration, as in `crate::Name`, `status_t` and `Lock<Vec<u32>>`. */
static bool is_type_name(dsh_str path, dsh_str rest)
{
    if (rest.len)
        return *rest.ptr == '<' && rest.ptr[rest.len - 1] == '>' && is_words(path);
    return is_words(path) && (memmem(path.ptr, path.len, "::", 2) ||
                              (path.len > 2 && memcmp(path.ptr + path.len - 2, "_t", 2) == 0));
}

bool is_expression(dsh_str text, bool setting, bool listed)
{
    size_t start = 0, end;

    while (start < 2 && strchr("&*!(@-", text.ptr[start]))
        start++;
    for (end = start; end < text.len && is_identifier_byte(text.ptr[end]);)
        end++;
    dsh_str path = {text.ptr + start, end - start}, rest = {text.ptr + end, text.len - end};
    struct makeup makeup = makeup_of(path);
    char last = text.ptr[text.len - 1];
    bool goes_on = goes_on_as_code(rest), has_member = memchr(path.ptr, '.', path.len);

    if (is_type_name(path, rest))
        return true;
    if (is_bare_token(text) || (!listed && is_random_letters(text, &makeup)))
        return false;
    if (!path.len)
        return strchr("[{(<\\/|", *text.ptr) && !setting;
    if (starts_with_any(text, DSH_LIST("0x")) && text.len < 32)
        return true;
    if (goes_on && !start && ((path.len <= 2 && !makeup.digits) || has_member))
        return !setting || has_member || *rest.ptr == '[' || last == ')';
    if (!is_words(path))
        return false;
    if (setting)
        return (goes_on && (rest.len == 1 || strchr(")],(", last))) ||
               (!rest.len && !makeup.digits && has_member);
    if (rest.len)
        return goes_on;
    if (listed || start)
        return true;
    return makeup.joiners ? makeup.digits < 4 : makeup.upper && makeup.digits < 2;
}
