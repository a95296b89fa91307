#include <dshlib/file.h>
#include <dshlib/space.h>

int dsh_call_claim_path(dsh_call *call, const dsh_spaces_v1 *spaces, const char *path,
                        dsh_access access, dsh_error *err)
{
    DSH_BUF(resource);

    dsh_buf_puts(&resource, "file:");
    if (spaces->resolve(spaces, call->session, call->root, path, access, &resource, err) == 0)
        return call->claim(call, resource.ptr, err);
    /* A refusal goes on record as a denial, not as a tool's mishap. */
    if (dsh_error_is(err, "outside_space") || dsh_error_is(err, "protected_path"))
        call->decide(call, DSH_DENY, err->code, err->message);
    return -1;
}

const char *dsh_call_shown_path(const dsh_call *call, const char *real)
{
    if (!dsh_path_within(real, call->root))
        return real;
    const char *below = real + strlen(call->root);

    return *below ? below + (*below == '/') : ".";
}

int dsh_make_showable(dsh_ctx *ctx, dsh_buf *text, dsh_error *err)
{
    if (!g_utf8_validate_len(text->ptr, text->len, NULL)) {
        g_autofree char *valid = g_utf8_make_valid(text->ptr, (gssize)text->len);

        dsh_buf_set_len(text, 0);
        dsh_buf_puts(text, valid);
    }
    return dsh_filter_text(ctx, DSH_TEXT_RESULT, text, err);
}
