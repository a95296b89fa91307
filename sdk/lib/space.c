#include <dshlib/file.h>
#include <dshlib/row.h>
#include <dshlib/space.h>

/* A rule on a link's own name holds for a call that goes through the link. */
static int claim_as_written(dsh_call *call, const char *path, const char *real, dsh_error *err)
{
    g_autofree char *written = g_canonicalize_filename(path, call->root);

    if (dsh_same(written, real) || !dsh_path_within(written, call->root) ||
        dsh_call_in_scope(call, "file:%s", written))
        return 0;
    return dsh_call_claim(call, err, "file:%s", written);
}

int dsh_call_claim_path(dsh_call *call, const dsh_spaces_v1 *spaces, const char *path,
                        dsh_access access, dsh_error *err)
{
    DSH_BUF(resource);

    dsh_buf_puts(&resource, "file:");
    if (spaces->resolve(spaces, call->session, call->root, path, access, &resource, err) == 0)
        return call->claim(call, resource.ptr, err) < 0
                   ? -1
                   : claim_as_written(call, path, resource.ptr + strlen("file:"), err);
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

int dsh_space_vetoes(dsh_ctx *ctx, const char *prefix, const dsh_invocation *call, dsh_error *err)
{
    g_autoptr(dsh_hooks) all = ctx->hooks(ctx, DSH_COMMAND_V1, NULL);

    DSH_EACH_HOOK(hook, all) {
        dsh_invocation own = {.args = dsh_str_of("{}"),
                              .session = call->session,
                              .cwd = call->session ? call->session->root(call->session) : call->cwd,
                              .cancel = call->cancel};
        DSH_BUF(ignored);

        if (g_str_has_prefix(hook->key, prefix) &&
            ((const dsh_command_v1 *)hook->table)->run(hook->data, &own, &ignored, err) < 0)
            return -1;
    }
    return 0;
}
