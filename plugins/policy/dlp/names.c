/* What a name says about its value. The last word decides: `api_key` is a secret, and
 * `api_key_name` is not. */
#include "named.h"

enum {
    MAX_WORDS = 16,
    MAX_WORD = 32,
};

struct words {
    char list[MAX_WORDS][MAX_WORD];
    int count;
};

/* Splits at signs, digits and changes of case, as in DB_PASS2, apiKey and APIKey. */
static void split(dsh_str name, struct words *words)
{
    size_t length = 0;

    for (size_t i = 0; i < name.len; i++) {
        char letter = name.ptr[i];
        bool lower_follows = i + 1 < name.len && g_ascii_islower(name.ptr[i + 1]);

        if (!g_ascii_isalpha(letter) || (length && g_ascii_isupper(letter) &&
                                         (g_ascii_islower(name.ptr[i - 1]) || lower_follows)))
            length = 0;
        if (!g_ascii_isalpha(letter) || length + 1 == MAX_WORD)
            continue;
        if (!length && words->count == MAX_WORDS)
            memmove(words->list[0], words->list[1], (size_t)--words->count * MAX_WORD);
        words->count += !length;
        words->list[words->count - 1][length++] = g_ascii_tolower(letter);
        words->list[words->count - 1][length] = '\0';
    }
}

/* `list` has a space on each side of each word. */
static bool is_among(const char *word, const char *list)
{
    size_t length = strlen(word);

    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* If the last word ends in `end`, returns the word that qualifies it: its own start, as in
 * "apikey", or else the word before. */
static const char *qualifier(struct words *words, const char *end)
{
    char *last = words->list[words->count - 1];

    if (!g_str_has_suffix(last, end))
        return NULL;
    last[strlen(last) - strlen(end)] = '\0';
    return *last || words->count == 1 ? last : words->list[words->count - 2];
}

static enum name_kind kind_of_key(const char *before)
{
    if (is_among(before, " secret signing encryption encrypt master shared preshared crypt cipher "
                         "jwt hmac aes ") ||
        g_str_has_suffix(before, "secret"))
        return NAME_SECRET;
    if (is_among(before, " api access auth private priv license licence app application client "
                         "account subscription service write admin session consumer server token "
                         "deploy routing integration ingest ingestion functions role fernet "
                         "decryption validation security unseal recovery root ") ||
        g_str_has_suffix(before, "api"))
        return NAME_TOKEN;
    if (is_among(before, " public pub publishable site cache sort primary foreign partition hash "
                         "idempotency object row index map lookup storage group host gpg pgp "
                         "websocket socket mon tur hot "))
        return NAME_ORDINARY;
    return NAME_KEY;
}

static bool names_password(const struct words *words)
{
    const char *last = words->list[words->count - 1];
    const char *before = words->count > 1 ? words->list[words->count - 2] : "";

    for (const char *const *end = DSH_LIST("password", "passwd", "passphrase", "passcode", "pwd",
                                           "passwort", "psk", "authtok");
         *end; end++)
        if (g_str_has_suffix(last, *end))
            return !is_among(last, " oldpwd nopasswd ") && !is_among(before, " no has is show ");
    if (dsh_same(before, "password") && is_among(last, " db admin root master app api mysql smtp "))
        return true;
    if (dsh_same(last, "pass"))
        return !is_among(before, " proxy fastcgi uwsgi grpc scgi render first second last single "
                                 "multi by low high band compute lint mir opt to will should ");
    return is_among(last, " pw rootpw bindpw adminpw masterauth requirepass storepass keypass "
                          "dbpass userpass authpass smtppass adminpass rootpass bindpass mailpass "
                          "ftppass sqlpass sshpass privpass ") ||
           (dsh_same(last, "phrase") && dsh_same(before, "pass"));
}

bool name_is_shouted(dsh_str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (g_ascii_islower(name.ptr[i]))
            return false;
    return true;
}

enum name_kind name_kind_of(dsh_str name)
{
    struct words words;
    const char *before;

    words.count = 0;
    split(name, &words);
    while (words.count > 1 &&
           is_among(words.list[words.count - 1],
                    " value val str string b base hex plain plaintext raw data prod production "
                    "staging live dev old new primary secondary v encoded encrypted enc "))
        words.count--;
    if (!words.count)
        return NAME_ORDINARY;
    if (names_password(&words))
        return NAME_PASSWORD;
    if ((before = qualifier(&words, "secret")))
        return is_among(before, " existing pull tls is ") ? NAME_TOKEN : NAME_SECRET;
    if ((before = qualifier(&words, "key")))
        return kind_of_key(before);
    if (dsh_same(words.list[words.count - 1], "encrypt"))
        return NAME_KEY;
    /* Paging and idempotency tokens give access to nothing. */
    if ((before = qualifier(&words, "token")))
        return is_among(before, " next page change client lock sync request marker continuation "
                                "pagination idempotency forward backward prev previous starting "
                                "key cancellation resume skip delta task update ")
                   ? NAME_ORDINARY
                   : NAME_TOKEN;
    if (is_among(words.list[words.count - 1], " salt pepper "))
        return words.count > 1 ? NAME_TOKEN : NAME_ORDINARY;
    return is_among(words.list[words.count - 1], " auth credential credentials pat keys tokens ")
               ? NAME_TOKEN
               : NAME_ORDINARY;
}
