/* Turns a response into text. */
#include "web.h"
#include <dshlib/process.h>

enum {
    CONVERT_TIMEOUT_MS = 15000,
    MAX_TEXT_BYTES = 64 << 20,
};

static char *charset_of(const char *type)
{
    const char *named = strstr(type, "charset=");
    const char *start = named ? named + strlen("charset=") : "";

    start += *start == '"';
    return g_strndup(start, strcspn(start, "\"; "));
}

static int convert_html(dsh_ctx *ctx, dsh_str html, const char *url, const char *charset,
                        dsh_cancel *cancel, dsh_buf *text, dsh_error *err)
{
    DSH_ACQUIRE(dsh_process_v1, process, ctx, DSH_PROCESS_V1);
    g_autofree char *program = g_build_filename(ctx->lib_dir, "dshc-html", NULL);
    const dsh_process_spec spec = {
        .argv = DSH_LIST(program, url, charset), .cwd = "/", .timeout_ms = CONVERT_TIMEOUT_MS};
    DSH_OUTPUT(output, MAX_TEXT_BYTES);

    if (!process)
        return dsh_fail(err, DSH_E_CONFIG, "reading HTML needs the row 'process'");
    if (process->run(process, &spec, html, cancel, &output, err) < 0)
        return -1;
    if (output.exit.code != 0 || output.exit.signal || output.exit.truncated)
        return dsh_fail(err, "not_text", "the page is too tangled to be turned into Markdown");
    dsh_buf_add(text, output.out.str);
    return 0;
}

int text_of_response(dsh_ctx *ctx, const dsh_http_response *response, const char *url,
                     dsh_cancel *cancel, dsh_buf *text, dsh_error *err)
{
    g_autofree char *header = dsh_http_header(response->headers.str, "content-type");
    g_autofree char *type = g_ascii_strdown(header ?: "", -1), *charset = charset_of(type);
    const dsh_buf *body = &response->body;
    gsize length;
    g_autofree char *converted =
        *charset ? g_convert(body->ptr, (gssize)body->len, "UTF-8", charset, NULL, &length, NULL)
                 : NULL;
    DSH_BUF(decoded);

    dsh_buf_add(&decoded, converted ? (dsh_str){converted, length} : body->str);
    bool is_utf8 = dsh_text_decode(&decoded, 0, NULL) == 0;

    if (memchr(decoded.ptr, '\0', decoded.len) || g_str_has_prefix(decoded.ptr, "%PDF-"))
        return dsh_fail(err, "not_text", "it is not text but '%.80s'; download it with a command",
                        type);
    if (strstr(type, "html"))
        return convert_html(ctx, decoded.str, url, is_utf8 || strstr(charset, "utf") ? "UTF-8" : "",
                            cancel, text, err);
    dsh_buf_add(text, decoded.str);
    return 0;
}
