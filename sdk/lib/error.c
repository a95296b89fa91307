#include <dshlib/text.h>
#include <errno.h>

/* The message is the formatted text, then `suffix`. Either may point into `err`. */
G_GNUC_PRINTF(3, 0)
static void error_write(dsh_error *err, const char *suffix, const char *format, va_list args)
{
    g_autofree char *start = g_strdup_vprintf(format, args);
    g_autofree char *whole = g_strconcat(start, suffix, NULL);
    dsh_str kept = dsh_text_head(dsh_str_of(whole), sizeof err->message - 1);

    g_strlcpy(err->message, whole, kept.len + 1);
}

void dsh_error_set(dsh_error *err, const char *code, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    error_write(err, "", format, args);
    va_end(args);
    if (code != err->code)
        g_strlcpy(err->code, code, sizeof err->code);
}

void dsh_error_prefix(dsh_error *err, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    error_write(err, err->message, format, args);
    va_end(args);
}

void dsh_error_errno(dsh_error *err, const char *format, ...)
{
    int cause = errno;
    bool full = cause == ENOSPC || cause == EDQUOT;
    const char *code = full ? "no_space" : "io";
    va_list args;

    if (!err)
        return;
    g_autofree char *suffix = g_strconcat(": ", strerrordesc_np(cause),
                                          full ? "; free some space and try again" : "", NULL);

    va_start(args, format);
    error_write(err, suffix, format, args);
    va_end(args);
    g_strlcpy(err->code, cause == ENOENT ? "not_found" : code, sizeof err->code);
    errno = cause;
}
