/* The page's token outlives a restart, so that open tabs and bookmarks go on working. */
#include "gateway.h"

#define FORMAT "dshc-web-token 1\n"

enum {
    MAX_FILE_BYTES = 4096
};

static bool read_token(const char *path, char out[SECRET_SIZE])
{
    DSH_SECRET(text);

    if (dsh_file_read_text(path, MAX_FILE_BYTES, &text, NULL) < 0 ||
        !g_str_has_prefix(text.ptr, FORMAT))
        return false;
    const char *token = text.ptr + strlen(FORMAT);

    g_strlcpy(out, token, SECRET_SIZE);
    return strspn(token, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_") == SECRET_SIZE - 1;
}

/* A damaged file is replaced: that only locks pages out, and the new link is printed. */
int token_load(dsh_ctx *ctx, bool renew, char out[SECRET_SIZE], dsh_error *err)
{
    g_autofree char *path = g_build_filename(ctx->home, "web-token", NULL);
    DSH_FD(lock) = dsh_file_lock(path, err);
    DSH_SECRET(text);

    if (lock < 0)
        return -1;
    if (!renew && read_token(path, out))
        return 0;
    secret_new(out);
    dsh_buf_printf(&text, FORMAT "%s\n", out);
    return dsh_file_save(path, text.str, err);
}
