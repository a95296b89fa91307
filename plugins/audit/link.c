#include "link.h"

/* OpenSSL's SHA-256 uses the processor's instructions, and this interface to it needs no setup. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#define OPENING "{\"v\":1,\"seq\":"
#define BEFORE_PREV ",\"prev\":\""
#define CHECKPOINT "\",\"type\":\"checkpoint\""
#define BEFORE_HASH ",\"hash\":\""
#define ENDING_LENGTH (strlen(BEFORE_HASH) + HEX_LENGTH + strlen("\"}"))

static void hash_hex(dsh_str bytes, char hex[HEX_LENGTH + 1])
{
    uint8_t sum[SHA256_DIGEST_LENGTH];
    SHA256_CTX state;

    SHA256_Init(&state);
    SHA256_Update(&state, bytes.ptr, bytes.len);
    SHA256_Final(sum, &state);
    sodium_bin2hex(hex, HEX_LENGTH + 1, sum, sizeof sum);
}

struct link link_origin(void)
{
    struct link origin = {0};

    memset(origin.hash, '0', HEX_LENGTH);
    return origin;
}

void link_write(dsh_buf *line, struct link *last, dsh_str members)
{
    size_t start = line->len;

    dsh_buf_printf(line, OPENING "%ld" BEFORE_PREV "%s\",%.*s", ++last->seq, last->hash,
                   DSH_STR_ARG(members));
    hash_hex((dsh_str){line->ptr + start, line->len - start}, last->hash);
    dsh_buf_printf(line, BEFORE_HASH "%s\"}\n", last->hash);
    link_parse((dsh_str){line->ptr + start, line->len - start - 1}, last);
}

static bool take(dsh_str *rest, const char *prefix)
{
    size_t len = strlen(prefix);

    if (rest->len < len || memcmp(rest->ptr, prefix, len) != 0)
        return false;
    *rest = (dsh_str){rest->ptr + len, rest->len - len};
    return true;
}

static bool take_hex(dsh_str *rest, char hex[HEX_LENGTH + 1])
{
    if (rest->len < HEX_LENGTH)
        return false;
    memcpy(hex, rest->ptr, HEX_LENGTH);
    hex[HEX_LENGTH] = '\0';
    *rest = (dsh_str){rest->ptr + HEX_LENGTH, rest->len - HEX_LENGTH};
    return true;
}

bool link_parse(dsh_str line, struct link *link)
{
    if (line.len < ENDING_LENGTH)
        return false;
    dsh_str start = {line.ptr, line.len - ENDING_LENGTH};
    dsh_str ending = {start.ptr + start.len, ENDING_LENGTH};

    if (!take(&start, OPENING))
        return false;
    for (link->seq = 0; start.len && g_ascii_isdigit(*start.ptr) && link->seq < INT64_MAX / 100;
         start.ptr++, start.len--)
        link->seq = link->seq * 10 + *start.ptr - '0';
    if (!take(&start, BEFORE_PREV) || !take_hex(&start, link->prev))
        return false;
    link->is_checkpoint = take(&start, CHECKPOINT);
    return take(&ending, BEFORE_HASH) && take_hex(&ending, link->hash) && take(&ending, "\"}");
}

bool link_is_intact(dsh_str line, const struct link *link)
{
    char hash[HEX_LENGTH + 1];

    hash_hex((dsh_str){line.ptr, line.len - ENDING_LENGTH}, hash);
    return memcmp(hash, link->hash, HEX_LENGTH) == 0;
}

static char *signed_text(int64_t seq, const char *hash)
{
    return g_strdup_printf("dshc-audit/1 %ld %s", seq, hash);
}

void checkpoint_write(dsh_buf *members, const struct link *last, const uint8_t *seed)
{
    uint8_t key[crypto_sign_PUBLICKEYBYTES], secret[crypto_sign_SECRETKEYBYTES];
    uint8_t signature[crypto_sign_BYTES];
    char key_hex[2 * sizeof key + 1], signature_hex[2 * sizeof signature + 1];
    g_autofree char *text = signed_text(last->seq, last->hash);

    crypto_sign_seed_keypair(key, secret, seed);
    crypto_sign_detached(signature, NULL, (uint8_t *)text, strlen(text), secret);
    sodium_memzero(secret, sizeof secret);
    dsh_jsonf(members, "'type':'checkpoint','key':%s,'signature':%s",
              sodium_bin2hex(key_hex, sizeof key_hex, key, sizeof key),
              sodium_bin2hex(signature_hex, sizeof signature_hex, signature, sizeof signature));
}

static dsh_str member_of(dsh_str line, const char *name)
{
    return dsh_json_check(line, NULL) == 0 ? dsh_json_member(line, name) : dsh_str_of("");
}

dsh_str checkpoint_key(dsh_str line)
{
    return member_of(line, "key");
}

static bool decode(dsh_str quoted, uint8_t *bytes, size_t size)
{
    return quoted.len == 2 * size + 2 &&
           sodium_hex2bin(bytes, size, quoted.ptr + 1, 2 * size, NULL, NULL, NULL) == 0;
}

bool checkpoint_is_signed(dsh_str line, const struct link *link)
{
    uint8_t key[crypto_sign_PUBLICKEYBYTES], signature[crypto_sign_BYTES];
    g_autofree char *text = signed_text(link->seq - 1, link->prev);

    return decode(checkpoint_key(line), key, sizeof key) &&
           decode(member_of(line, "signature"), signature, sizeof signature) &&
           crypto_sign_verify_detached(signature, (uint8_t *)text, strlen(text), key) == 0;
}
