/* Secrets by name, from the environment or the store. */
#include "credentials.h"
#include <dsh/host.h>

static int secret_check(dsh_str secret, dsh_error *err)
{
    if (!secret.len)
        return dsh_fail(err, DSH_E_USAGE, "the key is empty, so nothing was saved");
    if (secret.len > MAX_SECRET_BYTES)
        return dsh_fail(err, DSH_E_USAGE, "a key has at most %d bytes", MAX_SECRET_BYTES);
    bool plain = g_utf8_validate_len(secret.ptr, secret.len, NULL);

    for (size_t i = 0; i < secret.len; i++)
        plain &= !g_ascii_iscntrl(secret.ptr[i]);
    if (!plain)
        return dsh_fail(err, DSH_E_USAGE,
                        "a key is one line of UTF-8 text without control characters; paste only "
                        "the key");
    return 0;
}

/* Appends the value, if `secret` is given. Returns where it is from; NULL if there is none. */
static const char *look_up(struct credentials *credentials, const char *name, dsh_buf *secret,
                           dsh_error *err)
{
    dsh_str value = from_environment(name);
    bool inherited = value.len;
    char *stored = NULL;

    if (name_check(name, err) < 0)
        return NULL;
    DSH_LOCK(&credentials->lock);

    if (!inherited) {
        /* A store that cannot be read is not an empty one: resolving will tell the user. */
        if (store_refresh(credentials, err) < 0)
            return secret ? NULL : "store";
        stored = dsh_json_unquote(dsh_json_member(credentials->stored, name));
        value = dsh_text_trim(dsh_str_of(stored));
    }
    if (secret)
        dsh_buf_add(secret, value);
    secret_free(stored);
    if (value.len)
        return inherited ? "environment" : "store";
    dsh_error_set(err, "credential_missing",
                  "there is no key named %s; run `dshc auth set %s`, or set that variable", name,
                  name);
    return NULL;
}

static int credentials_resolve(const dsh_credentials_v1 *self, const char *name, dsh_buf *secret,
                               dsh_error *err)
{
    return look_up((struct credentials *)self, name, secret, err) ? 0 : -1;
}

static const char *credentials_source(const dsh_credentials_v1 *self, const char *name)
{
    return look_up((struct credentials *)self, name, NULL, NULL);
}

static int credentials_set(const dsh_credentials_v1 *self, const char *name, dsh_str secret,
                           dsh_error *err)
{
    secret = dsh_text_trim(secret);
    if (name_check_writable(name, err) < 0 || secret_check(secret, err) < 0)
        return -1;
    return store_write((struct credentials *)self, name, secret, err);
}

static int credentials_remove(const dsh_credentials_v1 *self, const char *name, dsh_error *err)
{
    if (name_check_writable(name, err) < 0)
        return -1;
    return store_write((struct credentials *)self, name, dsh_str_of(""), err);
}

/* Keys that nobody has resolved are masked too. */
static int credentials_collect(void *data, const dsh_masking_v1 *masking, bool afresh,
                               dsh_error *err)
{
    struct credentials *credentials = data;
    DSH_LOCK(&credentials->lock);

    if (afresh)
        masking->add(masking, DEFAULT_NAME, from_environment(DEFAULT_NAME));
    if (store_refresh(credentials, err) < 0)
        return -1;
    if (afresh || !credentials->collected)
        store_mask(credentials, masking);
    credentials->collected = true;
    return 0;
}

static void credentials_clear(void *data)
{
    struct credentials *credentials = data;

    dsh_buf_wipe(&credentials->file);
}

static int credentials_start(dsh_ctx *ctx, dsh_error *err)
{
    static const dsh_secret_source_v1 source = {credentials_collect};
    struct credentials *credentials = dsh_ctx_alloc(ctx, sizeof *credentials);

    *credentials = (struct credentials){
        .api = {credentials_resolve, credentials_source, credentials_set, credentials_remove},
        .ctx = ctx,
        .path = dsh_ctx_printf(ctx, "%s/credentials", ctx->home),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    ctx->defer(ctx, credentials_clear, credentials);
    dsh_ctx_listen(ctx, DSH_SECRET_SOURCE_V1, &source, credentials);
    ctx->provide(ctx, DSH_CREDENTIALS_V1, &credentials->api);
    return credentials_add_commands(credentials, err);
}

DSH_PLUGIN(.id = "credentials", .summary = "Keeps keys by name",
           .provides = DSH_LIST(DSH_CREDENTIALS_V1), .uses = DSH_LIST(DSH_HOST_V1),
           .critical = true, .start = credentials_start);
